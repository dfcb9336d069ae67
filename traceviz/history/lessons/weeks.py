"""Counts by week, in the user's time zone. A week begins on Monday."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta

from traceviz.history.entries import RunEntry
from traceviz.history.lessons.records import Week

# One wrong clock must not make a list of centuries.
_MOST_WEEKS = 520
_WEEK = timedelta(weeks=1)
# The start of the year 9999, past which a time zone's offset could overflow.
_LATEST_MS = 253_370_764_800_000


def day_of(time_ms: int) -> date:
    return datetime.fromtimestamp(max(0, min(time_ms, _LATEST_MS)) / 1000).date()


def _monday_of(time_ms: int) -> date:
    day = day_of(time_ms)
    return day - timedelta(days=day.weekday())


def _weeks(first: date, last: date) -> list[date]:
    count = min((last - first) // _WEEK + 1, _MOST_WEEKS)
    return [last - back * _WEEK for back in reversed(range(count))]


class Calendar:
    """The weeks in which some runs were at work, up to some latest time."""

    def __init__(self, runs: Sequence[RunEntry], latest_ms: int) -> None:
        self._last = _monday_of(latest_ms)
        self._active = Counter[date]()
        for run in runs:
            last = min(run.last_ms, latest_ms)
            self._active.update(_weeks(_monday_of(run.first_ms), _monday_of(last)))

    def weekly(self, times_ms: Iterable[int]) -> list[Week]:
        """Count the times by week, from the first of them to the latest week."""
        counts = Counter(map(_monday_of, times_ms))
        return [
            Week(week=week.isoformat(), count=counts[week], active_runs=self._active[week])
            for week in _weeks(min(counts), max(*counts, self._last))
        ]
