"""A run's figures in their public form, subagents included. What was not recorded is None."""

import re
from typing import Literal, Self

from msgspec import Struct, field

from traceviz.model.requests import Usage

TITLE_CHARS = 120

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


class CostPart(Figures, kw_only=True):
    """The cost that the agent recorded; or one model's tokens in the sessions that have none."""

    # Where `cost_usd` is from. None if the tokens have no price.
    source: Literal["recorded", "list", "user"] | None = None
    model: str | None = None
    cost_usd: float | None = None
    unpriced_tokens: int = 0
    # With these, other prices can be applied without reading the run again.
    list_usd: float | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cached_read_tokens: int = 0
    cached_write_tokens: int = 0
    cached_write_1h_tokens: int = field(default=0, name="cachedWrite1hTokens")
    total_tokens: int = 0

    @classmethod
    def of(cls, model: str | None, usage: Usage, list_usd: float | None) -> Self:
        return cls(
            model=model,
            list_usd=list_usd,
            input_tokens=usage.input,
            output_tokens=usage.output,
            cached_read_tokens=usage.cached_read or 0,
            cached_write_tokens=usage.cached_write or 0,
            cached_write_1h_tokens=usage.cached_write_1h,
            total_tokens=usage.total,
        )

    @property
    def usage(self) -> Usage:
        split = self.input_tokens, self.output_tokens
        cached = self.cached_read_tokens, self.cached_write_tokens
        return Usage(*split, *cached, self.total_tokens - sum(split), self.cached_write_1h_tokens)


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
    # What the agent recorded, in its own currency.
    cost: Cost | None
    # The recorded dollars, and an estimate for sessions with none. It leaves out unpriced tokens.
    cost_usd: float | None = None
    cost_is_estimate: bool = False
    unpriced_tokens: int = 0
    cost_breakdown: list[CostPart] = []
    context: ContextWindow | None
    tool_breakdown: list[ToolStats]

    @property
    def agent_name(self) -> str:
        """The agent without its version, which few runs would share. Empty if not recorded."""
        return re.sub(r" v?\d+\.\d+\S*$", "", self.agent or "")
