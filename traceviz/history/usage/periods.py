"""Days, weeks and months in the user's time zone."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta

# By period: the name of the one that a day is in. A week goes by its Monday.
NAMES: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: (day - timedelta(days=day.weekday())).isoformat(),
    "month": lambda day: day.isoformat()[:7],
}


def day_of(time_ms: int) -> tuple[date | None, int]:
    """Return the local day of a moment, and when that day ends. No calendar has some moments."""
    try:
        day = datetime.fromtimestamp(time_ms // 1000).date()
        end = datetime.combine(day + timedelta(days=1), time())
        return day, max(round(end.timestamp() * 1000), time_ms + 1)
    except (OverflowError, ValueError, OSError):
        return None, time_ms + 1
