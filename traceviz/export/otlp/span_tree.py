"""Lays out a run as a tree of spans, with their ids, times and outcomes. It reads no bodies.

An id is a hash of names and times, never of a position in a file. So a transcript, its redacted
copy and a slice of that all give a span the same id.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from traceviz.export.slices import turn_of
from traceviz.model.events import Event, Turn, with_nested
from traceviz.model.requests import Usage
from traceviz.model.times import epoch_ms
from traceviz.model.updates import Status
from traceviz.timeline.records import status_shown
from traceviz.timeline.timeline import Timeline

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
Role = Literal["session", "turn", "continuation", "call", "subagent"]
# Gives the redacted copy of a string or a JSON value.
Clean = Callable[[Any], Any]


@dataclass(slots=True, eq=False)
class TurnGroup:
    """A turn and its events; or, with no turn, the events of a session that are in none."""

    session: str | None
    turn: Turn | None
    # Tells it from the session's others by its time, since a slice numbers its turns anew.
    key: str
    # Its place among the session's turns, counted from 1.
    place: int = 0
    events: list[Event] = field(default_factory=list)

    @property
    def members(self) -> list[Event]:
        """Its events, and the subagents that no call started, which hang from the turn."""
        return [*self.events, *((self.turn and self.turn.children) or ())]

    @property
    def has_spans(self) -> bool:
        return self.turn is not None or any(
            event.kind == "tool_call" or event.children for event in self.events
        )


class TurnGroups:
    """Sorts a timeline's top-level events by turn. Catching up costs only the new events."""

    def __init__(self, timeline: Timeline) -> None:
        self.by_session: dict[str | None, list[TurnGroup]] = {}
        self._events = timeline.rows.top_level
        self._done = 0
        self._groups: dict[Turn | str | None, TurnGroup] = {}
        self._begun_at: Counter[tuple[str | None, int | None]] = Counter()
        self._turns: Counter[str | None] = Counter()

    def catch_up(self) -> None:
        new = self._events[self._done :]
        self._done += len(new)
        for event in new:
            group = self.of(event)
            if event is not group.turn:
                group.events.append(event)

    def of(self, event: Event) -> TurnGroup:
        turn = turn_of(event)
        if (group := self._groups.get(turn or event.session)) is None:
            group = TurnGroup(event.session, None, "") if turn is None else self._begin(turn)
            self._groups[turn or event.session] = group
            self.by_session.setdefault(group.session, []).append(group)
        return group

    def _begin(self, turn: Turn) -> TurnGroup:
        place = turn.session, epoch_ms(turn.time)
        self._begun_at[place] += 1
        self._turns[turn.session] += 1
        key = f"{place[1]}/{self._begun_at[place]}"
        return TurnGroup(turn.session, turn, key, self._turns[turn.session])


class Extent(NamedTuple):
    """When a span began and ended. OTLP needs both, and a trace may have recorded neither."""

    start_ns: int
    end_ns: int
    start_recorded: bool
    end_recorded: bool


def nanoseconds(time: datetime | None) -> int | None:
    """Convert a time to epoch nanoseconds, or to None if OTLP cannot hold it."""
    if time is None:
        return None
    count = (time - _EPOCH) // _MICROSECOND * 1000
    return count if 0 < count < 2**63 else None


def times_in(events: Iterable[Event]) -> list[int]:
    times = (time for event in with_nested(events) for time in (event.time, event.end))
    return [count for time in times if (count := nanoseconds(time))]


def extent(start: int | None, end: int | None, inside: list[int], outer_start: int) -> Extent:
    """Make an extent. For a missing time, the nearest recorded one stands in, marked so."""
    first = start or min(inside, default=end or outer_start)
    last = end or max(inside, default=first)
    return Extent(first, max(first, last), start is not None, end is not None)


def first_time_ns(timeline: Timeline) -> int | None:
    return nanoseconds(timeline.started_at) or nanoseconds(timeline.last_at)


