"""OpenCode's older `storage` folder, in which each object is a JSON file that is rewritten.

The files are `session/PROJECT/ID.json`, `message/SESSION/ID.json` and `part/MESSAGE/ID.json`.
"""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from heapq import nlargest
from pathlib import Path

from traceviz.agents.json_lines import BadLine
from traceviz.agents.opencode.families import Listed, top_level
from traceviz.agents.opencode.objects import Json, Message, Part, Session, parse
from traceviz.agents.opencode.records import records_of_session
from traceviz.agents.store import Store, StoredSession
from traceviz.errors import SourceError

# Rewriting a file does not touch its folder. So files are looked at one by one only where that
# happens: in the last messages of the sessions that got a message last.
_ACTIVE_SESSIONS = 8
_LAST_MESSAGES = 6
_BYTES_PER_MESSAGE = 4000
_SETTLING_NS = 2 * 10**9

Stamp = tuple[int, int]  # When a file was modified, in nanoseconds, and its size.


def is_json_store(path: str) -> bool:
    projects = _names(f"{path}/session")
    files = (name for project in projects for name in _ids(f"{path}/session/{project}"))
    return any(name.startswith("ses_") for name in files)


class JsonStore(Store):
    def state(self) -> object:
        return self._stamps()

    def sessions(self) -> list[StoredSession]:
        listed = []
        for (folder, session_id), stamps in self._stamps().items():
            size = len(_names(f"{self.path}/message/{session_id}")) * _BYTES_PER_MESSAGE
            session = _session(folder, session_id, stamps[0])
            listed.append(Listed(session, stamps, size, max(stamps)[0] // 10**6))
        return top_level(listed)

    def records(self, session_id: str) -> Iterator[Json]:
        known = {it.id: (folder, it) for folder in self._projects() for it in _sessions_in(folder)}
        if session_id not in known:
            raise SourceError(f"{self.path}: it has no session {session_id}")
        ids = [session_id]
        for parent in ids:
            ids += [it.id for _, it in known.values() if it.parent_id == parent and it.id != ids[0]]
        family = [Session.of(it, _load(known[it][0], it)) for it in ids]

        def author_at(time_ms: int) -> str | None:
            earlier = [it for _, it in known.values() if it.created and it.created <= time_ms]
            for session in sorted(earlier, key=lambda it: -(it.created or 0)):
                is_near = session.directory == family[0].directory
                if is_near and any(it.created == time_ms for it in self._messages(session.id)):
                    return session.id
            return None

        messages = [message for it in ids for message in self._messages(it)]
        return records_of_session(family, messages, self._parts_of, author_at)

    def _projects(self) -> list[str]:
        return [f"{self.path}/session/{name}" for name in _names(f"{self.path}/session")]

    def _messages(self, session_id: str) -> list[Message]:
        folder = f"{self.path}/message/{session_id}"
        return [Message.of(it, session_id, _load(folder, it)) for it in _ids(folder)]

    def _parts_of(self, messages: Sequence[Message]) -> Iterator[list[Part]]:
        for message in messages:
            folder = f"{self.path}/part/{message.id}"
            yield [Part(it, _load(folder, it)) for it in _ids(folder)]

    def _stamps(self) -> dict[tuple[str, str], list[Stamp]]:
        """Return, by each session's folder and id, the stamps of its file and of its content."""
        stamps = {
            (folder, it): [_stamp(f"{folder}/{it}.json"), _stamp(f"{self.path}/message/{it}")]
            for folder in self._projects()
            for it in _ids(folder)
        }
        for key in nlargest(_ACTIVE_SESSIONS, stamps, key=lambda it: max(stamps[it])):
            folder = f"{self.path}/message/{key[1]}"
            messages = sorted((_stamp(f"{folder}/{it}.json"), it) for it in _ids(folder))
            stamps[key] += [stamp for stamp, _ in messages]
            for _, message_id in messages[-_LAST_MESSAGES:]:
                parts = f"{self.path}/part/{message_id}"
                stamps[key] += [_stamp(f"{parts}/{name}") for name in _names(parts)]
        return stamps


def _sessions_in(folder: str) -> list[Session]:
    """Return a project's sessions, for what never changes in one: its parent and its start."""
    stamp = _stamp(folder)
    is_fresh = time.time_ns() - stamp[0] < _SETTLING_NS  # Its newest file may still be empty.
    return (_list_sessions.__wrapped__ if is_fresh else _list_sessions)(folder, stamp)


@lru_cache(maxsize=1024)
def _list_sessions(folder: str, _stamp_of_folder: Stamp) -> list[Session]:
    return [_session(folder, it, _stamp(f"{folder}/{it}.json")) for it in _ids(folder)]


@lru_cache(maxsize=2**14)
def _session(folder: str, session_id: str, _stamp_of_file: Stamp) -> Session:
    return Session.of(session_id, _load(folder, session_id))


def _names(folder: str) -> list[str]:
    with suppress(OSError):
        return sorted(os.listdir(folder))
    return []


def _ids(folder: str) -> list[str]:
    """List the objects in a folder. Paths are made from these, never from what a file says."""
    return [it[:-5] for it in _names(folder) if it.endswith(".json") and not it.startswith(".")]


def _stamp(path: str) -> Stamp:
    try:
        found = os.stat(path)
    except OSError:
        return 0, 0
    return found.st_mtime_ns, found.st_size


def _load(folder: str, object_id: str) -> Json | BadLine:
    path = Path(folder, f"{object_id}.json")
    try:
        return parse(path.read_bytes()) if path.is_file() else BadLine("not a file")
    except OSError as error:
        return BadLine(error.strerror)
