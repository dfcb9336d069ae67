"""A diagnosis as the page takes it: HTML to show, and the places to mark and fold."""

from collections import Counter
from typing import Any

from traceviz.model.diagnosis import SEVERITIES, Diagnosis, Finding
from traceviz.render.fragments import render_macro

MAX_FINDINGS = 200
_TEMPLATE = "diagnosis.html"


def page_diagnosis(diagnosis: Diagnosis | None) -> dict[str, Any]:
    """None is for a diagnosis that failed."""
    if diagnosis is None:
        blank = dict.fromkeys(("list", "scores", "work"), "")
        html = blank | {"headline": render_macro(_TEMPLATE, "failure")}
        return {"level": None, "findings": [], "history": [], "html": html}
    shown = diagnosis.findings[:MAX_FINDINGS]
    counts = Counter(finding.severity for finding in diagnosis.findings)
    by_severity = [(severity, counts[severity]) for severity in SEVERITIES if counts[severity]]
    return {
        "level": diagnosis.level,
        "findings": list(map(_place, shown)),
        "history": [(point.event, point.score) for point in diagnosis.history],
        "html": {
            "headline": render_macro(_TEMPLATE, "headline", diagnosis, by_severity),
            "list": render_macro(
                _TEMPLATE, "findings", shown, len(diagnosis.findings) - len(shown)
            ),
            "scores": render_macro(_TEMPLATE, "scores", diagnosis),
            "work": render_macro(_TEMPLATE, "work", diagnosis.work),
        },
    }


def _place(finding: Finding) -> dict[str, Any]:
    return {
        "first": finding.first_event,
        "last": finding.last_event,
        "severity": finding.severity,
        "name": render_macro(_TEMPLATE, "name", finding),
        "loopRow": render_macro(_TEMPLATE, "loop_row", finding) if finding.kind == "loop" else None,
    }
