"""A part of a run that reads truthfully by itself.

Each of its turns keeps its start, its prompt and its end, so that none seems cut off. A notice
stands for what is left out between them, and lasts as long, so that the time does not seem idle.
"""

import math
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from traceviz.export.selection import turn_of
from traceviz.model import updates as u
from traceviz.model.events import Event, Turn
from traceviz.run import Run
from traceviz.text import plural
from traceviz.timeline.bodies import joined

_ENDS = ("turn_completed", "turn_failed")
_OF_EVENTS = (u.Text, u.Call, u.Notice, u.Unknown, u.TurnStarted)


class _Spans:
    def __init__(self, spans: Iterable[tuple[int, int]]) -> None:
        self._edges = [edge for span in joined(spans) for edge in span]

    def __contains__(self, position: int) -> bool:
        return bisect_right(self._edges, position) % 2 == 1


class Slice:
    def __init__(self, trace: Run, chosen: Sequence[Event]) -> None:
        events = trace.events
        turns = {turn.start: turn for event in chosen if (turn := turn_of(event))}
        own = {*chosen}
        kept = own | {event for event in events if _frames(event, turns)}
        nested = [each for event in chosen for each in _nested(event)]
        self.ends_early = any(event not in kept for event in events[chosen[-1].index :])
        self._turns = turns
        self._end = chosen[-1].start
        self._parents = {event.key for event in (*chosen, *nested) if event.children}
        # An end can be told by a line that is another event's, such as the next turn's start.
        lines = (span for it in (*kept, *nested) if it.kind not in _ENDS for span in it.spans)
        self._lines = _Spans(lines)
        self._stretches = _stretches(events, own, trace.tail.position)
        ends = (_ending(event, trace) for event in kept if event.kind in _ENDS)
        gaps = _gaps([it for it in events if it.turn and it.turn.start in turns], kept)
        # The facts may be told anywhere, and the time of their line is no part of the slice.
        facts = replace(trace.timeline.info, start=-1, stop=1, time=None, session=None)
        added = [
            facts,
            *ends,
            *gaps,
            *(_answers(turns.values(), trace.tail.position) if self.ends_early else ()),
        ]
        self._added = deque(sorted(added, key=lambda update: update.start))

    def edit(self, update: u.Update | None) -> Iterator[u.Update]:
        while self._added and self._added[0].start <= (update.start if update else math.inf):
            yield self._added.popleft()
        if isinstance(update, u.TurnStarted) and update.start in self._turns:
            yield replace(update, workspace=self._turns[update.start].workspace)
        elif update is not None and self._keeps(update):
            yield update

    def _keeps(self, update: u.Update) -> bool:
        if isinstance(update, _OF_EVENTS):
            return update.start in self._lines
        if isinstance(update, u.Info | u.TurnEnded):
            return False
        if isinstance(update, u.AttemptStarted | u.SessionStarted) and update.start > self._end:
            return False  # What begins after the slice would take over its status.
        if (parent := getattr(update, "parent", None)) is not None:
            return parent in self._parents
        return update.start in self._stretches.get(update.session, ())


def _frames(event: Event, turns: dict[int, Turn]) -> bool:
    """Whether it is the start, the prompt or the end of one of these turns."""
    if (turn := turn_of(event)) is None or turn.start not in turns:
        return False
    is_prompt = event.name == "user" and event.index == turn.index + 1
    return event is turn or is_prompt or event.row == turn.end_row


def _nested(event: Event) -> Iterator[Event]:
    for child in event.children or ():
        yield child
        yield from _nested(child)


def _stretches(events: Sequence[Event], own: set[Event], size: int) -> dict[str | None, _Spans]:
    """Where the chosen events' tokens and runtime lines are: from each to its session's next.

    A line that names no session goes with the event before it.
    """
    spans: dict[str | None, list[tuple[int, int]]] = defaultdict(list)
    following: dict[str | None, int] = {}
    for event in reversed(events):
        start = event.spans[0][0] if event.index else 0
        for session in {event.session, None}:
            if event in own:
                spans[session].append((start, following.get(session, size)))
            following[session] = start
    return {session: _Spans(each) for session, each in spans.items()}


def _ending(end: Event, trace: Run) -> u.Update:
    at = end.start, end.stop, end.time, end.session
    text = trace.bodies.of(end).text if end.kind == "turn_failed" else ""
    return u.TurnEnded(*at, end.status or "completed", end.key, text)


def _answers(turns: Iterable[Turn], size: int) -> Iterator[u.Update]:
    """A turn with no recorded end is completed by its last answer, which may be left out."""
    for turn in turns:
        if turn.status == "completed" and turn.end_row is None:
            yield u.TurnEnded(size, size, turn.end, turn.session, "completed")


def _gaps(events: Sequence[Event], kept: set[Event]) -> Iterator[u.Update]:
    for is_kept, group in groupby(events, kept.__contains__):
        if not is_kept:
            first, *_ = left_out = list(group)
            start, key = first.spans[0][0], f"left out {first.id}"
            text = f"{plural(len(left_out), 'event')} left out, from event {first.id} of the run"
            until = max(filter(None, (it.end or it.time for it in left_out)), default=None)
            notice = u.Notice(start, start, first.time, first.session, "notice", text, key)
            yield replace(notice, status="running")
            yield replace(notice, status="completed", time=until)
