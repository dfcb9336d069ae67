"""What findings cost: their tokens and dollars, their order, and the run's time lost.

A finding's tokens include cached ones, and are coarse where an agent reports only once a turn.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from datetime import datetime
from functools import cache
from itertools import accumulate
from operator import attrgetter

from msgspec.structs import replace

from traceviz.model.diagnosis import SEVERITIES, Finding
from traceviz.model.requests import Request
from traceviz.model.times import epoch_ms
from traceviz.pricing.costs import estimate, rounded
from traceviz.pricing.user_prices import UserPrices
from traceviz.timeline.bodies import joined
from traceviz.timeline.shares import recorded_shares
from traceviz.timeline.timeline import Timeline


def rank(finding: Finding) -> tuple[int, int, list[int]]:
    """Sort by severity, then by the time lost, and then in the order that they began."""
    place = list(map(int, finding.first_event.split(".")))
    return SEVERITIES.index(finding.severity), -(finding.time_lost_ms or 0), place


def with_losses(findings: list[Finding], timeline: Timeline) -> list[Finding]:
    """Give each finding that lost time the tokens and dollars that its session spent within it."""
    if not any(finding.time_lost_ms for finding in findings):
        return findings
    rows, by_session = timeline.rows, defaultdict[str | None, list[Request]](list)
    for request in timeline.requests.all:
        if request.time and request.owner_row is not None:
            by_session[rows.all[request.owner_row].session].append(request)
    shares, prices = recorded_shares(timeline), timeline.requests.prices

    @cache
    def totals_of(session: str | None) -> _RunningTotals:
        return _RunningTotals(by_session[session], shares, prices)

    def with_loss(finding: Finding) -> Finding:
        first, last = rows.find(finding.first_event), rows.find(finding.last_event)
        if not (finding.time_lost_ms and first.time and (stop := last.end or last.time)):
            return finding
        tokens, usd, unpriced, is_estimate = totals_of(first.session).between(first.time, stop)
        if tokens <= 0:
            return finding
        if unpriced:
            return replace(finding, tokens_lost=tokens)
        return replace(
            finding, tokens_lost=tokens, cost_usd=rounded(usd), cost_is_estimate=is_estimate
        )

    return list(map(with_loss, findings))


class _RunningTotals:
    """What a session had spent before each of its requests."""

    def __init__(
        self, requests: list[Request], shares: dict[Request, float], prices: UserPrices
    ) -> None:
        requests = sorted(requests, key=attrgetter("time"))
        costs = [shares[it] if it in shares else estimate(it, prices) for it in requests]
        tokens = [it.usage.total for it in requests]
        unpriced = [
            count if usd is None else 0 if it in shares else it.usage.unsplit
            for it, usd, count in zip(requests, costs, tokens, strict=True)
        ]
        self._times = [it.time for it in requests if it.time]
        self._tokens = list(accumulate(tokens, initial=0))
        self._usd = list(accumulate((usd or 0.0 for usd in costs), initial=0.0))
        self._unpriced = list(accumulate(unpriced, initial=0))
        self._estimates = list(accumulate((it not in shares for it in requests), initial=0))

    def between(self, start: datetime, stop: datetime) -> tuple[int, float, int, bool]:
        """Return the tokens, the dollars, the tokens with no price, and if it is an estimate."""
        first, last = bisect_left(self._times, start), bisect_right(self._times, stop)
        return (
            self._tokens[last] - self._tokens[first],
            self._usd[last] - self._usd[first],
            self._unpriced[last] - self._unpriced[first],
            self._estimates[last] > self._estimates[first],
        )


def time_lost_ms(findings: list[Finding], timeline: Timeline) -> int:
    """Return the time that warnings and worse cost. Where they overlap, it is counted once."""
    spans = []
    for finding in findings:
        if finding.severity != "info" and finding.time_lost_ms:
            start = epoch_ms(timeline.rows.find(finding.first_event).time) or 0
            spans.append((start, start + finding.time_lost_ms))
    return sum(stop - start for start, stop in joined(spans))
