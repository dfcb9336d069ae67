"""Which events a question is about: the ones that went wrong, or that hold some text."""

from collections.abc import Iterable, Iterator
from typing import Any

from traceviz.errors import TracevizError
from traceviz.model.events import PREVIEW_CHARS, Event, ToolCall
from traceviz.text import ESCAPE, mend
from traceviz.timeline.bodies import Bodies, Body
from traceviz.timeline.records import status_shown

MAX_QUERY_CHARS = 1000


class BadQuery(TracevizError, ValueError):
    pass


def went_wrong(event: Event, *, stale: bool) -> bool:
    """Return whether the event is a failure. A turn's is told by the event that ends it."""
    status = status_shown(event, stale=stale)
    return event.kind != "turn_started" and status in ("failed", "unfinished", "interrupted")


class Query:
    """Plain text to search for, in any letter case, whichever chunks it arrived in."""

    def __init__(self, text: str) -> None:
        if not 0 < len(text) <= MAX_QUERY_CHARS:
            raise BadQuery(f"a search must be 1 to {MAX_QUERY_CHARS:,} characters long")
        self.text = mend(text).lower()
        # Lowering bytes is several times faster, and is enough where no other letter has a case.
        cased = {char for char in self.text if not char.isascii() and char.upper() != char}
        self._bytes = None if cased else self.text.encode()
        # The longest part of it that a line with no \u escape would hold just as it is.
        unsure = cased | {char for char in self.text if char in '"\\/\ufffd' or char < " "}
        parts = self.text.translate(dict.fromkeys(map(ord, unsure), "\n")).split("\n")
        self._verbatim = max(parts, key=len).encode()

    def is_in(self, text: str) -> bool:
        if "\x1b" in text:
            text = ESCAPE.sub("", text)
        try:
            data = text.encode()
        except UnicodeEncodeError:
            return self.text in mend(text).lower()
        return self.text in text.lower() if self._bytes is None else self._bytes in data.lower()

    def search(self, events: Iterable[Event], bodies: Bodies) -> Iterator[tuple[int, list[Event]]]:
        """Yield, for each batch of the events, how many it holds and which of them match."""
        for batch in bodies.batches(events):
            hits, undecided = set(), []
            for event in batch:
                if self.is_in(event.preview):
                    hits.add(event)
                elif self._may_be_in_body(event, bodies):
                    undecided.append(event)
            for event, body in zip(undecided, bodies.of_each(undecided), strict=True):
                if self.is_in(text_of(event, body)):
                    hits.add(event)
            yield len(batch), [event for event in batch if event in hits]

    def _may_be_in_body(self, event: Event, bodies: Bodies) -> bool:
        """Rule out what can be ruled out without decoding."""
        if event.kind in ("message", "thought"):
            return len(event.preview) == PREVIEW_CHARS
        if type(event) is not ToolCall or event.streamed or self.text in event.tool.lower():
            return True
        raw = bodies.raw(event)
        return self._verbatim in raw.lower() or b"\\u" in raw


def text_of(event: Event, body: Body) -> str:
    """Return all that the opened row shows, parted so that no match spans two fields."""
    if event.kind in ("message", "thought"):
        return body.text
    texts = [body.text, body.output or "", *strings_in(body.data)]
    if isinstance(event, ToolCall):
        texts += event.tool, *event.paths
    elif event.kind in ("unknown", "runtime"):
        texts.append(event.name or "")
    for step in body.steps:
        texts.append(step.content)
    for diff in body.diffs:
        texts += (text for text in (diff.old_text, diff.new_text) if text and text not in texts)
    return "\0".join(texts)


def strings_in(value: Any) -> list[str]:
    if type(value) is dict:
        value = value.values()
    elif type(value) is not list:
        return [] if value is None else [str(value)]
    found: list[str] = []
    for item in value:
        if type(item) is str:
            found.append(item)
        else:
            found += strings_in(item)
    return found
