"""Runs one function over a large source in a second process, while the export goes on.

The process gets the source's bytes through a pipe, since a working copy has no name to open.
"""

import gc
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import Generic, Self, TypeVar

from traceviz.limits import MIB
from traceviz.processes import core_count, start_worker
from traceviz.sources.scratch import Scratch
from traceviz.sources.source import ByteStore, Source

T = TypeVar("T")

# For less, starting a process takes longer than it saves.
WORTHWHILE_BYTES = 8 * MIB
_PIECE_BYTES = 4 * MIB


class Job(Generic[T]):
    """Calls `work` on a copy of the source as it is now. Leaving the `with` block ends it.

    `work` and its result must be fit to pickle. No process starts for a small source, or on one
    core, so whoever gets no `result` does the work itself, and meets any error there.
    """

    def __init__(self, work: Callable[[Source], T], source: Source) -> None:
        self.size = os.fstat(source.store.fileno()).st_size
        self._result: T | None = None
        self._thread = Thread(target=self._exchange, args=(work, source), daemon=True)
        self._process = None
        if self.size >= WORTHWHILE_BYTES and core_count() > 1:
            with suppress(OSError):
                self._process = start_worker(__name__)
                self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.kill()
            self._thread.join()

    @property
    def is_started(self) -> bool:
        return self._process is not None

    def result(self, waiting: Callable[[], None]) -> T | None:
        """Wait for the result, calling `waiting` now and then. None if the process gave none."""
        while self._thread.is_alive():
            waiting()
            self._thread.join(0.1)
        return self._result

    def _exchange(self, work: Callable[[Source], T], source: Source) -> None:
        assert self._process
        with suppress(OSError, EOFError, pickle.UnpicklingError), self._process as process:
            assert process.stdin
            assert process.stdout
            pickle.dump(work, process.stdin)
            for start in range(0, self.size, _PIECE_BYTES):
                process.stdin.write(source.store.read(start, min(start + _PIECE_BYTES, self.size)))
            process.stdin.close()
            self._result = pickle.load(process.stdout)
            process.kill()  # It has nothing to save, and freeing its memory takes time.


def collect_garbage_rarely() -> None:
    """Spare this process most collections. A run's events all live on, so they free little."""
    gc.set_threshold(50_000, 20, 100)


def main() -> None:
    collect_garbage_rarely()
    work, copy = pickle.load(sys.stdin.buffer), Scratch()
    while piece := sys.stdin.buffer.read(MIB):
        copy.write(piece)
    copy.flush()
    result = work(Source("-", ByteStore(copy.file), None, None))
    gc.collect()  # Give back what the work took, before the parent needs room for the result.
    pickle.dump(result, sys.stdout.buffer)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
