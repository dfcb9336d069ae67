"""`usage`, which adds up tokens and dollars. The command, the MCP server and the page show it."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from traceviz.errors import TracevizError
from traceviz.history.entries import RunEntry
from traceviz.history.filters import Filters
from traceviz.history.history import History
from traceviz.history.usage import periods
from traceviz.history.usage.batches import Batch
from traceviz.history.usage.counting import own_requests
from traceviz.model.requests import Usage
from traceviz.pricing.costs import rounded, unpriced_in
from traceviz.pricing.user_prices import NO_MODEL, UserPrices, user_prices

_KEYS: dict[str, Callable[[RunEntry, Batch], str | None]] = {
    "project": lambda run, _: run.stats.project,
    "branch": lambda run, _: run.stats.branch,
    "model": lambda _, batch: batch.model,
    "agent": lambda run, _: run.stats.agent_name,
    "run": lambda run, _: run.issue_id,
}
# What `by` may be.
GROUPINGS = (*periods.NAMES, *_KEYS)
NO_DATE = "(no date)"


class UsageTotals(Struct, rename="camel", kw_only=True):
    """Tokens and dollars. Input includes the cached tokens."""

    runs: int = 0
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_read_tokens: int = 0
    cached_write_tokens: int = 0
    total_tokens: int = 0
    # It leaves out the unpriced tokens, so it is 0 where no token has a price.
    cost_usd: float = 0.0
    cost_is_estimate: bool = False
    unpriced_tokens: int = 0


class UsageRow(UsageTotals, kw_only=True):
    # A date, a week's Monday, a month, a name or a run's id; or one such as "(no date)".
    key: str
    # A run's title.
    title: str | None = None


class UnpricedModel(Struct, rename="camel"):
    model: str
    tokens: int


class UsageReport(Struct, rename="camel", kw_only=True):
    by: str
    totals: UsageTotals
    # Periods from the oldest on; anything else from the dearest down.
    rows: list[UsageRow]
    unpriced_models: list[UnpricedModel]
    # Tokens that `since` or `until` left out because their requests have no time.
    undated_tokens: int


def usage(history: History, filters: Filters, by: str = "day") -> UsageReport:
    """Add up the requests that pass the filters. Raises `TracevizError` for a bad price file."""
    if by not in GROUPINGS:
        raise TracevizError(f"usage cannot go by {by[:40]!r}; there are {', '.join(GROUPINGS)}")
    of_runs = replace(filters, since_ms=None, until_ms=None, model=None)
    prices, chosen = user_prices(), {run.issue_id for run in history.runs(of_runs)}
    is_bounded = filters.since_ms is not None or filters.until_ms is not None
    totals, rows, undated = UsageTotals(), dict[str, UsageRow](), 0
    runs_in: dict[str, set[str]] = defaultdict(set)
    unpriced: Counter[str] = Counter()
    for run, batch in own_requests(history):
        if run.issue_id not in chosen or not filters.admits_model(batch.model):
            continue
        if is_bounded and not batch.is_timed:
            undated += sum(map(batch.tokens_at, range(len(batch.usd))))
            continue
        for key, stretch in _stretches(run, batch, filters, by):
            if key not in rows:
                rows[key] = UsageRow(key=key, title=run.stats.title if by == "run" else None)
            figures = _figures(batch, stretch, prices)
            _add(rows[key], figures)
            runs_in[key].add(run.issue_id)
            unpriced[batch.model or NO_MODEL] += figures.unpriced_tokens
    for key, row in rows.items():
        row.runs, row.cost_usd = len(runs_in[key]), rounded(row.cost_usd)
        _add(totals, row)
    totals.runs, totals.cost_usd = len(set().union(*runs_in.values())), rounded(totals.cost_usd)
    ordered = sorted(rows.values(), key=lambda row: (row.key == NO_DATE, row.key))
    if by in _KEYS:
        ordered.sort(key=lambda row: (-row.cost_usd, -row.total_tokens))
    return UsageReport(
        by=by,
        totals=totals,
        rows=ordered,
        unpriced_models=[UnpricedModel(*it) for it in (+unpriced).most_common()],
        undated_tokens=undated,
    )


def _stretches(
    run: RunEntry, batch: Batch, filters: Filters, by: str
) -> Iterator[tuple[str, slice]]:
    """Yield the batch's requests that are within the filters' times, cut up by row."""
    times = batch.times_ms
    start = 0 if filters.since_ms is None else bisect_left(times, filters.since_ms)
    stop = len(times) if filters.until_ms is None else bisect_left(times, filters.until_ms)
    while start < stop:
        if by in _KEYS:
            key, end = _KEYS[by](run, batch) or f"(no {by})", stop
        elif batch.is_timed:
            day, end_ms = periods.day_of(times[start])
            key = periods.NAMES[by](day) if day else NO_DATE
            end = bisect_left(times, end_ms, start, stop)
        else:
            key, end = NO_DATE, stop
        yield key, slice(start, end)
        start = end


def _figures(batch: Batch, stretch: slice, prices: UserPrices) -> UsageTotals:
    *counts, usd = (sum(column[stretch]) for column in batch.columns[2:])
    tokens, unpriced, is_estimate = Usage(*counts), 0, False
    if batch.source != "recorded":
        rates = prices[batch.model]
        usd = rates.cost(tokens) if rates else usd if batch.source else None
        unpriced = unpriced_in(tokens, usd)
        is_estimate = unpriced < tokens.total
    return UsageTotals(
        requests=stretch.stop - stretch.start,
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cached_read_tokens=tokens.cached_read or 0,
        cached_write_tokens=tokens.cached_write or 0,
        total_tokens=tokens.total,
        cost_usd=usd or 0.0,
        cost_is_estimate=is_estimate,
        unpriced_tokens=unpriced,
    )


def _add(into: UsageTotals, more: UsageTotals) -> None:
    into.requests += more.requests
    into.input_tokens += more.input_tokens
    into.output_tokens += more.output_tokens
    into.cached_read_tokens += more.cached_read_tokens
    into.cached_write_tokens += more.cached_write_tokens
    into.total_tokens += more.total_tokens
    into.cost_usd += more.cost_usd
    into.cost_is_estimate |= more.cost_is_estimate
    into.unpriced_tokens += more.unpriced_tokens
