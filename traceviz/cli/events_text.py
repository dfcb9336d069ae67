"""Events as lines on a terminal, or as JSON lines."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from traceviz.cli.results import coloured, print_json
from traceviz.model.events import Event, ToolCall, with_nested
from traceviz.run import Run
from traceviz.timeline.plain_text import line_of
from traceviz.timeline.records import to_records
from traceviz.timeline.search import Query, went_wrong


class EventPrinter(NamedTuple):
    """Prints the events that pass the filters of `traceviz events`."""

    as_json: bool
    errors: bool
    tools: set[str]
    query: Query | None

    def print_all(self, run: Run) -> None:
        if self.as_json and not (self.errors or self.tools or self.query):
            for record in run.records(run.events):
                print_json(record)
        else:
            self.print_each(run, with_nested(run.events))

    def print_each(self, run: Run, events: Iterable[Event]) -> None:
        bodies, stale = run.bodies, run.stale
        if self.errors:
            events = (event for event in events if went_wrong(event, stale=stale))
        if self.tools:
            calls = (event for event in events if isinstance(event, ToolCall))
            events = (call for call in calls if call.tool.casefold() in self.tools)
        if self.query:
            events = chain.from_iterable(hits for _, hits in self.query.search(events, bodies))
        if self.as_json:
            for record in chain.from_iterable(to_records(events, bodies, stale=stale, nest=False)):
                print_json(record)
        else:
            for event in events:
                print(line_of(event, bodies, stale, coloured))
