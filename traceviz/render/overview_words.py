"""The overview's wording, shared by the page, `status` and its board so that they agree."""

import re
from typing import NamedTuple

from traceviz.digests.digest import FindingCounts
from traceviz.fleet.fleet import FeedItem
from traceviz.fleet.rows import Row
from traceviz.fleet.snapshot import Totals
from traceviz.text import duration, one_line, plural, roughly
from traceviz.timeline.tool_names import tool_and_server

NOT_RECORDED = "not recorded"
TAB_NAMES = {"all": "All", "failures": "Tool failures", "subagents": "Subagents"}
NO_ENTRIES = {
    "all": "No activity yet",
    "failures": "No tool has failed",
    "subagents": "No subagent has started",
}

_NEEDS = {"waiting": "waiting", "loop": "looping", "silent": "silent"}
_SUBAGENT = {"subagent_started": "Subagent started", "subagent_stopped": "Subagent stopped"}
# What follows a colon or a backtick is quoted from the trace.
_NAMED_MCP_TOOL = re.compile(r"^([^:`]*?)\b(mcp[_.][^\s:`]*\w)")


class Cells(NamedTuple):
    """A row's text, column by column. Each is one line, and safe for a terminal."""

    title: str
    agent: str
    status: str
    age: str
    turns: str
    tokens: str
    errors: str
    health: str
    activity: str


HEADINGS = Cells(
    "Title", "Agent", "Status", "Age", "Turns", "Tokens", "Errors", "Health", "Last activity"
)
NUMBERS = ("age", "turns", "tokens", "errors", "health")


class Figure(NamedTuple):
    """One of the totals above the overview."""

    name: str
    text: str
    label: str
    # Whether it is a count of something wrong, and above zero.
    is_alarming: bool = False


class FindingsCell(NamedTuple):
    """A run's findings in words: their count, the worst severity, their kinds and a breakdown."""

    total: str
    severity: str | None = None
    kinds: str = ""
    detail: str = ""


def tool_label(name: str) -> str:
    """Put an MCP tool before its server, so that a name that is cut short still tells it."""
    tool, server = tool_and_server(name)
    return f"{tool} ({server})" if server else tool


def with_tool_label(text: str) -> str:
    """Return a description such as `running TOOL` on one line, with its tool's label."""
    return _NAMED_MCP_TOOL.sub(lambda found: found[1] + tool_label(found[2]), one_line(text))


def findings_cell(found: FindingCounts | None) -> FindingsCell:
    if found is None or not found.kinds:
        return FindingsCell("" if found is None else "no findings")
    counts = {"critical": found.critical, "warning": found.warning, "info": found.info}
    counts = {severity: count for severity, count in counts.items() if count}
    parts = (plural(n, it) if it == "warning" else f"{n:,} {it}" for it, n in counts.items())
    kinds = one_line(", ".join(found.kinds).replace("_", " "))
    total = plural(sum(counts.values()), "finding")
    return FindingsCell(total, next(iter(counts)), kinds, f"{', '.join(parts)}: {kinds}")


def cells_of(row: Row) -> Cells:
    """Return a row's text. A run that needs attention shows that as its status and activity."""
    # Of a trace that has not been read, it is not known what was recorded.
    unknown = "" if row.status in ("reading", "unreadable") else NOT_RECORDED
    need = row.attention
    turns, tokens, errors, health = (
        unknown if figure is None else f"{figure:,}"
        for figure in (row.turns, row.tokens, row.errors, row.health)
    )
    return Cells(
        title=one_line(f"{row.identifier} {row.title or ''}"),
        agent=one_line(row.agent or unknown),
        status=_NEEDS[need.kind] if need else row.status,
        age=unknown if row.age_ms is None else roughly(row.age_ms),
        turns=turns,
        tokens=tokens,
        errors=errors,
        health=health,
        activity=with_tool_label(need.reason if need else row.activity or ""),
    )


def figures_of(totals: Totals) -> list[Figure]:
    """Return the totals to show. The rarer statuses appear only when some run has them."""
    rarer = {it: getattr(totals, it) for it in ("cancelled", "stale", "idle", "unreadable")}
    spent = {"tokens": totals.tokens, "tokens a minute": totals.tokens_per_minute}
    return [
        Figure("running", f"{totals.running:,}", "running"),
        Figure("attention", f"{totals.attention:,}", "needing attention", totals.attention > 0),
        Figure("failed", f"{totals.failed:,}", "failed", totals.failed > 0),
        Figure("completed", f"{totals.completed:,}", "completed"),
        *(Figure(name, f"{count:,}", name) for name, count in rarer.items() if count),
        *(
            Figure(label, NOT_RECORDED if count is None else f"{count:,}", label)
            for label, count in spent.items()
        ),
    ]


def still_reading(totals: Totals) -> str:
    if not totals.reading:
        return ""
    share = f"{totals.reading:,} of {plural(totals.traces, 'trace')}"
    return f"Still reading {share}, which the totals leave out."


def entry_text(item: FeedItem) -> str:
    what = _SUBAGENT.get(item.kind)
    return with_tool_label(f"{what}: {item.text}".removesuffix(": ") if what else item.text)


def entry_outcome(item: FeedItem) -> str:
    """Return a text such as `failed, 4.2 s`. Success, and how a turn ended, go without saying."""
    is_said = item.status == "completed" or item.kind in ("turn_completed", "turn_failed")
    took = None if item.duration_ms is None else duration(item.duration_ms)
    return ", ".join(filter(None, (None if is_said else item.status, took)))
