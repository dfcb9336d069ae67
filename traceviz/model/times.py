"""Times as datetimes, epoch milliseconds and ISO 8601 text. An unknown time stays None."""

from datetime import UTC, datetime, timedelta

_MILLISECOND = timedelta(milliseconds=1)
_EPOCH = datetime.fromtimestamp(0, UTC)
# What Python can hold: the years 1 to 9999.
_FIRST_MS, _LAST_MS = -62_135_596_800_000, 253_402_300_799_999


def elapsed_ms(start: datetime | None, end: datetime | None) -> int | None:
    if start is None or end is None:
        return None
    return max(0, round((end - start) / _MILLISECOND))


def epoch_ms(time: datetime | None) -> int | None:
    return None if time is None else round(time.timestamp() * 1000)


def epoch_ms_in(iso_text: str | None) -> int | None:
    return epoch_ms(datetime.fromisoformat(iso_text)) if iso_text else None


def iso_time_of(moment_ms: int | None) -> str | None:
    if moment_ms is None:
        return None
    return iso_time(_EPOCH + timedelta(milliseconds=max(_FIRST_MS, min(moment_ms, _LAST_MS))))


def iso_time(time: datetime | None) -> str | None:
    if time is None:
        return None
    try:
        time = time.astimezone(UTC)
    except OverflowError:  # The first or last day that Python can hold.
        return time.isoformat(timespec="milliseconds")
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")
