"""What the page, the terminal, the alerts and the state file all show."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any, Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from traceviz.fleet.rows import Attention, Row, Status

# `attention` is no status, but is chosen among them.
Filter = Literal[Status, "attention"]
Sort = Literal[
    "title",
    "agent",
    "status",
    "age",
    "turns",
    "tokens",
    "cost",
    "errors",
    "health",
    "project",
    "findings",
]
FILTERS: tuple[Filter, ...] = get_args(Filter)
SORTS: tuple[Sort, ...] = get_args(Sort)

_KEYS: dict[Sort, Callable[["RankedRow"], Any]] = {
    "title": lambda it: ((it.row.title or it.row.identifier).casefold(), it.row.identifier),
    "agent": lambda it: it.row.agent and it.row.agent.casefold(),
    "status": lambda it: FILTERS.index(it.row.status),
    "age": lambda it: -it.active_ms if it.active_ms else None,
    "turns": lambda it: it.row.turns,
    "tokens": lambda it: it.row.tokens,
    "cost": lambda it: it.row.cost_usd,
    "errors": lambda it: it.row.errors,
    "health": lambda it: it.row.health,
    "project": lambda it: _project_and_branch(it.row),
    "findings": lambda it: (n := it.row.findings) and (n.critical, n.warning, n.info),
}


def _project_and_branch(row: Row) -> tuple[str, str] | None:
    if not (row.project or row.branch):
        return None
    return PureWindowsPath(row.project or "").name.casefold(), (row.branch or "").casefold()


class Totals(Struct, rename="camel", kw_only=True):
    """Counts over all runs. While some are `reading`, the other figures leave those out."""

    traces: int
    running: int
    attention: int
    failed: int
    completed: int
    cancelled: int
    stale: int
    idle: int
    unreadable: int
    reading: int
    tokens: int | None
    tokens_per_minute: int | None


class RankedRow(Struct, gc=False):
    """A row, with what it is sorted and searched by."""

    row: Row
    # When it last had a line, or 0; and its place when no order is asked for.
    active_ms: int
    rank: tuple[int, int, int, str]
    # Its ids, title, project, branch and agent, in lower case.
    names: str


@dataclass(frozen=True, slots=True)
class Snapshot:
    """Every run at one moment."""

    generated_at: str
    now_ms: int
    totals: Totals
    # Why the folder cannot be read, if it cannot.
    error: str | None
    # Those that need attention, those running, the rest, and those yet to be read; newest first.
    ranked: list[RankedRow]
    # A run can be in a loop and also silent or waiting, and its row shows only the first.
    alerts: list[tuple[Row, Attention]]

    def select(
        self,
        query: str = "",
        status: Filter | None = None,
        sort: Sort | None = None,
        *,
        descending: bool = False,
    ) -> list[RankedRow]:
        """Return the rows that match. However sorted, those with no such figure come last."""
        found = self.ranked
        if status == "attention":
            found = [it for it in found if it.row.attention]
        elif status is not None:
            found = [it for it in found if it.row.status == status]
        for word in query.casefold().split():
            found = [it for it in found if word in it.names]
        if sort is None:
            return found
        key = _KEYS[sort]
        known = sorted((it for it in found if key(it) is not None), key=key, reverse=descending)
        return known + [it for it in found if key(it) is None]

    def rows(self, ranked: Iterable[RankedRow]) -> list[Row]:
        return [
            replace(it.row, age_ms=max(0, self.now_ms - it.active_ms)) if it.active_ms else it.row
            for it in ranked
        ]


def totals_of(rows: list[Row], surplus_tokens: int, tokens_per_minute: int) -> Totals:
    """Add up the rows, less the tokens that several of them count."""
    counts = Counter([row.status for row in rows])
    tokens = [row.tokens for row in rows if row.tokens is not None]
    return Totals(
        traces=len(rows),
        attention=sum(row.attention is not None for row in rows),
        tokens=sum(tokens) - surplus_tokens if tokens else None,
        tokens_per_minute=tokens_per_minute if tokens else None,
        **{status: counts[status] for status in get_args(Status)},
    )
