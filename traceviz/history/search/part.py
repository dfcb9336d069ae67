"""What the index stores of a run for search: all of its text, and what each piece belongs to.

The text is UTF-8 in its own case, cut into passages, and those into fields, by bytes that UTF-8
never uses, so that no match spans two. A scan lowers only ASCII. A field for which that is not
enough is followed by a folded copy of itself.
"""

import sys
from typing import Literal

import msgspec
from msgspec import Struct

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

NAME = "text"
PASSAGE_END, FIELD_END, BEFORE_FOLDED = b"\xff", b"\xfe", b"\xfd"

# What a passage is, the most telling first. A `prompt` was typed by a person, and a `change` is
# the input and diff of a call that changed a file.
Place = Literal["prompt", "change", "reply", "thought", "input", "output", "note"]

# A window of 8 MiB finds the files that an agent reads again and again.
_OPTIONS = {
    zstd.CompressionParameter.compression_level: 3,
    zstd.CompressionParameter.window_log: 23,
}


class Passages(Struct, array_like=True, gc=False):
    """For each passage of the text: its event, its place, its tool and its session."""

    event_ids: list[str]
    places: list[Place]
    tools: list[str | None]
    sessions: list[str | None]


class Change(Struct, array_like=True, gc=False):
    """What one call did to one file, and the request that it was working on."""

    event_id: str
    session: str | None
    time_ms: int | None
    tool: str
    path: str
    old_path: str | None
    # None if the call recorded no diff.
    lines: tuple[int, int] | None
    prompt_id: str | None
    prompt: str | None


class Part(Struct, array_like=True, gc=False):
    """Three zstd frames, so that a question unpacks only what it needs."""

    packed_text: memoryview
    packed_passages: memoryview
    packed_changes: memoryview

    def text(self) -> bytes:
        return zstd.decompress(self.packed_text)

    def passages(self) -> Passages:
        return msgspec.msgpack.decode(zstd.decompress(self.packed_passages), type=Passages)

    def changes(self) -> list[Change]:
        return msgspec.msgpack.decode(zstd.decompress(self.packed_changes), type=list[Change])


class PartWriter:
    """Builds a part. The text is compressed as it comes, so a large run is never held whole."""

    def __init__(self) -> None:
        self._compressor = zstd.ZstdCompressor(options=_OPTIONS)
        self._text = bytearray()
        self._passages = Passages([], [], [], [])

    def add(
        self, text: bytes, event_id: str, place: Place, tool: str | None, session: str | None
    ) -> None:
        self._text += self._compressor.compress(text + PASSAGE_END)
        self._passages.event_ids.append(event_id)
        self._passages.places.append(place)
        self._passages.tools.append(tool)
        self._passages.sessions.append(session)

    def finish(self, changes: list[Change]) -> bytes:
        self._text += self._compressor.flush()
        tables = (zstd.compress(msgspec.msgpack.encode(it)) for it in (self._passages, changes))
        return msgspec.msgpack.encode([self._text, *tables])


def unpack(data: bytes) -> Part:
    return msgspec.msgpack.decode(data, type=Part)
