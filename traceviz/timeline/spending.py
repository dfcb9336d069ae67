"""Tokens, context size and cost: the totals, and their course over time."""

from typing import NamedTuple

from traceviz.formats.updates import Context, Spent, Usage
from traceviz.timeline.events import Event, epoch_ms

# Corrections to a request's count follow it closely, so a summary remembers only so many.
_RECENT_REQUESTS = 256


class Sample(NamedTuple):
    """Tokens that the turn or subagent in `row` spent, or how full its context window was."""

    time_ms: int | None
    row: int | None
    tokens: int | None = None
    context_used: int | None = None
    context_size: int | None = None


class Spending:
    def __init__(self, *, keep: bool = True) -> None:
        self.usage: Usage | None = None
        self.context: Context | None = None
        self.samples: list[Sample] = []
        self._keep = keep
        self._requests: dict[str, Usage] = {}
        self._costs: dict[str | None, tuple[float, str | None]] = {}

    @property
    def cost(self) -> tuple[float, str | None] | None:
        """The amount and its currency. Amounts in different currencies have no sum."""
        currencies = {currency for _, currency in self._costs.values()}
        if len(currencies) != 1:
            return None
        return round(sum(amount for amount, _ in self._costs.values()), 10), currencies.pop()

    def spend(self, update: Spent, owner: Event | None) -> Usage | None:
        """Count the update, and give back the part of it that is new."""
        usage = update.usage
        if update.request_id is not None:
            counted = self._requests.get(update.request_id)
            if counted is not None and counted.total >= usage.total:
                return None
            self._requests[update.request_id] = usage
            if not self._keep and len(self._requests) > _RECENT_REQUESTS:
                del self._requests[next(iter(self._requests))]
            usage -= counted or Usage()
        self.usage = (self.usage or Usage()) + usage
        if self._keep:
            row = owner.row if owner else None
            self.samples.append(Sample(epoch_ms(update.time), row, usage.total))
        return usage

    def measure(self, update: Context, turn: Event | None) -> None:
        if update.cost is not None:
            self._costs[update.session] = update.cost, update.currency
        if not update.used or (self.context and self.context.used == update.used):
            return
        self.context = update
        if self._keep:
            time, row = epoch_ms(update.time), turn.row if turn else None
            self.samples.append(Sample(time, row, None, update.used, update.size))

    def forget(self) -> None:
        self._keep = False
        self.samples = []
        self._requests = dict(list(self._requests.items())[-_RECENT_REQUESTS:])
