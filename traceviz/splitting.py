"""Splits bytes into whole lines. However the bytes are cut, the lines are the same."""

from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple

from traceviz.limits import MAX_LINE_BYTES, MIB

# Small enough that the records of one batch stay in the processor's cache.
BATCH_BYTES = MIB // 4


class Batch(NamedTuple):
    """Consecutive lines, with their line ends. No lines stands for one that was too long."""

    lines: list[bytes]
    position: int
    first_number: int


class LineSplitter:
    """Splits in time linear in the new bytes, holding at most one line of the greatest size."""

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
            lines = BytesIO(data[start : start + BATCH_BYTES]).readlines()
            unfinished = None if lines[-1].endswith(b"\n") else lines.pop()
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
