"""Locks a trace file among processes.

The lock makes "look at the last byte, then append" one step. A writer that cannot have it goes
on without: a suspended process must not stop the others, and a local append is whole anyway.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PATIENCE_SECONDS = 2.0

if sys.platform == "win32":

    @contextmanager
    def locked(fd: int, path: Path) -> Iterator[None]:
        # A Windows lock on the trace itself would shut its readers out.
        from filelock import FileLock, Timeout

        lock = FileLock(path.with_suffix(".lock"), mode=0o600)
        with suppress(Timeout):
            lock.acquire(timeout=PATIENCE_SECONDS, poll_interval=0.001)
        try:
            yield
        finally:
            lock.release()

else:
    import fcntl

    @contextmanager
    def locked(fd: int, path: Path) -> Iterator[None]:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not try_lock(fd) and time.monotonic() < deadline:
            time.sleep(0.001)
        try:
            yield
        finally:
            # Closing would not be enough: a child forked meanwhile shares the lock.
            with suppress(OSError):
                fcntl.flock(fd, fcntl.LOCK_UN)

    def try_lock(fd: int) -> bool:
        """Take the lock. False only if another holds it: some file systems have no locks."""
        try:
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
        return True
