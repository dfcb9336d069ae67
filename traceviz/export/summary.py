"""Summarises a run in Markdown, to paste into an issue.

Trace text stands only in code spans and code blocks. Outside them it could link, mention a
person, load an image or open an HTML block.
"""

from collections.abc import Iterator
from importlib.metadata import version
from itertools import chain

from traceviz.agents.trace.provenance import export_notes
from traceviz.analysis.wording import place_of
from traceviz.export.markdown import code_block, code_span, sentence
from traceviz.model.diagnosis import Diagnosis
from traceviz.model.provenance import Provenance
from traceviz.model.stats import Stats
from traceviz.run import Run
from traceviz.text import one_line, plural
from traceviz.timeline.plain_text import facts_of, known_duration, line_of

# GitHub's limit for an issue or a comment is 65,536 characters. Counting bytes keeps below it
# however characters are counted, and some room is left for the reporter's own words.
MAX_BYTES = 60_000
_LAST_EVENTS = 30
_TOOLS = 12
_REDACTED_EDITS = 10
_FROM_THE_TRACE = ("Project", "Branch", "Forked from", "Agent", "Cost")


def summary_of(run: Run) -> str:
    stats, diagnosis = run.stats(), run.diagnosis()
    export = run.timeline.info.export or Provenance()
    opening = [*_heading(stats, export), _figures(stats, diagnosis), *_tools(stats)]
    closing = [
        *_redacted_edits(run),
        *_last_events(run),
        f"Exported by traceviz {version('traceviz')}.",
    ]
    room = MAX_BYTES - sum(len(part.encode()) + 2 for part in chain(opening, closing))
    return "\n\n".join([*opening, *_findings(diagnosis, room), *closing]) + "\n"


def _heading(stats: Stats, export: Provenance) -> Iterator[str]:
    yield f"## Agent run {code_span(stats.identifier)}"
    if stats.title and not export.shape_only:
        yield code_span(stats.title)
    # An earlier export's notes came with the run, so they are trace text too.
    yield code_block("\n".join(export_notes(export)))


def _figures(stats: Stats, diagnosis: Diagnosis) -> str:
    facts = [
        (it, code_span(text) if it in _FROM_THE_TRACE else text) for it, text in facts_of(stats)
    ]
    if not (stats.agent or stats.model):
        facts.insert(0, ("Agent", "not recorded"))
    if stats.started_at:
        facts.append(("Began", stats.started_at))
    if (health := diagnosis.health).score is not None:
        facts.append(("Health", f"{health.score} of 100, {health.band}"))
    return "\n".join(f"- **{label}:** {text}" for label, text in facts)


def _tools(stats: Stats) -> Iterator[str]:
    lines = [
        f"{one_line(tool.tool_name)[:40]:<24} {tool.count:>7,} {tool.error_count:>7,} "
        f"{known_duration(tool.total_duration_ms):>13}"
        for tool in stats.tool_breakdown[:_TOOLS]
    ]
    if (more := len(stats.tool_breakdown) - _TOOLS) > 0:
        lines.append(f"and {plural(more, 'more tool')}")
    if lines:
        yield code_block(
            "\n".join([f"{'Tool':<24} {'Calls':>7} {'Failed':>7} {'Time':>13}", *lines])
        )


def _redacted_edits(run: Run) -> Iterator[str]:
    calls = run.timeline.calls.all
    if edits := [it for it in calls if it.changes_redacted_value]:
        yield f"### {plural(len(edits), 'edit')} in which a redacted value changed"
        lines = [line_of(event, run.bodies, run.stale) for event in edits[:_REDACTED_EDITS]]
        yield code_block("\n".join(lines + ["…"] * (len(edits) > _REDACTED_EDITS)))


def _findings(diagnosis: Diagnosis, room: int) -> Iterator[str]:
    findings = diagnosis.findings
    yield f"### {diagnosis.heading}"
    room -= 200  # For that heading, and the line about the rest.
    for number, finding in enumerate(findings, 1):
        title = f"{finding.severity.capitalize()}: {finding.kind.replace('_', ' ')}"
        parts = [f"**{number}. {title}**, {place_of(finding)}", sentence(finding.summary)]
        parts += [code_block(finding.evidence)] if finding.evidence else []
        text = "\n\n".join([*parts, f"Try: {sentence(finding.suggestion)}"])
        if (room := room - len(text.encode()) - 2) < 0:
            yield f"And {len(findings) - number + 1:,} more, none of them more costly."
            return
        yield text


def _last_events(run: Run) -> Iterator[str]:
    events = run.events[-_LAST_EVENTS:]
    if events:
        yield f"### The last {plural(len(events), 'event')}"
        yield code_block("\n".join(line_of(event, run.bodies, run.stale) for event in events))
