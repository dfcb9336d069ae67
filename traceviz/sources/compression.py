"""Reading through gzip and zstd."""

import sys
from io import BufferedReader
from typing import BinaryIO

GZIP = b"\x1f\x8b"
ZSTD = b"\x28\xb5\x2f\xfd"


def decompressed(stream: BufferedReader) -> tuple[BinaryIO, tuple[type[Exception], ...]]:
    """Return the stream's plain bytes, and the errors that mean damage to it."""
    magic = stream.peek(len(ZSTD))
    if magic.startswith(GZIP):
        import gzip
        import zlib

        return gzip.open(stream), (EOFError, gzip.BadGzipFile, zlib.error)  # type: ignore[return-value]
    if magic.startswith(ZSTD):
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        return zstd.open(stream), (EOFError, zstd.ZstdError)  # type: ignore[return-value]
    return stream, ()
