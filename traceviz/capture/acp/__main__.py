"""The recorder process. It ends the trace after the agent ends, or the proxy is killed."""

import signal
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from traceviz.capture.acp.connection import Connection
from traceviz.capture.acp.frames import MAX_BACKLOG_BYTES, Frame, FrameKind, Stream, read_frames
from traceviz.capture.acp.json_values import as_objects
from traceviz.capture.acp.routing import TraceRouter
from traceviz.capture.codec import decode_json
from traceviz.capture.emitter import TraceEmitter
from traceviz.limits import TOO_LONG
from traceviz.splitting import Batch, LineSplitter


def main(trace_dir: str, issue_id: str, program: str) -> None:
    # Whoever stops a whole tree of processes still wants the end of the trace.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with TraceEmitter(trace_dir, max_queue_bytes=MAX_BACKLOG_BYTES) as emitter:
        router = TraceRouter(emitter, issue_id, program)
        orphan = record(read_frames(sys.stdin.buffer), router)
        if orphan and sys.platform == "win32":  # There the relay has died with the proxy.
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(orphan)], capture_output=True)


def record(frames: Iterable[Frame], router: TraceRouter) -> int | None:
    """Write the frames to traces. Returns the agent's process id if it outlived the frames."""
    connection = Connection(router)
    streams = StreamParser(connection)
    for frame in frames:
        router.set_time(frame.time)
        if frame.kind is FrameKind.BYTES:
            streams.feed(frame.stream, frame.data)
        elif frame.kind is FrameKind.GAP:
            streams.skip(frame.stream, int(frame.data))
        elif frame.kind is FrameKind.STARTED:
            router.pid = int(frame.data)
        elif frame.kind is FrameKind.NOT_STARTED:
            connection.end(f"The agent did not start: {frame.data.decode()}", failed=True)
            return None
        else:
            streams.finish()
            _record_exit(connection, int(frame.data))
            return None
    router.set_time(None)
    streams.finish()
    connection.end("The proxy was killed, and the agent was stopped with it", failed=False)
    return router.pid


class StreamParser:
    """Splits the three streams into messages. One that cannot be recorded costs no other."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._splitters = {stream: LineSplitter() for stream in Stream}

    def feed(self, stream: Stream, data: bytes) -> None:
        for batch in self._splitters[stream].feed(data):
            self._take(stream, batch)

    def finish(self) -> None:
        for stream, splitter in self._splitters.items():
            if splitter.has_tail:
                self._take(stream, splitter.take_tail())

    def skip(self, stream: Stream, lines: int) -> None:
        self._splitters[stream] = LineSplitter()
        self._connection.on_loss(stream, lines, "the recorder fell behind")

    def _take(self, stream: Stream, batch: Batch) -> None:
        if not batch.lines:
            self._connection.on_loss(stream, 1, f"a line was {TOO_LONG}")
        for line in batch.lines:
            if not line.isspace():
                self._guarded(self._read, stream, line)

    def _read(self, stream: Stream, line: bytes) -> None:
        value = None if stream is Stream.STDERR else _decode(line)
        if not isinstance(value, dict | list):
            self._connection.on_text(stream, line.decode(errors="replace").rstrip("\r\n"))
        for message in as_objects(value):
            self._guarded(self._connection.on_message, stream, message)

    def _guarded(self, read: Callable[[Stream, Any], None], stream: Stream, item: object) -> None:
        try:
            read(stream, item)
        except Exception as error:  # Its text could quote the message, which is not yet redacted.
            self._connection.on_loss(stream, 1, f"a message was malformed ({type(error).__name__})")


def _decode(line: bytes) -> object:
    """Parse a line, or return None. Like a peer, it reads past a byte that is not UTF-8."""
    with suppress(ValueError):
        return decode_json(line)
    with suppress(ValueError):
        return decode_json(line.decode("utf-8-sig", errors="replace").encode())
    return None


def _record_exit(connection: Connection, status: int) -> None:
    # Clients stop a healthy agent with these signals, which a wrapper reports as 128 more.
    number = -status if status < 0 else status - 128
    name = next((each.name for each in signal.Signals if each == number), str(number))
    failed = status != 0 and name not in ("SIGTERM", "SIGKILL", "SIGINT", "SIGHUP")
    how = f"exited with code {status}" if status >= 0 else f"was ended by signal {name}"
    connection.end(f"The agent {how}", failed=failed)


if __name__ == "__main__":
    main(*sys.argv[1:])
