"""Parses the ends of a period as people type them, in the user's time zone."""

import re
from datetime import date, datetime, time, timedelta

from traceviz.errors import TracevizError
from traceviz.quantities import parse_seconds

_DAYS_AGO = {"today": 0, "yesterday": 1}
_MONTH = re.compile(r"(\d{4})-(\d\d)", re.ASCII)
_DAY = re.compile(r"\d{4}-\d\d-\d\d|\d{8}", re.ASCII)
_DURATION = re.compile(r"[\d.]+ ?[a-z]+")


def period_ms(text: str, now: datetime) -> tuple[int, int]:
    """Return the start and the end of what the text names, in epoch milliseconds.

    A day or a month ends where the next begins. For a time, or a duration ago, both are the same.
    """
    try:
        start, end = _period(text.strip().lower(), now)
        return round(start.timestamp() * 1000), round(end.timestamp() * 1000)
    except (ValueError, OverflowError, OSError):
        raise TracevizError(
            f"{text[:40]!r} is not a date or a duration, "
            "such as 2026-03-01, 2026-03-01T14:30, today, yesterday or 7d"
        ) from None


def _period(text: str, now: datetime) -> tuple[datetime, datetime]:
    if text in _DAYS_AGO:
        return _whole_day(now.date() - timedelta(days=_DAYS_AGO[text]))
    if _DAY.fullmatch(text):
        return _whole_day(date.fromisoformat(text))
    if month := _MONTH.fullmatch(text):
        first = datetime(int(month[1]), int(month[2]), 1)
        return first, (first + timedelta(days=31)).replace(day=1)
    if _DURATION.fullmatch(text):
        # With its offset, so that a change of the clocks does not stretch the duration.
        moment = now.astimezone() - timedelta(seconds=parse_seconds(text))
    else:
        moment = datetime.fromisoformat(text.upper())
    return moment, moment


def _whole_day(day: date) -> tuple[datetime, datetime]:
    start = datetime.combine(day, time())
    return start, start + timedelta(days=1)
