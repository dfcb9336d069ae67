"""What an opened event shows: a list of titled texts, each of a kind that says how to draw it."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import msgspec

from traceviz.formats.inputs import command_of, path_of
from traceviz.render.code import language_of
from traceviz.render.diffs import patch_of
from traceviz.render.metadata import relative
from traceviz.text import mend, mend_all
from traceviz.timeline.bodies import Bodies, Body
from traceviz.timeline.events import Event, ToolCall

# Input that a diff or the command already shows.
_SHOWN_BY_DIFF = ("old_string", "new_string", "content", "edits", "file_path")
_SHOWN_BY_COMMAND = ("command", "cmd")


class Section(NamedTuple):
    name: str
    title: str
    kind: Literal["markdown", "code", "terminal", "diff"]
    text: str
    language: str = ""
    added: int | None = None
    removed: int | None = None


def sections_of(event: Event, body: Body) -> list[Section]:
    return [each._replace(text=mend(each.text)) for each in _sections(event, body)]


def raw_section(event: Event, bodies: Bodies) -> Section:
    text = bodies.raw(event).decode("utf-8-sig", "replace")
    return Section("raw", "Raw lines", "code", text, "json")


def section_text(event: Event, bodies: Bodies, name: str) -> str:
    """All of one section, for copying or saving."""
    if name == "raw":
        return raw_section(event, bodies).text
    sections = sections_of(event, bodies.of(event))
    return next((section.text for section in sections if section.name == name), "")


def _sections(event: Event, body: Body) -> Iterator[Section]:
    if isinstance(event, ToolCall):
        yield from _call_sections(event, body)
    elif event.kind in ("message", "thought"):
        yield Section("text", "", "markdown", body.text)
    elif body.data is not None:
        yield Section("data", "Content", "code", _pretty(body.data), "json")
    elif body.steps:
        return
    elif event.name in ("plan", "compaction", "subagent") and body.output:
        yield Section("output", "", "markdown", body.output)
    else:
        if body.text:
            yield Section("text", "Text", "terminal", body.text)
        if body.output:
            yield Section("output", "Output", "terminal", body.output)


def _call_sections(call: ToolCall, body: Body) -> Iterator[Section]:
    rest = body.data
    if command := command_of(rest):
        yield Section("command", "Command", "code", command, "bash")
        rest = _without(rest, _SHOWN_BY_COMMAND)
    for number, diff in enumerate(body.diffs):
        patch = patch_of(diff)
        title = relative(diff.path, call) + (" (new file)" if diff.old_text is None else "")
        text = "\n".join(patch.lines)
        yield Section(f"diff{number}", title, "diff", text, "", patch.added, patch.removed)
        rest = _without(rest, _SHOWN_BY_DIFF)
    if isinstance(rest, str):
        yield Section("input", "Input", "code", rest)
    elif rest:
        yield Section("input", "Input", "code", _pretty(rest), "json")
    elif body.text and not command and not body.diffs:
        yield Section("input", "Title", "code", body.text)
    if body.output:
        yield _output_section(call, body, body.output)


def _output_section(call: ToolCall, body: Body, output: str) -> Section:
    title = "Output" if call.exit_code is None else f"Output, exit code {call.exit_code}"
    path = path_of(body.data) or next(iter(call.paths), None)
    if call.status != "failed" and "\x1b" not in output:
        if call.tool_kind == "read" and path:
            return Section("output", title, "code", output, language_of(path))
        if call.children:
            return Section("output", title, "markdown", output)
        if output.startswith(("{", "[")):
            try:
                return Section("output", title, "code", msgspec.json.format(output), "json")
            except (ValueError, RecursionError):
                pass
    return Section("output", title, "terminal", output)


def _without(value: Any, keys: tuple[str, ...]) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: item for key, item in value.items() if key not in keys}


def _pretty(value: Any) -> str:
    return msgspec.json.format(msgspec.json.encode(mend_all(value))).decode()
