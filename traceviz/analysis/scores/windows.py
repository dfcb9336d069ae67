"""Cuts a run's actions into windows: three for the trend, and many for the health chart.

A live page takes actions in the order that they reach it. With subagents, its windows can therefore
differ a little from those of `diagnose`.
"""

from itertools import pairwise

from traceviz.analysis.rules.rule import RunState
from traceviz.analysis.scores.health import health
from traceviz.analysis.scores.ledger import Ledger
from traceviz.analysis.scores.measures import MIN_ACTIONS
from traceviz.model.diagnosis import Point, Window, time_of
from traceviz.timeline.bodies import joined

_NAMES = ("early", "middle", "recent")
_MIN_THIRD_ACTIONS = 3
_CHART_POINTS = 40
_MIN_CHART_ACTIONS = 8


def thirds(ledger: Ledger, run: RunState) -> list[Window]:
    """Return the trend's windows, or none for a short run. The middle takes what is left over."""
    positions, calls = ledger.positions, ledger.calls
    total, size = len(calls), len(calls) // 3
    if size < _MIN_THIRD_ACTIONS:
        return []
    loops = (loop for repeats in run.repeats.values() for loop in repeats.loops())
    looping = joined((positions[loop.first], positions[loop.last.call] + 1) for loop in loops)
    windows = []
    for name, (start, stop) in zip(_NAMES, pairwise([0, size, total - size, total]), strict=True):
        window = Window(
            name=name,
            first_event=calls[start].id,
            last_event=calls[stop - 1].id,
            in_loops=sum(max(0, min(stop, end) - max(start, begin)) for begin, end in looping),
            **ledger.counts(start, stop)._asdict(),
        )
        window.on_goal = window.on_goal if ledger.has_goal else None
        windows.append(window)
    return windows


def health_history(ledger: Ledger) -> list[Point]:
    """Return the health of a window that slides over the run."""
    calls = ledger.calls
    step = max(1, -(-len(calls) // _CHART_POINTS))
    width = max(_MIN_CHART_ACTIONS, 4 * step)
    points = []
    for stop in reversed(range(len(calls), MIN_ACTIONS - 1, -step)):
        counts = ledger.counts(max(0, stop - width), stop, with_earlier_episodes=True)
        call = calls[stop - 1]
        if (score := health(counts, None, has_goal=ledger.has_goal).score) is not None:
            points.append(Point(event=call.id, timestamp=time_of(call), score=score))
    return points
