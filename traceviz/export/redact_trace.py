"""A trace rewritten line by line. Every line keeps its place, so every event keeps its id."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from traceviz.capture.codec import encode_json
from traceviz.export.options import Progress
from traceviz.export.scrubber import Cleaned, Scrubber
from traceviz.export.streamed_text import Stream, Streams, slots_of
from traceviz.export.temp_trace import lines_of, record_of
from traceviz.run import Run


class Rewriting:
    """The trace's lines, each as compact JSON. With no `scrubber`, they keep what they hold."""

    def __init__(self, run: Run, scrubber: Scrubber | None) -> None:
        # Of the line that is being rewritten.
        self.position = 0
        self._run = run
        self._scrubber = scrubber
        self._streams = Streams(run.timeline.rows.all if scrubber else ())
        # The cleaned pieces that are still to be written, for each stream that has begun.
        self._waiting: dict[Stream, deque[str]] = {}

    def lines(self, progress: Progress) -> Iterator[bytes]:
        step = "Redacting" if self._scrubber else "Copying"
        for position, line in lines_of(self._run.source, self._run.tail.position, step, progress):
            self.position = position
            if (record := record_of(line)) is None:
                continue
            stop = self.position + len(line)
            if isinstance(record.get("traceviz"), dict):
                record["traceviz"].pop("export", None)
            # A reader refuses a line that is nested so deep.
            with suppress(RecursionError):
                yield self._encoded(record, stop)

    def _encoded(self, record: dict[str, Any], stop: int) -> bytes:
        if (scrubber := self._scrubber) is None:
            return encode_json(record)
        slots = []
        if stream := self._streams.at(self.position):
            slots = slots_of(record)
            if stream not in self._waiting:
                self._waiting[stream] = _cleaned_pieces(self._run, stream, scrubber)
            for holder, key in slots:
                holder[key] = self._waiting[stream].popleft()
            if stop == stream.spans[-1][1]:
                del self._waiting[stream]
        encoded = encode_json(record)
        if not scrubber.texts.may_change(encoded):
            return encoded
        for holder, key in slots:
            holder[key] = Cleaned(holder[key])
        return encode_json(scrubber.clean(record))


def _cleaned_pieces(run: Run, stream: Stream, scrubber: Scrubber) -> deque[str]:
    pieces = [piece + stream.joint for piece in stream.pieces(run.source)]
    cleaned = scrubber.clean_pieces(pieces, "text")
    return deque(piece.removesuffix(stream.joint) for piece in cleaned)
