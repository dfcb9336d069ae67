"""Runs' blocks, and what files' first lines say, in the index's tables."""

import os
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

import msgspec

from traceviz.index.database import Database
from traceviz.index.records import Reading, Stamp
from traceviz.index.seals import seal, unseal
from traceviz.sources.signature import Signature, signature_of

_RUNS_PER_QUERY = 500
_BLOCKS = "SELECT path, data FROM runs CROSS JOIN blocks ON run = id WHERE name = ? AND path IN"


class Store:
    """Keeps what it can. Whatever it gives back is whole, and of the files as they were stamped."""

    def __init__(self) -> None:
        self._database = Database()

    def blocks(self, name: str, stamps: Sequence[Stamp]) -> dict[str, bytes]:
        """Return the block of that name, by path, for each run that has it."""
        found = {}
        for start in range(0, len(stamps), _RUNS_PER_QUERY):
            asked = {os.fsencode(it.path): it for it in stamps[start : start + _RUNS_PER_QUERY]}
            query = f"{_BLOCKS} ({','.join('?' * len(asked))})"
            for path, sealed in self._rows(query, name, *asked):
                stamp = asked.get(path)
                if stamp and (data := unseal(sealed, _about(stamp, name))) is not None:
                    found[stamp.path] = data
        return found

    def save(self, readings: Sequence[Reading]) -> bool:
        """Store the readings, and return whether that worked. Blocks of other stamps go."""

        def change(connection: sqlite3.Connection) -> None:
            for stamp, blocks, _ in readings:
                run = _row_for(connection, stamp)
                rows = [(run, name, seal(it, _about(stamp, name))) for name, it in blocks.items()]
                connection.executemany("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?)", rows)

        return not readings or self._database.write(change)

    def heads(self) -> dict[str, bytes | None]:
        """Return what was saved of each file's first lines. None for one that is no longer good."""
        rows = self._rows("SELECT path, data FROM heads")
        return {os.fsdecode(path): unseal(sealed, path) for path, sealed in rows}

    def save_heads(self, heads: dict[str, bytes]) -> None:
        rows = [(key := os.fsencode(path), seal(data, key)) for path, data in heads.items()]
        if rows:
            query = "INSERT OR REPLACE INTO heads VALUES (?, ?)"
            self._database.write(lambda connection: connection.executemany(query, rows))

    def forget(self, paths: Iterable[str]) -> None:
        """Erase all that is stored of these files. It rewrites the index, so name them together."""
        keys = [(os.fsencode(path),) for path in paths]

        def change(connection: sqlite3.Connection) -> None:
            connection.execute("BEGIN IMMEDIATE")
            run = "SELECT id FROM runs WHERE path = ?"
            connection.executemany(f"DELETE FROM blocks WHERE run = ({run})", keys)
            connection.executemany("DELETE FROM runs WHERE path = ?", keys)
            connection.executemany("DELETE FROM heads WHERE path = ?", keys)
            connection.commit()
            if connection.total_changes:  # Rows that were once moved have left copies in the gaps.
                connection.execute("VACUUM")

        if keys:
            self._database.read(change)

    def forget_gone(self, present: Collection[str]) -> None:
        """Forget the runs, other than these, whose files are gone, replaced or cut short."""
        rows = self._rows("SELECT path, stamp FROM runs")
        others = [(path, stamp) for key, stamp in rows if (path := os.fsdecode(key)) not in present]
        self.forget(path for path, stamp in others if not _is_still_there(path, stamp))

    def _rows(self, query: str, *values: object) -> list[tuple[bytes, object]]:
        rows = self._database.read(lambda connection: connection.execute(query, values).fetchall())
        return [row for row in rows or () if isinstance(row[0], bytes)]


def _about(stamp: Stamp, name: str) -> bytes:
    return ascii((stamp, name)).encode()


def _row_for(connection: sqlite3.Connection, stamp: Stamp) -> int | None:
    """Return the run's number, having deleted its blocks if its files have changed."""
    path = os.fsencode(stamp.path)
    state = msgspec.msgpack.encode((stamp.signature, stamp.subagents_checksum))
    query = "SELECT id, stamp FROM runs WHERE path = ?"
    run, before = connection.execute(query, (path,)).fetchone() or (None, None)
    if before != state:
        query = "INSERT OR REPLACE INTO runs VALUES (?, ?, ?)"
        run = connection.execute(query, (run, path, state)).lastrowid
        connection.execute("DELETE FROM blocks WHERE run = ?", (run,))
    return run


def _is_still_there(path: str, state: object) -> bool:
    with suppress(OSError, ValueError, TypeError):
        then, _ = msgspec.msgpack.decode(state, type=tuple[Signature, int])  # type: ignore[call-overload]
        now = signature_of(path, follow_symlinks=False)
        return now is not None and now.inode == then.inode and now.size >= then.size
    return False
