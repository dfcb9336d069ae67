"""A trace rewritten line by line. Every line keeps its place, so every event keeps its id."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import Any

from traceviz.capture.codec import encode_json
from traceviz.export.copies import lines_of, record_of
from traceviz.export.options import Progress
from traceviz.export.scrubber import Cleaned, Scrubber
from traceviz.export.streams import Stream, Streams, slots_of
from traceviz.reading import Reading


def learn_from(reading: Reading, scrubber: Scrubber, progress: Progress) -> None:
    streams = Streams(reading.parser.timeline.rows.all)
    for position, line in lines_of(reading, "Looking for secrets", progress):
        stream = streams.at(position)
        if stream and position == stream.spans[0][0]:
            scrubber.learn(stream.joint.join(_pieces(reading, stream)))
        has_escapes = b"\\u" in line or b"\\/" in line
        if not (has_escapes or scrubber.cleaner.may_teach(line)):
            continue
        if (record := record_of(line)) is not None:
            # A piece alone can look like a secret that the whole is not.
            for holder, key in slots_of(record) if stream else ():
                holder[key] = ""
            with suppress(RecursionError):
                scrubber.learn(record)


class Rewriting:
    """The trace's lines, each as compact JSON. With no `scrubber`, they keep what they hold."""

    def __init__(self, reading: Reading, scrubber: Scrubber | None) -> None:
        # Of the line that is being rewritten.
        self.position = 0
        self._reading = reading
        self._scrubber = scrubber
        self._streams = Streams(reading.parser.timeline.rows.all if scrubber else ())
        # The cleaned pieces that are still to be written, for each stream that has begun.
        self._waiting: dict[Stream, deque[str]] = {}

    def lines(self, progress: Progress) -> Iterator[bytes]:
        step = "Redacting" if self._scrubber else "Copying"
        for position, line in lines_of(self._reading, step, progress):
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
                self._waiting[stream] = _cleaned_pieces(self._reading, stream, scrubber)
            for holder, key in slots:
                holder[key] = self._waiting[stream].popleft()
            if stop == stream.spans[-1][1]:
                del self._waiting[stream]
        encoded = encode_json(record)
        if not scrubber.cleaner.may_change(encoded):
            return encoded
        for holder, key in slots:
            holder[key] = Cleaned(holder[key])
        return encode_json(scrubber.clean(record))


def _pieces(reading: Reading, stream: Stream) -> list[str]:
    read = reading.source.store.read
    records = (record_of(line) for span in stream.spans for line in BytesIO(read(*span)))
    return [holder[key] for record in records if record for holder, key in slots_of(record)]


def _cleaned_pieces(reading: Reading, stream: Stream, scrubber: Scrubber) -> deque[str]:
    pieces = [piece + stream.joint for piece in _pieces(reading, stream)]
    cleaned = scrubber.clean_pieces(pieces, "text")
    return deque(piece.removesuffix(stream.joint) for piece in cleaned)
