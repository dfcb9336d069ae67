"""Tool calls: each is one event, which its later updates fill in."""

from sys import intern
from typing import get_args

from traceviz.agents.tool_inputs import glimpse_of, path_of, subject_of
from traceviz.model.events import PREVIEW_CHARS, ToolCall
from traceviz.model.updates import Call, Status
from traceviz.timeline.keep import Keep
from traceviz.timeline.sessions import Session

# Late news of a call follows it closely, so a summary remembers only so many that have finished.
_RECENT_CALLS = 256
_GOING_ON = ("running", "completed")


class Calls:
    """A run's tool calls, and their counts by status."""

    def __init__(self, keep: Keep) -> None:
        self.all: list[ToolCall] = []
        self.by_status: dict[Status | None, int] = dict.fromkeys(get_args(Status), 0)
        self._describes = keep is Keep.EVENTS
        self._forgets = keep is Keep.SUMMARY

    def begin(self, session: Session, update: Call) -> ToolCall:
        key = update.call_id
        call = ToolCall(
            "tool_call", session.id, update.time, update.start, update.stop, None, "", key
        )
        call.parent_key = update.parent
        session.calls[key] = call
        # One that arrives finished has no known duration, so it gets no end.
        status = update.status or "running"
        if status == "running":
            if update.parent is None or _goes_on(session, call):
                session.open_calls[key] = call
            else:
                status = "unfinished"
                session.cut_off.setdefault(update.parent, []).append(call)
        call.status = status
        self.by_status[status] += 1
        if self._forgets:
            _forget_old(session)
        else:
            self.all.append(call)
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
        if update.spawns:
            call.spawns, session.spawners[update.call_id] = True, call
        if self._describes:
            _describe(call, update)
        status = update.status
        if status is not None and status != "running" and status != call.status:
            if call.status == "running" or call.status == "unfinished":
                call.end = update.time
            self._mark(session, call, status)

    def abandon(self, session: Session, *, background_too: bool) -> list[ToolCall]:
        """Mark open calls unfinished, and give them back.

        A background subagent, whose own call has returned, goes on working after the turn.
        """
        opened = session.open_calls.values()
        abandoned = [call for call in opened if background_too or call.parent_id is None]
        for call in abandoned:
            self._mark(session, call, "unfinished")
        if background_too:
            session.cut_off.clear()
        return abandoned + self._cut_off(session)

    def follow(self, session: Session, parent: ToolCall) -> list[ToolCall]:
        """Bring a subagent's calls in line with the call above them; give back those changed.

        Its file may be read before or after that call's result, and must come out the same.
        """
        if parent.status not in _GOING_ON:
            return self._cut_off(session)
        changed = []
        for call in session.cut_off.pop(parent.key, ()):
            is_current = call.parent_id is not None and session.calls.get(call.key or "") is call
            if is_current and call.status == "unfinished":
                self._mark(session, call, "running")
                changed += [call, *self.follow(session, call)]
        return changed

    def trim(self) -> None:
        self.all, self._forgets = [], True

    def _cut_off(self, session: Session) -> list[ToolCall]:
        ended = []
        for call in list(session.open_calls.values()):
            if call.parent_id is not None and not _goes_on(session, call):
                self._mark(session, call, "unfinished")
                session.cut_off.setdefault(call.parent_key, []).append(call)
                ended.append(call)
        return ended

    def _mark(self, session: Session, call: ToolCall, status: Status) -> None:
        self.by_status[call.status] -= 1
        self.by_status[status] += 1
        call.status = status
        if status == "running":
            session.open_calls[call.key or ""] = call
        else:
            session.open_calls.pop(call.key or "", None)


def is_another_call(known: ToolCall, session: Session, update: Call) -> bool:
    """Return whether an opening update only reuses an old call's id, as some agents do."""
    if not known.opened or known.status == "running":
        return False
    return update.status in (None, "running") or known.turn is not session.turn


def _describe(call: ToolCall, update: Call) -> None:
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
    if update.refused:
        call.refused = True


def _goes_on(session: Session, call: ToolCall) -> bool:
    """Return whether a subagent's call can still be running, going by the call above it."""
    key = call.parent_key or ""
    parent = session.calls.get(key) or session.spawners.get(key)
    return parent is None or parent.status in _GOING_ON


def _forget_old(session: Session) -> None:
    if len(session.calls) > len(session.open_calls) + 2 * _RECENT_CALLS:
        session.calls = dict(list(session.calls.items())[-_RECENT_CALLS:]) | session.open_calls
