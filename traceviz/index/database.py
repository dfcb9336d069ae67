"""The index's SQLite file: where it is, who may read it, and what happens when it fails.

It has a rollback journal, not a write-ahead log. So it stays one file, can be read in a read-only
folder, and keeps no old copy of what was deleted.
"""

import os
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from traceviz.capture.files import make_private_folder

T = TypeVar("T")

# Long enough for another process to rewrite a large index.
_LOCK_WAIT_S = 15.0
_TABLES = """
PRAGMA page_size = 8192;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS heads (path BLOB PRIMARY KEY, data BLOB) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY, path BLOB UNIQUE, stamp BLOB);
CREATE TABLE IF NOT EXISTS blocks (run INTEGER, name TEXT, data BLOB, PRIMARY KEY (run, name));
CREATE TABLE IF NOT EXISTS prices (model BLOB PRIMARY KEY, data BLOB) WITHOUT ROWID;
COMMIT;
"""
# These errors are the machine's. Any other is the file's: it is damaged, or has other tables.
_NOT_ITS_FAULT = re.compile("SQLITE_(FULL|IOERR|CANTOPEN|PERM|NOMEM|TOOBIG|LOCKED|READONLY_)")
# An earlier version kept a file for each run, which quotes it.
_OLD_ENTRY = re.compile("[0-9a-f]{32}")


def index_path() -> Path | None:
    """Return where this user's index is. None if the user has no home."""
    for caches in (os.environ.get("XDG_CACHE_HOME", ""), os.path.expanduser("~/.cache")):
        if os.path.isabs(caches):
            return Path(caches, "traceviz", "index.sqlite")
    return None


class Database:
    """Runs transactions, from any thread. One that fails gives None, and is never an error.

    Each has a connection of its own, so the file may be deleted or replaced at any time.
    """

    def __init__(self) -> None:
        self._path = index_path()

    def read(self, query: Callable[[sqlite3.Connection], T]) -> T | None:
        """Run the query if there is an index. It may write too, but none is made for it."""
        return self._transact(query, creates=False)

    def write(self, change: Callable[[sqlite3.Connection], object]) -> bool:
        """Make the change, and return whether it was stored."""

        def changed(connection: sqlite3.Connection) -> bool:
            connection.execute("BEGIN IMMEDIATE")
            change(connection)
            return True

        # The first try may find damage, and remove the file.
        return any(self._transact(changed, creates=True) for _ in range(2))

    def _transact(self, work: Callable[[sqlite3.Connection], T], *, creates: bool) -> T | None:
        if (path := self._path) is None:
            return None
        try:
            if creates:
                _make_private_file(path)
            with closing(_connect(path)) as connection, connection:
                return work(connection)
        except OSError:
            pass
        except (sqlite3.Error, UnicodeDecodeError, MemoryError) as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith("SQLITE_BUSY"):
                self._path = None  # Its holder is suspended, and one wait for that is enough.
            elif not _NOT_ITS_FAULT.match(name):
                _remove(path)
        return None


def _connect(path: Path) -> sqlite3.Connection:
    uri = f"{path.as_uri()}?mode=rw"
    connection = sqlite3.connect(uri, _LOCK_WAIT_S, isolation_level=None, uri=True)
    try:
        connection.text_factory = bytes
        # Each block has a checksum, so a power cut costs only time.
        connection.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
        if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            connection.executescript(_TABLES)
    except BaseException:
        connection.close()
        raise
    return connection


def _make_private_file(path: Path) -> None:
    """Create it unless it is there. SQLite gives its journal the same mode."""
    if path.exists():
        if path.stat().st_mode & 0o077:
            path.chmod(0o600)
        return
    make_private_folder(path.parent)
    # Exclusive, since closing a file that another thread has open would drop that thread's locks.
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
    for name in filter(_OLD_ENTRY.fullmatch, os.listdir(path.parent)):
        with suppress(OSError):
            (path.parent / name).unlink()


def _remove(path: Path) -> None:
    for suffix in ("-journal", "-wal", "-shm", ""):
        with suppress(OSError):
            os.unlink(f"{path}{suffix}")
