"""OpenCode's database. Its other tables hold credentials, and cannot be read from here."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from heapq import nlargest
from sqlite3 import Connection
from typing import Any

from traceviz.agents.opencode.families import Listed, top_level
from traceviz.agents.opencode.objects import Json, Message, Part, Session, milliseconds, parse
from traceviz.agents.opencode.read_only import ReadOnlyDatabase
from traceviz.agents.opencode.records import records_of_session
from traceviz.agents.store import Store, StoredSession
from traceviz.errors import SourceError

_TABLES = ("session", "message", "part")
_SESSION_COLUMNS = (
    *("id", "parent_id", "title", "directory", "version"),
    *("time_created", "revert", "time_updated"),
)
# No index has `time_updated`, so a change in place is looked for only where one happens: in the
# last few rows of every session, and in many more of the sessions that were written to last.
_LAST_ROWS = 3
_ACTIVE_SESSIONS = 16
_ACTIVE_ROWS = 1000
_BYTES_PER_PART = 1000
_MESSAGES_PER_READ = 100
_SETTLING_NS = 2 * 10**9


def is_sqlite_store(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            if file.read(16) != b"SQLite format 3\0":
                return False
        return ReadOnlyDatabase(path, _TABLES).read(_table_names) >= set(_TABLES)
    except (OSError, SourceError):
        return False


class SqliteStore(Store):
    def state(self) -> object:
        stamps = ReadOnlyDatabase(self.path, _TABLES).stamps()
        # A commit can be read only a moment after it is in the log, so a fresh state changes again.
        is_fresh = time.time_ns() - max(it.modified_ns for it in stamps) < _SETTLING_NS
        return stamps, is_fresh

    def sessions(self) -> list[StoredSession]:
        return top_level(ReadOnlyDatabase(self.path, _TABLES).read(_list))

    def records(self, session_id: str) -> Iterator[Json]:
        database = ReadOnlyDatabase(self.path, _TABLES)
        family, messages = database.read(partial(_family, session_id))
        if not family:
            raise SourceError(f"{self.path}: it has no session {session_id}")

        def parts_of(wanted: Sequence[Message]) -> Iterator[list[Part]]:
            for start in range(0, len(wanted), _MESSAGES_PER_READ):
                yield from database.read(
                    partial(_parts, wanted[start : start + _MESSAGES_PER_READ])
                )

        def author_at(time_ms: int) -> str | None:
            return database.read(partial(_author_at, time_ms))

        return records_of_session(family, messages, parts_of, author_at)


def _table_names(db: Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _columns(db: Connection, table: str, *wanted: str) -> list[str]:
    """Return the columns for a query, with NULL for each that this version does not have."""
    present = {it[0] for it in db.execute(f"SELECT * FROM {table} LIMIT 0").description}
    return [f"{table}.{name}" if name in present else "NULL" for name in wanted]


def _session(row: Sequence[Any]) -> Session:
    session_id, parent, title, directory, version, created, revert, _ = row
    info = {"parentID": parent, "title": title, "directory": directory, "version": version}
    info |= {"time": {"created": created}, "revert": revert and parse(revert)}
    return Session.of(str(session_id), info)


def _list(db: Connection) -> list[Listed]:
    if not _table_names(db):  # OpenCode has only just created it.
        return []
    columns = ", ".join(_columns(db, "session", *_SESSION_COLUMNS))
    rows = {row[0]: row for row in db.execute(f"SELECT {columns} FROM session")}
    queries = _activity_query(db, "message"), _activity_query(db, "part")

    def describe(session_id: str, depth: int) -> Listed:
        messages, parts = (db.execute(it, (session_id, depth)).fetchone() for it in queries)
        row = rows[session_id]
        modified = max(milliseconds(it) or 0 for it in (row[5], row[-1], messages[1], parts[1]))
        return Listed(_session(row), (messages, parts), parts[0] * _BYTES_PER_PART, modified)

    listed = {it: describe(it, _LAST_ROWS) for it in rows if it}
    active = nlargest(_ACTIVE_SESSIONS, listed, key=lambda it: listed[it].modified_ms)
    return list((listed | {it: describe(it, _ACTIVE_ROWS) for it in active}).values())


def _activity_query(db: Connection, table: str) -> str:
    """Return a query for a session's count of rows, and for when its last rows were updated."""
    owner, updated, created = _columns(db, table, "session_id", "time_updated", "time_created")
    if updated == "NULL":
        updated = "length(data)"
    order = created if table == "message" else "rowid"  # As the table's index has them.
    return f"""
        SELECT (SELECT count(*) FROM {table} WHERE {owner} = ?1), max(updated), total(updated)
        FROM (SELECT {updated} AS updated FROM {table} WHERE {owner} = ?1
              ORDER BY {order} DESC LIMIT ?2)"""


def _family(session_id: str, db: Connection) -> tuple[list[Session], list[Message]]:
    """Return a session followed by its subagents at any depth, and the messages of them all."""
    columns = _columns(db, "session", *_SESSION_COLUMNS)
    select = f"SELECT {', '.join(columns)} FROM session WHERE"
    family = list(map(_session, db.execute(f"{select} id = ?", (session_id,))))
    for parent in family:
        children = db.execute(f"{select} {columns[1]} = ? AND id != ?", (parent.id, session_id))
        family += map(_session, children)
    (created,) = _columns(db, "message", "time_created")
    query = f"SELECT id, data, {created} FROM message WHERE session_id = ?"
    return family, [
        Message.of(str(message_id), session.id, parse(data), milliseconds(time_ms))
        for session in family
        for message_id, data, time_ms in db.execute(query, (session.id,))
    ]


def _parts(messages: Sequence[Message], db: Connection) -> list[list[Part]]:
    query = "SELECT id, data FROM part WHERE message_id = ? ORDER BY id"
    return [
        [Part(str(part_id), parse(data)) for part_id, data in db.execute(query, (message.id,))]
        for message in messages
    ]


def _author_at(time_ms: int, db: Connection) -> str | None:
    (began,), (created,) = (_columns(db, it, "time_created") for it in ("session", "message"))
    query = f"""
        SELECT id FROM session WHERE {began} <= ?1
        AND EXISTS (SELECT 1 FROM message WHERE session_id = session.id AND {created} = ?1)"""
    return next((str(found) for (found,) in db.execute(query, (time_ms,))), None)
