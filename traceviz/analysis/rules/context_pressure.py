"""A context window that grew nearly full, where the run records its size."""

from collections.abc import Iterator

from traceviz.analysis.rules.context import FULL_SHARE, TIGHT_SHARE
from traceviz.analysis.rules.rule import Rule, RunState
from traceviz.model.diagnosis import Finding


class ContextPressure(Rule):
    kind = "context_pressure"
    has_distinct_subjects = False

    def findings(self, run: RunState) -> Iterator[Finding]:
        for peak in run.context.by_session.values():
            if peak.share >= TIGHT_SHARE:
                yield self.finding(
                    "warning" if peak.share >= FULL_SHARE else "info",
                    peak.first_turn,
                    peak.turn,
                    summary=f"The context window grew {peak.share:.0%} full.",
                    evidence=f"{peak.used:,} of {peak.size:,} tokens",
                    suggestion="Split the task, or start a new session with a summary of this one.",
                    subject="context window",
                )
