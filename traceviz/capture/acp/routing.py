"""Decides which trace each line goes to, and stamps it with the time and the process id."""

import hashlib
import os
from collections import deque
from datetime import UTC, datetime
from typing import Any

from traceviz.capture.acp.json_values import Json
from traceviz.capture.codec import encode_json
from traceviz.capture.emitter import TraceEmitter
from traceviz.capture.envelope import dropped_update
from traceviz.capture.losses import log
from traceviz.capture.paths import InvalidIssueId, encode_issue_id
from traceviz.limits import MIB

MAX_EARLY_BYTES = MIB

# Claude Code's hooks and transcripts have the same session ids, and must not share these traces.
_PREFIX = "acp-"
_SHORT_ID = 8


class TraceRouter:
    """Sends lines to the emitter.

    A line about the process, such as one of stderr, goes to the trace that was written last. Until
    there is one, the newest of those lines wait.
    """

    def __init__(self, emitter: TraceEmitter, issue_id: str, program: str) -> None:
        self.agent = program
        self.pid: int | None = None
        self.add_secret = emitter.add_secret
        self._emitter = emitter
        self._issue_id = _valid_or_empty(issue_id)
        self._latest = self._issue_id
        self._now = datetime.now(UTC)
        self._early: deque[tuple[Json, int]] = deque()
        self._early_bytes = 0
        self._early_dropped = 0

    def set_time(self, seconds: float | None) -> None:
        """Set when the bytes that are being recorded arrived; None for now."""
        self._now = datetime.now(UTC) if seconds is None else datetime.fromtimestamp(seconds, UTC)

    def issue_of(self, session_id: str) -> str:
        if self._issue_id:
            return self._issue_id
        try:
            encode_issue_id(_PREFIX + session_id)
        except InvalidIssueId:
            session_id = hashlib.sha256(session_id.encode(errors="replace")).hexdigest()[:32]
        return _PREFIX + session_id

    def open_without_session(self) -> None:
        """Give the waiting lines a trace, for an agent that failed before its first session."""
        self._latest = self._latest or f"{_PREFIX}{self._now:%Y%m%d-%H%M%S}-{os.getpid()}"

    def write(self, issue_id: str | None, line: Json) -> None:
        line = {"timestamp": self._now, "executorPid": self.pid, **line}
        self._latest = issue_id or self._latest
        if not self._latest:
            self._hold(line)
            return
        if self._early_dropped:
            self._emit(dropped_update(self._early_dropped) | {"timestamp": None})
            self._early_dropped = 0
        while self._early:
            self._emit(self._early.popleft()[0])
        self._emit(line)

    def _emit(self, line: Json) -> None:
        issue_id = identifier = self._latest
        if not self._issue_id and len(issue_id) > 4 * _SHORT_ID:
            # The end, because ids that begin with a time begin alike.
            identifier = _PREFIX + issue_id[-_SHORT_ID:]
        self._emitter.emit(issue_id, identifier, line)

    def _hold(self, line: Json) -> None:
        size = len(encode_json(line))
        self._early.append((line, size))
        self._early_bytes += size
        while self._early_bytes > MAX_EARLY_BYTES:
            self._early_bytes -= self._early.popleft()[1]
            self._early_dropped += 1


class SessionWriter:
    """Writes the lines of one session or, with neither id, those of the process."""

    def __init__(
        self, router: TraceRouter, issue_id: str | None = None, session_id: str | None = None
    ) -> None:
        self.issue_id = issue_id
        self.session_id = session_id
        self._router = router
        self._facts: Json = {}

    def note(self, **facts: object) -> None:
        """Add fields to the next line's `traceviz` key."""
        self._facts |= {name: value for name, value in facts.items() if value}

    def line(self, kind: str, message: object, **envelope: Any) -> None:
        line = {"type": kind, "message": message, "sessionId": self.session_id, **envelope}
        if self._facts:
            line["traceviz"], self._facts = self._facts, {}
        self._router.write(self.issue_id, line)

    def update(self, update: Json, **envelope: Any) -> None:
        message = {"sessionId": self.session_id, "update": update}
        self.line("session_notification", message, **envelope)

    def runtime(self, label: str, content: object) -> None:
        self.line("runtime", {"label": label, "content": content})

    def notice(self, text: str, **fields: object) -> None:
        self.line("notice", {"sort": "notice", "text": text, **fields})

    def dropped(self, count: int) -> None:
        update = dropped_update(count)
        self.line(update["type"], update["message"])


def _valid_or_empty(issue_id: str) -> str:
    """Return the id, or an empty one if it is bad, which must not stop the recording."""
    try:
        return issue_id and encode_issue_id(issue_id) and issue_id
    except InvalidIssueId as error:
        log.warning("traceviz: %s; each session gets its own trace instead", error)
        return ""
