"""The findings of a shape-only export. The rules need text, so it carries what they found."""

from contextlib import suppress

from traceviz.analysis.rules import KINDS
from traceviz.analysis.wording import quoted
from traceviz.model.diagnosis import SEVERITIES, Finding, time_of
from traceviz.model.events import ToolCall
from traceviz.model.provenance import BareFinding, Provenance
from traceviz.text import one_line, plural
from traceviz.timeline.rows import Rows


def bare(finding: Finding) -> BareFinding:
    """Return the finding without its text."""
    fields = BareFinding.__struct_fields__
    return BareFinding(**{name: getattr(finding, name) for name in fields})


def carried_findings(export: Provenance, rows: Rows) -> list[Finding]:
    """Return the export's findings, less any that names an unknown kind, severity or event."""
    findings = []
    for each in export.findings:
        with suppress(ValueError, IndexError):
            if each.kind in KINDS and each.severity in SEVERITIES:
                findings.append(_with_wording(each, rows))
    return findings


def _with_wording(finding: BareFinding, rows: Rows) -> Finding:
    first, last = rows.find(finding.first_event), rows.find(finding.last_event)
    subject = first.subject if isinstance(first, ToolCall) else ""
    summary = f"Found in the full run{f', from {quoted(subject)} on' if subject else ''}"
    return Finding(
        kind=finding.kind,
        severity=finding.severity,  # type: ignore[arg-type]
        first_event=first.id,
        last_event=last.id,
        timestamp=time_of(last),
        time_lost_ms=finding.time_lost_ms,
        tokens_lost=finding.tokens_lost,
        cost_usd=finding.cost_usd,
        cost_is_estimate=finding.cost_is_estimate,
        summary=summary + (f": {plural(finding.rounds, 'round')}." if finding.rounds else "."),
        evidence="",
        suggestion="The evidence is in the full trace; this export has none of its text.",
        session_id=first.session and one_line(first.session),
        subject=one_line(subject),
        rounds=finding.rounds or (0 if finding.kind == "loop" else None),
    )
