"""A transcript read in every way that must tell the same story."""

from tests.support.exports import export
from tests.support.parsing import parse_both_ways, parse_bytes
from traceviz.run import Run

_SAME_FIGURES = ("status", "outcome", "title", "branch", "forkedFrom", "tokenUsage", "toolCalls")


def story(path):
    """Parse it whole, a line at a time, and as an export, which is also what `import` writes."""
    parsed = parse_both_ways(path.read_bytes())
    copy = parse_bytes(export(path, redact=False)[0])
    assert _untitled(copy.events) == _untitled(parsed.events)
    assert [copy.stats[it] for it in _SAME_FIGURES] == [parsed.stats[it] for it in _SAME_FIGURES]
    return parsed


def _untitled(events):
    """A trace gives a call its tool's name for a title, since Lorenz shows that."""
    return [
        event | {"title": None, "nestedEvents": _untitled(event.get("nestedEvents", []))}
        for event in events
    ]


def diagnosis_of(path):
    return Run.open(path, diagnose=True).diagnosis()


def kinds_found(path):
    return [finding.kind for finding in diagnosis_of(path).findings]
