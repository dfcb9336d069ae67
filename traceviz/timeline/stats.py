"""Computing a run's stats from its timeline."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta

from traceviz.model.events import ToolCall
from traceviz.model.requests import Usage
from traceviz.model.stats import TITLE_CHARS, ContextWindow, Stats, TokenUsage, ToolStats
from traceviz.model.times import elapsed_ms, iso_time
from traceviz.pricing.costs import total_of
from traceviz.text import mend, one_line
from traceviz.timeline.liveness import standing_of
from traceviz.timeline.names import repository_of, title_from
from traceviz.timeline.parser import Parser
from traceviz.timeline.resume import resume_command


def summarize(parser: Parser, issue_id: str, *, stale: bool, now: datetime | None = None) -> Stats:
    """Return the stats without the tool breakdown, at a cost that does not grow with the run."""
    timeline = parser.timeline
    info, calls, context = timeline.info, timeline.calls.by_status, timeline.context.latest
    prompts = (prompt.preview for prompt in timeline.first_prompts)
    title = info.title or info.session_title or title_from(prompts)
    status, outcome = standing_of(timeline, stale=stale, now=now)
    waiting = next(iter(timeline.calls.waiting), None) if status == "running" else None
    timed_ms = elapsed_ms(timeline.started_at, timeline.last_at) if timeline.is_timed else None
    costs = timeline.requests.cost_breakdown()
    return Stats(
        issue_id=mend(issue_id),
        identifier=mend(info.identifier or issue_id),
        title=one_line(title[:TITLE_CHARS]) or None,
        format=parser.agent.name if parser.agent else None,
        agent=info.agent and mend(info.agent),
        model=info.model and mend(info.model),
        project=info.project and mend(repository_of(info.project)),
        workspace=info.project and mend(info.project),
        branch=info.branch and mend(info.branch),
        forked_from=info.forked_from and mend(info.forked_from),
        resume_command=resume_command(parser),
        status=status,
        outcome=outcome,
        waiting_for=waiting.waits_for if waiting else None,
        started_at=iso_time(timeline.started_at),
        duration_ms=timeline.recorded_ms if timed_ms is None else timed_ms,
        total_events=timeline.rows.top_level_count,
        total_turns=timeline.turns.count,
        total_sessions=timeline.sessions.count,
        tool_calls=sum(calls.values()),
        failed_tool_calls=calls["failed"],
        unfinished_tool_calls=calls["unfinished"] + (calls["running"] if stale else 0),
        running_tool_calls=0 if stale else calls["running"],
        unreadable_lines=parser.unreadable_count,
        token_usage=token_usage(timeline.requests.usage) or TokenUsage(),
        cost=timeline.context.cost,
        cost_breakdown=costs,
        **total_of(costs),
        context=ContextWindow(used=context.used, size=context.size) if context else None,
        tool_breakdown=[],
    )


def full_stats(parser: Parser, issue_id: str, *, stale: bool, now: datetime | None = None) -> Stats:
    stats = summarize(parser, issue_id, stale=stale, now=now)
    stats.tool_breakdown = tool_breakdown(parser.timeline.calls.all)
    return stats


def tool_breakdown(calls: Iterable[ToolCall]) -> list[ToolStats]:
    """Return each tool's counts and time, the most used first."""
    by_tool: dict[str, list[ToolCall]] = defaultdict(list)
    for call in calls:
        by_tool[call.name or call.tool].append(call)
    tools = []
    for name, own in by_tool.items():
        spans = [call.end - call.time for call in own if call.end and call.time]
        took = sum((span for span in spans if span.days >= 0), timedelta())
        took -= timedelta(milliseconds=sum(call.waited_ms for call in own if call.end))
        tools.append(
            ToolStats(
                tool_name=mend(name),
                count=len(own),
                error_count=[call.status for call in own].count("failed"),
                total_duration_ms=max(0, round(took / timedelta(milliseconds=1)))
                if spans
                else None,
            )
        )
    return sorted(tools, key=lambda tool: (-tool.count, tool.tool_name))


def token_usage(usage: Usage | None) -> TokenUsage | None:
    if usage is None:
        return None
    if usage.unsplit:
        return TokenUsage(total_tokens=usage.total)
    # No model answers an empty prompt, so output with no input means that the input is unknown.
    lacks_input = usage.output and not usage.input
    return TokenUsage(
        input_tokens=None if lacks_input else usage.input,
        output_tokens=usage.output,
        total_tokens=usage.total,
        cached_read_tokens=usage.cached_read,
        cached_write_tokens=usage.cached_write,
    )
