"""The findings of a slice or a shape. The rules need the whole run, so it carries theirs."""

import re
from contextlib import suppress

from msgspec.structs import asdict

from traceviz.analysis.rules import KINDS
from traceviz.analysis.wording import quoted
from traceviz.model.diagnosis import SEVERITIES, Finding, SliceFinding, time_of
from traceviz.model.events import Event, ToolCall
from traceviz.model.provenance import CarriedFinding, FindingText, Provenance
from traceviz.text import one_line, plural, printable
from traceviz.timeline.rows import Rows

_IS_EVENT_ID = re.compile(r"[0-9][0-9.]{0,200}").fullmatch
_OWN_FIELDS = ("text", "number")


def bare(finding: Finding) -> CarriedFinding:
    """Return the finding without its text."""
    fields = (name for name in CarriedFinding.__struct_fields__ if name not in _OWN_FIELDS)
    number = finding.source_number if isinstance(finding, SliceFinding) else None
    return CarriedFinding(**{name: getattr(finding, name) for name in fields}, number=number)


def text_of(finding: Finding) -> FindingText:
    words = finding.summary, finding.evidence, finding.suggestion, finding.subject
    return FindingText(*words, tuple(finding.files))


def carried_findings(export: Provenance, rows: Rows) -> list[Finding]:
    """Return the export's findings, less any that names an unknown kind, severity or event."""
    findings = []
    for each in export.findings:
        with suppress(ValueError, IndexError):
            if each.kind in KINDS and each.severity in SEVERITIES:
                findings.append(_with_source(_restored(each, rows), each.number, export))
    return findings


def _restored(finding: CarriedFinding, rows: Rows) -> Finding:
    """Rebuild a finding. Its text comes from the file, so it is made safe to print."""
    first, last = rows.find(finding.first_event), rows.find(finding.last_event)
    text = finding.text or _stand_in(finding, first)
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
        summary=one_line(text.summary),
        evidence=printable(text.evidence),
        suggestion=one_line(text.suggestion),
        session_id=first.session and one_line(first.session),
        subject=one_line(text.subject),
        rounds=finding.rounds or (0 if finding.kind == "loop" else None),
        last_change_event=finding.last_change_event and rows.find(finding.last_change_event).id,
        files=list(map(one_line, text.files)),
    )


def _stand_in(finding: CarriedFinding, first: Event) -> FindingText:
    subject = first.subject if isinstance(first, ToolCall) else ""
    summary = f"Found in the full run{f', from {quoted(subject)} on' if subject else ''}"
    return FindingText(
        summary=summary + (f": {plural(finding.rounds, 'round')}." if finding.rounds else "."),
        suggestion="The evidence is in the full trace; this export has none of its text.",
        subject=subject,
    )


def _with_source(finding: Finding, number: int | None, export: Provenance) -> Finding:
    if number is None or number < 1 or export.full_run is None:
        return finding
    source = export.full_run.findings[number - 1]
    if not (_IS_EVENT_ID(source.first_event) and _IS_EVENT_ID(source.last_event)):
        return finding
    return SliceFinding(
        **asdict(finding),
        source_number=number,
        source_first_event=source.first_event,
        source_last_event=source.last_event,
    )
