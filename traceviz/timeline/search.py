"""Which events a question is about: the ones that went wrong, or that hold some text."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from traceviz.errors import TracevizError
from traceviz.model.events import PREVIEW_CHARS, Event, ToolCall
from traceviz.text import ESCAPE, mend
from traceviz.timeline.bodies import Bodies, Body
from traceviz.timeline.folding import fold, needs_folding
from traceviz.timeline.records import status_shown

MAX_QUERY_CHARS = 1000
# The page draws no more of a text than this.
_MAX_PROSE_CHARS = 1_000_000
_SAID = ("message", "thought")
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())
# The letters of Markdown that are not shown: a link's address, a fence's language, an entity.
_UNSHOWN = re.compile(rb"\]\([^)\n]*\)|\]\[\w*\]|```\w+|&\w+;")


class BadQuery(TracevizError, ValueError):
    pass


def went_wrong(event: Event, *, stale: bool) -> bool:
    """Return whether the event is a failure. A turn's is told by the event that ends it."""
    status = status_shown(event, stale=stale)
    return event.kind != "turn_started" and status in ("failed", "unfinished", "interrupted")


class Query:
    """Plain text to search for, in any letter case, whichever chunks it arrived in.

    Markdown matches both as it is spelt and as it reads on the page.
    """

    def __init__(self, text: str) -> None:
        if not 0 < len(text) <= MAX_QUERY_CHARS:
            raise BadQuery(f"a search must be 1 to {MAX_QUERY_CHARS:,} characters long")
        self.text = fold(mend(text))
        self._bytes = self.text.encode()
        # The longest part of it that a line with no \u escape would hold just as it is.
        self._verbatim = max(re.split(rb'["\\/\0-\x1f]|\xef\xbf\xbd', self._bytes), key=len)
        self._phrase = re.sub(r"\s*\n\s*", " ", self.text)
        self._letters = self._bytes.translate(None, _NOT_LETTERS)
        self._numbers = re.findall(rb"\d+", self._bytes)

    def is_in(self, text: str) -> bool:
        return self._bytes in _folded(text)

    def _reads_in(self, prose: str, is_typed: bool) -> bool:
        """Match Markdown as it reads. Parsing is slow, so its letters must match first."""
        if not (self._letters or self._numbers):
            return False
        data = _folded(prose)
        if not all(map(data.__contains__, self._numbers)):
            return False
        spellings = (data, _UNSHOWN.sub(b"", data))
        if not any(self._letters in it.translate(None, _NOT_LETTERS) for it in spellings):
            return False
        return self._phrase in fold(as_shown(prose, is_typed))

    def _matches(self, event: Event, body: Body) -> bool:
        if self.is_in(text_of(event, body)):
            return True
        return any(self._reads_in(prose, event.is_typed) for prose in prose_of(event, body))

    def search(self, events: Iterable[Event], bodies: Bodies) -> Iterator[tuple[int, list[Event]]]:
        """Yield, for each batch of the events, how many it holds and which of them match."""
        for batch in bodies.batches(events):
            hits, undecided = set(), []
            for event in batch:
                if self.is_in(event.preview):
                    hits.add(event)
                elif self._may_be_in_body(event, bodies):
                    undecided.append(event)
                elif event.kind in _SAID and self._reads_in(event.preview, event.is_typed):
                    hits.add(event)
            for event, body in zip(undecided, bodies.of_each(undecided), strict=True):
                if self._matches(event, body):
                    hits.add(event)
            yield len(batch), [event for event in batch if event in hits]

    def _may_be_in_body(self, event: Event, bodies: Bodies) -> bool:
        """Rule out what can be ruled out without decoding."""
        if event.kind in _SAID:
            return len(event.preview) == PREVIEW_CHARS
        if type(event) is not ToolCall or event.streamed or self.is_in(event.tool):
            return True
        if event.children or event.tool_kind == "switch_mode":  # It may show Markdown.
            return True
        raw = bodies.raw(event)
        return self._verbatim in raw.lower() or b"\\u" in raw or self._is_in_folded(raw)

    def _is_in_folded(self, raw: bytes) -> bool:
        return needs_folding(raw) and self._verbatim in fold(raw.decode(errors="replace")).encode()


def _folded(text: str) -> bytes:
    if "\x1b" in text:
        text = ESCAPE.sub("", text)
    try:
        data = text.encode()
    except UnicodeEncodeError:
        data = (text := mend(text)).encode()
    return fold(text).encode() if needs_folding(data) else data.lower()


def prose_of(event: Event, body: Body) -> list[str]:
    """Return the texts that the opened row draws as Markdown."""
    if event.kind in _SAID:
        return [body.text]
    texts = []
    if event.children or event.name in ("plan", "compaction", "subagent"):
        texts.append(body.output)
    if isinstance(event, ToolCall) and event.tool_kind == "switch_mode" and type(body.data) is dict:
        texts.append(body.data.get("plan"))
    return [text for text in texts if isinstance(text, str)]


def as_shown(prose: str, is_typed: bool) -> str:
    """Return the words that the page shows for Markdown, on one line."""
    # Most commands import this module, and few need a Markdown parser.
    from traceviz.timeline.prose import as_read

    return as_read(prose[:_MAX_PROSE_CHARS], is_typed)


def text_of(event: Event, body: Body) -> str:
    """Return all that the opened row shows, parted so that no match spans two fields."""
    if event.kind in _SAID:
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
