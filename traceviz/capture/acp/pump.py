"""Copies one stream unchanged. When either end of it closes, the other end finds out."""

import os
import select
import threading
from collections.abc import Callable
from contextlib import suppress

CHUNK_BYTES = 256 * 1024
STDERR = 2

_TICK_SECONDS = 0.02


class Pump(threading.Thread):
    """A thread that copies between descriptors. `copy` sees each chunk, and must not wait."""

    def __init__(self, source: int, target: int, copy: Callable[[bytes], None]) -> None:
        super().__init__(daemon=True)
        self._source_fd = source
        self._target_fd = target
        self._copy = copy
        self._writing = False

    def run(self) -> None:
        with suppress(OSError):
            while data := _read(self._source_fd):
                self._writing = True
                # Queued ahead of the write, or an answer could be recorded before its question.
                self._copy(data)
                write_all(self._target_fd, data)
                self._writing = False
        hang_up(self._source_fd)
        if self._target_fd != STDERR:  # Our own warnings go there too.
            hang_up(self._target_fd)

    def finish(self, quiet_seconds: float, most_seconds: float) -> None:
        """Wait for the stream's end: long for a slow reader, briefly for a writer."""
        while self.is_alive() and min(quiet_seconds, most_seconds) > 0:
            self.join(_TICK_SECONDS)
            most_seconds -= _TICK_SECONDS
            if not self._writing:
                quiet_seconds -= _TICK_SECONDS


def write_all(fd: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(fd, rest) :]
        except BlockingIOError:  # Clients built on Node may hand over non-blocking streams.
            select.select([], [fd], [])


def _read(fd: int) -> bytes:
    while True:
        try:
            return os.read(fd, CHUNK_BYTES)
        except BlockingIOError:
            select.select([fd], [], [])


def hang_up(fd: int) -> None:
    """Close the stream but keep its number taken, since a file object may still hold that."""
    with open(os.devnull, "r+b") as nothing:
        os.dup2(nothing.fileno(), fd, inheritable=fd <= STDERR)
