"""Decides whether a run passes in CI: by how it ended, by its findings, and by what it spent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from traceviz.analysis.rules import KINDS
from traceviz.model.diagnosis import SEVERITIES, Diagnosis, Finding
from traceviz.model.stats import Stats
from traceviz.pricing.costs import rounded
from traceviz.text import dollars, duration, plural
from traceviz.timeline.timeline import Timeline

PASSED, FAILED, CRITICAL, UNREADABLE = range(4)
# What `fail_on` may hold.
CHOICES = (*SEVERITIES, *KINDS, "none")

# A turn that stopped for one of these reasons is recorded as completed, though its work is not.
_STOPPED_SHORT = {
    "max_turn_requests": "it ran out of turns",
    "max_tokens": "it was cut off at the limit on output tokens",
    "refusal": "the model refused to go on",
}


@dataclass(frozen=True)
class Budget:
    """The most that may be spent. What was not recorded is never taken to be within it."""

    tokens: int | None = None
    milliseconds: int | None = None
    usd: float | None = None

    def overruns(self, runs: Sequence[Stats]) -> Iterator[str]:
        """Yield how the runs together went over it."""
        for name, limit, amounts, shown in (
            ("token", self.tokens, [it.token_usage.total_tokens for it in runs], "{:,}".format),
            ("time", self.milliseconds, [it.duration_ms for it in runs], duration),
        ):
            spent = sum(filter(None, amounts))
            if limit is not None and spent > limit:
                yield f"{shown(spent)} is over the {name} budget of {shown(limit)}"
            elif limit is not None and None in amounts:
                yield f"the {name} budget cannot be checked, since that was not recorded"
        if self.usd is not None:
            yield from _cost_overruns(runs, self.usd)


def _cost_overruns(runs: Sequence[Stats], limit: float) -> Iterator[str]:
    spent = rounded(sum(it.cost_usd or 0 for it in runs))
    if spent > limit:
        is_estimate = any(it.cost_is_estimate for it in runs)
        # With too few digits, the two would look equal.
        shown = "${:,.6f}".format if dollars(spent) == dollars(limit) else dollars
        amount = f"an estimated {shown(spent)}" if is_estimate else shown(spent)
        yield f"{amount} is over the cost budget of {shown(limit)}"
    elif unpriced := sum(it.unpriced_tokens for it in runs):
        cause = f"there is no price for {plural(unpriced, 'token')}"
        yield f"the cost budget cannot be checked, since {cause}"
    elif any(it.cost_usd is None and it.token_usage.total_tokens != 0 for it in runs):
        yield "the cost budget cannot be checked, since that was not recorded"


@dataclass(frozen=True)
class Verdict:
    """How one file fared. Its `reasons` hold no trace text, unless it could not be read."""

    file: str
    exit_code: int
    reasons: Sequence[str]
    stats: Stats | None = None
    # The findings that failed it, by their numbers in the diagnosis.
    findings: Sequence[tuple[int, Finding]] = ()


@dataclass(frozen=True)
class Gate:
    """What fails a run. One that did not finish always fails."""

    fail_on: Sequence[str] = ("warning",)
    ignore: Sequence[str] = ()
    budget: Budget = Budget()

    def judge(self, file: str, stats: Stats, diagnosis: Diagnosis, cut: str | None) -> Verdict:
        """Judge a run. `cut` is why it did not finish, if it did not."""
        numbered = enumerate(diagnosis.findings, 1)
        findings = [(number, finding) for number, finding in numbered if self._counts(finding)]
        reasons = [*filter(None, [cut]), *self.budget.overruns([stats])]
        if kinds := dict.fromkeys(finding.kind for _, finding in findings):
            reasons.append(f"{plural(len(findings), 'finding')} ({', '.join(kinds)})")
        is_critical = any(finding.severity == "critical" for _, finding in findings)
        exit_code = CRITICAL if is_critical else FAILED if reasons else PASSED
        return Verdict(file, exit_code, reasons, stats, findings)

    def _counts(self, finding: Finding) -> bool:
        """A severity includes the worse ones. A kind leaves out what is only possible."""
        at_or_below = SEVERITIES[SEVERITIES.index(finding.severity) :]
        is_named = finding.kind in self.fail_on and finding.severity != "info"
        is_severe = any(severity in self.fail_on for severity in at_or_below)
        return finding.kind not in self.ignore and (is_named or is_severe)


def why_unfinished(timeline: Timeline, *, file_is_cut: bool) -> str | None:
    """Return why a run did not finish its work, if it did not. Waiting for a person is no fault."""
    outcome, turn, export = timeline.sessions.outcome, timeline.turns.latest, timeline.info.export
    end = None if turn is None or turn.end_row is None else timeline.rows.at(turn.end_row)
    reason = (end and end.key) or ""
    if file_is_cut or (export and (export.ends_early or export.damaged)):
        return "its file was cut off"
    if busy := timeline.sessions.busy:
        # Output with no times is a headless run's, which has no person to wait for.
        waiting = {call.session for call in timeline.calls.waiting if timeline.is_timed}
        is_paused = all(session.id in waiting for session in busy)
        return None if is_paused else "it was cut off in the middle of a turn, or is still running"
    if "max_turns" in reason:
        return _STOPPED_SHORT["max_turn_requests"]
    if outcome == "failed":
        return "it failed"
    if outcome != "completed":
        return f"it was {outcome}" if outcome else "it never ended a turn"
    return _STOPPED_SHORT.get(reason)
