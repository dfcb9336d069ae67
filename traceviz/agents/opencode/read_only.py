"""Reading a SQLite database that another program may be writing, and leaving it as it is.

Even in `mode=ro`, SQLite creates `-wal` and `-shm` files and writes to the second. So the way to
open a database depends on what lies beside it:

- With no log, the file is whole. It is read with no lock, and again if it changed meanwhile.
- With a log and its index, the index is mapped read-only. For the length of one read this holds a
  reader's share. That holds up no commit, but a writer that closes just then keeps its log.
- With a log alone, as in a backup, SQLite would have to create the index. The log is applied to
  the pages in memory instead.
"""

import os
import sqlite3
import struct
import time
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, TypeVar

from traceviz.errors import SourceError

T = TypeVar("T")

MAX_BYTES_IN_MEMORY = 256 * 2**20
_PAUSES_S = (0.01, 0.02, 0.05, 0.1, 0.3, 0.5)
# These pass: a writer is opening, closing or recovering the database.
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL, sqlite3.SQLITE_READONLY)
_LOG_HEADER = struct.Struct(">8xI4x8s8x")  # The page size and the salt.
_FRAME_HEADER = struct.Struct(">II8s8x")  # The page, the page count at a commit, and the salt.


class Stamp(NamedTuple):
    size: int = 0
    modified_ns: int = 0
    inode: int = 0

    @classmethod
    def of(cls, path: str) -> "Stamp":
        try:
            found = os.stat(path)
        except OSError:
            return cls()
        return cls(found.st_size, found.st_mtime_ns, found.st_ino)


class ReadOnlyDatabase:
    """A database of which only the given tables can be read. It is open only during a read."""

    def __init__(self, path: str, tables: Collection[str]) -> None:
        self._name = path
        self._path = os.path.realpath(path)
        self._tables = {*tables, "sqlite_master"}
        self._image: tuple[object, bytearray] | None = None

    def stamps(self) -> tuple[Stamp, Stamp]:
        """Return the stamps of the file and of its log."""
        return Stamp.of(self._path), Stamp.of(f"{self._path}-wal")

    def read(self, query: Callable[[sqlite3.Connection], T]) -> T:
        """Return what `query` gets from one state of the database. It may be run several times."""
        problem = ""
        for pause in (0, *_PAUSES_S):
            time.sleep(pause)
            before = self.stamps()
            is_shared = self._is_shared(before[1])
            problem = "the database is busy; try again"
            try:
                with closing(self._connect(before, is_shared=is_shared)) as connection:
                    connection.text_factory = lambda data: data.decode(errors="replace")
                    connection.execute("BEGIN")
                    connection.set_authorizer(self._authorize)
                    result = query(connection)
                if is_shared or self.stamps() == before:
                    return result
            except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _BUSY:
                    problem = f"the database cannot be read: {' '.join(str(error).split())}"
                    if self.stamps() == before:
                        break
        raise SourceError(f"{self._name}: {problem}")

    def _is_shared(self, log: Stamp) -> bool:
        """Return whether a writer may be at work, so that SQLite must keep the read consistent."""
        if log.size:
            return os.path.exists(f"{self._path}-shm")
        return bool(Stamp.of(f"{self._path}-journal").size)

    def _connect(self, stamps: tuple[Stamp, Stamp], *, is_shared: bool) -> sqlite3.Connection:
        if is_shared or not stamps[1].size:
            options = "readonly_shm=1" if is_shared else "immutable=1"
            # No timeout: to wait out a closing writer would be to create its log again.
            uri = f"{Path(self._path).as_uri()}?mode=ro&{options}"
            return sqlite3.connect(uri, uri=True, timeout=0)
        if self._image is None or self._image[0] != stamps:
            if stamps[0].size + stamps[1].size > MAX_BYTES_IN_MEMORY:
                cause = "the database has a -wal file but no -shm; open it once in its own program"
                raise SourceError(f"{self._name}: {cause}")
            self._image = stamps, _with_log_applied(self._path)
        connection = sqlite3.connect(":memory:")
        connection.deserialize(self._image[1])
        return connection

    def _authorize(self, action: int, table: str | None, *_: str | None) -> int:
        is_allowed = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION) or (
            action == sqlite3.SQLITE_READ and table in self._tables
        )
        return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY


def _with_log_applied(path: str) -> bytearray:
    """Return the database's pages, with those of each committed transaction in its log."""
    image, log = bytearray(Path(path).read_bytes()), Path(f"{path}-wal").read_bytes()
    page_size, salt = _LOG_HEADER.unpack_from(log.ljust(_LOG_HEADER.size))
    frame_size = _FRAME_HEADER.size + page_size
    pending: dict[int, bytes] = {}
    for start in range(_LOG_HEADER.size, len(log) - frame_size + 1, frame_size):
        page, page_count, own_salt = _FRAME_HEADER.unpack_from(log, start)
        if own_salt != salt or not page or page_count * page_size > 2 * MAX_BYTES_IN_MEMORY:
            break
        pending[page] = log[start + _FRAME_HEADER.size : start + frame_size]
        if page_count:
            image += bytes(max(0, page_count * page_size - len(image)))
            for number in filter(page_count.__ge__, pending):
                image[(number - 1) * page_size : number * page_size] = pending[number]
            pending = {}
    image[18:20] = b"\1\1"  # The header's word that it has no log.
    return image
