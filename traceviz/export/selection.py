"""Which events a slice is of."""

import re
from typing import NamedTuple

from traceviz.export.options import ExportError, Options
from traceviz.model.events import Event, Turn
from traceviz.run import Run
from traceviz.text import plural

# A finding comes with this many events on each side.
EVENTS_AROUND = 5

# A subagent's event, such as 12.3, stands for its call.
_RANGE = re.compile(r"\s*(?:(\d{1,18})[.\d]*)?\s*(?:(:)\s*(?:(\d{1,18})[.\d]*)?)?\s*", re.ASCII)


class Selection(NamedTuple):
    # Of the top level, in order. Each brings its subagent's.
    events: list[Event]
    label: str


def check_slice(options: Options) -> None:
    if sum(it is not None for it in (options.events, options.turns, options.finding)) > 1:
        raise ExportError("a slice is of events, of turns or of a finding; choose one")
    for noun, text in (("event", options.events), ("turn", options.turns)):
        if text is not None:
            _ends(noun, text)


def selection_of(trace: Run, options: Options) -> Selection | None:
    timeline = trace.timeline
    events = timeline.rows.top_level
    if options.events is not None:
        first, last = _within("event", options.events, 0, len(events) - 1)
        return Selection(events[first : last + 1], _label("event", first, last, len(events)))
    if options.turns is not None:
        first, last = _within("turn", options.turns, 1, timeline.turns.count)
        chosen = [it for it in events if (turn := turn_of(it)) and first <= turn.number <= last]
        return Selection(chosen, _label("turn", first, last, timeline.turns.count))
    return None if options.finding is None else _around_finding(trace, options.finding)


def turn_of(event: Event) -> Turn | None:
    return event if isinstance(event, Turn) else event.turn


def _around_finding(trace: Run, number: int) -> Selection:
    findings, rows = trace.diagnosis().findings, trace.timeline.rows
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


def _ends(noun: str, text: str) -> tuple[int | None, int | None]:
    if not (text.strip() and (match := _RANGE.fullmatch(text))):
        raise ExportError(f"{text[:40]!r} is no range of {noun}s; write 3:8, 3:, :8 or 3")
    first, last = (None if it is None else int(it) for it in (match[1], match[3]))
    if first is not None and last is not None and last < first:
        raise ExportError(f"the range of {noun}s {first}:{last} ends before it begins")
    return first, last if match[2] else first


def _within(noun: str, text: str, lowest: int, highest: int) -> tuple[int, int]:
    first, last = _ends(noun, text)
    first, last = max(lowest, first or 0), highest if last is None else min(last, highest)
    if last < first:
        there_are = f"{noun}s {lowest} to {highest}" if highest >= lowest else f"no {noun}s"
        raise ExportError(f"the run has {there_are}, so nothing is in {text.strip()[:40]}")
    return first, last


def _label(noun: str, first: int, last: int, count: int) -> str:
    span = f"{noun} {first}" if first == last else f"{noun}s {first} to {last}"
    return f"{span} of {count:,}"
