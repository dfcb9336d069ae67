"""Finds text that arrived in pieces on several lines, since a secret can lie across them."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from operator import itemgetter
from typing import Any

from traceviz.export.trace_lines import record_of
from traceviz.model.events import Event, ToolCall
from traceviz.sources.source import Source

# Lines of stderr are one text, since a private key takes many, until this much lies between them.
_STDERR_GAP_BYTES = 64 * 1024
_STDERR_LINES = 20_000

# An object, and the key under which it holds a piece.
Slot = tuple[dict[str, Any], str]


@dataclass(slots=True, eq=False)
class Stream:
    """The lines that hold the pieces of one text."""

    separator: str = ""
    spans: list[tuple[int, int]] = field(default_factory=list)

    def pieces(self, source: Source) -> list[str]:
        lines = (line for span in self.spans for line in BytesIO(source.store.read(*span)))
        records = filter(None, map(record_of, lines))
        return [holder[key] for record in records for holder, key in slots_of(record)]


class StreamIndex:
    """Looks up a trace's streams by byte position."""

    def __init__(self, rows: Sequence[Event]) -> None:
        spans = ((span, stream) for stream in _streams_of(rows) for span in stream.spans)
        self._spans = sorted(spans, key=itemgetter(0))
        self._starts = [start for (start, _), _ in self._spans]

    def at(self, position: int) -> Stream | None:
        """Return the stream that the line at this position is part of, if any."""
        if (index := bisect_right(self._starts, position) - 1) < 0:
            return None
        (_, stop), stream = self._spans[index]
        return stream if position < stop else None


def _streams_of(rows: Sequence[Event]) -> Iterator[Stream]:
    by_key: dict[Hashable, Stream] = {}
    stderr = Stream("\n")
    for event in rows:
        if event.kind == "runtime" and event.name == "stderr":
            is_far = stderr.spans and event.start - stderr.spans[-1][1] > _STDERR_GAP_BYTES
            if is_far or len(stderr.spans) == _STDERR_LINES:
                yield stderr
                stderr = Stream("\n")
            stderr.spans += event.spans
        elif (key := _key_of(event)) is not None:
            by_key.setdefault(key, Stream()).spans.extend(event.spans)
    yield stderr
    yield from by_key.values()


def _key_of(event: Event) -> Hashable | None:
    """Return what a stream's events share. A message that a call interrupted is still one text."""
    if event.kind in ("message", "thought"):
        return event.session, event.parent_row, event.name, event.key or event.row
    if event.name == "session_message_chunk":
        return event.session, event.parent_row, event.name
    is_streamed = event.streamed if isinstance(event, ToolCall) else event.name == "compaction"
    return event.row if is_streamed else None


def slots_of(line: dict[str, Any]) -> list[Slot]:
    """Return the places where a line of a stream holds its pieces."""
    message = line.get("message")
    if line.get("type") == "stderr":
        return _strings([(line, "message")])
    update = message.get("update") if isinstance(message, dict) else None
    if not isinstance(update, dict):
        return []
    if str(update.get("sessionUpdate")).endswith("_chunk"):
        key = "summary" if "summary" in update else "content"
        blocks = update[key] if isinstance(update.get(key), list) else [update.get(key)]
        return _strings([(update, key), *((block, "text") for block in blocks)])
    meta = update["_meta"] if isinstance(update.get("_meta"), dict) else {}
    return _strings([(meta.get("terminal_output") or meta.get("terminal_output_delta"), "data")])


def _strings(slots: list[tuple[Any, str]]) -> list[Slot]:
    return [(it, key) for it, key in slots if type(it) is dict and type(it.get(key)) is str]
