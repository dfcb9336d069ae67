"""Bytes in, changed events out. However the bytes are cut, the events are the same.

The parser never sees a path, a clock or an event loop. A bad line never costs a good one: it
is skipped, counted, and reported with its number and cause.
"""

from bisect import bisect_left
from itertools import accumulate
from typing import NamedTuple

from traceviz.errors import TracevizError
from traceviz.formats import DECODERS, Decoder
from traceviz.formats.diagnosis import HEAD_BYTES, opens_array, why_not_a_trace
from traceviz.formats.lines import Batch, LineSplitter
from traceviz.formats.records import BadLine, is_blank, load_object
from traceviz.formats.updates import Unreadable
from traceviz.limits import TOO_LONG
from traceviz.timeline.events import Event
from traceviz.timeline.fold import Timeline

MAX_PROBLEMS_KEPT = 100
# A file with this many bad lines before its first good one is not a trace.
MAX_LINES_TO_RECOGNISE = 10_000


class NotATrace(TracevizError, ValueError):
    pass


class Problem(NamedTuple):
    line: int
    cause: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}"


class Parser:
    def __init__(self, *, keep_events: bool = True) -> None:
        self.timeline = Timeline(keep_events=keep_events)
        self.decoder: Decoder | None = None
        self.unreadable_count = 0
        self.problems: list[Problem] = []
        self._lines = LineSplitter()
        self._head = b""
        self._read_any = self._is_array = False

    @property
    def unfinished_line(self) -> int | None:
        """The number of the line that is being held back for its end."""
        return self._lines.next_number if self._lines.has_tail else None

    @property
    def refusal(self) -> str | None:
        """Why this is not a trace, while not one line of it has been read."""
        if self._read_any:
            return None
        return why_not_a_trace(self._head, str(self.problems[0]) if self.problems else None)

    @property
    def hopeless(self) -> bool:
        too_many = self.unreadable_count >= MAX_LINES_TO_RECOGNISE
        return not self._read_any and (too_many or self._is_array)

    def feed(self, data: bytes) -> set[Event]:
        """Read the lines that `data` completes, and give back the events that they changed."""
        if len(self._head) < HEAD_BYTES:
            self._head += data[: HEAD_BYTES - len(self._head)]
        for batch in self._lines.feed(data):
            if not self.hopeless:
                self._read(batch)
        return self.timeline.rows.take_changed()

    def settle(self) -> set[Event]:
        """No more bytes for now. A last line that lacks only its newline is read."""
        if tail := self._lines.tail_ending_in(b"}"):
            try:
                load_object(tail)
            except BadLine:
                return set()
            self._read(self._lines.take_tail())
        return self.timeline.rows.take_changed()

    def finish(self) -> set[Event]:
        """No more bytes ever. Raises `NotATrace` if no line could be read."""
        if self._lines.has_tail and not self.hopeless:
            self._read(self._lines.take_tail())
        if refusal := self.refusal:
            raise NotATrace(refusal)
        return self.timeline.rows.take_changed()

    def _read(self, batch: Batch) -> None:
        if not batch.lines:
            self._report(batch.first_number, TOO_LONG)
            return
        if self.decoder is None:
            batch = self._recognise(batch)
        if self.decoder is None:
            return
        updates = self.decoder.decode(batch.lines, batch.position)
        if Unreadable in map(type, updates):
            starts = list(accumulate(map(len, batch.lines), initial=batch.position))
            for update in updates:
                if isinstance(update, Unreadable):
                    self._report(
                        batch.first_number + bisect_left(starts, update.start), update.cause
                    )
            updates = [update for update in updates if not isinstance(update, Unreadable)]
        self._read_any = self._read_any or bool(updates)
        self.timeline.apply(updates)

    def _recognise(self, batch: Batch) -> Batch:
        """Choose a decoder by the first line that has one, and give back the batch from there."""
        position = batch.position
        for offset, line in enumerate(batch.lines):
            # An array's last item can pass for a line, and would be taken for the whole trace.
            self._is_array |= not self.unreadable_count and opens_array(line)
            try:
                if not is_blank(line):
                    self.decoder = self._decoder_for(line)
                    return Batch(batch.lines[offset:], position, batch.first_number + offset)
            except BadLine as error:
                self._report(batch.first_number + offset, str(error))
            if self.hopeless:
                break
            position += len(line)
        return batch

    def _decoder_for(self, line: bytes) -> Decoder:
        record = load_object(line)
        for decoder in DECODERS:
            if info := decoder.recognise(record):
                self.timeline.apply([info])
                return decoder()
        raise BadLine("JSON, but in no format that traceviz knows")

    def _report(self, line: int, cause: str) -> None:
        self.unreadable_count += 1
        if len(self.problems) < MAX_PROBLEMS_KEPT:
            self.problems.append(Problem(line, cause))
