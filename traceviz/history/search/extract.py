"""Makes a run's part for search, from its events' bodies and its file changes.

`grep` over the same files also finds JSON keys, ids, image data, progress lines and the copy of a
file that is stored beside an edit. It misses text that JSON escapes, that was streamed in pieces,
that has colour codes inside it or that is compressed.
"""

import re
from collections.abc import Iterable, Iterator

from traceviz.history.search.asides import asides_of, rest_of_output
from traceviz.history.search.part import BEFORE_FOLDED, FIELD_END, Change, PartWriter, Place
from traceviz.model.events import Event, ToolCall
from traceviz.model.times import epoch_ms
from traceviz.run import Run
from traceviz.text import ESCAPE, mend
from traceviz.timeline.bodies import Body
from traceviz.timeline.folding import fold, needs_folding
from traceviz.timeline.names import is_telling
from traceviz.timeline.search import strings_in

_MARKS = re.compile(r"[*`]+|\[(?=[^][]*\]\(http)|\]\(http[^)]{0,2000}\)")


def extract(run: Run) -> bytes:
    writer, shown = PartWriter(), set[int]()

    def add(event: Event, place: Place, fields: Iterable[str | None]) -> None:
        if texts := [text for text in dict.fromkeys(fields) if text]:
            shown.update(map(hash, texts))
            tool = mend(event.tool) if isinstance(event, ToolCall) and place != "aside" else None
            session = event.session and mend(event.session)
            writer.add(FIELD_END.join(map(_stored, texts)), event.id, place, tool, session)

    changing = {change.event_row for change in run.changes}
    events = [event for event in run.timeline.rows.all if event.kind != "runtime"]
    for batch in run.bodies.batches(events) if events else ():
        for event, body in zip(batch, run.bodies.of_each(batch), strict=True):
            for place, fields in _passages(event, body, event.row in changing):
                add(event, place, fields)
            add(event, "aside", rest_of_output(run, event, body.output))
    for event, asides in asides_of(run, shown):
        add(event, "aside", asides)
    return writer.finish(list(_changes(run)))


def _passages(
    event: Event, body: Body, is_change: bool
) -> list[tuple[Place, Iterable[str | None]]]:
    if event.kind == "thought":
        return [("thought", [body.text])]
    if event.kind == "message":
        place: Place = "prompt" if event.is_typed else "note" if event.name == "user" else "reply"
        return [(place, [body.text, _without_marks(body.text)])]
    given = strings_in(body.data)
    if not isinstance(event, ToolCall):
        return [("note", [body.text, body.output, *given, *(it.content for it in body.steps)])]
    diffs = (text for diff in body.diffs for text in (diff.new_text, diff.old_text))
    asked = [*given, *diffs, *event.paths, body.text, event.tool]
    return [("change" if is_change else "input", asked), ("output", [body.output])]


def _without_marks(markdown: str) -> str:
    """Return the lines that hold emphasis, code or a link, as they read. Parsing is slower."""
    lines = (_MARKS.subn("", line) for line in markdown.split("\n"))
    return "\n".join(line for line, marks in lines if marks)


def _stored(field: str) -> bytes:
    """Return a field without its terminal codes, and then its folded copy if it needs one."""
    if "\x1b" in field:
        field = ESCAPE.sub("", field)
    if "\r" in field:
        field = field.replace("\r\n", "\n")
    try:
        data = field.encode()
    except UnicodeEncodeError:
        data = (field := mend(field)).encode()
    return data + BEFORE_FOLDED + fold(field).encode() if needs_folding(data) else data


def _changes(run: Run) -> Iterator[Change]:
    rows, prompts = run.timeline.rows, _prompts(run.events)
    for change in run.changes:
        call = rows.all[change.event_row]
        assert isinstance(call, ToolCall)
        prompt = prompts[rows.root_of(call).index]
        yield Change(
            event_id=call.id,
            session=call.session and mend(call.session),
            time_ms=epoch_ms(call.time),
            tool=mend(call.tool),
            path=mend(change.path),
            old_path=change.old_path and mend(change.old_path),
            lines=(change.added, change.removed) if change.hunks else None,
            prompt_id=prompt.id if prompt else None,
            prompt=mend(prompt.preview) if prompt else None,
        )


def _prompts(events: list[Event]) -> list[Event | None]:
    """Return, for each event, the latest request of its session. A mere "yes" is none."""
    latest: dict[str | None, Event] = {}
    prompts = []
    for event in events:
        is_request = event.kind == "message" and event.name == "user"
        if is_request and (
            event.session not in latest or (event.is_typed and is_telling(event.preview))
        ):
            latest[event.session] = event
        prompts.append(latest.get(event.session))
    return prompts
