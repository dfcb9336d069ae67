"""Makes redacted spans of a growing run's turns, as each ends. The caller supplies the time.

A step costs the turns that changed. Steps run in a thread while the parser goes on; an event
that changes meanwhile is announced, and so is looked at again.
"""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from traceviz.export.otlp.span_builder import SpanBuilder
from traceviz.export.otlp.span_tree import (
    Node,
    SpanTree,
    TurnGroup,
    TurnGroups,
    first_time_ns,
    session_node,
    span_id,
)
from traceviz.export.otlp.spans import Span
from traceviz.export.scrubber import Scrubber
from traceviz.model.events import Event, ToolCall, Turn
from traceviz.model.requests import Usage
from traceviz.model.updates import Status
from traceviz.text import mend_all
from traceviz.timeline.bodies import Bodies
from traceviz.timeline.timeline import Timeline

_WORK = ("message", "thought", "tool_call")


@dataclass(slots=True)
class _SentTurn:
    end_ns: int
    status: Status | None
    usage: Usage | None
    continuations: int = 0


@dataclass(slots=True)
class SentSpans:
    """Remembers what was sent of a run, since a span cannot be amended. It outlives the events."""

    # By session. The span that its turns hang from.
    roots: dict[str | None, Node] = field(default_factory=dict)
    _ids: dict[tuple[str | None, str], "array[int]"] = field(default_factory=dict)
    _turns: dict[int, _SentTurn] = field(default_factory=dict)

    def take_unsent(self, group: tuple[str | None, str], nodes: Iterable[Node]) -> list[Node]:
        """Return the nodes to send, and count them sent. A running one waits, with its children."""
        ids = self._ids.setdefault(group, array("Q"))
        known, waiting, new = set(ids), set[int](), []
        for node in nodes:
            if node.id in known:
                new += self._continuation(node) if node.role == "turn" else []
            elif node.status == "running" or node.parent_id in waiting:
                waiting.add(node.id)
            else:
                ids.append(node.id)
                new.append(node)
                if node.role == "turn":
                    self._turns[node.id] = _SentTurn(node.extent.end_ns, node.status, node.usage)
        return new

    def _continuation(self, turn: Node) -> list[Node]:
        """Return a child span with the later tokens and outcome of a turn that went on."""
        sent, usage = self._turns[turn.id], turn.usage
        if usage and sent.usage:
            usage = usage - sent.usage if usage.total > sent.usage.total else None
        if turn.status == "running" or (usage is None and turn.status == sent.status):
            return []
        start_ns = sent.end_ns
        sent.end_ns, sent.status = max(start_ns, turn.extent.end_ns), turn.status
        sent.usage = turn.usage if usage else sent.usage
        sent.continuations += 1
        later = replace(
            turn,
            role="continuation",
            id=span_id(turn.id, "continuation", sent.continuations),
            parent_id=turn.id,
            extent=turn.extent._replace(start_ns=start_ns, end_ns=sent.end_ns),
            usage=usage,
        )
        return [later]


@dataclass(frozen=True, slots=True)
class Delays:
    """How long forwarding waits, in seconds."""

    # After a turn's recorded end, for the token counts that can follow it.
    settle_s: float = 1.0
    # For a turn whose end was not recorded: its agent has had the last word for this long.
    quiet_s: float = 30.0
    # Until the events of a trace that is no longer written are let go.
    idle_s: float = 600.0


@dataclass(slots=True)
class _Activity:
    changed_at: float
    # The row of its recorded end, and when that was first seen, unless it was sent since.
    end_row: int | None = None
    ended_at: float | None = None


