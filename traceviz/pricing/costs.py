"""A run's cost, put together from what its agent recorded and what its tokens come to."""

from typing import Any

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


def priced_parts(parts: list[CostPart], prices: UserPrices) -> list[CostPart]:
    return [_priced_part(part, prices) for part in parts]


def total_of(parts: list[CostPart]) -> dict[str, Any]:
    """Return the fields in which a record tells what the priced parts come to."""
    known = [part.cost_usd for part in parts if part.cost_usd is not None]
    return {
        "cost_usd": rounded(sum(known)) if known else None,
        "cost_is_estimate": any(part.source in ("list", "user") for part in parts),
        "unpriced_tokens": sum(part.unpriced_tokens for part in parts),
    }


def repriced(stats: Stats, prices: UserPrices) -> Stats:
    """Bring stored stats up to date with the user's prices, which may have changed since."""
    if not any(it.source == "user" or prices[it.model] for it in stats.cost_breakdown):
        return stats
    parts = priced_parts(stats.cost_breakdown, prices)
    return replace(stats, cost_breakdown=parts, **total_of(parts))


def _priced_part(part: CostPart, prices: UserPrices) -> CostPart:
    if part.source == "recorded":
        return part
    usage, rates = part.usage, prices[part.model]
    usd = part.list_usd if rates is None else rounded(rates.cost(usage))
    if usd is None or usage.unsplit == usage.total:
        return replace(part, source=None, cost_usd=None, unpriced_tokens=usage.total)
    source = "list" if rates is None else "user"
    return replace(part, source=source, cost_usd=usd, unpriced_tokens=usage.unsplit)
