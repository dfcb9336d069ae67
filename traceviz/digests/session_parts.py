"""What a file holds of each of its sessions, which is what copies of one are compared by."""

import re
import zlib
from collections.abc import Iterable
from copy import copy
from enum import IntEnum
from typing import TYPE_CHECKING

from msgspec import Struct

from traceviz.model.events import Event, Turn
from traceviz.model.times import epoch_ms
from traceviz.sources.detect_format import Detected
from traceviz.sources.discovery import RunFile

if TYPE_CHECKING:  # A query that the index answers imports no parser.
    from traceviz.timeline.timeline import Timeline

_UNIQUE = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=[a-z]*\d)[a-z\d]{16}")
# Few enough that a copy which was redacted mostly still opens alike.
_OPENING_CHARS = 60


def is_unique(some_id: str | None) -> bool:
    """Return whether an id is long enough to be random, unlike `s1` or `msg_01`."""
    return bool(some_id and _UNIQUE.search(some_id))


class Source(IntEnum):
    """The sorts of file that can hold a session, the fullest first."""

    TRANSCRIPT = 0
    IMPORT = 1
    # By a hook, the ACP recorder or a daemon; or an agent's standard output.
    RECORDING = 2

    @classmethod
    def of(cls, detected: Detected | None) -> "Source":
        if detected and detected.is_transcript and detected.head.time:
            return cls.TRANSCRIPT
        return cls.IMPORT if detected and detected.imported_from else cls.RECORDING


class SessionPart(Struct, array_like=True, gc=False):
    """As much of one session as one file holds."""

    # Its id in the file's events; and a name that is the same in every file that holds it.
    session: str | None
    key: str = ""
    source: Source = Source.RECORDING
    # A checksum of its first message.
    opening: int = 0
    start_ms: int = 0
    end_ms: int = 0
    turns: int = 0
    calls: int = 0
    replies: int = 0
    tokens: int = 0
    is_busy: bool = False
    # Every turn that began before this time is over.
    settled_ms: int = 0

    @property
    def ended_turns(self) -> int:
        return self.turns - self.is_busy

    @property
    def work(self) -> int:
        return self.calls + self.replies

    @property
    def span_ms(self) -> int:
        return self.end_ms - self.start_ms

    def overlaps(self, other: "SessionPart") -> bool:
        return 0 < self.start_ms <= other.end_ms and 0 < other.start_ms <= self.end_ms


class SessionTally:
    """Counts each session's work as its events come."""

    def __init__(self, timeline: "Timeline") -> None:
        self._timeline = timeline
        # Their `tokens` leave out the latest turn, whose count may yet rise.
        self._parts: dict[str | None, SessionPart] = {}
        self._latest_turns: dict[str | None, Turn] = {}

    def note(self, new: Iterable[Event], changed: Iterable[Event]) -> None:
        for event in new:
            if (part := self._parts.get(event.session)) is None:
                part = self._parts[event.session] = SessionPart(event.session)
            if isinstance(event, Turn):
                part.turns += 1
                part.start_ms = part.start_ms or epoch_ms(event.time) or 0
                part.tokens += self._latest_tokens(event.session)
                self._latest_turns[event.session] = event
            elif event.kind == "tool_call":
                part.calls += 1
            elif event.kind == "message" and event.parent_id is None:
                part.replies += event.name == "agent"
                part.opening = part.opening or _checksum(event.preview[:_OPENING_CHARS])
        for event in changed:
            if event.kind != "runtime" and (part := self._parts.get(event.session)):
                part.end_ms = max(part.end_ms, epoch_ms(event.end or event.time) or 0)

    def parts(self, run_id: str, path: str, detected: Detected | None) -> list[SessionPart]:
        """Return a part for each session with work in it; if there is none, for each session."""
        sessions, source = self._timeline.sessions, Source.of(detected)
        named = [it for it in self._parts.values() if it.session]
        parts = [
            copy(it) for it in [it for it in self._parts.values() if it.turns + it.work] or named
        ]
        # A transcript's events can go by the id of the session that it continues.
        own_id = detected and detected.session_id(path)
        is_one_session = _is_one_session(detected)
        for part in parts:
            part.source, part.is_busy = source, sessions[part.session] in sessions.busy
            if source == Source.IMPORT and not part.start_ms:
                part.source = Source.RECORDING  # It is of an agent's output, and is no fuller.
            part.tokens += self._latest_tokens(part.session)
            turn = self._latest_turns.get(part.session)
            part.settled_ms = (epoch_ms(turn.time) or 0) if turn and part.is_busy else part.end_ms
            session_id = own_id if is_one_session else part.session
            if session_id and is_unique(session_id):
                part.key = session_id
            else:  # Anyone may use such an id, so a copy must agree in name and time as well.
                name = self._timeline.info.project if is_one_session else _file_name(run_id)
                part.key = ascii((name, session_id, part.start_ms or path, part.opening))
        if self._failed_to_start():
            parts.append(SessionPart(None, path))
        return parts

    def _latest_tokens(self, session: str | None) -> int:
        turn = self._latest_turns.get(session)
        return turn.usage.total if turn and turn.usage else 0

    def _failed_to_start(self) -> bool:
        """Return whether its latest attempt failed before it had a session, as no copy can tell."""
        sessions = self._timeline.sessions
        outcomes = (it.attempt.outcome for it in sessions.values() if it.attempt and it.last_turn)
        return sessions.outcome == "failed" and "failed" not in outcomes


def first_session_name(file: RunFile) -> tuple[str | None, str | None]:
    """Name a file's session from its first lines alone. Its copies get the same name."""
    session_id = file.session_id()
    is_enough = is_unique(session_id) or _is_one_session(file.identify())
    return session_id, None if is_enough else _file_name(file.id)


def _is_one_session(detected: Detected | None) -> bool:
    return bool(detected and (detected.is_transcript or detected.imported_from))


def _checksum(text: str) -> int:
    return zlib.crc32(text.strip().encode(errors="replace"))


def _file_name(run_id: str) -> str:
    """Return a run's id without the folders above it, or the marks that tell it from a namesake."""
    return run_id.rpartition("/")[2].rstrip("+")
