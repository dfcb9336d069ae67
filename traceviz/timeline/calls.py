"""Tool calls: each is one event, which its later updates fill in."""

from sys import intern
from typing import get_args

from traceviz.formats.inputs import glimpse_of, path_of, subject_of
from traceviz.formats.updates import Call, Status
from traceviz.timeline.events import PREVIEW_CHARS, ToolCall
from traceviz.timeline.sessions import Lane, Session

# Late news of a call follows it closely, so a summary remembers only so many that have finished.
_RECENT_CALLS = 256


class Calls:
    def __init__(self) -> None:
        self.by_status: dict[Status | None, int] = dict.fromkeys(get_args(Status), 0)

    def known(self, session: Session, update: Call) -> ToolCall | None:
        """The call that the update is about. Some agents give a new call an old call's id."""
        call = session.calls.get(update.call_id)
        if call is not None and update.opens and call.opened and call.status != "running":
            repeated = update.status not in (None, "running") and call.turn is session.turn
            return call if repeated else None
        return call

    def begin(self, session: Session, update: Call) -> ToolCall:
        call = ToolCall("tool_call", session.id, update.time, update.start, update.stop)
        call.key, call.parent_key = update.call_id, update.parent
        session.calls[update.call_id] = call
        # One that arrives finished has no known duration, so it gets no end.
        status = update.status or "running"
        if status == "running" and update.parent is not None and not _goes_on(session, call):
            status = "unfinished"
        self._set_status(session, call, status)
        return call

    def fill(self, session: Session, call: ToolCall, update: Call) -> None:
        if update.opens:
            call.opened = True
        if update.name:
            call.name = intern(update.name)
        if update.kind:
            call.tool_kind = intern(update.kind)
        if update.title:
            call.title = update.title[:PREVIEW_CHARS]
        if update.input:
            call.preview = (subject_of(update.input) or "")[:PREVIEW_CHARS]
            if not call.preview and call.name and call.title in (None, call.name):
                call.title = glimpse_of(update.input)[:PREVIEW_CHARS]
            if call.tool_kind == "edit" and not call.paths and (path := path_of(update.input)):
                call.paths = (path,)
        if update.diffs:
            call.has_diffs = True
            call.paths = tuple(dict.fromkeys(diff.path for diff in update.diffs))
        elif update.paths and not call.has_diffs:
            call.paths = tuple(update.paths)
        if update.exit_code is not None:
            call.exit_code = update.exit_code
        if update.terminal:
            call.streamed = True
        if update.spawns:
            # A subagent's file may be read long after its call, which a summary has forgotten.
            session.lanes.setdefault(update.call_id, Lane(call))
        if update.refused:
            call.refused = True
        if update.status is not None and update.status not in ("running", call.status):
            if call.status in ("running", "unfinished"):
                call.end = update.time
            self.by_status[call.status] -= 1
            self._set_status(session, call, update.status)

    def abandon(self, session: Session, *, background_too: bool) -> list[ToolCall]:
        """Mark open calls unfinished, and give them back.

        A background subagent, whose own call has returned, goes on working after the turn.
        """
        abandoned: list[ToolCall] = []
        for call in list(session.open_calls.values()):
            if background_too or call.parent_id is None or not _goes_on(session, call):
                abandoned.append(call)
                self.by_status["running"] -= 1
                self._set_status(session, call, "unfinished")
        return abandoned

    def forget_old(self, session: Session) -> None:
        if len(session.calls) > len(session.open_calls) + 2 * _RECENT_CALLS:
            session.calls = dict(list(session.calls.items())[-_RECENT_CALLS:]) | session.open_calls

    def _set_status(self, session: Session, call: ToolCall, status: Status) -> None:
        assert call.key is not None
        call.status = status
        self.by_status[status] += 1
        if status == "running":
            session.open_calls[call.key] = call
        else:
            session.open_calls.pop(call.key, None)


def _goes_on(session: Session, call: ToolCall) -> bool:
    """A subagent's call is over, with or without a result, once the call above it has failed."""
    lane = session.lanes.get(call.parent_key or "")
    parent = lane.parent if lane else session.calls.get(call.parent_key or "")
    return parent is None or parent.status in (None, "running", "completed")