@dataclass(slots=True)
class Node:
    """A span's place in the tree, before it has a name and attributes."""

    role: Role
    trace_id: int
    id: int
    parent_id: int | None
    session: str | None
    extent: Extent
    status: Status | None
    event: Event | None = None
    # The events directly under it.
    inside: Sequence[Event] = ()
    # Tokens that no other span carries.
    usage: Usage | None = None


def span_id(*names: object) -> int:
    return _hash(names, 8)


def session_node(
    issue_id: str, session: str | None, groups: Sequence[TurnGroup], anchor_ns: int, clean: Clean
) -> Node:
    """Return the root of a session's own OTLP trace. `anchor_ns` stands in if it has no time."""
    trace_id = _hash((clean(issue_id), session and clean(session)), 16)
    ends: list[int] = []
    for group in groups:
        if times := times_in([group.turn, *group.events] if group.turn else group.events):
            ends += min(times), max(times)
    when = extent(min(ends, default=None), max(ends, default=None), [], anchor_ns)
    loose = next((group.events for group in groups if group.turn is None), ())
    return Node("session", trace_id, span_id(trace_id), None, session, when, None, inside=loose)


class SpanTree:
    """Makes the nodes of one turn group, each before its children."""

    def __init__(self, root: Node, group: TurnGroup, clean: Clean, *, stale: bool) -> None:
        self._root = root
        self._group = group
        self._clean = clean
        self._stale = stale
        self._id = span_id(root.id, group.key)
        # Some agents use a call's id again.
        self._seen: Counter[tuple[str, str | None]] = Counter()

    def nodes(self) -> Iterator[Node]:
        parent, turn, members = self._root, self._group.turn, self._group.members
        if turn is not None:
            parent = self._node("turn", self._id, parent, turn, members)
            parent.usage = turn.usage
            yield parent
        yield from self._among(members, parent)

    def _among(self, events: Sequence[Event], parent: Node) -> Iterator[Node]:
        for event in events:
            children = list(event.children or ())
            if event.kind == "tool_call":
                call = self._node("call", self._id_of(event), parent, event, [])
                yield call
                if children:
                    subagent = self._started_by(call, children)
                    yield subagent
                    yield from self._among(children, subagent)
            elif children or is_subagent(event):
                subagent = self._node("subagent", self._id_of(event), parent, event, children)
                subagent.status = subagent.status or self._status_of_work(children)
                yield subagent
                yield from self._among(children, subagent)

    def _node(self, role: Role, id: int, parent: Node, event: Event, inside: list[Event]) -> Node:
        start, end = nanoseconds(event.time), nanoseconds(event.end)
        others = [] if start and end else times_in(inside or event.children or ())
        when = extent(start, end, others, parent.extent.start_ns)
        status = status_shown(event, stale=self._stale)
        return Node(
            role, parent.trace_id, id, parent.id, parent.session, when, status, event, inside
        )

    def _started_by(self, call: Node, events: list[Event]) -> Node:
        """Make the node of a call's subagent, with its own times, since it can outlast the call."""
        times, status = times_in(events), self._status_of_work(events)
        end = None if status else max(times, default=None)
        when = extent(min(times, default=None), end, times, call.extent.start_ns)
        id = span_id(call.id, "subagent")
        return Node(
            "subagent", call.trace_id, id, call.id, call.session, when, status, call.event, events
        )

    def _status_of_work(self, events: list[Event]) -> Status | None:
        if any(event.status == "running" for event in with_nested(events)):
            return "unfinished" if self._stale else "running"
        return None

    def _id_of(self, event: Event) -> int:
        name = event.kind, event.key and self._clean(event.key)
        self._seen[name] += 1
        return span_id(self._id, *name, self._seen[name])


def is_subagent(event: Event) -> bool:
    return event.kind == "notification" and event.name == "subagent"


def _hash(names: tuple[object, ...], size: int) -> int:
    """Hash names into an id. It is never zero, which OTLP takes for no id."""
    return int.from_bytes(sha256(ascii(names).encode()).digest()[:size]) or 1
