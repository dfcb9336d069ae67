"""How much work some runs are to read, and how it is shared out."""

from collections.abc import Iterator

from traceviz.agents.files import is_compressed
from traceviz.index.records import Stamp
from traceviz.limits import MIB
from traceviz.processes import core_count
from traceviz.sources.discovery import RunFile

# However small a run is, it takes as long as this many bytes do.
_RUN_BYTES = 32 * 1024
# Reading this much takes about as long as starting a worker does.
_WORKER_BYTES = 4 * MIB
_BATCH_BYTES = 2 * MIB
_COMPRESSION_RATIO = 5


def weight(file: RunFile) -> int:
    """Return about how many plain bytes take as long to read as this run."""
    size = file.subagents_bytes + (file.signature.size if file.signature else 0)
    return _RUN_BYTES + size * (_COMPRESSION_RATIO if is_compressed(file.path) else 1)


def worker_count(files: list[RunFile]) -> int:
    """Return how many workers these runs are worth: none for a few small ones."""
    return min(core_count(), len(files), sum(map(weight, files)) // _WORKER_BYTES)


def batches(files: list[RunFile]) -> Iterator[list[Stamp]]:
    """Group the runs, in order, so that small ones share a message and a transaction."""
    batch, size = list[Stamp](), 0
    for file in files:
        batch.append(Stamp.of(file))
        if (size := size + weight(file)) >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
