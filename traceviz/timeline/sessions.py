"""Sessions, the attempts that they belong to, and which of them still have a process.

An attempt begins when a workspace is prepared, and its session is the next one to start.
Several can be under way at once, each in its own workspace. An exit usually names no session,
so exits are counted: when there have been as many as starts, every session is over.
"""

from msgspec import Struct, field

from traceviz.model.events import Event, ToolCall, Turn
from traceviz.model.updates import Status, Step


class Attempt(Struct, eq=False):
    """One try at the issue, in one workspace."""

    workspace: str | None
    number: int = 1
    session: "Session | None" = None
    outcome: Status | None = None


class Lane(Struct, eq=False):
    """Where an agent's events go: the top level, or under the call that started a subagent."""

    parent: Event | None = None
    parent_id: str = ""
    last: Event | None = None
    # Messages that may get more chunks, by role and message id.
    messages: dict[tuple[str, str], Event] = field(default_factory=dict)
    plan: tuple[Event, tuple[list[Step], str | None]] | None = None


class Session(Struct, eq=False):
    """One conversation, and the work that is open in it."""

    id: str | None
    number: int = 0
    attempt: Attempt | None = None
    turn: Turn | None = None
    last_turn: Turn | None = None
    # The row of its first turn.
    first_row: int = 0
    main: Lane = field(default_factory=Lane)
    lanes: dict[str, Lane] = field(default_factory=dict)
    calls: dict[str, ToolCall] = field(default_factory=dict)
    open_calls: dict[str, ToolCall] = field(default_factory=dict)
    # Those of them that are a subagent's, by the id of the call above them.
    open_under: dict[str | None, dict[ToolCall, None]] = field(default_factory=dict)
    # Calls that are unfinished only because the call above them is, by that call's id.
    cut_off: dict[str | None, list[ToolCall]] = field(default_factory=dict)
    # Calls that start a subagent or background work. A summary never forgets these.
    awaited: dict[str, ToolCall] = field(default_factory=dict)
    notices: dict[str, Event] = field(default_factory=dict)


class Sessions(dict[str | None, Session]):
    """The sessions by id. A method that ends some returns them, for their work to be closed."""

    def __init__(self) -> None:
        super().__init__()
        self.count = 0
        # Those with an open turn, in the order that the turns began.
        self.busy: dict[Session, None] = {}
        self._with_process: dict[Session, None] = {}
        self._unnamed_exits = 0
        self._by_workspace: dict[str | None, Attempt] = {}
        # The attempts that decide the trace's status: the newest, and any that ran beside it.
        self._latest: dict[Attempt, None] = {}
        # Those of them that await a session, and those that may still be under way.
        self._unstarted: dict[Attempt, None] = {}
        self._maybe_under_way: dict[Attempt, None] = {}

    def __missing__(self, session_id: str | None) -> Session:
        session = self[session_id] = Session(session_id)
        return session

    @property
    def outcome(self) -> Status | None:
        """How the latest attempt ended. Of parallel ones, a bad ending is the one to tell."""
        outcomes = [attempt.outcome for attempt in self._latest if attempt.outcome]
        return min(outcomes, key=lambda it: (it == "completed", it == "cancelled"), default=None)

    def prepare(self, workspace: str | None) -> list[Session]:
        earlier = self._by_workspace.get(workspace)
        ended = [earlier.session] if earlier and earlier.session else []
        if ended and self._with_process.pop(ended[0], True) is None:
            self._unnamed_exits = max(0, self._unnamed_exits - 1)
        attempt = Attempt(workspace, earlier.number + 1 if earlier else 1)
        self._by_workspace[workspace] = attempt
        if earlier:
            for attempts in (self._latest, self._unstarted, self._maybe_under_way):
                attempts.pop(earlier, None)
        self._begin(attempt)
        self._unstarted[attempt] = None
        return ended

    def start(self, session: Session, workspace: str | None = None) -> None:
        first = next(iter(self._unstarted), None)
        attempt = first if workspace is None else self._by_workspace.get(workspace)
        if attempt is None or attempt not in self._unstarted:
            attempt = Attempt(workspace)
            self._begin(attempt)
        self._unstarted.pop(attempt, None)
        self._maybe_under_way[attempt] = None
        attempt.session, session.attempt = session, attempt
        self._with_process[session] = None
        if not session.number:
            self.count += 1
            session.number = self.count

    def begin_turn(self, session: Session) -> Attempt:
        if session.attempt is None or session not in self._with_process:
            self.start(session, session.attempt.workspace if session.attempt else None)
        assert session.attempt is not None
        if session.attempt not in self._latest:
            self._begin(session.attempt)
        self.busy[session] = self._maybe_under_way[session.attempt] = None
        return session.attempt

    def end_turn(self, session: Session, outcome: Status) -> None:
        if session.attempt is None:
            self.start(session)
        assert session.attempt is not None
        session.attempt.outcome = outcome
        self.busy.pop(session, None)

    def fail_start(self) -> None:
        """Mark as failed an attempt that has had no turn yet, if there is one."""
        for attempt in self._latest:
            if not (attempt.session and attempt.session.last_turn):
                attempt.outcome = "failed"
                self._unstarted.pop(attempt, None)
                return
        if not self._latest:
            self._begin(Attempt(None, outcome="failed"))

    def exit(self, session_id: str | None) -> list[Session]:
        if session_id is not None and self[session_id] in self._with_process:
            ended = [self[session_id]]
            del self._with_process[ended[0]]
        else:
            ended = []
            self._unnamed_exits += session_id is None
        if self._unnamed_exits >= len(self._with_process):
            ended += self._with_process
            self._with_process, self._unnamed_exits = {}, 0
            had_turn = any(each.session and each.session.last_turn for each in self._latest)
            # A person may close a session without a prompt. A daemon always gives one.
            if session_id is None and not had_turn:
                self.fail_start()
        return ended

    def _begin(self, attempt: Attempt) -> None:
        if not self._is_any_under_way():
            self._latest, self._unstarted = {}, {}
        self._latest[attempt] = self._maybe_under_way[attempt] = None

    def _is_any_under_way(self) -> bool:
        """Each attempt is ruled out once, so this is quick with thousands of sessions."""
        while self._maybe_under_way:
            each, _ = self._maybe_under_way.popitem()
            if each.session in self.busy or (each.outcome is None and each.workspace is not None):
                self._maybe_under_way[each] = None
                return True
        return False
