"""Builds the JSON that a run's page is given: row metadata, chart points and the diagnosis."""

from collections import Counter
from typing import Any

from traceviz.agents.trace.provenance import export_notes
from traceviz.model.diagnosis import SEVERITIES, Diagnosis, Finding
from traceviz.model.events import Event, ToolCall, Turn
from traceviz.model.stats import Stats
from traceviz.model.times import epoch_ms
from traceviz.render.activity import activity_of
from traceviz.render.templates import render_macro
from traceviz.run import Run
from traceviz.text import mend, one_line
from traceviz.timeline.timeline import Timeline

MAX_FINDINGS = 100
_TEMPLATE = "diagnosis.html"


def page_diagnosis(diagnosis: Diagnosis | None) -> dict[str, Any]:
    """Return a diagnosis as HTML, with the places to mark and fold. None is one that failed."""
    if diagnosis is None:
        blank = dict.fromkeys(("list", "scores", "work"), "")
        html = blank | {"headline": render_macro(_TEMPLATE, "failure")}
        nothing = {"findings": [], "leftOut": 0, "history": [], "ranPrograms": False}
        return {"level": None, "html": html, **nothing}
    shown = diagnosis.findings[:MAX_FINDINGS]
    left_out = len(diagnosis.findings) - len(shown)
    counts = Counter(finding.severity for finding in diagnosis.findings)
    by_severity = [(severity, counts[severity]) for severity in SEVERITIES if counts[severity]]
    return {
        "level": diagnosis.level,
        "heading": diagnosis.heading,
        "findings": list(map(_place, shown)),
        "leftOut": left_out,
        "history": [(point.event, point.score) for point in diagnosis.history],
        "ranPrograms": diagnosis.work.may_be_incomplete,
        "html": {
            "headline": render_macro(_TEMPLATE, "headline", diagnosis, by_severity),
            "list": render_macro(_TEMPLATE, "findings", shown, left_out),
            "scores": render_macro(_TEMPLATE, "scores", diagnosis),
            "work": render_macro(_TEMPLATE, "work", diagnosis.work),
        },
    }


def _place(finding: Finding) -> dict[str, Any]:
    return {
        "kind": finding.kind,
        "first": finding.first_event,
        "summary": mend(one_line(finding.summary.replace("`", '"'))),
        "last": finding.last_event,
        "severity": finding.severity,
        "name": render_macro(_TEMPLATE, "name", finding),
        "html": render_macro(_TEMPLATE, "in_place", finding),
        "loopRow": render_macro(_TEMPLATE, "loop_row", finding) if finding.kind == "loop" else None,
    }


def row_metadata(event: Event) -> tuple[Any, ...]:
    """Return what the page needs to filter, count and replay a row without fetching it.

    static/js/run/data/model.js reads the fields in this order.
    """
    name, activity = event.name, None
    extra: Any = None
    if type(event) is ToolCall:
        name, extra, activity = event.tool, _call_metadata(event), activity_of(event)
    elif type(event) is Turn:
        extra = event.number, event.session_number, event.attempt, event.parallel, event.undone
        if event.cost_usd is not None:
            extra += ((event.cost_usd, event.cost_is_estimate, event.unpriced_tokens),)
    elif name == "user" and event.kind == "message" and not event.is_typed:
        name = "generated" if event.parent_id is None else "task"
    elif event.is_blank:
        name = "blank"
    return (
        event.row,
        event.id,
        event.kind,
        name,
        event.outcome,
        epoch_ms(event.time),
        epoch_ms(event.end),
        event.turn and event.turn.row,
        event.parent_row,
        extra,
        activity,
    )


def _call_metadata(call: ToolCall) -> dict[str, Any] | None:
    """Return what sets a call apart. Most have nothing."""
    by_command = call.shell_writes and not call.exit_code
    facts = {
        "paths": (call.changes_files or by_command) and list(map(call.relative, call.paths)),
        "lines": call.changes and _line_counts(call),
        "byCommand": by_command,
        "step": call.step,
        "background": call.background,
        "resultLost": call.result_lost,
        "hiddenFailure": call.outcome != call.status,
        "badExit": bool(call.exit_code) and call.outcome == "completed",
        "waits": call.waits_for is not None,
        "waitedMs": call.waited_ms,
    }
    return {name: fact for name, fact in facts.items() if fact} or None


def _line_counts(call: ToolCall) -> list[tuple[int, int] | None]:
    """Return the lines added to and removed from each of a call's paths, where they are known."""
    known = {it.path: (it.added, it.removed) for it in call.changes if it.hunks}
    return [known.pop(path, None) for path in call.paths] if known else []


def _moves(timeline: Timeline) -> list[tuple[int, str, str]]:
    """Return each move of a file: the row of its call, the old path and the new."""
    moves = []
    for change in timeline.changes.made():
        if change.old_path:
            call = timeline.rows.all[change.event_row]
            old, new = call.relative(change.old_path), call.relative(change.path)
            moves.append((call.row, mend(old), mend(new)))
    return moves


class ChartSamples:
    """Gives one page each point of the token and context charts once.

    A point is a time and the row of a turn or subagent; then the tokens that it spent, or else how
    much of its context window was used, and the window's size.
    """

    def __init__(self, timeline: Timeline) -> None:
        self._requests, self._readings = timeline.requests, timeline.context.readings
        # For each request given so far, the tokens that the page knows of.
        self._tokens: list[int] = []
        self._revisions_given = self._readings_given = 0

    @property
    def has_more(self) -> bool:
        given = len(self._tokens) + self._readings_given
        return given < len(self._requests.all) + len(self._readings)

    def take(self, limit: int | None = None) -> list[tuple[int | None, ...]]:
        """Return the next points. A request whose count has risen gets one more, for the rise."""
        known, revised = self._tokens, self._requests.revised[self._revisions_given :]
        self._revisions_given += len(revised)
        new = self._requests.all[len(known) : limit and len(known) + limit]
        readings = self._readings[self._readings_given : limit and self._readings_given + limit]
        self._readings_given += len(readings)
        requests = [*dict.fromkeys(it for it in revised if it.number < len(known)), *new]
        known += [0] * len(new)
        points: list[tuple[int | None, ...]] = []
        for it in requests:
            rise, known[it.number] = it.usage.total - known[it.number], it.usage.total
            points.append((epoch_ms(it.time), it.owner_row, rise, None, None))
        return points + [
            (epoch_ms(it.time), it.turn_row, None, it.used, it.size) for it in readings
        ]


def about_trace(run: Run, stats: Stats) -> dict[str, Any]:
    """Describe a run that has been read to its end. Whoever knows of trouble with it adds that."""
    info = run.timeline.info
    return {
        "stats": stats,
        "url": info.url,
        "moves": _moves(run.timeline),
        "loaded": True,
        "progress": 1,
        "stale": run.stale,
        "error": None,
        "damage": run.tail.damage,
        "problems": [str(problem) for problem in run.parser.problems],
        "unfinishedLine": None,
        "notes": export_notes(info.export) if info.export else [],
        # For a snapshot, the moment at which its clock stopped.
        "takenAt": None,
    }
