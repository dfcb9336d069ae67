"""The trace cut into blocks, with each event's entry set just after its last line.

An entry repeats what those lines say, so there it costs little once compressed. It lies between
two separators, which no JSON holds, and what is left without the entries is the trace itself.
static/js/export/blocks.js reads them.
"""

import os
from collections.abc import Callable
from operator import attrgetter

from traceviz.export.options import Progress
from traceviz.export.page.entries import entry_of
from traceviz.limits import MIB
from traceviz.run import Run

# To show one row, the browser unpacks its whole block.
BLOCK_BYTES = MIB // 2
_SEPARATOR = b"\x1e"


def write_blocks(
    run: Run, write: Callable[[bytes], None], progress: Progress
) -> tuple[list[int], list[int]]:
    """Write each block. Return where in the trace each ends, and the block of each row's entry."""
    store, bodies, rows = run.source.store, run.bodies, run.timeline.rows.all
    size, position, block = os.fstat(store.fileno()).st_size, 0, bytearray()
    ends: list[int] = []
    block_of_row = [0] * len(rows)

    def flush(at_least: int) -> None:
        if len(block) >= at_least:
            ends.append(position)
            write(bytes(block))
            block.clear()
            progress("Writing the page", position / (size or 1))

    def copy_until(stop: int) -> None:
        nonlocal position
        for start in range(position, stop, BLOCK_BYTES):
            flush(BLOCK_BYTES)
            position = min(stop, start + BLOCK_BYTES)
            block.extend(store.read(start, position))

    for batch in bodies.batches(sorted(rows, key=attrgetter("stop"))):
        for event, body in zip(batch, bodies.of_each(batch), strict=True):
            copy_until(event.stop)
            block.extend(_SEPARATOR + entry_of(event, body, bodies) + _SEPARATOR)
            block_of_row[event.row] = len(ends)
            flush(BLOCK_BYTES)
    copy_until(size)
    flush(0)
    return ends, block_of_row
