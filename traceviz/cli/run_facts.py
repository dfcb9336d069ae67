"""How every list of runs words a run's date and cost."""

from datetime import datetime

from traceviz.text import dollars


def date_text(iso_time: str | None) -> str:
    """Return the time to the minute, in the user's time zone."""
    try:
        return f"{datetime.fromisoformat(iso_time).astimezone():%Y-%m-%d %H:%M}" if iso_time else ""
    except (OverflowError, ValueError, OSError):  # At the very edge of the calendar.
        return ""


def cost_text(usd: float | None, is_estimate: bool) -> str:
    return "" if usd is None else dollars(usd, is_estimate=is_estimate)
