"""Deleting one trace, unless it has changed since it was judged."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from traceviz.capture.files import remove_trace
from traceviz.live import cache
from traceviz.sources.signature import signature_of
from traceviz.upkeep.stored import Stored


def delete(trace: Stored) -> str | None:
    """The reason for sparing it, or None once it is gone. It may raise `OSError`."""
    try:
        with _writers_shut_out(trace.path) as is_quiet:
            if not is_quiet:
                return "being written"
            if signature_of(trace.path, follow_symlinks=False) != trace.signature:
                return "changed since it was read"
            remove_trace(trace.path)
    except FileNotFoundError:
        pass
    cache.forget(str(trace.path))
    return None


if sys.platform == "win32":

    @contextmanager
    def _writers_shut_out(path: Path) -> Iterator[bool]:
        yield True  # Windows refuses to delete a file that a writer has open.

else:
    import fcntl

    @contextmanager
    def _writers_shut_out(path: Path) -> Iterator[bool]:
        """It takes the writers' lock. They go on without it after a wait, which this must not."""
        fd = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            yield _lock(fd)
        finally:
            os.close(fd)

    def _lock(fd: int) -> bool:
        try:
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, BlockingIOError)  # Some file systems have no locks.
        return True
