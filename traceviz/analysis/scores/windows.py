"""The run in stretches: three for the trend, and many for the chart."""

from collections.abc import Iterable
from itertools import pairwise

from traceviz.analysis import settings
from traceviz.analysis.rules.repeats import Streak
from traceviz.analysis.scores import measures as scores
from traceviz.analysis.scores.ledger import Ledger
from traceviz.model.diagnosis import Point, Window
from traceviz.model.times import iso_time
from traceviz.timeline.bodies import joined

_NAMES = ("early", "middle", "recent")


def thirds(ledger: Ledger, loops: Iterable[Streak], *, has_goal: bool) -> list[Window]:
    """The first and last are of equal size, and the middle takes what is left over."""
    total, size = len(ledger.calls), len(ledger.calls) // 3
    if size < settings.MIN_WINDOW_ACTIONS:
        return []
    looping = joined(
        (ledger.position_of(loop.first), ledger.position_of(loop.last.call) + 1) for loop in loops
    )
    windows = []
    for name, (start, stop) in zip(_NAMES, pairwise([0, size, total - size, total]), strict=True):
        window = Window(
            name=name,
            first_event=ledger.calls[start].id,
            last_event=ledger.calls[stop - 1].id,
            in_loops=sum(max(0, min(stop, end) - max(start, begin)) for begin, end in looping),
            **ledger.counts(start, stop)._asdict(),
        )
        window.on_goal = window.on_goal if has_goal else None
        windows.append(window)
    return windows


def history(ledger: Ledger, *, has_goal: bool) -> list[Point]:
    step = max(1, -(-len(ledger.calls) // settings.CHART_POINTS))
    width = max(settings.MIN_CHART_ACTIONS, 4 * step)
    points = []
    for stop in reversed(range(len(ledger.calls), settings.MIN_ACTIONS - 1, -step)):
        counts = ledger.counts(max(0, stop - width), stop, with_earlier_episodes=True)
        call = ledger.calls[stop - 1]
        if (score := scores.health(counts, None, has_goal=has_goal).score) is not None:
            points.append(
                Point(event=call.id, timestamp=iso_time(call.end or call.time), score=score)
            )
    return points
