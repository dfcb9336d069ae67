"""When a span began and ended. OTLP needs both, and a trace may have recorded neither."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from traceviz.model.events import Event

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class Extent(NamedTuple):
    start_ns: int
    end_ns: int
    start_recorded: bool
    end_recorded: bool


def nanoseconds(time: datetime | None) -> int | None:
    """None also for a time that OTLP cannot hold."""
    if time is None:
        return None
    count = (time - _EPOCH) // _MICROSECOND * 1000
    return count if 0 < count < 2**63 else None


def with_nested(events: Iterable[Event]) -> Iterator[Event]:
    for event in events:
        yield event
        if event.children:
            yield from with_nested(event.children)


def times_in(events: Iterable[Event]) -> list[int]:
    times = (time for event in with_nested(events) for time in (event.time, event.end))
    return [count for time in times if (count := nanoseconds(time))]


def extent(start: int | None, end: int | None, inside: list[int], outer_start: int) -> Extent:
    """A missing time is never made up: the nearest that was recorded stands in, marked so."""
    first = start or min(inside, default=end or outer_start)
    last = end or max(inside, default=first)
    return Extent(first, max(first, last), start is not None, end is not None)
