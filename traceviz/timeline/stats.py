"""A trace's figures, subagents included. What was not recorded is None."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from msgspec import Struct

from traceviz.formats.updates import Usage
from traceviz.text import mend, one_line
from traceviz.timeline.events import ToolCall, elapsed_ms, epoch_ms
from traceviz.timeline.liveness import TraceStatus, status_of
from traceviz.timeline.parser import Parser

TITLE_CHARS = 120

_EPOCH = datetime.fromtimestamp(0, UTC)
# What Python can hold: the years 1 to 9999.
_FIRST_MS, _LAST_MS = -62_135_596_800_000, 253_402_300_799_999


class Figures(Struct, rename="camel", kw_only=True):
    pass


class TokenUsage(Figures, kw_only=True):
    input_tokens: int | None = None
    output_tokens: int | None = None
    total_tokens: int | None = None
    cached_read_tokens: int | None = None
    cached_write_tokens: int | None = None


class ToolStats(Figures, kw_only=True):
    tool_name: str
    count: int = 0
    error_count: int = 0
    total_duration_ms: int | None = None


class Cost(Figures, kw_only=True):
    amount: float
    currency: str | None


class ContextWindow(Figures, kw_only=True):
    used: int | None
    size: int | None


class Stats(Figures, kw_only=True):
    issue_id: str
    identifier: str
    title: str | None
    format: str | None
    agent: str | None
    model: str | None
    project: str | None
    status: TraceStatus
    # How the latest attempt ended, or `stale` for an open turn that was abandoned.
    outcome: str | None
    started_at: str | None
    duration_ms: int | None
    total_events: int
    total_turns: int
    total_sessions: int
    tool_calls: int
    failed_tool_calls: int
    unfinished_tool_calls: int
    running_tool_calls: int
    unreadable_lines: int
    token_usage: TokenUsage
    cost: Cost | None
    context: ContextWindow | None
    tool_breakdown: list[ToolStats]


def summarize(parser: Parser, issue_id: str, *, stale: bool) -> Stats:
    """Everything but the tool breakdown, at a cost that does not grow with the trace."""
    timeline = parser.timeline
    info, spending, calls = timeline.info, timeline.spending, timeline.calls.by_status
    prompt = timeline.first_prompt.preview if timeline.first_prompt else ""
    title = info.title or info.session_title or prompt.partition("\n")[0]
    outcome: str | None = timeline.sessions.outcome
    if timeline.sessions.busy:
        outcome = "stale" if stale else None
    cost, context = spending.cost, spending.context
    return Stats(
        issue_id=mend(issue_id),
        identifier=mend(info.identifier or issue_id),
        title=one_line(title[:TITLE_CHARS]) or None,
        format=parser.decoder.name if parser.decoder else None,
        agent=info.agent and mend(info.agent),
        model=info.model and mend(info.model),
        project=info.project and mend(info.project),
        status=status_of(timeline, stale=stale),
        outcome=outcome,
        started_at=iso_time(timeline.started_at),
        duration_ms=elapsed_ms(
            timeline.started_at, timeline.last_at if timeline.is_timed else None
        ),
        total_events=timeline.rows.top_level_count,
        total_turns=timeline.turns.count,
        total_sessions=timeline.sessions.count,
        tool_calls=sum(calls.values()),
        failed_tool_calls=calls["failed"],
        unfinished_tool_calls=calls["unfinished"] + (calls["running"] if stale else 0),
        running_tool_calls=0 if stale else calls["running"],
        unreadable_lines=parser.unreadable_count,
        token_usage=token_usage(spending.usage) or TokenUsage(),
        cost=Cost(amount=cost[0], currency=cost[1]) if cost else None,
        context=ContextWindow(used=context.used, size=context.size) if context else None,
        tool_breakdown=[],
    )


def full_stats(parser: Parser, issue_id: str, *, stale: bool) -> Stats:
    stats = summarize(parser, issue_id, stale=stale)
    stats.tool_breakdown = tool_breakdown(parser.timeline.calls.all)
    return stats


def tool_breakdown(calls: Iterable[ToolCall]) -> list[ToolStats]:
    """Most used first."""
    by_tool: dict[str, list[ToolCall]] = defaultdict(list)
    for call in calls:
        by_tool[call.name or call.tool].append(call)
    tools = []
    for name, own in by_tool.items():
        spans = [call.end - call.time for call in own if call.end and call.time]
        took = sum((span for span in spans if span.days >= 0), timedelta())
        tools.append(
            ToolStats(
                tool_name=mend(name),
                count=len(own),
                error_count=[call.status for call in own].count("failed"),
                total_duration_ms=round(took / timedelta(milliseconds=1)) if spans else None,
            )
        )
    return sorted(tools, key=lambda tool: (-tool.count, tool.tool_name))


def token_usage(usage: Usage | None) -> TokenUsage | None:
    if usage is None:
        return None
    if usage.unsplit:
        return TokenUsage(total_tokens=usage.total)
    return TokenUsage(
        input_tokens=usage.input,
        output_tokens=usage.output,
        total_tokens=usage.total,
        cached_read_tokens=usage.cached_read,
        cached_write_tokens=usage.cached_write,
    )


def epoch_ms_in(iso_text: str | None) -> int | None:
    return epoch_ms(datetime.fromisoformat(iso_text)) if iso_text else None


def iso_time_of(moment_ms: int | None) -> str | None:
    if moment_ms is None:
        return None
    return iso_time(_EPOCH + timedelta(milliseconds=max(_FIRST_MS, min(moment_ms, _LAST_MS))))


def iso_time(time: datetime | None) -> str | None:
    if time is None:
        return None
    try:
        time = time.astimezone(UTC)
    except OverflowError:  # The first or last day that Python can hold.
        return time.isoformat(timespec="milliseconds")
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")
