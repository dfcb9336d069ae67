"""Two runs side by side. What is unknown for either has an unknown change."""

from typing import NamedTuple

from traceviz.analysis.compare.divergence import Divergence, divergence
from traceviz.analysis.compare.figures import FIGURES, figures_of, tidy
from traceviz.analysis.compare.runs import ComparedRun, Mask
from traceviz.analysis.rules import RULES
from traceviz.model.diagnosis import Finding, JsonRecord

_IGNORES_SUBJECT = {rule.kind for rule in RULES if not rule.has_distinct_subjects}


class RunHeader(JsonRecord, kw_only=True):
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
    # B minus A.
    change: float | None


class FindingsDiff(JsonRecord):
    only_a: list[Finding]
    only_b: list[Finding]
    # How many of A's findings B has too.
    shared: int


class TableRow(NamedTuple):
    """A row of the table, as a person reads it."""

    label: str
    a: str
    b: str
    change: str = ""
    # `better` or `worse`, where B is plainly one or the other.
    judgement: str | None = None


class Comparison(JsonRecord):
    a: RunHeader
    b: RunHeader
    figures: dict[str, Change]
    findings: FindingsDiff
    divergence: Divergence

    def lines(self) -> list[TableRow]:
        a, b = self.a, self.b
        lines = [
            TableRow("Status", a.status, b.status),
            TableRow("Verdict", a.verdict or "not measured", b.verdict or "not measured"),
        ]
        for name, figure in FIGURES.items():
            values = self.figures[name]
            gain = figure.better * (values.change or 0)
            cells = figure.written(values.a, a.currency), figure.written(values.b, b.currency)
            change = figure.written_change(values.change, a.currency)
            judgement = "better" if gain > 0 else "worse" if gain < 0 else None
            lines.append(TableRow(figure.label, *cells, change, judgement))
        return lines


def compare_runs(a: ComparedRun, b: ComparedRun) -> Comparison:
    before, after = figures_of(a.stats, a.diagnosis), figures_of(b.stats, b.diagnosis)
    figures = {name: _change(before[name], after[name]) for name in FIGURES}
    if a.currency != b.currency:
        figures["cost"].change = None
    only_a, only_b = _only_in(a, b), _only_in(b, a)
    findings = FindingsDiff(only_a, only_b, shared=len(a.diagnosis.findings) - len(only_a))
    return Comparison(_header(a), _header(b), figures, findings, divergence(a, b))


def _header(run: ComparedRun) -> RunHeader:
    stats = run.stats
    return RunHeader(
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
    known = {name for each in other.diagnosis.findings for name in _match_keys(each, other_mask)}
    return [
        each for each in run.diagnosis.findings if known.isdisjoint(_match_keys(each, own_mask))
    ]


def _match_keys(finding: Finding, mask: Mask) -> set[tuple[str, str]]:
    """Return the keys by which a finding matches another run's: its kind and subject."""
    subject = "" if finding.kind in _IGNORES_SUBJECT else finding.subject
    return {(finding.kind, subject), (finding.kind, mask(subject))}
