"""Following one file. A read costs the new bytes, and notices a file that was replaced."""

import asyncio
import os
import stat
from collections.abc import AsyncIterator
from pathlib import Path
from typing import NamedTuple

import aiofiles
from aiofiles.threadpool.binary import AsyncBufferedReader

from traceviz.limits import MIB
from traceviz.watch.source import ByteStore

# The event loop parses one piece at a time, so this bounds how long a request waits.
PIECE_BYTES = MIB // 2
# A file is the same file while this many bytes at each end of what was read are unchanged.
_FINGERPRINT_BYTES = 256
# An append sets a file's time a moment before its size.
_APPEND_SETTLES_S = 0.05


class Signature(NamedTuple):
    inode: int
    size: int
    modified_ns: int


class Replaced(Exception):
    """The file was truncated, rewritten or replaced, so reading must start over."""


def signature_of(path: str | Path, *, follow_symlinks: bool) -> Signature | None:
    """None unless it is a regular file."""
    try:
        status = os.stat(path, follow_symlinks=follow_symlinks)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return _signature(status) if stat.S_ISREG(status.st_mode) else None


def _signature(status: os.stat_result) -> Signature:
    return Signature(status.st_ino, status.st_size, status.st_mtime_ns)


class Tail:
    """Without `follow_symlinks`, neither the file nor its folder may be a link."""

    def __init__(self, path: Path, *, follow_symlinks: bool) -> None:
        self.position = 0
        self.signature: Signature | None = None
        self._path = path
        self._follow_symlinks = follow_symlinks
        self._head = self._last = b""

    async def read(self, limit: int) -> AsyncIterator[bytes]:
        """Up to `limit` new bytes. Raises `Replaced`, or `FileNotFoundError` if it is gone."""
        async with aiofiles.open(self._path, "rb", opener=self._open) as file:
            now = _signature(os.fstat(file.fileno()))
            if not await self._continues(file, now):
                raise Replaced
            self.signature = now
            stop = min(now.size, self.position + limit)
            while self.position < stop:
                if not (data := await file.read(min(PIECE_BYTES, stop - self.position))):
                    raise Replaced
                self._head += data[: _FINGERPRINT_BYTES - len(self._head)]
                self._last = (self._last + data[-_FINGERPRINT_BYTES:])[-_FINGERPRINT_BYTES:]
                self.position += len(data)
                yield data

    def open_store(self) -> ByteStore:
        return ByteStore(open(self._path, "rb", buffering=0, opener=self._open))

    def _open(self, path: str, flags: int) -> int:
        """Open only a regular file, and only the one that was just checked."""
        checked = signature_of(path, follow_symlinks=self._follow_symlinks)
        if checked is None or (not self._follow_symlinks and self._path.parent.is_symlink()):
            raise FileNotFoundError(path)
        descriptor = os.open(path, flags | getattr(os, "O_NONBLOCK", 0))
        if os.fstat(descriptor).st_ino != checked.inode:
            os.close(descriptor)
            raise Replaced
        return descriptor

    async def _continues(self, file: AsyncBufferedReader, now: Signature) -> bool:
        """Whether this is the file that was read before. Leaves it where that read stopped."""
        if (before := self.signature) is None:
            return True
        if now.inode != before.inode or now.size < self.position:
            return False
        if now.size == before.size and now.modified_ns != before.modified_ns:
            await asyncio.sleep(_APPEND_SETTLES_S)
            if os.fstat(file.fileno()).st_size == now.size:
                return False
        if await file.read(len(self._head)) != self._head:
            return False
        await file.seek(self.position - len(self._last))
        return await file.read(len(self._last)) == self._last


class FixedTail:
    """A temporary copy, read like a file that never grows."""

    def __init__(self, store: ByteStore) -> None:
        self.position = 0
        self.signature: Signature | None = _signature(os.fstat(store.fileno()))
        self._store = store

    async def read(self, limit: int) -> AsyncIterator[bytes]:
        for start in range(self.position, self.position + limit, PIECE_BYTES):
            if not (data := await asyncio.to_thread(self._store.read, start, start + PIECE_BYTES)):
                return
            self.position += len(data)
            yield data

    def open_store(self) -> ByteStore:
        return self._store
