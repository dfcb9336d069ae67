"""Cuts a slice out of a run: a range of events or turns, or the events around a finding.

Each of its turns keeps its start, its prompt and its end, so that none seems cut off. A notice
stands for what is left out between them, and lasts as long, so that the time does not seem idle.
"""

import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from traceviz.export.options import ExportError, Options
from traceviz.model import updates as u
from traceviz.model.events import Event, Turn, with_nested
from traceviz.run import Run
from traceviz.text import plural
from traceviz.timeline.bodies import joined

# A finding comes with this many events on each side.
EVENTS_AROUND = 5

# A subagent's event, such as 12.3, stands for its call.
# A nested event's id, such as 12.3, stands for the event that it is under.
_END = r"(?:(\d{1,18})(?:\.\d+)*)?"
_RANGE = re.compile(rf"{_END} *(?:(:|\.\.) *{_END})?", re.ASCII)
_ENDS = ("turn_completed", "turn_failed")
_OF_EVENTS = (u.Text, u.Call, u.Notice, u.Unknown, u.TurnStarted)


class Selection(NamedTuple):
    """The top-level events of a slice, in order, and its label. Each brings its subagent's."""

    events: list[Event]
    label: str


def check_slice(options: Options) -> None:
    """Raise if the options ask for a slice that no run could have."""
    if sum(it is not None for it in (options.events, options.turns, options.finding)) > 1:
        raise ExportError("a slice is of events, of turns or of a finding; choose one")
    for noun, text in (("event", options.events), ("turn", options.turns)):
        if text is not None:
            _parse_range(noun, text)


def selection_of(run: Run, options: Options) -> Selection | None:
    timeline = run.timeline
    events = timeline.rows.top_level
    if options.events is not None:
        first, last = _clamp_range("event", options.events, 0, len(events) - 1)
        return Selection(events[first : last + 1], _label("event", first, last, len(events)))
    if options.turns is not None:
        first, last = _clamp_range("turn", options.turns, 1, timeline.turns.count)
        chosen = [it for it in events if (turn := turn_of(it)) and first <= turn.number <= last]
        return Selection(chosen, _label("turn", first, last, timeline.turns.count))
    return None if options.finding is None else _around_finding(run, options.finding)


def turn_of(event: Event) -> Turn | None:
    return event if isinstance(event, Turn) else event.turn


def _around_finding(run: Run, number: int) -> Selection:
    findings, rows = run.diagnosis().findings, run.timeline.rows
    if not 1 <= number <= len(findings):
        raise ExportError(
            f"there is no finding {number}: the run has {plural(len(findings), 'finding')}, "
            "which `traceviz diagnose` numbers from 1"
        )
    finding = findings[number - 1]
    ends = [rows.root_of(rows.find(it)).index for it in (finding.first_event, finding.last_event)]
    first = max(0, min(ends) - EVENTS_AROUND)
    last = min(len(rows.top_level) - 1, max(ends) + EVENTS_AROUND)
    chosen = rows.top_level[first : last + 1]
    cause = finding.last_change_event and rows.root_of(rows.find(finding.last_change_event))
    if cause and cause.index < first:
        chosen.insert(0, cause)
    label = _label("event", first, last, len(rows.top_level))
    return Selection(chosen, f"finding {number} ({finding.kind}), {label}")


def _parse_range(noun: str, text: str) -> tuple[int | None, int | None]:
    match = _RANGE.fullmatch(text.strip()) if text.strip() else None
    if not match or (noun != "event" and "." in text.replace("..", ":")):
        raise ExportError(f"{text[:40]!r} is no range of {noun}s; write 3:8, 3:, :8 or 3")
    first, last = (None if it is None else int(it) for it in (match[1], match[3]))
    if first is not None and last is not None and last < first:
        raise ExportError(f"the range of {noun}s {first}:{last} ends before it begins")
    return first, last if match[2] else first


def _clamp_range(noun: str, text: str, lowest: int, highest: int) -> tuple[int, int]:
    first, last = _parse_range(noun, text)
    first, last = max(lowest, first or 0), highest if last is None else min(last, highest)
    if last < first:
        there_are = f"{noun}s {lowest} to {highest}" if highest >= lowest else f"no {noun}s"
        raise ExportError(f"the run has {there_are}, so nothing is in {text.strip()[:40]}")
    return first, last


def _label(noun: str, first: int, last: int, count: int) -> str:
    span = f"{noun} {first}" if first == last else f"{noun}s {first} to {last}"
    return f"{span} of {count:,}"


