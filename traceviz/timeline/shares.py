"""Divides the cost that an agent recorded among the requests that it paid for."""

from bisect import bisect_left
from collections import defaultdict

from traceviz.model.requests import Request, Usage
from traceviz.timeline.spending import Charge
from traceviz.timeline.timeline import Timeline


def recorded_shares(timeline: Timeline) -> dict[Request, float]:
    """Return the dollars of each request whose session has a recorded cost.

    What was recorded in a turn goes to the requests since the last turn that had a record. Where
    there are none, a request of no tokens is made up to hold it, so the shares add up.
    """
    charges = timeline.requests.spending.charges
    by_session: dict[str | None, list[Request]] = {session: [] for session in charges}
    for request in timeline.requests.all if charges else ():
        if request.session in charges and not request.lacks_cost:
            by_session[request.session].append(request)
    shares: dict[Request, float] = {}
    for session, requests in by_session.items():
        by_turn: dict[int, list[Charge]] = defaultdict(list)
        for charge in charges[session]:
            by_turn[charge.turn_row or 0].append(charge)
        turn_rows = sorted(by_turn)
        paid_for: dict[int, list[Request]] = defaultdict(list)
        for request in requests:
            place = bisect_left(turn_rows, _turn_row(request, timeline))
            paid_for[turn_rows[min(place, len(turn_rows) - 1)]].append(request)
        for row, own in by_turn.items():
            last, model = own[-1], timeline.info.model
            stand_in = Request(-1, None, last.time, model, Usage(), last.turn_row, session)
            shares |= _divide(sum(it.usd for it in own), paid_for[row] or [stand_in])
    return shares


def _turn_row(request: Request, timeline: Timeline) -> int:
    owner = None if request.owner_row is None else timeline.rows.at(request.owner_row)
    if owner is None:
        return 0
    return owner.row if owner.kind == "turn_started" or owner.turn is None else owner.turn.row


def _divide(usd: float, requests: list[Request]) -> dict[Request, float]:
    """Divide it by list price if all have one, and else by tokens."""
    is_listed = all(it.list_usd is not None or not it.usage.total for it in requests)
    weights = [max(0, (it.list_usd or 0) if is_listed else it.usage.total) for it in requests]
    if not (whole := sum(weights)):
        return dict.fromkeys(requests, usd / len(requests))
    return {it: usd * weight / whole for it, weight in zip(requests, weights, strict=True)}
