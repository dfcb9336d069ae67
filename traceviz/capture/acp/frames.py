"""The pipe from the relay to the recorder: frames in order of arrival, each with its time."""

import os
import struct
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from queue import SimpleQueue
from typing import BinaryIO, NamedTuple

from traceviz.capture.acp.pump import write_all
from traceviz.capture.losses import log
from traceviz.limits import MIB

MAX_BACKLOG_BYTES = 128 * MIB

_HEADER = struct.Struct("<BBdI")
_OBJECT_BYTES = 48  # What Python adds to each waiting frame.
_WRITES_AT_ONCE = sys.platform != "win32"  # Its pipes always wait.


class Stream(IntEnum):
    """Who wrote some bytes."""

    CLIENT = 0
    AGENT = 1
    STDERR = 2


class FrameKind(IntEnum):
    """What a frame's data is."""

    BYTES = 0
    GAP = 1  # The number of lines left out, counting one that had begun.
    STARTED = 2  # The agent's process id.
    EXITED = 3  # Its status; negative for a signal.
    NOT_STARTED = 4  # The cause.


class Frame(NamedTuple):
    """One message from the proxy to the recorder."""

    kind: FrameKind
    stream: Stream
    time: float
    data: bytes


class FrameSender:
    """Sends frames without ever waiting: what the pipe will not take at once is queued.

    While the recorder is too far behind, whole lines are dropped, and a frame says how many.
    """

    def __init__(self, fd: int, max_bytes: int = MAX_BACKLOG_BYTES) -> None:
        self._fd = fd
        self._max_bytes = max_bytes
        self._backlog = 0
        self._is_finished = False
        if sys.platform != "win32":
            os.set_blocking(fd, False)
        self._lock = threading.Lock()
        self._frames: SimpleQueue[bytes | None] = SimpleQueue()
        # The whole lines dropped from a stream, and whether part of another one was.
        self._gaps: dict[Stream, tuple[int, bool]] = {}
        self._thread = threading.Thread(target=self._send, daemon=True)
        self._thread.start()

    def copy(self, stream: Stream, data: bytes) -> None:
        with self._lock:
            if self._is_finished:
                return
            if self._backlog >= self._max_bytes:
                self._drop(stream, data)
                return
            if stream in self._gaps:
                _, ends_mid_line = self._gaps[stream]
                if ends_mid_line:
                    rest_of_line, newline, data = data.partition(b"\n")
                    self._drop(stream, rest_of_line + newline)
                    if not newline:
                        return
                self._close_gap(stream)
            self._put(FrameKind.BYTES, stream, data)

    def report(self, kind: FrameKind, fact: object) -> None:
        """Send news of the agent's process, which is never dropped."""
        with self._lock:
            for stream in list(self._gaps):
                self._close_gap(stream)
            self._put(kind, Stream.AGENT, str(fact).encode(errors="replace"))

    def finish(self, seconds: float) -> bool:
        """Take no more frames, and wait until all are sent. False if the time ran out."""
        with self._lock:
            self._is_finished = True
        self._frames.put(None)
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def _drop(self, stream: Stream, data: bytes) -> None:
        lines, _ = self._gaps.get(stream, (0, False))
        self._gaps[stream] = lines + data.count(b"\n"), not data.endswith(b"\n")

    def _close_gap(self, stream: Stream) -> None:
        lines, ends_mid_line = self._gaps.pop(stream)
        self._put(FrameKind.GAP, stream, b"%d" % (lines + ends_mid_line))

    def _put(self, kind: FrameKind, stream: Stream, data: bytes) -> None:
        frame = _HEADER.pack(kind, stream, time.time(), len(data)) + data
        if _WRITES_AT_ONCE and not self._backlog:
            # Some clients kill the proxy as soon as they have an answer, and the queue dies too.
            with suppress(OSError):
                frame = frame[os.write(self._fd, frame) :]
        if frame:
            self._backlog += len(frame) + _OBJECT_BYTES
            self._frames.put(frame)

    def _send(self) -> None:
        is_open = True
        while frame := self._frames.get():
            try:
                if is_open:
                    write_all(self._fd, frame)
            except OSError:
                is_open = False
                log.warning("traceviz: the recorder has stopped; the agent goes on unrecorded")
            with self._lock:
                self._backlog -= len(frame) + _OBJECT_BYTES


def read_frames(pipe: BinaryIO) -> Iterator[Frame]:
    """Yield frames until the pipe ends. A killed proxy may leave half of one, which is ignored."""
    while len(header := pipe.read(_HEADER.size)) == _HEADER.size:
        kind, stream, arrived, size = _HEADER.unpack(header)
        data = pipe.read(size)
        if len(data) == size:
            yield Frame(FrameKind(kind), Stream(stream), arrived, data)
