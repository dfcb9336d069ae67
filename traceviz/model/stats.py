"""A run's figures in their public form, subagents included. What was not recorded is None."""

from typing import Literal

from msgspec import Struct

TraceStatus = Literal["running", "completed", "failed", "idle"]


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
    """What `traceviz stats` prints."""

    issue_id: str
    identifier: str
    title: str | None
    format: str | None
    agent: str | None
    model: str | None
    # The repository, and the folder that the agent worked in, which may be a worktree of it.
    project: str | None
    workspace: str | None
    branch: str | None
    forked_from: str | None
    # The shell command that takes its latest session up again in its agent.
    resume_command: str | None = None
    status: TraceStatus
    # How the latest attempt ended, or `stale` for an open turn that was abandoned.
    outcome: str | None
    # What a running run needs from a person: `question`, `plan` or `permission`.
    waiting_for: str | None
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
