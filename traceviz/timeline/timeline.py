"""Updates folded into events. An update costs the same however many came before it."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

import msgspec

from traceviz.model import updates as u
from traceviz.model.events import PREVIEW_CHARS, Event, Kind
from traceviz.timeline.calls import Calls, is_another_call
from traceviz.timeline.changes import Changes
from traceviz.timeline.context import ContextLog
from traceviz.timeline.keep import Keep
from traceviz.timeline.recent_updates import RecentUpdates
from traceviz.timeline.requests import Requests
from traceviz.timeline.rows import Rows
from traceviz.timeline.sessions import Lane, Session, Sessions
from traceviz.timeline.turns import Turns

MAX_SUBAGENT_DEPTH = 32
_TITLE_PROMPTS = 4

_WORK = ("message", "thought", "tool_call")
_FACTS = u.Info.__struct_fields__[len(u.Update.__struct_fields__) :]


class Timeline:
    """A run's events, and the requests and file changes behind them."""

    def __init__(self, keep: Keep = Keep.EVENTS) -> None:
        self.rows = Rows(keep=keep is Keep.EVENTS)
        self.requests = Requests(keep)
        self.context = ContextLog(keep)
        self.changes = Changes()
        # Set by whoever will want the content of new events.
        self.recent: RecentUpdates | None = None
        self.sessions = Sessions()
        self.calls = Calls(keep)
        self.turns = Turns(self.rows, self.sessions, self.calls)
        self.info = u.Info(0, 0, None, None)
        # Enough of them to take a title from.
        self.first_prompts: list[Event] = []
        self.started_at: datetime | None = None
        self.last_at: datetime | None = None
        # The sum of the durations that turns gave, for lines that have no times.
        self.recorded_ms: int | None = None
        # The time of the latest heartbeat, and of the last other line before it.
        self._beat_at: datetime | None = None
        self._before_beats: datetime | None = None

    @property
    def active_at(self) -> datetime | None:
        """The time of the latest line that was more than a heartbeat."""
        return self._before_beats if self._beat_at == self.last_at else self.last_at

    @property
    def is_timed(self) -> bool:
        """Whether its lines have times. Some formats give one only for the file as a whole."""
        untimed_prompt = bool(self.first_prompts) and self.first_prompts[0].time is None
        return self.last_at is not None and not (untimed_prompt and self.last_at == self.started_at)

    def apply(self, updates: Iterable[u.Update]) -> None:
        text_type, last_at = u.Text, self.last_at
        session: Session | None = None
        for update in updates:
            time = update.until if type(update) is text_type else update.time
            if time is not None:
                if last_at is None:
                    self.started_at, last_at = update.time, time
                elif time > last_at:
                    if type(update) is u.Runtime and update.label == u.HEARTBEAT:
                        if self._beat_at != last_at:
                            self._before_beats = last_at
                        self._beat_at = time
                    last_at = time
            if session is None or session.id != update.session:
                session = self.sessions[update.session]
            _HANDLERS[type(update)](self, session, update)
        self.last_at = last_at

    def trim(self, rows: int) -> None:
        """Let go of all but the last rows, for a reader that has taken what it needs of them."""
        self.rows.trim(rows)
        for part in (self.requests, self.context, self.changes, self.calls):
            part.trim()

    # Placing an event.

    def _lane(self, session: Session, parent_key: str | None) -> Lane:
        if parent_key is None:
            return session.main
        if (lane := session.lanes.get(parent_key)) is None:
            places = session.calls, session.awaited, session.notices
            parent = next((each[parent_key] for each in places if parent_key in each), None)
            if parent is None or parent.id.count(".") >= MAX_SUBAGENT_DEPTH:
                return session.main
            lane = session.lanes[parent_key] = Lane(parent, parent.id)
        return lane

    def _add(self, session: Session, lane: Lane, event: Event) -> None:
        lane.last = event
        if lane.parent is not None:
            self.rows.add_nested(event, lane.parent, lane.parent_id)
            return
        turn = session.last_turn
        if turn and turn.status != "running" and turn.open_ended and event.kind in _WORK:
            self.turns.working(session, turn)
        event.turn = event.turn or session.turn
        self.rows.add(event)

    # Rows.

    def _text(self, session: Session, text: u.Text) -> None:
        if (parent := text.parent) is None:
            lane = session.main
        else:
            lane = session.lanes.get(parent) or self._lane(session, parent)
            if lane.parent is not None and not self.rows.keep:
                return  # A subagent's words are in no figure.
        role, key = text.role, text.message_id
        event = None if text.whole else _continued_message(lane, text)
        if event is None:
            kind: Kind = "thought" if role == "thought" else "message"
            event = Event(kind, session.id, text.time, text.start, text.stop, role, "", key)
            self._add(session, lane, event)
            if role == "user":
                self._begin_user_message(event, text)
            if self.recent and (role == "user" or lane.parent is None):
                self.recent.begin(event)
            if text.whole:
                lane.last = None
            elif key is not None:
                lane.messages[role, key] = event
        else:
            event.add_span(text.start, text.stop)
            self.rows.changed.add(event)
        if self.recent:
            self.recent.add(event, text)
        event.end = text.until or event.end
        if text.images:
            event.has_images = True
        turn = session.turn
        if turn and turn.open_ended and role == "agent" and not (lane.parent or text.more_follows):
            self.turns.answered(session, turn, event.end)
        is_shown = self.rows.keep or (role == "user" and event in self.first_prompts)
        if is_shown and len(event.preview) < PREVIEW_CHARS:
            event.preview = (event.preview + "".join(text.parts)).lstrip()[:PREVIEW_CHARS]

    def _begin_user_message(self, event: Event, text: u.Text) -> None:
        event.origin = text.origin
        if text.text_span:
            event.earlier_spans = [text.text_span]
        is_prompt = event.parent_id is None and text.origin in (None, "generated")
        if is_prompt and len(self.first_prompts) < _TITLE_PROMPTS:
            self.first_prompts.append(event)

    def _call(self, session: Session, update: u.Call) -> None:
        call = session.calls.get(update.call_id)
        if update.late and (call := call or session.awaited.get(update.call_id)) is None:
            return
        if call is None or (update.opens and is_another_call(call, session, update)):
            # Found first, so that a call that names itself as its parent has none.
            parent = update.parent
            lane = session.main if parent is None else session.lanes.get(parent)
            lane = lane or self._lane(session, parent)
            if call is not None:
                session.lanes.pop(update.call_id, None)
                session.cut_off.pop(update.call_id, None)
            call = self.calls.begin(session, update)
            if lane.messages:
                lane.messages.clear()  # Text that follows a call is told after it.
            self._add(session, lane, call)
            if self.recent:
                self.recent.begin(call)
        elif self.rows.keep:
            call.add_span(update.start, update.stop)
            self.rows.changed.add(call)
        status = call.status
        self.calls.fill(session, call, update)
        if self.rows.keep:
            self.changes.note(call, update)
            if self.recent:
                self.recent.add(call, update)
        if call.status != status and update.call_id in session.lanes:
            self.rows.changed.update(self.calls.follow(session, call))

    def _wait(self, session: Session, update: u.Wait) -> None:
        if (call := self.calls.wait(session, update)) and self.rows.keep:
            self.rows.changed.add(call)

    def _notice(self, session: Session, notice: u.Notice) -> None:
        lane = self._lane(session, notice.parent)
        if notice.aside and (turn := self.turns.at(session, notice.time)):
            lane = Lane(turn, turn.id)
        event = _continued_notice(session, lane, notice)
        if event is None:
            event = _event("notification", notice, notice.sort)
            event.key = notice.key
            if notice.sort != "hook":
                event.turn = self.turns.under_way(session)
            self._add(session, lane, event)
            if notice.key is not None:
                session.notices[notice.key] = event
            if notice.sort == "plan":
                lane.plan = event, (list(notice.steps), notice.detail)
            elif notice.sort == "compaction" and notice.status in (None, "completed"):
                self.rows.changed.update(self.calls.lose_results(session, notice.parent))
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
        event.turn = self.turns.under_way(session)
        self._add(session, session.main, event)

    def _runtime(self, session: Session, update: u.Runtime) -> None:
        if self.rows.keep:
            event = _event("runtime", update, update.label)
            if isinstance(update.content, str):
                event.preview = update.content[:PREVIEW_CHARS]
            event.turn = self.turns.under_way(session)
            lane = self._lane(session, update.parent)
            if lane.parent is None:
                self.rows.add_unlisted(event)
            else:
                self.rows.add_nested(event, lane.parent, lane.parent_id)

    # Turns, sessions and attempts.

    def _turn_started(self, session: Session, update: u.TurnStarted) -> None:
        self.turns.start(session, update)

    def _turn_ended(self, session: Session, update: u.TurnEnded) -> None:
        self.turns.end(session, update)
        if update.duration_ms is not None:
            self.recorded_ms = (self.recorded_ms or 0) + update.duration_ms

    def _undo(self, session: Session, update: u.Undo) -> None:
        self.turns.undo(session, update)

    def _attempt_started(self, _: Session, update: u.AttemptStarted) -> None:
        ended = self.sessions.prepare(update.workspace)
        self.turns.end_sessions(ended, update, "A retry began before the turn had ended")

    def _session_started(self, session: Session, update: u.SessionStarted) -> None:
        self.sessions.start(session, update.workspace)

    def _process_exited(self, session: Session, update: u.ProcessExited) -> None:
        ended = self.sessions.exit(session.id)
        self.turns.end_sessions(
            ended, update, "The agent's process exited before the turn had ended"
        )

    # Figures and facts.

    def _spent(self, session: Session, update: u.Spent) -> None:
        model = update.model or self.info.model
        if not self.rows.keep:
            self.requests.add(update, model)
            return
        subagent = self._lane(session, update.parent).parent
        turn = subagent.turn if subagent else session.last_turn
        owner = subagent or turn
        if self.requests.add(update, model, owner.row if owner else None, turn) and turn:
            self.rows.changed.add(turn)
            self.turns.touch_end(turn)

    def _context(self, session: Session, update: u.Context) -> None:
        turn = session.last_turn
        self.context.add(update, turn, self.rows.count if self.rows.keep else 0)
        if update.cost is not None:
            self.requests.spending.record(update, turn)
            if turn and self.rows.keep:
                self.rows.changed.add(turn)
                self.turns.touch_end(turn)

    def _info(self, _: Session, update: u.Info) -> None:
        facts = {name: value for name in _FACTS if (value := getattr(update, name))}
        if update.export and update.export.full_run and not self.info.export:
            self.rows.number_as_in(update.export.full_run)
        self.info = msgspec.structs.replace(self.info, **facts)


_HANDLERS: dict[type[u.Update], Callable[[Timeline, Session, Any], None]] = {
    u.Text: Timeline._text,
    u.Call: Timeline._call,
    u.Wait: Timeline._wait,
    u.Undo: Timeline._undo,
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
    event = session.notices.get(notice.key) if notice.key and not notice.begins else None
    if (
        event
        and notice.sort == "hook"
        and (event.status != "running" or notice.status == "running")
    ):
        return None  # The same hook, run again.
    return event
