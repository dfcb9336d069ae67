"""The three streams, cut into messages. One that cannot be recorded costs no other.

At most one line of the greatest allowed size is held for each stream.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from traceviz.capture.acp.connection import Connection
from traceviz.capture.acp.feed import Stream
from traceviz.capture.codec import decode_json
from traceviz.limits import TOO_LONG
from traceviz.splitting import Batch, LineSplitter


class Streams:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._splitters = {stream: LineSplitter() for stream in Stream}

    def feed(self, stream: Stream, data: bytes) -> None:
        for batch in self._splitters[stream].feed(data):
            self._take(stream, batch)

    def skip(self, stream: Stream, lines: int) -> None:
        self._splitters[stream] = LineSplitter()
        self._connection.lose(stream, lines, "the recorder fell behind")

    def finish(self) -> None:
        for stream, splitter in self._splitters.items():
            if splitter.has_tail:
                self._take(stream, splitter.take_tail())

    def _take(self, stream: Stream, batch: Batch) -> None:
        if not batch.lines:
            self._connection.lose(stream, 1, f"a line was {TOO_LONG}")
        for line in batch.lines:
            if not line.isspace():
                self._guarded(self._read, stream, line)

    def _read(self, stream: Stream, line: bytes) -> None:
        value = None if stream is Stream.STDERR else _decode(line)
        if not isinstance(value, dict | list):
            self._connection.text(stream, line.decode(errors="replace").rstrip("\r\n"))
            return
        for message in value if isinstance(value, list) else [value]:
            if isinstance(message, dict):
                self._guarded(self._connection.message, stream, message)

    def _guarded(self, read: Callable[[Stream, Any], None], stream: Stream, item: object) -> None:
        try:
            read(stream, item)
        except Exception as error:  # Its text could quote the message, which is not yet redacted.
            self._connection.lose(stream, 1, f"a message was malformed ({type(error).__name__})")


def _decode(line: bytes) -> object:
    """None for what is not JSON. A peer would read past a byte that is not UTF-8, so we do."""
    with suppress(ValueError):
        return decode_json(line)
    with suppress(ValueError):
        return decode_json(line.decode("utf-8-sig", errors="replace").encode())
    return None
