"""Reading many runs on all cores."""

import pickle
import subprocess
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread

from traceviz.index.records import Reading, Stamp
from traceviz.index.workload import batches, worker_count
from traceviz.processes import start_worker
from traceviz.sources.discovery import RunFile

_WORKER = "traceviz.index.worker"


class Pool:
    """Reads the files in about the order given. Iterate over it for the readings, in batches."""

    def __init__(self, files: list[RunFile]) -> None:
        self._waiting = deque(batches(files))
        self._count = min(max(1, worker_count(files)), len(self._waiting))
        self._done: SimpleQueue[list[Reading] | None] = SimpleQueue()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._is_stopped = False
        # The runs that a worker has died on once.
        self._fatal: set[Stamp] = set()

    def __iter__(self) -> Iterator[list[Reading]]:
        threads = [Thread(target=self._feed_worker, daemon=True) for _ in range(self._count)]
        try:
            for thread in threads:
                thread.start()
            for _ in threads:
                yield from iter(self._done.get, None)
        finally:
            self.stop()

    def stop(self) -> None:
        """End the workers, and with them the iteration. Any thread may call it."""
        self._is_stopped = True
        for process in self._processes:
            process.kill()

    def _feed_worker(self) -> None:
        try:
            while self._waiting and not self._is_stopped:
                self._use_one_worker()
        finally:
            self._done.put(None)

    def _use_one_worker(self) -> None:
        """Give a new worker batches until there are none, or it dies."""
        batch, is_working = self._next_batch(), False
        with suppress(OSError, EOFError, pickle.UnpicklingError), start_worker(_WORKER) as process:
            self._processes.append(process)
            assert process.stdin
            assert process.stdout
            # An empty batch goes first, to tell a worker that cannot start from one that is killed.
            asked: list[Stamp] = []
            while batch and not self._is_stopped:
                pickle.dump(asked, process.stdin)
                process.stdin.flush()
                readings = pickle.load(process.stdout)
                if is_working:
                    self._done.put(readings)
                    batch = self._next_batch()
                asked, is_working = batch, True
            process.kill()  # It has nothing to save, and freeing its memory takes time.
        if batch and not self._is_stopped:
            self._recover(batch, was_killed=is_working)

    def _next_batch(self) -> list[Stamp]:
        with suppress(IndexError):
            return self._waiting.popleft()
        return []

    def _recover(self, batch: list[Stamp], *, was_killed: bool) -> None:
        from traceviz.index.reading import read_run, unreadable

        if not was_killed:
            self._done.put(list(map(read_run, batch)))
        elif len(batch) > 1:
            self._waiting.extend([stamp] for stamp in batch)
        elif batch[0] in self._fatal:  # Such as for want of memory, which would end us too.
            self._done.put([unreadable(batch[0], "the process that read it was killed")])
        else:
            self._fatal.add(batch[0])
            self._waiting.append(batch)
