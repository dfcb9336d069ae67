"""A rollout's own share of its history. A fork begins by replaying its parent."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from traceviz.agents.codex.wire import Record, SessionMeta

# A replay is written in one burst.
_PAUSE = timedelta(seconds=2)
# What can come between a prompt and the `task_started` of its turn.
_PREAMBLE = ("user_message", "item_completed", "turn_context", "world_state")
_MAX_PREAMBLE_LINES = 32


class HeldLine(NamedTuple):
    record: Record
    raw: bytes
    start: int
    stop: int


class Replay:
    """Finds the end of the parent's history, with which a fork's rollout begins."""

    def __init__(self, meta: SessionMeta) -> None:
        self._thread_id = meta.id
        self._first_own = meta.subagent_history_start_ordinal
        self._has_turns = False
        self._last_time: datetime | None = None
        # Whether a replayed turn is open that was marked before its prompt.
        self._in_marked_turn = False
        self.held: list[HeldLine] = []

    def may_open_own_turn(self, record: Record, payload: dict[str, Any]) -> bool:
        """Return whether the line may be a prompt that was written before its turn's mark."""
        kind, role = payload.get("type", record.type), payload.get("role")
        if kind in ("task_started", "task_complete", "turn_aborted"):
            self._in_marked_turn = kind == "task_started" and not self.held
        is_numbered = self._first_own is not None and record.ordinal is not None
        if is_numbered or self._in_marked_turn or len(self.held) == _MAX_PREAMBLE_LINES:
            return False
        return role == "user" or (bool(self.held) and (role == "developer" or kind in _PREAMBLE))

    def is_over_at(self, record: Record, payload: dict[str, Any]) -> bool:
        if self._first_own is not None and record.ordinal is not None:
            return record.ordinal >= self._first_own
        if payload.get("type") == "task_started" and payload.get("turn_id"):
            self._has_turns = True
            # UUIDs of this version sort by time, so a later turn is the fork's own.
            turn_id = str(payload["turn_id"])
            return turn_id[14:15] == self._thread_id[14:15] and turn_id > self._thread_id
        last, self._last_time = self._last_time, record.timestamp
        paused = last and record.timestamp and record.timestamp - last > _PAUSE
        return bool(paused) and not self._has_turns
