"""The checksum on all that is stored. It fails for damage, for a changed run and for other code.

SQLite notices damage to its own structure, but not to the bytes of a value.

Two versions of traceviz that take turns each read again what the other stored, unless each has its
own `XDG_CACHE_HOME`.
"""

import os
import sys
import zlib
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec

_CHECK_BYTES = 4


def seal(data: bytes, about: bytes, version: int | None = None) -> bytes:
    """Return the data with a checksum of itself, of what it is about, and of this program."""
    return data + _checksum(data, about, version)


def unseal(sealed: object, about: bytes, version: int | None = None) -> bytes | None:
    """Return the data, or None unless this program sealed it as being about that."""
    if not isinstance(sealed, bytes):
        return None
    data = sealed[:-_CHECK_BYTES]
    return data if sealed[-_CHECK_BYTES:] == _checksum(data, about, version) else None


def _checksum(data: bytes, about: bytes, version: int | None) -> bytes:
    return zlib.crc32(data, zlib.crc32(about, version or code_version())).to_bytes(_CHECK_BYTES)


@cache
def code_version(package: str = "") -> int:
    """Return a hash of our source files' sizes and times: any change can change what is stored.

    It is quicker for one package, which serves for data that no other has a part in.
    """
    root = os.path.dirname(os.path.dirname(__file__))
    sources = sorted(_sources_in(os.path.join(root, package)))
    if (prices := find_spec("genai_prices")) and prices.origin:  # Stored costs come from its data.
        sources += sorted(_sources_in(os.path.dirname(prices.origin)))
    return zlib.crc32(repr((sys.version_info[:2], sources)).encode())


def _sources_in(folder: str) -> Iterator[tuple[int, int]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(".py"):
                yield entry.stat().st_size, entry.stat().st_mtime_ns
            elif entry.name not in ("__pycache__", "static", "templates") and entry.is_dir():
                yield from _sources_in(entry.path)
