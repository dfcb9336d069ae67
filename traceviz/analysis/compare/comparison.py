"""Two runs side by side. What is unknown for either has an unknown change."""

from typing import NamedTuple

from traceviz.analysis.compare.divergence import Divergence, divergence
from traceviz.analysis.compare.figures import FIGURES, figures_of, tidy
from traceviz.analysis.compare.runs import ComparedRun, Mask
from traceviz.model.diagnosis import Finding, JsonRecord

# These are about the run as a whole, so their subjects do not tell two of them apart.
_OF_THE_WHOLE_RUN = ("context_pressure", "goal_drift")


class Side(JsonRecord, kw_only=True):
    issue_id: str
    identifier: str
    title: str | None
    agent: str | None
    model: str | None
    status: str
    verdict: str | None
    currency: str | None


class Change(JsonRecord, kw_only=True):
    a: float | None
    b: float | None
    # B less A.
    change: float | None


class FindingsDiff(JsonRecord, kw_only=True):
    only_a: list[Finding]
    only_b: list[Finding]
    # How many of A's findings B has too.
    shared: int


class Line(NamedTuple):
    """A row of the table, as a person reads it."""

    label: str
    a: str
    b: str
    change: str = ""
    # `better` or `worse`, where B is plainly one or the other.
    judgement: str | None = None


class Comparison(JsonRecord, kw_only=True):
    a: Side
    b: Side
    figures: dict[str, Change]
    findings: FindingsDiff
    divergence: Divergence

    def lines(self) -> list[Line]:
        a, b = self.a, self.b
        lines = [
            Line("Status", a.status, b.status),
            Line("Verdict", a.verdict or "not measured", b.verdict or "not measured"),
        ]
        for name, figure in FIGURES.items():
            values = self.figures[name]
            gain = figure.better * (values.change or 0)
            lines.append(
                Line(
                    figure.label,
                    figure.written(values.a, a.currency),
                    figure.written(values.b, b.currency),
                    figure.written_change(values.change, a.currency),
                    "better" if gain > 0 else "worse" if gain < 0 else None,
                )
            )
        return lines


def compare_runs(a: ComparedRun, b: ComparedRun) -> Comparison:
    before, after = figures_of(a.stats, a.diagnosis), figures_of(b.stats, b.diagnosis)
    figures = {name: _change(before[name], after[name]) for name in FIGURES}
    if a.currency != b.currency:
        figures["cost"].change = None
    only_a = _only_in(a, b)
    shared = len(a.diagnosis.findings) - len(only_a)
    return Comparison(
        a=_side(a),
        b=_side(b),
        figures=figures,
        findings=FindingsDiff(only_a=only_a, only_b=_only_in(b, a), shared=shared),
        divergence=divergence(a, b),
    )


def _side(run: ComparedRun) -> Side:
    stats = run.stats
    return Side(
        issue_id=stats.issue_id,
        identifier=stats.identifier,
        title=stats.title,
        agent=stats.agent,
        model=stats.model,
        status=stats.outcome or stats.status,
        verdict=run.diagnosis.trend.verdict,
        currency=run.currency,
    )


def _change(a: float | None, b: float | None) -> Change:
    return Change(a=a, b=b, change=None if a is None or b is None else tidy(b - a))


def _only_in(run: ComparedRun, other: ComparedRun) -> list[Finding]:
    own_mask, other_mask = Mask(run), Mask(other)
    known = {name for each in other.diagnosis.findings for name in _names(each, other_mask)}
    return [each for each in run.diagnosis.findings if known.isdisjoint(_names(each, own_mask))]


def _names(finding: Finding, mask: Mask) -> set[tuple[str, str]]:
    """Two findings are the same if they are of one kind, and about the same thing."""
    subject = "" if finding.kind in _OF_THE_WHOLE_RUN else finding.subject
    return {(finding.kind, subject), (finding.kind, mask(subject))}
