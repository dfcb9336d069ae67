"""A model's prices, and the arithmetic that turns tokens into dollars."""

from datetime import datetime

from msgspec import Struct

from traceviz.model.requests import Usage

DAY_S = 86_400


class Rates(Struct, frozen=True, array_like=True, gc=False):
    """Dollars for a million tokens of each sort."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float

    def cost(self, usage: Usage) -> float:
        """Return the dollars for the tokens, without those that were reported only as a total."""
        read, written = usage.cached_read or 0, usage.cached_write or 0
        return (
            (usage.input - read - written) * self.input
            + usage.output * self.output
            + read * self.cache_read
            + written * self.cache_write
            + usage.cached_write_1h * (self.cache_write_1h - self.cache_write)
        ) / 1e6


class Period(Struct, frozen=True, array_like=True, gc=False):
    """The rates that hold from some date on, or during some hours of every day."""

    rates: Rates
    # The rates for a request whose input is above so many tokens, the largest count first.
    tiers: tuple[tuple[int, Rates], ...] = ()
    # In epoch seconds.
    since_s: float | None = None
    # When it begins and ends, in seconds after midnight UTC.
    hours: tuple[int, int] | None = None

    def holds_at(self, time: datetime | None) -> bool:
        """Return whether it applies. With no time, every date is taken to have come."""
        if time is None:
            return self.hours is None
        if self.hours is None:
            return self.since_s is None or time.timestamp() >= self.since_s
        start, stop = self.hours
        return (time.timestamp() - start) % DAY_S < (stop - start) % DAY_S


# Of the periods that hold, the last wins; and where none does, the first. Empty for no price.
Schedule = tuple[Period, ...]


def cost_of(schedule: Schedule, usage: Usage, time: datetime | None, summed: bool) -> float:
    """Return the dollars for a request. A sum of several pays no long-context rate."""
    period = schedule[0]
    for later in schedule[1:]:
        if later.holds_at(time):
            period = later
    if summed:
        # It may only tell that some tokens already counted were cached, which lowers the cost.
        return period.rates.cost(usage)
    rates = period.rates
    for above, higher in period.tiers:
        if usage.input > above:
            rates = higher
            break
    cost = rates.cost(usage)
    return cost if cost > 0 else 0.0
