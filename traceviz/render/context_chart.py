"""Lays out the chart of the context's size, in percentages, so that its SVG fits any width."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from math import ceil
from operator import attrgetter
from typing import NamedTuple

from traceviz.analysis.context_sizes import Stretch
from traceviz.model.events import Event
from traceviz.model.requests import ContextReading
from traceviz.render.bar_chart import round_step

# Past this, a bar stands for several requests and shows the largest.
MAX_BARS = 300
_FEWEST_SLOTS = 24
_GRID_LINES = 4
# A window so many times the peak is only named, since to draw it would flatten the bars.
_FAR_WINDOW = 4
# In percent of the width: the least room between two marks, and between two that are labelled.
_MARK_ROOM, _LABEL_ROOM = 1.0, 6.0


class Bar(NamedTuple):
    """One request, counted from 1, and the event at which it was made."""

    x: float
    width: float
    height: float
    number: int
    used: int
    event: Event | None


class Mark(NamedTuple):
    """Where a stretch begins."""

    x: float
    stretch: Stretch
    has_label: bool


class ContextChart(NamedTuple):
    """The bars and marks, placed from the left, and the grid and window, from the top."""

    bars: list[Bar]
    marks: list[Mark]
    levels: list[tuple[float, int]]
    peak: Bar
    window: int | None
    window_y: float | None
    requests: int
    requests_per_bar: int


def context_chart(stretches: Sequence[Stretch]) -> ContextChart | None:
    """Lay out the stretches side by side, or return None if they have no readings."""
    readings = [(reading, stretch) for stretch in stretches for reading in stretch.readings]
    if not readings:
        return None
    sizes = [reading.used for reading, _ in readings]
    peak = max(sizes)
    window = readings[sizes.index(peak)][0].size or None
    drawn_window = window if window and window <= _FAR_WINDOW * peak else 0
    step = max(1, int(round_step(max(peak, drawn_window) / _GRID_LINES)))
    top = 1.08 * max(peak, drawn_window)
    per_bar = ceil(len(sizes) / MAX_BARS)
    slot = 100 / max(len(sizes), _FEWEST_SLOTS)
    bars = []
    for first in range(0, len(sizes), per_bar):
        own = sizes[first : first + per_bar]
        place = first + own.index(used := max(own))
        # Bars too thin to stand apart overlap a little, so that rounding leaves no seams.
        width = slot * len(own) * (0.85 if len(sizes) <= MAX_BARS // 3 else 1.1)
        event = _event_at(*readings[place])
        bars.append(Bar(slot * first, width, 100 * used / top, place + 1, used, event))
    return ContextChart(
        bars,
        _marks(stretches, slot),
        [(100 - 100 * level / top, level) for level in range(0, int(top) + 1, step)],
        max(bars, key=attrgetter("used")),
        window,
        100 - 100 * drawn_window / top if drawn_window else None,
        len(sizes),
        per_bar,
    )


def _event_at(reading: ContextReading, stretch: Stretch) -> Event | None:
    place = bisect_left(stretch.events, reading.rows_before, key=attrgetter("row"))
    return stretch.events[max(0, place - 1)] if stretch.events else None


def _marks(stretches: Sequence[Stretch], slot: float) -> list[Mark]:
    marks: list[Mark] = []
    labelled_x = -_LABEL_ROOM
    starts = accumulate((len(stretch.readings) for stretch in stretches), initial=0)
    for stretch, start in zip(stretches, starts, strict=False):
        x = slot * start
        if (stretch.compaction or start) and (not marks or x - marks[-1].x >= _MARK_ROOM):
            has_label = x - labelled_x >= _LABEL_ROOM
            labelled_x = x if has_label else labelled_x
            marks.append(Mark(x, stretch, has_label))
    return marks
