"""Tokens, context size and cost: the totals, and their course over time."""

from datetime import datetime

from traceviz.formats.updates import Context, Spent, Usage
from traceviz.timeline.events import Event, Turn
from traceviz.timeline.keep import Keep

# Corrections to a request's count follow it closely, so a summary remembers only so many.
_RECENT_REQUESTS = 256
_SUMMED_AT_ONCE = 256

# A time, and the row of a turn or subagent; then the tokens that it spent, or else how much of
# its context window was used, and the window's size.
Sample = tuple[datetime | None, int | None, int | None, int | None, int | None]


class Spending:
    def __init__(self, keep: Keep) -> None:
        self._usage: Usage | None = None
        self._unsummed: list[Usage] = []
        self.context: Context | None = None
        self.samples: list[Sample] = []
        self._trimmed = 0
        self._keeps_samples = keep is Keep.EVENTS
        self._forgets = keep is Keep.SUMMARY
        self._requests: dict[str, Usage] = {}
        self._costs: dict[str | None, tuple[float, str | None]] = {}

    @property
    def sample_count(self) -> int:
        return self._trimmed + len(self.samples)

    @property
    def cost(self) -> tuple[float, str | None] | None:
        """The amount and its currency. Amounts in different currencies have no sum."""
        currencies = {currency for _, currency in self._costs.values()}
        if len(currencies) != 1:
            return None
        return round(sum(amount for amount, _ in self._costs.values()), 10), currencies.pop()

    @property
    def usage(self) -> Usage | None:
        if self._unsummed:
            self._usage = Usage.sum([*filter(None, [self._usage]), *self._unsummed])
            self._unsummed = []
        return self._usage

    def spend(self, update: Spent) -> Usage | None:
        """Give back what was not counted before."""
        usage = update.usage
        if update.request_id is not None:
            counted = self._requests.setdefault(update.request_id, usage)
            if counted is not usage:
                if counted.total >= usage.total:
                    return None
                self._requests[update.request_id] = usage
                usage -= counted
            elif self._forgets and len(self._requests) > _RECENT_REQUESTS:
                del self._requests[next(iter(self._requests))]
        self._unsummed.append(usage)
        if len(self._unsummed) == _SUMMED_AT_ONCE:
            self._usage = self.usage
        return usage

    def attribute(
        self, usage: Usage, time: datetime | None, turn: Turn | None, subagent: Event | None
    ) -> None:
        if turn is not None:
            turn.usage = usage if turn.usage is None else turn.usage + usage
        owner = subagent or turn
        self.samples.append((time, owner.row if owner else None, usage.total, None, None))

    def measure(self, update: Context, turn: Turn | None) -> None:
        if update.cost is not None:
            self._costs[update.session] = update.cost, update.currency
        if not update.used or (self.context and self.context.used == update.used):
            return
        self.context = update
        if self._keeps_samples:
            row = turn.row if turn else None
            self.samples.append((update.time, row, None, update.used, update.size))

    def samples_since(self, count: int) -> list[Sample]:
        return self.samples[max(0, count - self._trimmed) :]

    def trim(self) -> None:
        self._trimmed, self.samples, self._forgets = self.sample_count, [], True
