"""Following one file. A read costs the new bytes, and notices a file that was replaced."""

import asyncio
import os
import time
from collections.abc import AsyncIterator
from io import FileIO
from pathlib import Path

import aiofiles

from traceviz.limits import MIB
from traceviz.watch.signature import Replaced, Signature, signature_of
from traceviz.watch.source import ByteStore, Source, open_source

# The event loop parses one piece at a time, so this bounds how long a request waits.
PIECE_BYTES = MIB // 2
# A file is the same file while this many bytes at each end of what was read are unchanged.
_FINGERPRINT_BYTES = 256
# An append sets a file's time a moment before its size.
_APPEND_SETTLES_S = 0.05


class Tail:
    """Without `follow_symlinks`, neither the file nor its folder may be a link."""

    damage: str | None = None

    def __init__(self, path: Path, *, follow_symlinks: bool) -> None:
        self.position = self.size = 0
        self.signature: Signature | None = None
        self._path = path
        self._folder = str(path.parent)
        self._follow_symlinks = follow_symlinks
        self._head = self._last = b""

    async def read(self, limit: int) -> AsyncIterator[bytes]:
        """Up to `limit` new bytes. Raises `Replaced`, or `FileNotFoundError` if it is gone."""
        # A trip to a thread costs more than parsing an append, so the first piece takes only one.
        now, data = await asyncio.to_thread(self._first_piece, min(limit, PIECE_BYTES))
        self.signature, self.size = now, now.size
        stop = min(now.size, self.position + limit)
        if self.position < stop:
            yield self._take(data)
        if self.position < stop:
            async with aiofiles.open(self._path, "rb", opener=self._open) as file:
                if os.fstat(file.fileno()).st_ino != now.inode:
                    raise Replaced
                await file.seek(self.position)
                while self.position < stop:
                    yield self._take(await file.read(min(PIECE_BYTES, stop - self.position)))

    def open_store(self) -> ByteStore:
        return ByteStore(open(self._path, "rb", buffering=0, opener=self._open))

    async def source(self) -> Source:
        """The file as it is now, for a reader that starts at its beginning."""
        return Source(str(self._path), await asyncio.to_thread(self.open_store), self._path, None)

    def _open(self, path: str, flags: int) -> int:
        """Open only a regular file, and only the one that was just checked."""
        checked = signature_of(path, follow_symlinks=self._follow_symlinks)
        if checked is None or (not self._follow_symlinks and os.path.islink(self._folder)):
            raise FileNotFoundError(path)
        descriptor = os.open(path, flags | getattr(os, "O_NONBLOCK", 0))
        if os.fstat(descriptor).st_ino != checked.inode:
            os.close(descriptor)
            raise Replaced
        return descriptor

    def _first_piece(self, size: int) -> tuple[Signature, bytes]:
        with open(self._path, "rb", buffering=0, opener=self._open) as file:
            now = Signature.of(os.fstat(file.fileno()))
            if not self._continues(file, now):
                raise Replaced
            return now, file.read(min(size, now.size - self.position))

    def _take(self, data: bytes) -> bytes:
        if not data:
            raise Replaced
        self._head += data[: _FINGERPRINT_BYTES - len(self._head)]
        self._last = (self._last + data[-_FINGERPRINT_BYTES:])[-_FINGERPRINT_BYTES:]
        self.position += len(data)
        return data

    def _continues(self, file: FileIO, now: Signature) -> bool:
        """Whether this is the file that was read before. Leaves it where that read stopped."""
        if (before := self.signature) is None:
            return True
        if now.inode != before.inode or now.size < self.position:
            return False
        if now.size == before.size and now.modified_ns != before.modified_ns:
            time.sleep(_APPEND_SETTLES_S)
            if os.fstat(file.fileno()).st_size == now.size:
                return False
        if file.read(len(self._head)) != self._head:
            return False
        file.seek(self.position - len(self._last))
        return file.read(len(self._last)) == self._last


class CopyTail:
    """Compressed or piped input, read through its plain copy. With no `source`, it makes one."""

    def __init__(self, path: str, source: Source | None = None) -> None:
        self.position = self.size = 0
        self.signature: Signature | None = None
        self.damage: str | None = None
        self._path = path
        self._source = source
        self._is_ours = source is None

    async def read(self, limit: int) -> AsyncIterator[bytes]:
        store = await self._copy()
        for start in range(self.position, min(self.size, self.position + limit), PIECE_BYTES):
            data = await asyncio.to_thread(store.read, start, start + PIECE_BYTES)
            self.position += len(data)
            yield data

    def open_store(self) -> ByteStore:
        assert self._source is not None
        return self._source.store

    async def source(self) -> Source:
        """Its store is shared, so it must be left open."""
        await self._copy()
        assert self._source is not None
        return self._source

    async def _copy(self) -> ByteStore:
        if self._is_ours:
            if (now := signature_of(self._path, follow_symlinks=False)) is None:
                raise FileNotFoundError(self._path)
            if self.signature not in (None, now):
                raise Replaced
            self.signature = now
        if self._source is None:
            self._source = await asyncio.to_thread(open_source, self._path)
        copied = Signature.of(os.fstat(self._source.store.fileno()))
        self.signature = self.signature or copied
        self.size, self.damage = copied.size, self._source.damage
        return self._source.store
