"""Events as lines on a terminal, or as JSON lines."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from traceviz.cli.results import coloured, print_json
from traceviz.text import duration, one_line
from traceviz.timeline.bodies import Bodies
from traceviz.timeline.errors import telling_line
from traceviz.timeline.events import PREVIEW_CHARS, Event, ToolCall, Turn
from traceviz.timeline.records import status_shown, to_records
from traceviz.timeline.selection import Query, went_wrong
from traceviz.timeline.stats import iso_time


class Filters(NamedTuple):
    errors: bool
    tools: set[str]
    query: Query | None

    def select(self, events: Iterable[Event], bodies: Bodies, *, stale: bool) -> Iterable[Event]:
        if self.errors:
            events = (event for event in events if went_wrong(event, stale=stale))
        if self.tools:
            calls = (event for event in events if isinstance(event, ToolCall))
            events = (call for call in calls if call.tool.casefold() in self.tools)
        if self.query:
            events = chain.from_iterable(hits for _, hits in self.query.search(events, bodies))
        return events


class Listing(NamedTuple):
    filters: Filters
    as_json: bool

    def print_all(self, top_level: Sequence[Event], bodies: Bodies, *, stale: bool) -> None:
        if self.as_json and not any(self.filters):
            for record in chain.from_iterable(to_records(top_level, bodies, stale=stale)):
                print_json(record)
        else:
            self.print_each(with_nested(top_level), bodies, stale=stale)

    def print_each(self, events: Iterable[Event], bodies: Bodies, *, stale: bool) -> None:
        events = self.filters.select(events, bodies, stale=stale)
        if self.as_json:
            for record in chain.from_iterable(to_records(events, bodies, stale=stale, nest=False)):
                print_json(record)
        else:
            for event in events:
                print(_line(event, bodies, stale))


def with_nested(events: Sequence[Event]) -> Iterator[Event]:
    for event in events:
        yield event
        yield from with_nested(event.children or ())


def _line(event: Event, bodies: Bodies, stale: bool) -> str:
    time = (iso_time(event.time) or "")[11:19] or "--:--:--"
    name, text = event.name or "", event.preview
    status = status_shown(event, stale=stale)
    facts = []
    if isinstance(event, Turn):
        name, text, status = f"turn {event.number}", f"session {event.session_number}", None
        text += f", attempt {event.attempt}" if event.attempt > 1 else ""
    elif event.kind in ("turn_completed", "turn_failed"):
        name = "turn end"
        if (turn := event.turn) and turn.end_row == event.row:
            facts += [] if turn.duration_ms is None else [duration(turn.duration_ms)]
            facts += [f"{turn.usage.total:,} tokens"] if turn.usage else []
    elif event.kind == "unknown":
        name, text = "unknown", name
    elif status is not None:
        if isinstance(event, ToolCall):
            name, text = event.tool, event.subject
        facts += [f"exit {event.exit_code}"] if event.exit_code else []
        facts += [] if event.duration_ms is None else [duration(event.duration_ms)]
        if status == "failed":
            facts += filter(None, [telling_line(bodies.of(event).output or "")])
    text = one_line(text) + ("…" if len(text) == PREVIEW_CHARS else "")
    outcome = f"  [{', '.join([coloured(status, status), *facts])}]" if status else ""
    indent = "  " * event.id.count(".")
    return f"{event.id:>6}  {time}  {indent}{one_line(name):<10} {text}{outcome}".rstrip()
