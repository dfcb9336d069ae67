"""The three streams, cut into messages. One that cannot be recorded costs no other.

At most one line of the greatest allowed size is held for each stream.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from traceviz.capture.acp.connection import Connection
from traceviz.capture.acp.feed import Stream
from traceviz.capture.codec import decode_json
from traceviz.limits import MAX_LINE_BYTES, TOO_LONG


class Streams:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # The line that each stream is in the middle of; None once it is too long to keep.
        self._tails: dict[Stream, bytearray | None] = {stream: bytearray() for stream in Stream}

    def feed(self, stream: Stream, data: bytes) -> None:
        *endings, rest = data.split(b"\n")
        for ending in endings:
            self._hold(stream, ending)
            self._end_line(stream)
        self._hold(stream, rest)

    def skip(self, stream: Stream, lines: int) -> None:
        self._tails[stream] = bytearray()
        self._connection.lose(stream, lines, "the recorder fell behind")

    def finish(self) -> None:
        for stream in Stream:
            self._end_line(stream)

    def _hold(self, stream: Stream, piece: bytes) -> None:
        if (tail := self._tails[stream]) is not None:
            tail += piece
            if len(tail) > MAX_LINE_BYTES:
                self._tails[stream] = None

    def _end_line(self, stream: Stream) -> None:
        tail, self._tails[stream] = self._tails[stream], bytearray()
        if tail is None:
            self._connection.lose(stream, 1, f"a line was {TOO_LONG}")
        elif tail and not tail.isspace():
            line = bytes(tail)
            tail.clear()
            self._guarded(self._read, stream, line)

    def _read(self, stream: Stream, line: bytes) -> None:
        value = None if stream is Stream.STDERR else _decode(line)
        if not isinstance(value, dict | list):
            self._connection.text(stream, line.decode(errors="replace").rstrip("\r"))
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
