"""The diagnosis of a shape-only export. The rules need text, so it carries what they found."""

from contextlib import suppress
from typing import cast, get_args

from traceviz.analysis.scores import measures as scores
from traceviz.analysis.scores.ledger import Counts
from traceviz.analysis.wording import quoted
from traceviz.model.diagnosis import (
    SEVERITIES,
    Diagnosis,
    Finding,
    FindingKind,
    Work,
    level_of,
    time_of,
)
from traceviz.model.events import ToolCall
from traceviz.model.provenance import BareFinding, Provenance
from traceviz.text import one_line, plural
from traceviz.timeline.rows import Rows


def bare(finding: Finding) -> BareFinding:
    fields = BareFinding.__struct_fields__
    return BareFinding(**{name: getattr(finding, name) for name in fields})


def carried_findings(export: Provenance, rows: Rows) -> list[Finding]:
    """One that names an unknown kind or event was not written by an export, and is left out."""
    findings = []
    for each in export.findings:
        with suppress(ValueError, IndexError):
            if each.kind in get_args(FindingKind) and each.severity in SEVERITIES:
                findings.append(_dressed(each, rows))
    return findings


def unscored(findings: list[Finding], work: Work, export: Provenance) -> Diagnosis:
    work.lines_added, work.lines_removed = export.lines_changed or (0, 0)
    trend = scores.trend([])
    return Diagnosis(
        level=level_of(findings),
        note="No scores: only the shape of this run was exported.",
        findings=findings,
        health=scores.health(Counts(), None, has_goal=False),
        trend=trend,
        degradation=scores.degradation(Counts(), trend, 0, None, None),
        work=work,
        history=[],
    )


def _dressed(finding: BareFinding, rows: Rows) -> Finding:
    first, last = rows.find(finding.first_event), rows.find(finding.last_event)
    subject = first.subject if isinstance(first, ToolCall) else ""
    summary = f"Found in the full run{f', from {quoted(subject)} on' if subject else ''}"
    return Finding(
        kind=cast(FindingKind, finding.kind),
        severity=finding.severity,  # type: ignore[arg-type]
        first_event=first.id,
        last_event=last.id,
        timestamp=time_of(last),
        time_lost_ms=finding.time_lost_ms,
        summary=summary + (f": {plural(finding.rounds, 'round')}." if finding.rounds else "."),
        evidence="",
        suggestion="The evidence is in the full trace; this export has none of its text.",
        session_id=first.session and one_line(first.session),
        subject=one_line(subject),
        rounds=finding.rounds or (0 if finding.kind == "loop" else None),
    )
