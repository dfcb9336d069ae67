"""What a run has cost. A session whose agent records dollars needs no estimate."""

from collections import defaultdict
from datetime import datetime

from msgspec import Struct

from traceviz.model.events import Turn
from traceviz.model.requests import Request, Usage
from traceviz.model.stats import CostPart
from traceviz.model.updates import Context
from traceviz.pricing.costs import rounded
from traceviz.text import mend
from traceviz.timeline.keep import Keep


class Charge(Struct, frozen=True, gc=False):
    """A rise in the cost that an agent recorded for a session."""

    usd: float
    time: datetime | None
    turn_row: int | None


class _Tally:
    """Tokens by model, and what those that have a list price come to."""

    def __init__(self) -> None:
        self.usage: dict[str | None, Usage] = defaultdict(Usage)
        self.list_usd: dict[str | None, float] = defaultdict(float)

    def add(self, model: str | None, usage: Usage, list_usd: float | None) -> None:
        self.usage[model] += usage
        if list_usd is not None:
            self.list_usd[model] += list_usd

    def remove(self, other: "_Tally") -> None:
        for model, usage in other.usage.items():
            self.usage[model] -= usage
        for model, usd in other.list_usd.items():
            self.list_usd[model] -= usd


class Spending:
    """The recorded cost, and the tokens of the sessions that have none."""

    def __init__(self, keep: Keep) -> None:
        # By session. They are listed only where the events are kept.
        self.charges: dict[str | None, list[Charge]] = {}
        self._lists = keep is Keep.EVENTS
        self._latest_usd: dict[str | None, float] = {}
        self._recorded_usd = 0.0
        self._unrecorded = _Tally()
        self._by_session: dict[str | None, _Tally] = defaultdict(_Tally)

    def add(self, request: Request, usage: Usage, list_usd: float | None) -> None:
        """Add tokens of the request, or of several that are alike."""
        session, model = request.session, request.model
        if request.lacks_cost:
            self._unrecorded.add(model, usage, list_usd)
        elif session not in self._latest_usd:
            self._unrecorded.add(model, usage, list_usd)
            self._by_session[session].add(model, usage, list_usd)

    def is_recorded(self, session: str | None) -> bool:
        return session in self._latest_usd

    def record(self, update: Context, turn: Turn | None) -> None:
        """Note a session's cost so far. One that falls has started again, with a new process."""
        usd, session = update.cost, update.session
        if usd is None or usd < 0 or (update.currency or "").upper() != "USD":
            return
        if tally := self._by_session.pop(session, None):
            self._unrecorded.remove(tally)
        before, self._latest_usd[session] = self._latest_usd.get(session, 0.0), usd
        rise = usd - before if usd >= before else usd
        self._recorded_usd += rise
        if turn is not None:
            turn.recorded_usd = (turn.recorded_usd or 0.0) + rise
        if self._lists:
            charge = Charge(rise, update.time, turn.row if turn else None)
            self.charges.setdefault(session, []).append(charge)

    def trim(self) -> None:
        self.charges = {}

    def breakdown(self) -> list[CostPart]:
        """Return the recorded cost, and each model's other tokens, as yet without a cost."""
        parts, tally = [], self._unrecorded
        if self._latest_usd:
            parts.append(CostPart(source="recorded", cost_usd=rounded(self._recorded_usd)))
        for model, usage in sorted(tally.usage.items(), key=lambda it: it[0] or ""):
            if usage.total:
                usd = tally.list_usd.get(model)
                parts.append(CostPart.of(model and mend(model), usage, usd and rounded(usd)))
        return parts
