"""Renders the Usage page's answer."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Literal, NamedTuple, get_args
from urllib.parse import quote, urlencode

from traceviz.history.usage.report import NO_DATE, UsageReport, UsageRow, UsageTotals
from traceviz.render.bar_chart import bar_chart
from traceviz.render.history_controls import render_blank
from traceviz.render.templates import render_macro
from traceviz.text import dollars, mend, plural

# What the chart's bars, and those in the table, stand for.
Measure = Literal["cost", "tokens"]
MEASURES: tuple[Measure, ...] = get_args(Measure)

_PERIODS = ("day", "week", "month")


class _Line(NamedTuple):
    """A row of the table. `share` is its percentage of the largest."""

    row: UsageRow
    name: str
    address: str | None
    cost: str
    share: float


def render_usage(
    days: UsageReport, table: UsageReport, measure: Measure, filters: Mapping[str, str]
) -> str:
    """Render a chart of `days` over `table`. `filters` are as typed, for the rows' links."""
    if not table.rows:
        undated = f"The dates leave out {plural(table.undated_tokens, 'token')} with no time."
        hint = undated if table.undated_tokens else "No run that passes the filters recorded any."
        return render_blank("No tokens to count", hint)
    is_cost = measure == "cost" and table.totals.cost_usd > 0

    def amount(row: UsageRow) -> float:
        return max(0, row.cost_usd if is_cost else row.total_tokens)

    dated = {date.fromisoformat(row.key): row for row in days.rows if row.key != NO_DATE}
    label = _round_dollars if is_cost else _round_count
    chart = dated and bar_chart({day: amount(row) for day, row in dated.items()}, label=label)
    titles = {
        day: f"{day:%a} {day}: {_cost(row)}, {plural(row.total_tokens, 'token')}"
        for day, row in dated.items()
    }
    cost_name = "Estimated cost" if table.totals.cost_is_estimate else "Cost"
    heading = f"{cost_name if is_cost else 'Tokens'} by day"
    largest = max(map(amount, table.rows)) or 1
    lines = [
        _Line(
            row,
            name=row.title or row.key,
            address=_address(row.key, table.by, filters),
            cost=_cost(row),
            share=100 * amount(row) / largest,
        )
        for row in (table.rows[::-1] if table.by in _PERIODS else table.rows)
    ]
    total = _cost(table.totals)
    return render_macro("usage.html", "usage", table, total, chart, heading, titles, lines)


def _cost(figures: UsageTotals) -> str:
    """Tokens with no price never read as free."""
    if figures.unpriced_tokens and not figures.cost_usd:
        return "no price"
    unpriced = " + unpriced" if figures.unpriced_tokens else ""
    return dollars(figures.cost_usd, is_estimate=figures.cost_is_estimate) + unpriced


def _address(key: str, by: str, filters: Mapping[str, str]) -> str | None:
    """Return the address of a row's run, or of the overview with the row's runs."""
    if by == "run":
        return f"#/trace/{quote(mend(key), safe='')}"
    if key in (NO_DATE, f"(no {by})"):
        return None
    if by == "week":
        monday = date.fromisoformat(key)
        own = {"since": key, "until": str(monday + min(timedelta(days=6), date.max - monday))}
    else:
        own = {"since": key, "until": key} if by in _PERIODS else {by: mend(key)}
    return f"#/?{urlencode({**filters, **own})}"


def _round_dollars(amount: float) -> str:
    return f"${amount:.2f}" if amount < 100 and round(amount, 2) % 1 else f"${_round_count(amount)}"


def _round_count(count: float) -> str:
    for size, unit in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if count >= size:
            return f"{count / size:g}{unit}"
    return f"{count:g}"
