"""Turns: how they start and end, and what their end means for the work that is still open."""

from datetime import datetime

from traceviz.model.events import PREVIEW_CHARS, Event, Turn
from traceviz.model.updates import TurnEnded, TurnStarted, Undo, Update
from traceviz.timeline.calls import Calls
from traceviz.timeline.rows import Rows
from traceviz.timeline.sessions import Lane, Session, Sessions


class Turns:
    def __init__(self, rows: Rows, sessions: Sessions, calls: Calls) -> None:
        self.count = 0
        self.latest: Turn | None = None
        self._rows = rows
        self._sessions = sessions
        self._calls = calls

    def under_way(self, session: Session) -> Turn | None:
        """Return the turn that a notice or a runtime line belongs with."""
        if session.last_turn is not None and session.last_turn.open_ended:
            return session.last_turn
        if session.id is None and session.turn is None and self._sessions.busy:
            return next(reversed(self._sessions.busy)).turn
        return session.turn

    def at(self, session: Session, time: datetime | None) -> Turn | None:
        """Return the last turn to begin by that time, or failing that the first."""
        turns = list(self._rows.turns.values())
        begun = [turn for turn in turns if time and turn.time and turn.time <= time]
        return begun[-1] if begun else turns[0] if turns else session.last_turn

    def start(self, session: Session, update: TurnStarted) -> None:
        if session.turn is not None:
            session.turn.superseded = True
        self._close(session, update, "The next turn began before this one had ended")
        parallel = bool(self._sessions.busy)
        attempt = self._sessions.begin_turn(session)
        self.count += 1
        turn = Turn(
            "turn_started",
            session.id,
            update.time,
            update.start,
            update.stop,
            status="running",
            number=self.count,
            session_number=session.number,
            attempt=attempt.number,
            parallel=parallel,
            workspace=attempt.workspace or update.workspace,
            open_ended=update.open_ended,
            undone=update.undone,
        )
        session.main = Lane(plan=session.main.plan)
        self._rows.add(turn)
        if session.last_turn is None:
            session.first_row = turn.row
        session.turn = session.last_turn = self.latest = turn

    def end(self, session: Session, update: TurnEnded) -> None:
        turn, last = session.turn, session.last_turn
        # One that was taken for interrupted has outlived an exit that was another session's.
        if turn is None and last and (last.open_ended or last.status == "interrupted"):
            turn = last
        event = Event(
            "turn_completed" if update.outcome == "completed" else "turn_failed",
            session.id,
            update.time,
            update.start,
            update.stop,
            update.outcome,
            (update.text or update.stop_reason or "")[:PREVIEW_CHARS],
            update.stop_reason,
            update.outcome,
            turn=turn,
        )
        self._rows.add(event)
        if turn is not None:
            self.touch_end(turn)
            turn.status, turn.end, turn.end_row = update.outcome, update.time, event.row
            self._rows.changed.add(turn)
        self._rows.changed.update(self._calls.abandon(session, background_too=False))
        self._sessions.end_turn(session, update.outcome)
        session.turn = None
        session.main = Lane(plan=session.main.plan)

    def undo(self, session: Session, update: Undo) -> None:
        """Mark the session's latest turns as undone. What they spent and did still counts."""
        left, restored = update.turns, set(update.restored)
        turns = (it for it in reversed(self._rows.turns.values()) if it.session == session.id)
        for since, turn in enumerate(turns):
            if since in restored:
                restored.remove(since)
                turn.undone = False
                self._rows.changed.add(turn)
            elif left and not turn.undone:
                left, turn.undone = left - 1, True
                self._rows.changed.add(turn)
            if not (left or restored):
                break

    def touch_end(self, turn: Turn) -> None:
        """Mark as changed the event that ended a turn, which carries the turn's tokens."""
        if turn.end_row is not None and self._rows.keep and (end := self._rows.at(turn.end_row)):
            self._rows.changed.add(end)

    def working(self, session: Session, turn: Turn) -> None:
        """Reopen an open-ended turn that had seemed to be over."""
        turn.status, turn.end, session.turn = "running", None, turn
        self._sessions.begin_turn(session)
        self._rows.changed.add(turn)

    def answered(self, session: Session, turn: Turn, time: datetime | None) -> None:
        """Complete an open-ended turn, for as long as the agent has the last word."""
        if all(call.parent_id is not None for call in session.open_calls.values()):
            turn.status, turn.end = "completed", time
            self._sessions.end_turn(session, "completed")
            self._rows.changed.add(turn)

    def end_sessions(self, sessions: list[Session], cause: Update, text: str) -> None:
        for session in sessions:
            self._close(session, cause, text)
            self._rows.changed.update(self._calls.abandon(session, background_too=True))
            for notice in session.notices.values():
                if notice.status == "running":
                    notice.status = "unfinished"
                    self._rows.changed.add(notice)

    def _close(self, session: Session, cause: Update, text: str) -> None:
        """End a turn that has had no closing line."""
        if (turn := session.turn) is None:
            return
        if turn.status == "completed":
            ending = TurnEnded(cause.start, cause.stop, turn.end, session.id, "completed")
        else:
            ending = TurnEnded(
                cause.start, cause.stop, cause.time, session.id, "interrupted", None, text
            )
        self.end(session, ending)
