"""Finds a model in the data that genai-prices ships. It fetches nothing, but is slow to import."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time

from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import (
    ConditionalPrice,
    ModelInfo,
    ModelPrice,
    StartDateConstraint,
    TieredPrices,
)

from traceviz.pricing.rates import DAY_S, Period, Rates, Schedule

# What agents add to a model's name: the window's size, or the effort of reasoning.
_SETTING = re.compile(r"(\[[^][]*\]|/(none|minimal|low|medium|high|xhigh|max))$")
_BEDROCK = re.compile(r"([a-z-]+\.)?(anthropic|amazon|meta|mistral|openai|qwen|deepseek)\.")


def look_up(model: str) -> Schedule:
    """Return the model's list prices, which are empty if the list has none for its tokens."""
    for provider_id, name in _readings(model):
        with suppress(LookupError):
            return schedule_of(get_snapshot().find_provider_model(name, None, provider_id, None)[1])
    return ()


def _readings(model: str) -> Iterator[tuple[str | None, str]]:
    """Yield each provider and name that a model's name may stand for, the likeliest first."""
    name = _SETTING.sub("", model.strip().lower())
    provider, slash, rest = name.partition("/")
    if slash:
        yield provider, rest
    if _BEDROCK.match(name):
        yield "aws", name
    yield None, name
    if slash:
        yield "openrouter", name


def schedule_of(model: ModelInfo) -> Schedule:
    listed = model.prices
    periods = [ConditionalPrice(prices=listed)] if isinstance(listed, ModelPrice) else listed
    if any(it.prices.input_mtok is None or it.prices.output_mtok is None for it in periods):
        return ()
    return tuple(map(_period, periods))


def _period(listed: ConditionalPrice) -> Period:
    prices, when = listed.prices, listed.constraint
    fresh = prices.input_mtok
    read, write = (
        fresh if it is None else it for it in (prices.cache_read_mtok, prices.cache_write_mtok)
    )
    hour = write if prices.cache_write_1h_mtok is None else prices.cache_write_1h_mtok
    each = fresh, prices.output_mtok, read, write, hour

    def rates_above(count: int) -> Rates:
        rates = []
        for price in each:
            if isinstance(price, TieredPrices):
                price = [price.base, *(it.price for it in price.tiers if it.start <= count)][-1]
            rates.append(float(price or 0))
        return Rates(*rates)

    starts = {tier.start for it in each if isinstance(it, TieredPrices) for tier in it.tiers}
    tiers = tuple((start, rates_above(start)) for start in sorted(starts, reverse=True))
    if when is None:
        return Period(rates_above(-1), tiers)
    if isinstance(when, StartDateConstraint):
        return Period(rates_above(-1), tiers, since_s=_epoch_s(when.start_date, time()))
    start, stop = (
        _epoch_s(date(1970, 1, 2), it) % DAY_S for it in (when.start_time, when.end_time)
    )
    return Period(rates_above(-1), tiers, hours=(start, stop))


def _epoch_s(day: date, at: time) -> int:
    return round(datetime.combine(day, at, at.tzinfo or UTC).timestamp())
