"""What the index stores of a run for search: all of its text, and what each piece belongs to.

The text is UTF-8 in its own case, cut into passages, and those into fields, by bytes that UTF-8
never uses, so that no match spans two. A scan lowers only ASCII. A field for which that is not
enough is followed by a folded copy of itself.

Two things spare a search most of the text. The run's distinct words, a fourteenth of its size, rule
most runs out. And the passages lie in layers, so that a run is ranked by the first that has a hit.
"""

import re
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
# the input and diff of a call that changed a file. An `aside` is text that no event shows.
Place = Literal["prompt", "change", "reply", "thought", "input", "output", "note", "aside"]

# By place, the number of its layer. The last holds three quarters of the text.
_LAYERS: dict[Place, int] = {
    "prompt": 0,
    "change": 0,
    "reply": 1,
    "thought": 1,
    "input": 1,
    "output": 2,
    "note": 2,
    "aside": 2,
}
# A window of 4 MiB finds the files that an agent reads again and again.
_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.window_log: 22,
    zstd.CompressionParameter.hash_log: 16,
}
# Lowers ASCII, and makes a space of what is no part of a word. Every non-ASCII character is.
_TO_WORDS = re.sub(rb"[^\w\x80-\xf4]", b" ", bytes(range(256)).lower())


def words_needed_for(needle: bytes) -> list[bytes]:
    """Return what `Part.words` holds if the text holds the needle.

    The needle's first and last word may be parts of longer ones, so they get no space outside.
    """
    pieces = needle.translate(_TO_WORDS).replace(b" ", b" | ").split(b"|")
    return [piece for piece in pieces if piece.strip()]


class Passages(Struct, array_like=True, gc=False):
    """For each passage of a layer: its event, its place, its tool and its session."""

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


class Layer(Struct, array_like=True, gc=False):
    """The passages of some places, in the order that they were read."""

    packed_text: memoryview
    packed_passages: memoryview

    def text(self) -> bytes:
        return zstd.decompress(self.packed_text)

    def passages(self) -> Passages:
        return msgspec.msgpack.decode(zstd.decompress(self.packed_passages), type=Passages)


class Part(Struct, array_like=True, gc=False):
    """A run's part. Each piece is a zstd frame, so that a question unpacks only what it needs."""

    packed_words: memoryview
    layers: list[Layer]
    packed_changes: memoryview

    def words(self) -> bytes:
        """Return the distinct words of the text, each between spaces."""
        return zstd.decompress(self.packed_words)

    def changes(self) -> list[Change]:
        return msgspec.msgpack.decode(zstd.decompress(self.packed_changes), type=list[Change])


def unpack(data: bytes) -> Part:
    return msgspec.msgpack.decode(data, type=Part)


class _LayerWriter:
    def __init__(self) -> None:
        self.compressor = zstd.ZstdCompressor(options=_OPTIONS)
        self.packed = bytearray()
        self.passages = Passages([], [], [], [])


class PartWriter:
    """Builds a part. The text is compressed as it comes, so a large run is never held whole."""

    def __init__(self) -> None:
        self._words: set[bytes] = set()
        self._layers = [_LayerWriter() for _ in set(_LAYERS.values())]

    def add(
        self, text: bytes, event_id: str, place: Place, tool: str | None, session: str | None
    ) -> None:
        self._words.update(text.translate(_TO_WORDS).split())
        layer = self._layers[_LAYERS[place]]
        layer.packed += layer.compressor.compress(text + PASSAGE_END)
        layer.passages.event_ids.append(event_id)
        layer.passages.places.append(place)
        layer.passages.tools.append(tool)
        layer.passages.sessions.append(session)

    def finish(self, changes: list[Change]) -> bytes:
        words = zstd.compress(b" %s " % b" ".join(sorted(self._words)), level=1)
        layers = [(it.packed + it.compressor.flush(), _packed(it.passages)) for it in self._layers]
        return msgspec.msgpack.encode([words, layers, _packed(changes)])


def _packed(table: object) -> bytes:
    return zstd.compress(msgspec.msgpack.encode(table))
