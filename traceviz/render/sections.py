"""Splits an event's body into the sections that an opened row shows."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import msgspec

from traceviz.agents.tool_inputs import (
    COMMAND_KEYS,
    DIFF_KEYS,
    PLAN_KEYS,
    QUESTION_KEYS,
    command_of,
    path_of,
)
from traceviz.model.changes import Diff
from traceviz.model.events import Event, ToolCall
from traceviz.render.highlighting import language_of
from traceviz.render.questions import answered_questions
from traceviz.render.terminal import as_left_on_screen
from traceviz.text import mend, mend_all, printable
from traceviz.timeline.bodies import Bodies, Body
from traceviz.timeline.diffs import patch_of
from traceviz.timeline.redacted_edits import REDACTED_VALUE_CHANGED, changes_redacted_value

# Input within these limits is a line of names and values, not a box of JSON.
_MAX_FIELDS = 8
_MAX_FIELD_CHARS = 200


class Section(NamedTuple):
    """A titled text in an event's body. Its `kind` says how to draw it."""

    name: str
    title: str
    kind: Literal["markdown", "code", "terminal", "diff", "fields"]
    text: str
    language: str = ""
    added: int | None = None
    removed: int | None = None
    fields: tuple[tuple[str, str], ...] = ()
    # Whether a person typed it, so that it is not all Markdown.
    is_typed: bool = False


RAW_SECTION = Section("raw", "Raw lines", "code", "", "json")


def sections_of(event: Event, body: Body) -> list[Section]:
    return [
        each if each.text.isascii() else each._replace(text=mend(each.text))
        for each in _sections(event, body)
    ]


def raw_section(event: Event, bodies: Bodies) -> Section:
    return RAW_SECTION._replace(text=bodies.raw(event).decode("utf-8-sig", "replace"))


def section_text(event: Event, bodies: Bodies, name: str) -> str:
    if name == "raw":
        return raw_section(event, bodies).text
    sections = sections_of(event, bodies.of(event))
    return next((whole_text(section) for section in sections if section.name == name), "")


def whole_text(section: Section) -> str:
    """Return all of a section, to copy or save. Output loses its codes, as it may be pasted."""
    is_output = section.kind == "terminal"
    return printable(as_left_on_screen(section.text)) if is_output else section.text


def _sections(event: Event, body: Body) -> Iterator[Section]:
    if isinstance(event, ToolCall):
        yield from _call_sections(event, body)
    elif event.kind in ("message", "thought"):
        yield Section("text", "", "markdown", body.text, is_typed=event.is_typed)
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
    boxes = []
    if command := command_of(rest):
        boxes.append(Section("command", "Command", "code", command, "bash"))
        rest = _without(rest, COMMAND_KEYS)
    for number, diff in enumerate(body.diffs):
        patch = patch_of(diff)
        names = (call.relative(path) for path in (diff.old_path, diff.path) if path)
        title = " → ".join(names) + _what_became_of(diff)
        text = "\n".join(patch.lines)
        boxes.append(Section(f"diff{number}", title, "diff", text, "", patch.added, patch.removed))
        rest = _without(rest, DIFF_KEYS)
    if body.steps:
        rest = _without(rest, PLAN_KEYS)
    elif plan := plan_of(rest):
        boxes.append(Section("plan", "", "markdown", plan))
        rest = _without(rest, ("plan",))
    if asks := answered_questions(body):
        rest = _without(rest, QUESTION_KEYS)
    if rest:
        boxes += _input_sections(rest)
    elif body.text and not (boxes or asks):
        boxes.append(Section("input", "Title", "code", body.text))
    yield from sorted(boxes, key=lambda section: section.kind != "fields")
    if body.output:
        yield _output_section(call, body, body.output)


def plan_of(tool_input: Any) -> str | None:
    """Return the plan, in Markdown, that a call asks the user to approve."""
    plan = tool_input.get("plan") if isinstance(tool_input, dict) else None
    return plan if isinstance(plan, str) else None


def is_script(event: Event) -> bool:
    """Return whether the rows inside an event are its steps, and not a subagent's work."""
    first = event.children[0] if event.children else None
    return isinstance(first, ToolCall) and first.step


def _what_became_of(diff: Diff) -> str:
    if diff.old_path:
        return " (moved)"
    if changes_redacted_value(diff):
        return f" ({REDACTED_VALUE_CHANGED})"
    return " (new file)" if diff.old_text is None else " (deleted)" if diff.new_text is None else ""


def _input_sections(value: Any) -> Iterator[Section]:
    """Split a call's input. A long text, such as a prompt, stands alone: in JSON it is one line."""
    if isinstance(value, str):
        yield Section("input", "Input", "code", value)
        return
    if isinstance(value, dict):
        texts = [key for key, item in value.items() if _is_long_text(item)][:_MAX_FIELDS]
        for number, key in enumerate(texts):
            yield Section(f"input{number}", key[:_MAX_FIELD_CHARS], "code", value[key])
        if not (value := _without(value, tuple(texts))):
            return
    if fields := _as_fields(value):
        yield Section("input", "Input", "fields", _pretty(value), fields=fields)
    else:
        yield Section("input", "Input", "code", _pretty(value), "json")


def _is_long_text(value: Any) -> bool:
    return isinstance(value, str) and (len(value) > _MAX_FIELD_CHARS or "\n" in value)


def _as_fields(value: Any) -> tuple[tuple[str, str], ...]:
    if not isinstance(value, dict) or len(value) > _MAX_FIELDS:
        return ()
    for key, item in value.items():
        if _is_long_text(key) or (item and isinstance(item, dict | list)):
            return ()
    return tuple((k, v if isinstance(v, str) and v else _pretty(v)) for k, v in value.items())


def _output_section(call: ToolCall, body: Body, output: str) -> Section:
    title = "Output" if call.exit_code is None else f"Output, exit code {call.exit_code}"
    path = path_of(body.data) or next(iter(call.paths), None)
    if call.status != "failed" and "\x1b" not in output:
        if call.tool_kind == "read" and path:
            return Section("output", title, "code", output, language_of(path))
        if call.children and not is_script(call):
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
