"""Calls to a model, and the tokens that they spent."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import astuple


class Usage(Struct, frozen=True, gc=False):
    """Tokens spent. Input includes the cached tokens, which are None where not recorded."""

    input: int = 0
    output: int = 0
    cached_read: int | None = None
    cached_write: int | None = None
    # Tokens that were reported only as a total, with no word on input and output.
    unsplit: int = 0
    # Those of `cached_write` that are kept for an hour, which costs more.
    cached_write_1h: int = 0

    @property
    def total(self) -> int:
        return self.input + self.output + self.unsplit

    @staticmethod
    def sum(parts: Sequence["Usage"]) -> "Usage":
        """Add up many at once, which is several times quicker than one by one."""
        inputs, outputs, *cached, unsplit, hour = zip(*map(astuple, parts), strict=True)
        known = ([count for count in counts if count is not None] for counts in cached)
        read, write = (sum(it) if it else None for it in known)
        return Usage(sum(inputs), sum(outputs), read, write, sum(unsplit), sum(hour))

    def __add__(self, other: "Usage") -> "Usage":
        read, write = other.cached_read, other.cached_write
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cached_read if read is None else (self.cached_read or 0) + read,
            self.cached_write if write is None else (self.cached_write or 0) + write,
            self.unsplit + other.unsplit,
            self.cached_write_1h + other.cached_write_1h,
        )

    def __sub__(self, other: "Usage") -> "Usage":
        read, write = other.cached_read, other.cached_write
        return Usage(
            self.input - other.input,
            self.output - other.output,
            self.cached_read if read is None else (self.cached_read or 0) - read,
            self.cached_write if write is None else (self.cached_write or 0) - write,
            self.unsplit - other.unsplit,
            self.cached_write_1h - other.cached_write_1h,
        )


class Request(Struct, eq=False, gc=False):
    """One call to a model. Where an agent reports only a running total, one rise in that total."""

    # Its place among the run's requests.
    number: int
    id: str | None
    time: datetime | None
    model: str | None
    usage: Usage
    # The row of the turn that made it, or of the call whose subagent did.
    owner_row: int | None
    session: str | None = None
    # Its cost in dollars at list prices, if its model has any.
    list_usd: float | None = None
    lacks_cost: bool = False


class ContextReading(Struct, frozen=True, gc=False):
    """How full the context window was at one moment of a turn."""

    time: datetime | None
    turn_row: int | None
    used: int
    size: int | None
    # How many rows had been read by then.
    rows_before: int = 0