@dataclass(eq=False)
class LiveSpans:
    """Picks a run's turns to send, and builds their spans, but none that ended in `old_bytes`."""

    timeline: Timeline
    fallback_id: str
    sent: SentSpans
    old_bytes: int
    delays: Delays
    content: bool

    def __post_init__(self) -> None:
        self._groups = TurnGroups(self.timeline)
        self._scrubber = Scrubber()
        self._unlearned: dict[Event, None] = {}
        self._activity: dict[TurnGroup, _Activity] = {}
        self._unsent: dict[TurnGroup, _Activity] = {}

    @property
    def is_waiting(self) -> bool:
        return bool(self._unsent)

    def note(self, changed: Iterable[Event], now: float) -> None:
        self._groups.catch_up()
        for event in changed:
            # A secret that was told long ago can recur in new content.
            if self.content or event.stop > self.old_bytes or isinstance(event, Turn):
                self._unlearned[event] = None
            if event.kind == "runtime":
                continue
            group = self._groups.of(event)
            if (activity := self._activity.get(group)) is None:
                activity = self._activity[group] = _Activity(now)
            activity.changed_at = now
            self._unsent[group] = activity
            if (end_row := self._end_row(group.turn)) != activity.end_row:
                activity.end_row, activity.ended_at = end_row, None if end_row is None else now

    def due(self, now: float, *, stale: bool) -> list[TurnGroup]:
        """Return the groups to send now. They are not returned again until they change."""
        due = []
        for group, activity in list(self._unsent.items()):
            is_over = stale or group.turn is None or group.turn.status != "running"
            is_quiet = now - activity.changed_at >= self.delays.quiet_s
            is_settled = (
                activity.ended_at is not None and now - activity.ended_at >= self.delays.settle_s
            )
            if is_settled or (is_over and is_quiet):
                activity.ended_at = None
                del self._unsent[group]
                due.append(group)
        return sorted(due, key=lambda group: group.turn.row if group.turn else 0)

    def build(
        self, groups: list[TurnGroup], bodies: Bodies, *, stale: bool
    ) -> Iterator[Span | None]:
        """Yield the groups' unsent spans. None marks a place to pause in long work."""
        self._groups.catch_up()
        groups = [group for group in groups if group.has_spans and self._is_new(group)]
        if not groups or (anchor_ns := first_time_ns(self.timeline)) is None:
            return
        yield from self._learn(bodies)
        info = self.timeline.info
        issue_id = mend_all(info.issue_id) or self.fallback_id
        builder = SpanBuilder(info, issue_id, bodies, self._clean, content=self.content)
        for group in groups:
            if (root := self.sent.roots.get(group.session)) is None:
                root = self._root(issue_id, group.session, anchor_ns)
                yield builder.build(root, ["Forwarded live, and redacted."])
                root.inside = ()
            nodes = SpanTree(root, group, self._clean, stale=stale).nodes()
            yield from map(builder.build, self.sent.take_unsent((group.session, group.key), nodes))
            yield None

    def _root(self, issue_id: str, session: str | None, anchor_ns: int) -> Node:
        """Make a session's span. It goes with its first turn, so the backend has a tree to show."""
        root = session_node(
            issue_id, session, self._groups.by_session[session], anchor_ns, self._clean
        )
        root.extent = root.extent._replace(end_recorded=False)
        self.sent.roots[session] = root
        return root

    def _end_row(self, turn: Turn | None) -> int | None:
        """Return the row that ended a turn, or None if it is working again."""
        if turn is None or self.timeline.sessions[turn.session].turn is turn:
            return None
        return turn.end_row

    def _is_new(self, group: TurnGroup) -> bool:
        """Return whether it worked past `old_bytes`. Being closed by the next prompt is no work."""
        signs = [event for event in group.events if event.kind in _WORK]
        if turn := group.turn:
            signs.append(turn)
            if turn.end_row is not None and not (turn.open_ended and turn.status == "completed"):
                signs.append(self.timeline.rows.all[turn.end_row])
        return any(event.stop > self.old_bytes for event in signs)

    def _learn(self, bodies: Bodies) -> Iterator[None]:
        events, self._unlearned = sorted(self._unlearned, key=lambda each: each.start), {}
        info = self.timeline.info
        self._scrubber.learn(mend_all([info.project, info.title, info.session_title]))
        for batch in bodies.batches(events):
            for event, body in zip(batch, bodies.of_each(batch), strict=True):
                texts = [body.text, body.output, msgspec.to_builtins(body.diffs)]
                places = [getattr(event, name, None) for name in ("workspace", "paths")]
                self._scrubber.learn({"rawInput": mend_all([body.data, *texts, *places])})
                if isinstance(event, ToolCall):
                    self._scrubber.calls.take_whole(event, body)
            yield None

    def _clean(self, value: Any) -> Any:
        """Redact a value as a tool's own data, in which no key of the trace format is spared."""
        return self._scrubber.clean({"rawInput": value})["rawInput"]
