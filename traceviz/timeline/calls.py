"""Tool calls: each is one event, which its later updates fill in."""

from collections.abc import Callable
from sys import intern
from typing import get_args

from traceviz.model.events import PREVIEW_CHARS, ToolCall
from traceviz.model.times import elapsed_ms
from traceviz.model.updates import Call, Status, Wait
from traceviz.timeline.keep import Keep
from traceviz.timeline.sessions import Session

# Late news of a call follows it closely, so a summary remembers only so many that have finished.
_RECENT_CALLS = 256
_GOING_ON = ("running", "completed")
# Hooks and a shell's start-up can hold a call up this long, with no person involved.
_SHORTEST_WAIT_MS = 3000


class Calls:
    """A run's tool calls, and their counts by status."""

    def __init__(self, keep: Keep) -> None:
        self.all: list[ToolCall] = []
        self.by_status: dict[Status | None, int] = dict.fromkeys(get_args(Status), 0)
        # The open calls that wait for a person, the earliest first.
        self.waiting: dict[ToolCall, None] = {}
        self._forgets = keep is Keep.SUMMARY
        self._describe: Callable[[ToolCall, Call], None] | None = None
        if keep is Keep.EVENTS:
            from traceviz.timeline.describe_call import describe  # It is slow to import.

            self._describe = describe

    def begin(self, session: Session, update: Call) -> ToolCall:
        key = update.call_id
        call = ToolCall(
            "tool_call", session.id, update.time, update.start, update.stop, None, "", key
        )
        call.parent_key, call.step = update.parent, update.step
        session.calls[key] = call
        # One that arrives finished has no known duration, so it gets no end.
        status = update.status or "running"
        if status == "running":
            if update.parent is None or _goes_on(session, call):
                session.open_calls[key] = call
                if update.parent is not None:
                    session.open_under.setdefault(update.parent, {})[call] = None
            else:
                status = "unfinished"
                session.cut_off.setdefault(update.parent, []).append(call)
        call.status = status
        self.by_status[status] += not call.step
        if self._forgets:
            _forget_old(session)
        elif not call.step:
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
        if update.spawns or update.background:
            call.spawns |= update.spawns
            session.awaited[update.call_id] = call
        if self._describe:
            self._describe(call, update)
        status = update.status
        if status is not None and status != "running":
            call.background = update.background
            if call.status == "running" or call.status == "unfinished":
                call.end = update.time
                # These take no time to run, so all of theirs was the person's.
                if call.waits_for in ("question", "plan") or (update.refused and call.waits_for):
                    call.waited_ms = elapsed_ms(call.time, call.end) or 0
            if status != call.status:
                self._mark(session, call, status)

    def wait(self, session: Session, update: Wait) -> ToolCall | None:
        """Begin or end a call's wait for a person, and return the call."""
        named = (it for it in reversed(session.open_calls.values()) if it.name == update.tool)
        call = session.calls.get(update.call_id) if update.call_id else next(named, None)
        if call is None or (update.reason and call.status != "running"):
            return None
        if update.reason:
            call.waits_for, self.waiting[call] = call.waits_for or update.reason, None
        elif call.waits_for in (None, "permission"):
            waited = (elapsed_ms(call.time, update.time) or 0) - update.ran_ms
            if waited >= (1 if call.waits_for else _SHORTEST_WAIT_MS):
                call.waited_ms = waited
            call.waits_for = None
            self.waiting.pop(call, None)
        return call

    def lose_results(self, session: Session, parent_key: str | None) -> list[ToolCall]:
        """Mark unfinished the calls of an agent that compacts its context, and return them."""
        lost = [call for call in session.open_calls.values() if call.parent_key == parent_key]
        for call in lost:
            call.result_lost = True
            self._mark(session, call, "unfinished")
        return lost + self._cut_off(session, lost)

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
        return abandoned + self._cut_off(session, abandoned)

    def follow(self, session: Session, parent: ToolCall) -> list[ToolCall]:
        """Bring a subagent's calls in line with the call above them; give back those changed.

        Its file may be read before or after that call's result, and must come out the same.
        """
        if parent.status not in _GOING_ON:
            return self._cut_off(session, [parent])
        changed = []
        for call in session.cut_off.pop(parent.key, ()):
            is_current = call.parent_id is not None and session.calls.get(call.key or "") is call
            if is_current and call.status == "unfinished":
                self._mark(session, call, "running")
                changed += [call, *self.follow(session, call)]
        return changed

    def trim(self) -> None:
        self.all, self._forgets = [], True

    def _cut_off(self, session: Session, stopped: list[ToolCall]) -> list[ToolCall]:
        """Mark unfinished the open calls under those that have stopped, and return them."""
        ended = []
        for parent in stopped:
            for call in list(session.open_under.get(parent.key, ())):
                if call.parent_id is not None and not _goes_on(session, call):
                    self._mark(session, call, "unfinished")
                    session.cut_off.setdefault(call.parent_key, []).append(call)
                    ended += [call, *self._cut_off(session, [call])]
        return ended

    def _mark(self, session: Session, call: ToolCall, status: Status) -> None:
        if not call.step:
            self.by_status[call.status] -= 1
            self.by_status[status] += 1
        call.status = status
        if status == "running":
            session.open_calls[call.key or ""] = call
            if call.parent_key is not None:
                session.open_under.setdefault(call.parent_key, {})[call] = None
        else:
            session.open_calls.pop(call.key or "", None)
            if (siblings := session.open_under.get(call.parent_key)) is not None:
                siblings.pop(call, None)
                if not siblings:
                    del session.open_under[call.parent_key]
            if call.waits_for:
                self.waiting.pop(call, None)


def is_another_call(known: ToolCall, session: Session, update: Call) -> bool:
    """Return whether an opening update only reuses an old call's id, as some agents do."""
    if not known.opened or known.status == "running":
        return False
    return update.status in (None, "running") or known.turn is not session.turn


def _goes_on(session: Session, call: ToolCall) -> bool:
    """Return whether a subagent's call can still be running, going by the call above it."""
    key = call.parent_key or ""
    parent = session.calls.get(key) or session.awaited.get(key)
    return parent is None or parent.status in _GOING_ON


def _forget_old(session: Session) -> None:
    if len(session.calls) > len(session.open_calls) + 2 * _RECENT_CALLS:
        session.calls = dict(list(session.calls.items())[-_RECENT_CALLS:]) | session.open_calls
