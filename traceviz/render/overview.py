"""Renders the overview's totals, rows and activity. Rows seldom change, so they are cached."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from msgspec.structs import astuple

from traceviz.analysis.overview.feed import Tab
from traceviz.digests.digest import FindingCounts
from traceviz.fleet.fleet import FeedItem
from traceviz.fleet.rows import Row
from traceviz.fleet.snapshot import Totals
from traceviz.render import overview_words as words
from traceviz.render.history_controls import local_day
from traceviz.render.templates import render_macro
from traceviz.text import dollars

_KEPT = 1024


def render_totals(totals: Totals) -> str:
    figures, note = words.figures_of(totals), words.still_reading(totals)
    return render_macro("totals.html", "totals", figures, note)


def render_traces(rows: Iterable[Row]) -> str:
    return "".join(map(_trace, rows))


def _trace(row: Row) -> str:
    event_id = row.attention.event_id if row.attention else row.event_id
    names = row.issue_id, row.identifier, row.title, row.project, row.branch, row.forked_from
    cost = "" if row.cost_usd is None else dollars(row.cost_usd, is_estimate=row.cost_is_estimate)
    day = local_day(row.updated_at)
    return _trace_row(
        words.cells_of(row), row.findings, *names, event_id, row.health_band, day, cost
    )


@lru_cache(maxsize=_KEPT)
def _trace_row(cells: words.Cells, findings: FindingCounts | None, *more: str | None) -> str:
    return render_macro("traces.html", "trace_row", cells, words.findings_cell(findings), *more)


def render_awaited(awaited: str) -> str:
    return render_macro("activity.html", "awaited", words.with_tool_label(awaited))


def render_entries(items: list[FeedItem], tab: Tab) -> str:
    if not items:
        return render_macro("activity.html", "no_entries", words.NO_ENTRIES[tab])
    return "".join(_entry(*astuple(item)) for item in items)


@lru_cache(maxsize=_KEPT)
def _entry(*fields: Any) -> str:
    item = FeedItem(*fields)
    text, outcome = words.entry_text(item), words.entry_outcome(item)
    return render_macro("activity.html", "entry", item, text, outcome)
