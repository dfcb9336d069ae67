"""Lays out a bar chart over days or weeks, in percentages, so that its SVG fits any width."""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from math import ceil, floor, log10
from typing import NamedTuple

# Any more dates would touch each other on a phone.
_MAX_DATES = 4
_GRID_LINES = 4
# A few bars stay at the left and do not fill the width.
_FEWEST_SLOTS = 7
# In percent. A bar that is not zero can always be seen.
_LEAST_HEIGHT, _LEAST_WIDTH = 1.0, 0.15


class Bar(NamedTuple):
    """The bar of the day or week that begins on `start`."""

    start: date
    x: float
    width: float
    height: float


class BarChart(NamedTuple):
    """The bars, with the axes' labels and their places from the left and from the top."""

    bars: list[Bar]
    dates: list[tuple[float, date]]
    levels: list[tuple[float, str]]


def bar_chart(
    values: Mapping[date, float], days_per_bar: int = 1, label: Callable[[float], str] = str
) -> BarChart:
    """Lay out at least one value. A period between two of them keeps its room, and has no bar."""
    first = min(values)
    periods = (max(values) - first).days // days_per_bar + 1
    slot = 100 / max(periods, _FEWEST_SLOTS)
    step = round_step(max(values.values()) / _GRID_LINES)
    lines = max(1, ceil(max(values.values()) / step))
    bars = [
        Bar(
            start,
            x=slot * ((start - first).days // days_per_bar + 0.1),
            width=max(0.8 * slot, _LEAST_WIDTH),
            height=value and max(100 * value / (lines * step), _LEAST_HEIGHT),
        )
        for start, value in sorted(values.items())
    ]
    labelled = range(0, periods, ceil(max(periods, _FEWEST_SLOTS) / _MAX_DATES))
    dates = [(slot * (n + 0.5), first + timedelta(n * days_per_bar)) for n in labelled]
    levels = [(100 - 100 * n / lines, label(n * step)) for n in range(lines + 1)]
    return BarChart(bars, dates, levels)


def round_step(least: float) -> float:
    """Return the smallest of 1, 2 or 5 times a power of ten that is no less than `least`."""
    if least <= 0:
        return 1
    power = 10.0 ** floor(log10(least))
    return next(power * times for times in (1, 2, 5, 10) if power * times >= least)
