"""What a page can ask to see of the overview. Views that are equal have the same message."""

from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from traceviz.analysis.overview.feed import Tab
from traceviz.fleet.fleet import Fleet
from traceviz.fleet.snapshot import Filter, Snapshot, Sort
from traceviz.render.overview import render_entries, render_totals, render_traces

TRACES_PER_PAGE = 100


class View(Protocol):
    # It is made anew at most this often.
    pace_s: ClassVar[float]

    def message(self, fleet: Fleet, snapshot: Snapshot) -> dict[str, Any]: ...


@dataclass(frozen=True)
class TableView:
    """The totals, and one page of the table. Past the end, that is the last page."""

    pace_s: ClassVar[float] = 0.15
    query: str
    status: Filter | None
    sort: Sort | None
    descending: bool
    offset: int

    def message(self, _: Fleet, snapshot: Snapshot) -> dict[str, Any]:
        found = snapshot.select(self.query, self.status, self.sort, descending=self.descending)
        offset = self.offset
        if offset >= len(found):
            offset = max(0, len(found) - 1) // TRACES_PER_PAGE * TRACES_PER_PAGE
        return {
            "type": "traces",
            "total": len(found),
            "offset": offset,
            "pageSize": TRACES_PER_PAGE,
            "error": snapshot.error,
            "totals": snapshot.totals,
            "totalsHtml": render_totals(snapshot.totals),
            "html": render_traces(snapshot.rows(found[offset : offset + TRACES_PER_PAGE])),
        }


@dataclass(frozen=True)
class ActivityView:
    # A busy folder replaces the whole feed many times a second, which no one could read.
    pace_s: ClassVar[float] = 0.4
    tab: Tab

    def message(self, fleet: Fleet, _: Snapshot) -> dict[str, Any]:
        html = render_entries(fleet.feed(self.tab), self.tab)
        return {"type": "activity", "tab": self.tab, "html": html}


@dataclass(frozen=True)
class AttentionView:
    """For the title of a trace's page."""

    pace_s: ClassVar[float] = 1.0

    def message(self, _: Fleet, snapshot: Snapshot) -> dict[str, Any]:
        return {"type": "attention", "count": snapshot.totals.attention}
