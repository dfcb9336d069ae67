"""Compresses a page's blocks, and stores a long text that recurs only once.

gzip, which a browser can unpack, sees only the last 32 kB, while a run reads the same file or
prints the same output much further apart. So a packed block is a line of JSON that lists the
copies to make, and then the bytes that are its own. static/js/export/packing.js undoes this.
"""

import base64
import gzip
from collections.abc import Callable
from hashlib import sha256

import msgspec

# What lies on either side of a text, in a trace's line, an entry or a report. Any cut is correct:
# these make the pieces of two equal texts equal.
_CUTS = (b"\t", b'":"', b"<pre", b"</pre>", b'<div class=\\"footer')
_SHORTEST_SHARED = 300
# To show one block, the browser unpacks no more than this many others.
MAX_SOURCES = 12
_REMEMBERED_TEXTS = 20_000


def script(name: str, data: bytes) -> bytes:
    """Return an element of class `name` that holds the data, as gzip in base64."""
    packed = base64.b64encode(gzip.compress(data, compresslevel=6, mtime=0))
    return b'<script type="application/gzip" class="%b">%b</script>\n' % (name.encode(), packed)


def set_apart(value: object) -> msgspec.Raw:
    """Return a value's JSON between tabs, which mark it for a `Packer` as one that may recur."""
    return msgspec.Raw(b"\t%b\t" % msgspec.json.encode(value))


class Packer:
    """Writes a series of blocks, as elements of class `name`. One may copy from those before."""

    def __init__(self, name: str, write: Callable[[bytes], object]) -> None:
        self._name, self._write = name, write
        self.count = 0
        # By a text's digest: the block that holds it, and where among that block's own bytes.
        self._places: dict[bytes, tuple[int, int]] = {}

    def add(self, block: bytes) -> None:
        if len(self._places) > _REMEMBERED_TEXTS:
            self._places.clear()
        # Each says where among the own bytes it goes, how many blocks back it is, where, how long.
        copies: list[tuple[int, int, int, int]] = []
        own: list[bytes] = []
        sources = {self.count}
        done = saved = 0
        for start, text in _long_pieces(block):
            digest = sha256(text).digest()
            place = self._places.get(digest)
            if place and (place[0] in sources or len(sources) <= MAX_SOURCES):
                sources.add(place[0])
                copies.append((start - saved, self.count - place[0], place[1], len(text)))
                own.append(block[done:start])
                done, saved = start + len(text), saved + len(text)
            else:
                self._places[digest] = self.count, start - saved
        packed = b"".join([msgspec.json.encode(copies), b"\n", *own, block[done:]])
        self._write(script(self._name, packed))
        self.count += 1


def _long_pieces(block: bytes) -> list[tuple[int, bytes]]:
    """Return the long pieces between the cuts, in order and with their positions."""
    pieces = [(0, block)]
    for cut in _CUTS:
        whole, pieces = pieces, []
        for position, text in whole:
            for piece in text.split(cut):
                if len(piece) >= _SHORTEST_SHARED:
                    pieces.append((position, piece))
                position += len(piece) + len(cut)
    return pieces
