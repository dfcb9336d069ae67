"""The figures by which runs are compared, and how each is written."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from traceviz.model.diagnosis import Diagnosis
from traceviz.model.stats import Stats
from traceviz.text import dollars, duration, money

Unit = Literal["count", "score", "ms", "share", "money", "estimate"]


class Figure(NamedTuple):
    label: str
    unit: Unit
    of: Callable[[Stats, Diagnosis], float | None]
    # 1 if more is better and -1 if less is. A run that is merely shorter or cheaper may have
    # given up, so most figures say neither.
    better: int = 0

    def written(self, value: float | None, currency: str | None = None) -> str:
        if value is None:
            return "not measured" if self.unit == "score" else "not recorded"
        if self.unit == "ms":
            return duration(round(value))
        if self.unit == "share":
            return f"{value:.1%}"
        if self.unit == "estimate":
            return dollars(value, is_estimate=True)
        if self.unit == "money":
            return money(value, currency)
        return f"{value:,.1f}".removesuffix(".0")

    def written_change(self, change: float | None, currency: str | None = None) -> str:
        if not change:
            return "unknown" if change is None else "same"
        size = self.written(abs(change), currency).replace("%", " points")
        return f"{'+' if change > 0 else '-'}{size}"


FIGURES = {
    "health": Figure("Health", "score", lambda _, d: d.health.score, 1),
    "trend": Figure("Trend", "score", lambda _, d: d.trend.score),
    "degradation": Figure("Degradation", "score", lambda _, d: d.degradation.score, -1),
    "findings": Figure("Findings", "count", lambda _, d: len(d.findings)),
    "timeLostMs": Figure("Time lost", "ms", lambda _, d: d.work.time_lost_ms, -1),
    "durationMs": Figure("Duration", "ms", lambda s, _: s.duration_ms),
    "totalTurns": Figure("Turns", "count", lambda s, _: s.total_turns),
    "toolCalls": Figure("Tool calls", "count", lambda s, _: s.tool_calls),
    "failedToolCalls": Figure("Failed calls", "count", lambda s, _: s.failed_tool_calls),
    "totalTokens": Figure("Tokens", "count", lambda s, _: s.token_usage.total_tokens),
    "inputTokens": Figure("Input tokens", "count", lambda s, _: s.token_usage.input_tokens),
    "outputTokens": Figure("Output tokens", "count", lambda s, _: s.token_usage.output_tokens),
    "cacheHitRate": Figure("Cache hit rate", "share", lambda _, d: d.work.cache_hit_rate),
    "cost": Figure("Cost", "money", lambda s, _: s.cost.amount if s.cost else None),
    "costUsd": Figure(
        "Estimated cost", "estimate", lambda s, _: None if s.unpriced_tokens else s.cost_usd
    ),
    "filesRead": Figure("Files read", "count", lambda _, d: d.work.files_read),
    "filesChanged": Figure("Files changed", "count", lambda _, d: d.work.files_changed),
    "linesAdded": Figure("Lines added", "count", lambda _, d: d.work.lines_added),
    "linesRemoved": Figure("Lines removed", "count", lambda _, d: d.work.lines_removed),
}


def figures_of(stats: Stats, diagnosis: Diagnosis) -> dict[str, float | None]:
    return {name: figure.of(stats, diagnosis) for name, figure in FIGURES.items()}


def tidy(value: float) -> float:
    """Round away the noise that arithmetic leaves in a float's last digits."""
    return round(value, 9)
