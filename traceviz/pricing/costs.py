"""A run's cost, put together from what its agent recorded and what its tokens come to."""

from msgspec.structs import replace

from traceviz.model.requests import Request, Usage
from traceviz.model.stats import CostPart, Stats
from traceviz.pricing.user_prices import UserPrices


def rounded(usd: float) -> float:
    """Drop the noise that adding floats leaves."""
    return round(usd, 8) if usd > 0 else 0.0


def estimate(request: Request, prices: UserPrices) -> float | None:
    """Return a request's cost at the user's prices, or else the list's, if either has its model."""
    rates = prices[request.model]
    return request.list_usd if rates is None else rates.cost(request.usage)


def unpriced_in(usage: Usage, usd: float | None) -> int:
    """Return how many of the tokens an estimate leaves out."""
    return usage.total if usd is None else usage.unsplit


def priced(stats: Stats, prices: UserPrices) -> Stats:
    """Return the stats with their cost worked out from its breakdown, at these prices."""
    parts = [_priced_part(part, prices) for part in stats.cost_breakdown]
    known = [part.cost_usd for part in parts if part.cost_usd is not None]
    return replace(
        stats,
        cost_breakdown=parts,
        cost_usd=rounded(sum(known)) if known else None,
        cost_is_estimate=any(part.source in ("list", "user") for part in parts),
        unpriced_tokens=sum(part.unpriced_tokens for part in parts),
    )


def _priced_part(part: CostPart, prices: UserPrices) -> CostPart:
    if part.source == "recorded":
        return part
    usage, rates = part.usage, prices[part.model]
    usd = part.list_usd if rates is None else rounded(rates.cost(usage))
    if usd is None or usage.unsplit == usage.total:
        return replace(part, source=None, cost_usd=None, unpriced_tokens=usage.total)
    source = "list" if rates is None else "user"
    return replace(part, source=source, cost_usd=usd, unpriced_tokens=usage.unsplit)
