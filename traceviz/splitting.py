"""Splits bytes into whole lines. However the bytes are cut, the lines are the same."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple

from traceviz.limits import MAX_LINE_BYTES, MIB

# Small enough that the records of one batch stay in the processor's cache.
BATCH_BYTES = MIB // 8
# Eight or more blank lines in a row. A byte order mark counts as blank.
_BLANK_LINES = re.compile(rb"\n((?:[ \t\r\f\v\xef\xbb\xbf]*+\n){7}[\s\xef\xbb\xbf]*\n)")
# They are looked for only where the average line is shorter than this.
_SHORT_LINE_BYTES = 64


class Batch(NamedTuple):
    """Consecutive lines, with their line ends. No lines stands for one that was too long."""

    lines: list[bytes]
    position: int
    first_number: int


class LineSplitter:
    """Splits in time linear in the new bytes, holding at most one line of the greatest size.

    A long stretch of blank lines is counted and passed over, since each would cost a reader time.
    """

    def __init__(self, position: int = 0) -> None:
        self.next_number = 1
        self._position = position
        self._tail: list[bytes] = []
        self._tail_size = 0

    @property
    def has_tail(self) -> bool:
        return self._tail_size > 0

    def feed(self, data: bytes) -> Iterator[Batch]:
        for start in range(0, len(data), BATCH_BYTES):
            piece, done = data[start : start + BATCH_BYTES], 0
            lines = BytesIO(piece).readlines()
            is_dense = len(lines) * _SHORT_LINE_BYTES > len(piece)
            for blank in _BLANK_LINES.finditer(piece) if is_dense else ():
                yield from self._batches(BytesIO(piece[done : blank.start(1)]).readlines())
                self._position += len(blank[1])
                self.next_number += blank[1].count(b"\n")
                done = blank.end()
            yield from self._batches(BytesIO(piece[done:]).readlines() if done else lines)

    def _batches(self, lines: list[bytes]) -> Iterator[Batch]:
        unfinished = lines.pop() if lines and not lines[-1].endswith(b"\n") else None
        if lines and self.has_tail:
            self._hold(lines.pop(0))
            yield self.take_tail(ends_line=True)
        if lines:
            yield Batch(lines, self._position, self.next_number)
            self._position += sum(map(len, lines))
            self.next_number += len(lines)
        if unfinished:
            self._hold(unfinished)

    def tail_ending_in(self, ending: bytes) -> bytes | None:
        """Return the unfinished line, if it ends that way."""
        if self._tail and b"".join(self._tail[-8:]).rstrip().endswith(ending):
            return b"".join(self._tail)
        return None

    def take_tail(self, *, ends_line: bool = False) -> Batch:
        """Give out the unfinished line as it stands."""
        lines = [b"".join(self._tail)] if self._tail else []
        batch = Batch(lines, self._position, self.next_number)
        self._position += self._tail_size
        self.next_number += ends_line
        self._tail, self._tail_size = [], 0
        return batch

    def _hold(self, piece: bytes) -> None:
        self._tail_size += len(piece)
        if self._tail_size > MAX_LINE_BYTES + len(b"\r\n"):
            self._tail.clear()
        else:
            self._tail.append(piece)
