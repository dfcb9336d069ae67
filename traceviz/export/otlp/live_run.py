"""One live trace's turns, as redacted spans, when each has ended. It is handed the time.

A step costs the turns that changed. Steps run in a thread while the parser goes on; an event
that changes meanwhile is announced, and so is looked at again.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from traceviz.export.otlp.sent_spans import SentSpans
from traceviz.export.otlp.span_builder import SpanBuilder
from traceviz.export.otlp.span_tree import Node, Outline, session_node
from traceviz.export.otlp.spans import Span
from traceviz.export.otlp.times import nanoseconds
from traceviz.export.otlp.turn_groups import TurnGroup, TurnGroups
from traceviz.export.scrubber import Scrubber
from traceviz.model.events import Event, Turn
from traceviz.text import mend_all
from traceviz.timeline.bodies import Bodies
from traceviz.timeline.timeline import Timeline

_WORK = ("message", "thought", "tool_call")


@dataclass(frozen=True, slots=True)
class Delays:
    # After a turn's recorded end, for the token counts that can follow it.
    settle_s: float = 1.0
    # For a turn whose end was not recorded: its agent has had the last word for this long.
    quiet_s: float = 30.0
    # Until the events of a trace that is no longer written are let go.
    idle_s: float = 600.0


@dataclass(slots=True)
class _Watch:
    changed_at: float
    # The row of its recorded end, and when that was first seen, unless it was sent since.
    end_row: int | None = None
    ended_at: float | None = None


class LiveSpans:
    """Turns that were over within the file's first `old_bytes` are passed over."""

    def __init__(
        self,
        timeline: Timeline,
        fallback_id: str,
        sent: SentSpans,
        old_bytes: int,
        waits: Delays,
        *,
        content: bool,
    ) -> None:
        self.timeline = timeline
        self._fallback_id = fallback_id
        self._sent = sent
        self._old_bytes = old_bytes
        self._waits = waits
        self._content = content
        self._groups = TurnGroups(timeline)
        self._scrubber = Scrubber()
        self._unlearned: dict[Event, None] = {}
        self._watched: dict[TurnGroup, _Watch] = {}
        self._unsent: dict[TurnGroup, _Watch] = {}

    @property
    def is_waiting(self) -> bool:
        return bool(self._unsent)

    @property
    def is_untimed(self) -> bool:
        return self._anchor_ns is None

    @property
    def _anchor_ns(self) -> int | None:
        return nanoseconds(self.timeline.started_at) or nanoseconds(self.timeline.last_at)

    def note(self, changed: Iterable[Event], now: float) -> None:
        self._groups.catch_up()
        for event in changed:
            # A secret that was told long ago can recur in new content.
            if self._content or event.stop > self._old_bytes or isinstance(event, Turn):
                self._unlearned[event] = None
            if event.kind == "runtime":
                continue
            group = self._groups.of(event)
            if (watch := self._watched.get(group)) is None:
                watch = self._watched[group] = _Watch(now)
            watch.changed_at = now
            self._unsent[group] = watch
            if (end_row := self._end_row(group.turn)) != watch.end_row:
                watch.end_row, watch.ended_at = end_row, None if end_row is None else now

    def due(self, now: float, *, stale: bool) -> list[TurnGroup]:
        """The groups to send now. They are not given again until they change."""
        due = []
        for group, watch in list(self._unsent.items()):
            is_over = stale or group.turn is None or group.turn.status != "running"
            is_quiet = now - watch.changed_at >= self._waits.quiet_s
            is_settled = watch.ended_at is not None and now - watch.ended_at >= self._waits.settle_s
            if is_settled or (is_over and is_quiet):
                watch.ended_at = None
                del self._unsent[group]
                due.append(group)
        return sorted(due, key=lambda group: group.turn.row if group.turn else 0)

    def spans(
        self, groups: list[TurnGroup], bodies: Bodies, *, stale: bool
    ) -> Iterator[Span | None]:
        """None marks a place to pause, in long work that has no span to show yet."""
        self._groups.catch_up()
        groups = [group for group in groups if group.has_spans and self._is_new(group)]
        if not groups or (anchor_ns := self._anchor_ns) is None:
            return
        yield from self._learn(bodies)
        info = self.timeline.info
        issue_id = mend_all(info.issue_id) or self._fallback_id
        builder = SpanBuilder(info, issue_id, bodies, self._clean, content=self._content)
        for group in groups:
            if (root := self._sent.roots.get(group.session)) is None:
                root = self._root(issue_id, group.session, anchor_ns)
                yield builder.span(root, ["Forwarded live, and redacted."])
                root.inside = ()
            nodes = Outline(root, group, self._clean, stale=stale).nodes()
            yield from map(builder.span, self._sent.news((group.session, group.key), nodes))
            yield None

    def _root(self, issue_id: str, session: str | None, anchor_ns: int) -> Node:
        """It goes with its first turn, so that the backend has a tree to show meanwhile."""
        root = session_node(
            issue_id, session, self._groups.by_session[session], anchor_ns, self._clean
        )
        root.extent = root.extent._replace(end_recorded=False)
        self._sent.roots[session] = root
        return root

    def _end_row(self, turn: Turn | None) -> int | None:
        """An open-ended turn that works again has outlived its end."""
        if turn is None or self.timeline.sessions[turn.session].turn is turn:
            return None
        return turn.end_row

    def _is_new(self, group: TurnGroup) -> bool:
        """A finished open-ended turn may be closed only by the next prompt, which is no news."""
        signs = [event for event in group.events if event.kind in _WORK]
        if turn := group.turn:
            signs.append(turn)
            if turn.end_row is not None and not (turn.open_ended and turn.status == "completed"):
                signs.append(self.timeline.rows.all[turn.end_row])
        return any(event.stop > self._old_bytes for event in signs)

    def _learn(self, bodies: Bodies) -> Iterator[None]:
        events, self._unlearned = sorted(self._unlearned, key=lambda each: each.start), {}
        info = self.timeline.info
        self._scrubber.learn(mend_all([info.project, info.title, info.session_title]))
        for batch in bodies.batches(events):
            for event, body in zip(batch, bodies.of_each(batch), strict=True):
                texts = [body.text, body.output, msgspec.to_builtins(body.diffs)]
                places = [getattr(event, name, None) for name in ("workspace", "paths")]
                self._scrubber.learn({"rawInput": mend_all([body.data, *texts, *places])})
            yield None

    def _clean(self, value: Any) -> Any:
        """As a tool's own data, in which no key is spared for being one of the trace's."""
        return self._scrubber.clean({"rawInput": value})["rawInput"]
