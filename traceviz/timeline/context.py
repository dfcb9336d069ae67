"""How full a run's context window has been, and what its sessions say that they have cost."""

from traceviz.model.events import Turn
from traceviz.model.requests import ContextReading
from traceviz.model.stats import Cost
from traceviz.model.updates import Context
from traceviz.timeline.keep import Keep


class ContextLog:
    def __init__(self, keep: Keep) -> None:
        self.latest: Context | None = None
        self.readings: list[ContextReading] = []
        self._trimmed = 0
        self._lists = keep is Keep.EVENTS
        self._costs: dict[str | None, tuple[float, str | None]] = {}

    @property
    def count(self) -> int:
        return self._trimmed + len(self.readings)

    @property
    def cost(self) -> Cost | None:
        """The sum over sessions. Amounts in different currencies have none."""
        currencies = {currency for _, currency in self._costs.values()}
        if len(currencies) != 1:
            return None
        amount = round(sum(amount for amount, _ in self._costs.values()), 10)
        return Cost(amount=amount, currency=currencies.pop())

    def add(self, update: Context, turn: Turn | None, rows_before: int) -> None:
        if update.cost is not None:
            self._costs[update.session] = update.cost, update.currency
        if not update.used or (self.latest and self.latest.used == update.used):
            return
        self.latest = update
        if self._lists:
            row = turn.row if turn else None
            reading = ContextReading(update.time, row, update.used, update.size, rows_before)
            self.readings.append(reading)

    def since(self, count: int) -> list[ContextReading]:
        return self.readings[max(0, count - self._trimmed) :]

    def trim(self) -> None:
        self._trimmed, self.readings = self.count, []
