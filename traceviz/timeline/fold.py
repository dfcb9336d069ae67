"""Updates folded into events. An update costs the same however many came before it."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

import msgspec

from traceviz.formats import updates as u
from traceviz.timeline.calls import Calls
from traceviz.timeline.events import PREVIEW_CHARS, Event, Kind, Turn
from traceviz.timeline.rows import Rows
from traceviz.timeline.sessions import Lane, Session, Sessions
from traceviz.timeline.spending import Spending

MAX_SUBAGENT_DEPTH = 32

_FACTS = ("issue_id", "identifier", "title", "session_title", "url", "agent", "model")


class Timeline:
    """With `keep_events` off it keeps only what a summary needs, in memory that stays flat."""

    def __init__(self, *, keep_events: bool = True) -> None:
        self.rows = Rows(keep=keep_events)
        self.spending = Spending(keep=keep_events)
        self.sessions = Sessions()
        self.calls = Calls()
        self.info = u.Info(0, 0, None, None)
        self.first_prompt: str | None = None
        self.started_at: datetime | None = None
        self.last_at: datetime | None = None
        self.turn_count = 0

    def apply(self, updates: Iterable[u.Update]) -> None:
        sessions, text_type, last_at = self.sessions, u.Text, self.last_at
        for update in updates:
            time = update.until if type(update) is text_type else update.time
            if time is not None:
                if last_at is None:
                    self.started_at, last_at = update.time, time
                elif time > last_at:
                    last_at = time
            _HANDLERS[type(update)](self, sessions[update.session], update)
        self.last_at = last_at

    def forget_events(self) -> None:
        self.rows.forget()
        self.spending.forget()
        for session in self.sessions.values():
            self.calls.forget_old(session)

    # Placing an event.

    def _lane(self, session: Session, parent_key: str | None) -> Lane:
        if parent_key is None:
            return session.main
        if parent_key not in session.lanes:
            parent = session.calls.get(parent_key) or session.notices.get(parent_key)
            if parent is None or parent.id.count(".") >= MAX_SUBAGENT_DEPTH:
                return session.main
            session.lanes[parent_key] = Lane(parent)
        return session.lanes[parent_key]

    def _add(self, session: Session, lane: Lane, event: Event) -> None:
        event.turn = event.turn or session.turn
        self.rows.add(event, lane.parent)
        lane.last = event

    def _turn_under_way(self, session: Session) -> Turn | None:
        """A line that names no session belongs with the newest open turn."""
        if session.id is None and session.turn is None and self.sessions.busy:
            return next(reversed(self.sessions.busy)).turn
        return session.turn

    # Rows.

    def _text(self, session: Session, text: u.Text) -> None:
        lane = session.main if text.parent is None else self._lane(session, text.parent)
        event = None if text.whole else _continued_message(lane, text)
        if event is None:
            kind: Kind = "thought" if text.role == "thought" else "message"
            event = _event(kind, text, text.role)
            event.key = text.message_id
            self._add(session, lane, event)
            if text.whole:
                lane.last = None
            elif text.message_id is not None:
                lane.messages[text.role, text.message_id] = event
        else:
            event.add_span(text.start, text.stop)
            self.rows.changed.add(event)
        event.end = text.until or event.end
        if len(event.preview) < PREVIEW_CHARS:
            event.preview = (event.preview + "".join(text.parts)).lstrip()[:PREVIEW_CHARS]
        if text.whole and self.first_prompt is None and text.role == "user":
            self.first_prompt = event.preview

    def _call(self, session: Session, update: u.Call) -> None:
        call = self.calls.known(session, update)
        if call is None:
            call = self.calls.begin(session, update)
            session.lanes.pop(update.call_id, None)
            lane = self._lane(session, None if update.parent == update.call_id else update.parent)
            # Text that follows a call is told after it, even under the same message id.
            lane.messages.clear()
            self._add(session, lane, call)
            if not self.rows.keep:
                self.calls.forget_old(session)
        else:
            call.add_span(update.start, update.stop)
            self.rows.changed.add(call)
        self.calls.fill(session, call, update)

    def _notice(self, session: Session, notice: u.Notice) -> None:
        lane = self._lane(session, notice.parent)
        event = _continued_notice(session, lane, notice)
        if event is None:
            event = _event("notification", notice, notice.sort)
            event.key = notice.key
            if notice.sort != "hook":
                event.turn = self._turn_under_way(session)
            self._add(session, lane, event)
            if notice.key is not None:
                session.notices[notice.key] = event
            if notice.sort == "plan":
                lane.plan = event, (list(notice.steps), notice.detail)
        else:
            event.add_span(notice.start, notice.stop)
            self.rows.changed.add(event)
            if event.status == "running" and notice.status not in (None, "running"):
                event.end = notice.time
        event.preview = (notice.text or event.preview)[:PREVIEW_CHARS]
        event.status = notice.status or event.status
        event.exit_code = notice.exit_code
        if notice.sort == "hook" and notice.status == "failed":
            self.sessions.fail_start()

    def _unknown(self, session: Session, update: u.Unknown) -> None:
        event = _event("unknown", update, update.label[:PREVIEW_CHARS])
        event.turn = self._turn_under_way(session)
        self._add(session, session.main, event)

    def _runtime(self, session: Session, update: u.Runtime) -> None:
        if self.rows.keep:
            event = _event("runtime", update, update.label)
            if isinstance(update.content, str):
                event.preview = update.content[:PREVIEW_CHARS]
            event.turn = self._turn_under_way(session)
            self.rows.add(event)

    # Turns, sessions and attempts.

    def _turn_started(self, session: Session, update: u.TurnStarted) -> None:
        self._interrupt(session, update, "The next turn began before this one had ended")
        parallel = bool(self.sessions.busy)
        attempt = self.sessions.begin_turn(session)
        self.turn_count += 1
        turn = Turn(
            "turn_started",
            session.id,
            update.time,
            update.start,
            update.stop,
            status="running",
            number=self.turn_count,
            session_number=session.number,
            attempt=attempt.number,
            parallel=parallel,
            workspace=attempt.workspace,
        )
        session.main = Lane(plan=session.main.plan)
        self.rows.add(turn)
        session.turn = session.last_turn = turn
        session.last_turn_end = None

    def _turn_ended(self, session: Session, update: u.TurnEnded) -> None:
        event = _event("turn_failed", update, update.outcome)
        if update.outcome == "completed":
            event.kind = "turn_completed"
        event.session = session.id
        event.status = update.outcome
        event.preview = (update.text or update.stop_reason or "")[:PREVIEW_CHARS]
        turn = session.turn
        if turn is None and session.last_turn and session.last_turn.status == "interrupted":
            turn = session.last_turn  # Its process outlived an exit that was another's.
        if turn is not None:
            turn.status, turn.end, turn.stop_reason = (
                update.outcome,
                update.time,
                update.stop_reason,
            )
            self.rows.changed.add(turn)
        event.turn = turn
        self.rows.add(event)
        self.rows.changed.update(self.calls.abandon(session, background_too=False))
        self.sessions.end_turn(session, update.outcome)
        session.turn, session.last_turn_end = None, event
        session.main = Lane(plan=session.main.plan)

    def _interrupt(self, session: Session, cause: u.Update, text: str) -> None:
        if session.turn is not None:
            at = cause.start, cause.stop, cause.time, session.id
            self._turn_ended(session, u.TurnEnded(*at, "interrupted", None, text))

    def _end_sessions(self, sessions: list[Session], cause: u.Update, text: str) -> None:
        for session in sessions:
            self._interrupt(session, cause, text)
            self.rows.changed.update(self.calls.abandon(session, background_too=True))
            for notice in session.notices.values():
                if notice.status == "running":
                    notice.status = "unfinished"
                    self.rows.changed.add(notice)

    def _attempt_started(self, _: Session, update: u.AttemptStarted) -> None:
        ended = self.sessions.prepare(update.workspace)
        self._end_sessions(ended, update, "A retry began before the turn had ended")

    def _session_started(self, session: Session, update: u.SessionStarted) -> None:
        self.sessions.start(session, update.workspace)

    def _process_exited(self, session: Session, update: u.ProcessExited) -> None:
        ended = self.sessions.exit(session.id)
        self._end_sessions(ended, update, "The agent's process exited before the turn had ended")

    # Figures and facts.

    def _spent(self, session: Session, update: u.Spent) -> None:
        subagent = self._lane(session, update.parent).parent
        turn = subagent.turn if subagent else session.last_turn
        usage = self.spending.spend(update, subagent or turn)
        if usage is not None and turn is not None:
            turn.usage = (turn.usage or u.Usage()) + usage
            if turn is session.last_turn and session.last_turn_end:
                self.rows.changed.add(session.last_turn_end)

    def _context(self, session: Session, update: u.Context) -> None:
        self.spending.measure(update, session.last_turn)

    def _info(self, _: Session, update: u.Info) -> None:
        facts = {name: value for name in _FACTS if (value := getattr(update, name))}
        self.info = msgspec.structs.replace(self.info, **facts)


_HANDLERS: dict[type[u.Update], Callable[[Timeline, Session, Any], None]] = {
    u.Text: Timeline._text,
    u.Call: Timeline._call,
    u.Notice: Timeline._notice,
    u.Unknown: Timeline._unknown,
    u.Runtime: Timeline._runtime,
    u.TurnStarted: Timeline._turn_started,
    u.TurnEnded: Timeline._turn_ended,
    u.AttemptStarted: Timeline._attempt_started,
    u.SessionStarted: Timeline._session_started,
    u.ProcessExited: Timeline._process_exited,
    u.Spent: Timeline._spent,
    u.Context: Timeline._context,
    u.Info: Timeline._info,
}


def _event(kind: Kind, update: u.Update, name: str) -> Event:
    return Event(kind, update.session, update.time, update.start, update.stop, name)


def _continued_message(lane: Lane, text: u.Text) -> Event | None:
    if text.message_id is not None:
        return lane.messages.get((text.role, text.message_id))
    last = lane.last
    is_same = last and last.kind in ("message", "thought") and last.name == text.role
    return last if last and is_same and last.key is None else None


def _continued_notice(session: Session, lane: Lane, notice: u.Notice) -> Event | None:
    if notice.sort == "plan":
        unchanged = lane.plan and lane.plan[1] == (list(notice.steps), notice.detail)
        return lane.plan[0] if lane.plan and unchanged else None
    event = session.notices.get(notice.key) if notice.key else None
    if (
        event
        and notice.sort == "hook"
        and (event.status != "running" or notice.status == "running")
    ):
        return None  # The same hook, run again.
    return event
