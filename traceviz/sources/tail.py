"""Reading one file piece by piece. A read costs the new bytes, and notices a replaced file."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from traceviz.agents.files import is_compressed
from traceviz.errors import SourceError, StoreError
from traceviz.limits import MIB
from traceviz.sources.signature import Replaced, Signature, on_disk, signature_of
from traceviz.sources.source import ByteStore, Source, open_source

# A server's event loop parses one piece at a time, so this bounds how long a request waits.
PIECE_BYTES = MIB // 2
# A file is the same file while this many bytes at each end of what was read are unchanged.
_FINGERPRINT_BYTES = 256
# An append sets a file's time a moment before its size.
_APPEND_SETTLES_S = 0.05


class Tail(ABC):
    """A reader's position in a file. Every method blocks on the disk."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.position = self.size = 0
        self.signature: Signature | None = None
        # What a compressed file lacks.
        self.damage: str | None = None
        self._first_bytes = self._last_bytes = b""

    @abstractmethod
    def source(self) -> Source:
        """Return the file as it is now, for a reader that starts at its beginning."""

    def read_next(self) -> bytes:
        """Return the next piece, if any. Raises `Replaced`, or `FileNotFoundError` if it's gone."""
        with self._opened() as store:
            now = Signature.of(os.fstat(store.fileno()))
            data = store.read(self.position, self.position + PIECE_BYTES)
            if not self._is_same_file(store, now):
                raise Replaced
        self._note(now)
        self._first_bytes += data[: _FINGERPRINT_BYTES - len(self._first_bytes)]
        self._last_bytes = (self._last_bytes + data[-_FINGERPRINT_BYTES:])[-_FINGERPRINT_BYTES:]
        self.position += len(data)
        self.size = max(now.size, self.position)
        return data

    def read(self, start: int, stop: int) -> bytes:
        """Read some bytes again. A file that is gone gives none, and `read_next` then says so."""
        return self.source().store.read(start, stop)

    def is_intact(self) -> bool:
        """Return whether the file still holds what was read from it."""
        with self._opened() as store:
            return self._has_same_ends(store)

    @contextmanager
    def _opened(self) -> Iterator[ByteStore]:
        source = self.source()
        self.damage = source.damage
        yield source.store

    def _note(self, now: Signature) -> None:
        """Keep the compressed file's signature, not the copy's."""
        self.signature = now

    def _is_same_file(self, store: ByteStore, now: Signature) -> bool:
        return self._has_same_ends(store)

    def _has_same_ends(self, store: ByteStore) -> bool:
        first, last, stop = self._first_bytes, self._last_bytes, self.position
        return store.read(0, len(first)) == first and store.read(stop - len(last), stop) == last


class SourceTail(Tail):
    """Reads a file that is already open, and goes on with it if it is moved or deleted."""

    def __init__(self, source: Source) -> None:
        super().__init__(source.name)
        self._source = source

    def source(self) -> Source:
        return self._source


class CompressedTail(Tail):
    """Reads a compressed file through a plain copy. Any change to the file replaces it."""

    _copy: Source | None = None

    def source(self) -> Source:
        self._copy = self._copy or open_source(self.name)
        return self._copy

    def read_next(self) -> bytes:
        if (now := signature_of(self.name, follow_symlinks=False)) is None:
            raise FileNotFoundError(self.name)
        if self.signature not in (None, now):
            raise Replaced
        self.signature = now
        return super().read_next()

    def _note(self, now: Signature) -> None:
        """The signature stays the compressed file's, not the copy's."""


class ConvertedTail(Tail):
    """Reads the lines that are made from a document or a stored session, anew at each change.

    Reading goes on where the new lines begin with those that were read. While they cannot be
    made, as in the middle of a rewrite, the old ones stand and `damage` says why.
    """

    def __init__(self, name: str, copy: Source | None = None) -> None:
        super().__init__(name)
        self._copy = copy

    def source(self) -> Source:
        self._copy = self._copy or open_source(self.name)
        return self._copy

    def read_next(self) -> bytes:
        if self.position >= self.size:
            self._renew()
        return super().read_next()

    def _renew(self) -> None:
        before = self._copy.made_from if self._copy else {}
        now = {path: signature_of(path, follow_symlinks=True) for path in {self.name, *before}}
        if not os.path.exists(on_disk(self.name)) or (before and now[self.name] is None):
            raise FileNotFoundError(self.name)
        self.signature = now[self.name]
        if (old := self._copy) is None or now == before:
            return
        try:
            new = open_source(self.name)
        except SourceError as error:
            old.damage = str(error).removeprefix(f"{self.name}: ")
            if not isinstance(error, StoreError):
                old.made_from = now
            return
        for start in range(0, self.position, PIECE_BYTES):
            stop = min(start + PIECE_BYTES, self.position)
            if new.store.read(start, stop) != old.store.read(start, stop):
                raise Replaced
        self._copy = new

    def _note(self, now: Signature) -> None:
        """The signature stays the original's, not the copy's."""


class PathTail(Tail):
    """Reads whichever plain file is at a path, opening it for each piece.

    No file stays open, since there can be more runs than a process may have open. Without
    `follow_symlinks`, neither the file nor its folder may be a link.
    """

    def __init__(self, path: str, *, follow_symlinks: bool) -> None:
        super().__init__(path)
        self._follow_symlinks = follow_symlinks
        self._holds_open = False
        self._held: ByteStore | None = None

    def hold_open(self) -> None:
        """Keep the file open from the next piece on, so that `read` outlives its rotation."""
        self._holds_open = True

    def source(self) -> Source:
        file = open(self.name, "rb", buffering=0, opener=self._open)  # noqa: SIM115
        return Source(self.name, ByteStore(file), Path(self.name), None)

    def read_next(self) -> bytes:
        if self._holds_open and self._held is None:
            self._held = self.source().store
        return super().read_next()

    def read(self, start: int, stop: int) -> bytes:
        """A file that is gone gives no bytes; the next `read_next` says so."""
        if self._held is not None:
            return self._held.read(start, stop)
        try:
            with self._opened() as store:
                return store.read(start, stop)
        except (OSError, Replaced):
            return b""

    @contextmanager
    def _opened(self) -> Iterator[ByteStore]:
        with closing(self.source().store) as store:
            yield store

    def _open(self, path: str, flags: int) -> int:
        """Open only a regular file, and only the one that was just checked."""
        checked = signature_of(path, follow_symlinks=self._follow_symlinks)
        if checked is None or (not self._follow_symlinks and os.path.islink(os.path.dirname(path))):
            raise FileNotFoundError(path)
        descriptor = os.open(path, flags | getattr(os, "O_NONBLOCK", 0))
        if os.fstat(descriptor).st_ino != checked.inode:
            os.close(descriptor)
            raise Replaced
        return descriptor

    def _is_same_file(self, store: ByteStore, now: Signature) -> bool:
        if (before := self.signature) is None:
            return True
        if now.size == before.size and now.modified_ns != before.modified_ns:
            time.sleep(_APPEND_SETTLES_S)
            if os.fstat(store.fileno()).st_size == now.size:
                return False
        return now.inode == before.inode and self._has_same_ends(store)


def tail_of(path: str) -> Tail:
    """Return a tail for a file that was found in a folder, where no link is followed."""
    if path.endswith(".jsonl"):
        return PathTail(path, follow_symlinks=False)
    return CompressedTail(path) if is_compressed(path) else ConvertedTail(path)
