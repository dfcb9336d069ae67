"""Text that a run's lines hold and no event shows, such as what a slash command expanded to.

`grep` would find it, so a search does too. It counts under the nearest event before it.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from traceviz.agents.json_lines import BadLine, load_object
from traceviz.limits import MAX_LINE_BYTES
from traceviz.model.events import Event, ToolCall
from traceviz.model.updates import HEARTBEAT
from traceviz.run import Run
from traceviz.timeline.search import strings_in

# Runtime lines that only repeat, again and again, the start of what an event shows in the end.
_REPEATS = ("progress", HEARTBEAT)


def asides_of(run: Run, shown: set[int]) -> Iterator[tuple[Event, list[str]]]:
    """Yield events with their asides. `shown` has the hashes of texts to leave out, and grows."""
    if not run.events or run.parser.agent is None:
        return
    owner, bodies, mark = run.events[0], run.bodies, run.parser.agent.aside_mark
    boilerplate = run.parser.agent.boilerplate_label
    for event in run.timeline.rows.all:
        if boilerplate and event.kind == "runtime" and boilerplate.fullmatch(event.name or ""):
            continue
        owner = owner if event.kind == "runtime" else event
        if _may_have_asides(event) or (mark and event.parent_id and mark in bodies.raw(event)):
            texts = dict.fromkeys(filter(_is_worded, _strings_on(bodies.raw(event))))
            if new := [text for text in texts if hash(text) not in shown]:
                shown.update(map(hash, new))
                yield owner, new


def rest_of_output(run: Run, call: Event, output: str | None) -> list[str]:
    """Return the whole of an output that the agent showed only a preview of, if it kept that."""
    agent = run.parser.agent
    if not (agent and agent.preview_mark and output and output.startswith(agent.preview_mark)):
        return []
    if path := agent.saved_output(Path(run.tail.name), output):
        with suppress(OSError), path.open("rb") as file:
            return [file.read(MAX_LINE_BYTES).decode(errors="replace")]
    return list(filter(_is_worded, _strings_on(run.bodies.raw(call))))


def _may_have_asides(event: Event) -> bool:
    """Return whether the event is one that decoders reword, or show only a part of."""
    if isinstance(event, ToolCall):  # The end of background work replaces the first result.
        return len(event.spans) > 2 and not event.streamed
    if event.kind == "runtime":
        return event.name not in _REPEATS
    return event.kind in ("notification", "turn_failed") or event.name == "user"


def _is_worded(text: str) -> bool:
    """Return False for ids, times and images, which have no space in them."""
    return " " in text or "\n" in text


def _strings_on(lines: bytes) -> Iterator[str]:
    for line in lines.splitlines():
        with suppress(BadLine, RecursionError):
            yield from strings_in(load_object(line))