class _Spans:
    def __init__(self, spans: Iterable[tuple[int, int]]) -> None:
        self._edges = [edge for span in joined(spans) for edge in span]

    def __contains__(self, position: int) -> bool:
        return bisect_right(self._edges, position) % 2 == 1


class Slice:
    """Keeps the chosen events' updates, and adds those that a slice needs to stand alone."""

    def __init__(self, run: Run, chosen: Sequence[Event]) -> None:
        events = run.events
        turns = {turn.start: turn for event in chosen if (turn := turn_of(event))}
        own = {*chosen}
        kept = self.kept = own | {event for event in events if _is_turn_frame(event, turns)}
        every = list(with_nested(chosen))
        self.ends_early = any(event not in kept for event in events[chosen[-1].index :])
        self._turns = turns
        self._end = chosen[-1].start
        self._parents = {event.key for event in every if event.children}
        # An end can be told by a line that is another event's, such as the next turn's start.
        lines = (span for it in (*kept, *every) if it.kind not in _ENDS for span in it.spans)
        self._lines = _Spans(lines)
        self._stretches = _stretches(events, own, run.tail.position)
        ends = (_ending(event, run) for event in kept if event.kind in _ENDS)
        gaps = _gap_notices([it for it in events if it.turn and it.turn.start in turns], kept)
        # The facts may be told anywhere, and the time of their line is no part of the slice.
        facts = replace(run.timeline.info, start=-1, stop=1, time=None, session=None)
        added = [
            facts,
            *ends,
            *gaps,
            *(_implied_ends(turns.values(), run.tail.position) if self.ends_early else ()),
        ]
        self._added = deque(sorted(added, key=lambda update: update.start))

    def edit(self, updates: Iterable[u.Update]) -> Iterator[u.Update]:
        for update in updates:
            while self._added and self._added[0].start <= update.start:
                yield self._added.popleft()
            if isinstance(update, u.TurnStarted) and update.start in self._turns:
                turn = self._turns[update.start]
                yield replace(update, workspace=turn.workspace, undone=turn.undone)
            elif self._keeps(update):
                yield update
        yield from self._added

    def _keeps(self, update: u.Update) -> bool:
        if isinstance(update, _OF_EVENTS):
            return update.start in self._lines
        if isinstance(update, u.Info | u.TurnEnded | u.Undo):
            return False
        if isinstance(update, u.AttemptStarted | u.SessionStarted) and update.start > self._end:
            return False  # What begins after the slice would take over its status.
        if (parent := getattr(update, "parent", None)) is not None:
            return parent in self._parents
        return update.start in self._stretches.get(update.session, ())


def _is_turn_frame(event: Event, turns: dict[int, Turn]) -> bool:
    """Return whether the event is the start, the prompt or the end of one of these turns."""
    if (turn := turn_of(event)) is None or turn.start not in turns:
        return False
    is_prompt = event.name == "user" and event.index == turn.index + 1
    return event is turn or is_prompt or event.row == turn.end_row


def _stretches(events: Sequence[Event], own: set[Event], size: int) -> dict[str | None, _Spans]:
    """Find the bytes from each chosen event to its session's next, which hold its tokens.

    Runtime lines lie there too. A line that names no session goes with the event before it.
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


def _ending(end: Event, run: Run) -> u.Update:
    at = end.start, end.stop, end.time, end.session
    text = run.bodies.of(end).text if end.kind == "turn_failed" else ""
    return u.TurnEnded(*at, end.status or "completed", end.key, text)


def _implied_ends(turns: Iterable[Turn], size: int) -> Iterator[u.Update]:
    """End each turn that only its last answer completed, since that answer may be left out."""
    for turn in turns:
        if turn.status == "completed" and turn.end_row is None:
            yield u.TurnEnded(size, size, turn.end, turn.session, "completed")


def _gap_notices(events: Sequence[Event], kept: set[Event]) -> Iterator[u.Update]:
    for is_kept, group in groupby(events, kept.__contains__):
        if not is_kept:
            first, *_ = left_out = list(group)
            start, key = first.spans[0][0], f"left out {first.id}"
            text = f"{plural(len(left_out), 'event')} left out, from event {first.id} of the run"
            until = max(filter(None, (it.end or it.time for it in left_out)), default=None)
            notice = u.Notice(start, start, first.time, first.session, "notice", text, key)
            yield replace(notice, status="running")
            yield replace(notice, status="completed", time=until)
