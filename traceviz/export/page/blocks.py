"""The trace cut into blocks, with each event's entry set just after its last line.

An entry repeats what those lines say, so there it costs little once compressed. It lies between
two separators, which no JSON holds, and what is left without the entries is the trace itself.
static/js/export/blocks.js reads them.
"""

import os
from collections.abc import Iterator
from operator import attrgetter

from traceviz.export.page.entries import entry_of
from traceviz.limits import MIB
from traceviz.run import Run

# To show one row, the browser unpacks its whole block.
BLOCK_BYTES = MIB // 2
_SEPARATOR = b"\x1e"


class Blocks:
    """`ends` and `of_row` are complete once it has been iterated."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._size = os.fstat(run.source.store.fileno()).st_size
        self._position = 0
        self._block = bytearray()
        # The position in the trace at which each block ends.
        self.ends: list[int] = []
        # The number of the block that holds each row's entry.
        self.of_row = [0] * len(run.timeline.rows.all)

    @property
    def share_done(self) -> float:
        return self._position / (self._size or 1)

    def __iter__(self) -> Iterator[bytes]:
        bodies = self._run.bodies
        events = sorted(self._run.timeline.rows.all, key=attrgetter("stop"))
        for batch in bodies.batches(events):
            for event, body in zip(batch, bodies.of_each(batch), strict=True):
                yield from self._copy_until(event.stop)
                self._block += _SEPARATOR + entry_of(event, body, bodies) + _SEPARATOR
                self.of_row[event.row] = len(self.ends)
                if len(self._block) >= BLOCK_BYTES:
                    yield self._take()
        yield from self._copy_until(self._size)
        yield self._take()

    def _copy_until(self, stop: int) -> Iterator[bytes]:
        for start in range(self._position, stop, BLOCK_BYTES):
            if len(self._block) >= BLOCK_BYTES:
                yield self._take()
            self._position = min(stop, start + BLOCK_BYTES)
            self._block += self._run.source.store.read(start, self._position)

    def _take(self) -> bytes:
        block, self._block = bytes(self._block), bytearray()
        self.ends.append(self._position)
        return block
