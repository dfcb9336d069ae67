"""A run's requests to the model, the tokens that they spent, and what those cost."""

from collections import defaultdict

from traceviz.model.events import Turn
from traceviz.model.requests import Request, Usage
from traceviz.model.stats import CostPart
from traceviz.model.updates import Spent
from traceviz.pricing.costs import priced_parts, unpriced_in
from traceviz.pricing.list_prices import list_prices
from traceviz.pricing.rates import cost_of
from traceviz.pricing.user_prices import usable_user_prices
from traceviz.timeline.keep import Keep
from traceviz.timeline.spending import Spending

# Corrections to a request's count follow it closely, so a summary remembers only so many.
_RECENT_REQUESTS = 256


class Requests:
    """The requests, each counted once. They are listed only where the events are kept."""

    def __init__(self, keep: Keep) -> None:
        self.all: list[Request] = []
        # Those whose count rose after they were first reported, once for each rise.
        self.revised: list[Request] = []
        self.spending = Spending(keep)
        self.prices = usable_user_prices()
        self._count = 0
        self._by_id: dict[str, Request] = {}
        # The total of the first so many requests.
        self._total: Usage | None = None
        self._summed = 0
        self._lists = keep is Keep.EVENTS
        self._forgets_ids = keep is Keep.SUMMARY

    @property
    def usage(self) -> Usage | None:
        """The tokens of all requests. Costs time in those added since it was last asked for."""
        self._sum()
        return self._total

    def cost_breakdown(self) -> list[CostPart]:
        self._sum()
        return priced_parts(self.spending.breakdown(), self.prices)

    def add(
        self,
        spent: Spent,
        model: str | None,
        owner_row: int | None = None,
        turn: Turn | None = None,
    ) -> bool:
        """Record a report, add what is new in it to the turn, and return whether anything was."""
        usage, key = spent.usage, spent.request_id
        if key is not None and (known := self._by_id.get(key)):
            if usage.total <= known.usage.total:
                return False
            self._revise(known, spent, turn)
            return True
        # Where no request is listed, a price is wanted only for a session with no recorded cost.
        is_priced = self._lists or spent.lacks_cost or not self.spending.is_recorded(spent.session)
        schedule = list_prices(model) if is_priced else ()
        usd = cost_of(schedule, usage, spent.time, spent.summed) if schedule else None
        request = Request(self._count, key, spent.time, model, usage, owner_row, spent.session, usd)
        request.lacks_cost = spent.lacks_cost
        self._count += 1
        self.all.append(request)
        if key is not None:
            self._by_id[key] = request
            if self._forgets_ids and len(self._by_id) > _RECENT_REQUESTS:
                del self._by_id[next(iter(self._by_id))]
        if turn is not None:
            self._add_to_turn(turn, request, usage, usd)
        if not self._lists and len(self.all) == _RECENT_REQUESTS:
            self._let_go()
        return True

    def trim(self) -> None:
        """Let go of the records, and keep their total."""
        self._let_go()
        self.spending.trim()
        self._forgets_ids = True

    def _revise(self, request: Request, spent: Spent, turn: Turn | None) -> None:
        schedule = list_prices(request.model)
        usd = cost_of(schedule, spent.usage, request.time, spent.summed) if schedule else None
        rise = spent.usage - request.usage
        rise_usd = None if usd is None else usd - (request.list_usd or 0.0)
        request.usage, request.list_usd = spent.usage, usd
        if self._total is not None and request.number < self._summed:
            self._total += rise
            self.spending.add(request, rise, rise_usd)
        if self._lists:
            self.revised.append(request)
        if turn is not None:
            self._add_to_turn(turn, request, rise, rise_usd)

    def _add_to_turn(self, turn: Turn, request: Request, usage: Usage, usd: float | None) -> None:
        turn.usage = usage if turn.usage is None else turn.usage + usage
        if rates := self.prices[request.model]:
            usd = rates.cost(usage)
        if request.lacks_cost:
            turn.unrecorded_usd += usd or 0.0
            turn.unrecorded_tokens += unpriced_in(usage, usd)
        if usd is None:
            turn.unestimated_tokens += usage.total
        elif usage.unsplit:
            turn.unestimated_tokens += usage.unsplit
        if usd is not None and (usd or usage.input):
            turn.estimated_usd = (turn.estimated_usd or 0.0) + usd

    def _sum(self) -> None:
        if not (new := self._count - self._summed):
            return
        groups: dict[tuple[str | None, str | None, bool], list[Request]] = defaultdict(list)
        for request in self.all[-new:]:
            groups[request.session, request.model, request.lacks_cost].append(request)
        for own in groups.values():
            usage = Usage.sum([it.usage for it in own])
            usd = [it.list_usd for it in own if it.list_usd is not None]
            self.spending.add(own[0], usage, sum(usd) if usd else None)
            self._total = usage if self._total is None else self._total + usage
        self._summed = self._count

    def _let_go(self) -> None:
        self._sum()
        self.all, self.revised = [], []
