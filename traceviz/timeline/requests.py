"""A run's requests to the model, and the tokens that they spent."""

from traceviz.model.requests import Request, Usage
from traceviz.model.updates import Spent
from traceviz.timeline.keep import Keep

# Corrections to a request's count follow it closely, so a summary remembers only so many.
_RECENT_REQUESTS = 256


class Requests:
    """The requests, each counted once. They are listed only where the events are kept."""

    def __init__(self, keep: Keep) -> None:
        self.all: list[Request] = []
        # Those whose count rose after they were first reported, once for each rise.
        self.revised: list[Request] = []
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

    def add(self, spent: Spent, model: str | None, owner_row: int | None) -> Usage | None:
        """Record a report, and return the tokens in it that were not counted before."""
        usage, key = spent.usage, spent.request_id
        if key is not None and (known := self._by_id.get(key)):
            return self._revise(known, usage) if usage.total > known.usage.total else None
        request = Request(self._count, key, spent.time, model, usage, owner_row)
        self._count += 1
        self.all.append(request)
        if key is not None:
            self._by_id[key] = request
            if self._forgets_ids and len(self._by_id) > _RECENT_REQUESTS:
                del self._by_id[next(iter(self._by_id))]
        if not self._lists and len(self.all) == _RECENT_REQUESTS:
            self._let_go()
        return usage

    def trim(self) -> None:
        """Let go of the records, and keep their total."""
        self._let_go()
        self._forgets_ids = True

    def _revise(self, request: Request, usage: Usage) -> Usage:
        rise, request.usage = usage - request.usage, usage
        if self._total is not None and request.number < self._summed:
            self._total += rise
        if self._lists:
            self.revised.append(request)
        return rise

    def _sum(self) -> None:
        if new := self._count - self._summed:
            parts = [request.usage for request in self.all[-new:]]
            self._total = Usage.sum([*parts, self._total] if self._total else parts)
            self._summed = self._count

    def _let_go(self) -> None:
        self._sum()
        self.all, self.revised = [], []
