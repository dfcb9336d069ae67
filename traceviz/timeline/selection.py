"""Which events a question is about: the ones that went wrong, or that hold some text."""

from collections.abc import Iterable, Iterator
from typing import Any

from traceviz.errors import TracevizError
from traceviz.text import ESCAPE, mend
from traceviz.timeline.bodies import Bodies, Body
from traceviz.timeline.events import Event, ToolCall
from traceviz.timeline.records import status_shown

MAX_QUERY_CHARS = 1000


class BadQuery(TracevizError, ValueError):
    pass


def went_wrong(event: Event, *, stale: bool) -> bool:
    """A turn's failure is told by the event that ends it. Being cancelled is no failure."""
    status = status_shown(event, stale=stale)
    return event.kind != "turn_started" and status in ("failed", "unfinished", "interrupted")


class Query:
    """Plain text, found in any letter case, whichever chunks it arrived in."""

    def __init__(self, text: str) -> None:
        if not 0 < len(text) <= MAX_QUERY_CHARS:
            raise BadQuery(f"a search must be 1 to {MAX_QUERY_CHARS:,} characters long")
        self.text = mend(text).lower()
        # Lowering bytes is several times faster, and is enough where no other letter has a case.
        uncased = all(char.isascii() or char.upper() == char for char in self.text)
        self._bytes = self.text.encode() if uncased else None

    def is_in(self, text: str) -> bool:
        if "\x1b" in text:
            text = ESCAPE.sub("", text)
        try:
            data = text.encode()
        except UnicodeEncodeError:
            return self.text in mend(text).lower()
        return self.text in text.lower() if self._bytes is None else self._bytes in data.lower()

    def search(self, events: Iterable[Event], bodies: Bodies) -> Iterator[tuple[int, list[Event]]]:
        """For each batch of the events, how many it holds and which of them match."""
        for batch in bodies.batches(events):
            pairs = zip(batch, bodies.of_each(batch), strict=True)
            yield len(batch), [event for event, body in pairs if self.matches(event, body)]

    def matches(self, event: Event, body: Body) -> bool:
        if event.kind in ("message", "thought"):
            return self.is_in(body.text)
        return any(map(self.is_in, _texts(event, body)))


def _texts(event: Event, body: Body) -> Iterator[str]:
    labels = [body.text, *_strings(body.data), *(step.content for step in body.steps)]
    if isinstance(event, ToolCall):
        labels += event.tool, event.preview, *event.paths
    elif event.kind in ("unknown", "runtime"):
        labels.append(event.name or "")
    yield "\0".join(labels)
    yield body.output or ""
    for diff in body.diffs:
        yield f"{diff.old_text or ''}\0{diff.new_text or ''}"


def _strings(value: Any) -> list[str]:
    if type(value) is dict:
        value = value.values()
    elif type(value) is not list:
        return [] if value is None else [str(value)]
    found: list[str] = []
    for item in value:
        if type(item) is str:
            found.append(item)
        else:
            found += _strings(item)
    return found
