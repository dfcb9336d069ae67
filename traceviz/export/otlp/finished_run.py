"""Every span of a trace that was read to its end, made one at a time."""

from collections.abc import Callable, Iterator
from typing import Any

from traceviz.agents.trace.provenance import export_notes
from traceviz.export.options import ExportError
from traceviz.export.otlp.span_builder import SpanBuilder
from traceviz.export.otlp.span_tree import Outline, session_node
from traceviz.export.otlp.spans import Span
from traceviz.export.otlp.times import nanoseconds
from traceviz.export.otlp.turn_groups import TurnGroup, TurnGroups
from traceviz.model.requests import Usage
from traceviz.run import Run
from traceviz.text import mend
from traceviz.timeline.records import status_shown
from traceviz.timeline.timeline import Timeline


def all_spans(run: Run, report: Callable[[float], None], *, content: bool) -> Iterator[Span]:
    timeline = run.timeline
    anchor_ns = nanoseconds(timeline.started_at) or nanoseconds(timeline.last_at)
    if anchor_ns is None:
        raise ExportError("this trace records no times, and a span needs one; use another format")
    builder = SpanBuilder(timeline.info, run.issue_id, run.bodies, _same, content=content)
    notes = (
        [mend(note) for note in export_notes(timeline.info.export)] if timeline.info.export else []
    )
    sessions = _sessions(timeline)
    spare = _spent_outside_turns(timeline, sessions)
    done, total = 0, len(timeline.rows.top_level) or 1
    for session, groups in sessions.items():
        root = session_node(run.issue_id, session, groups, anchor_ns, _same)
        turns = [group.turn for group in groups if group.turn]
        root.status = (
            status_shown(turns[-1], stale=run.stale) if turns else timeline.sessions.outcome
        )
        if root.status in ("running", "unfinished"):
            root.extent = root.extent._replace(end_recorded=False)
        root.usage, spare = spare, None
        yield builder.span(root, notes)
        for group in groups:
            yield from map(builder.span, Outline(root, group, _same, stale=run.stale).nodes())
            done += len(group.events)
            report(done / total)
    report(1)


def _sessions(timeline: Timeline) -> dict[str | None, list[TurnGroup]]:
    """Those that did some work. A run that never got so far still has a span, to say so."""
    groups = TurnGroups(timeline)
    groups.catch_up()
    every = groups.by_session
    worked = {id: own for id, own in every.items() if any(group.has_spans for group in own)}
    return worked or every or {None: []}


def _spent_outside_turns(
    timeline: Timeline, sessions: dict[str | None, list[TurnGroup]]
) -> Usage | None:
    if (spare := timeline.requests.usage) is None:
        return None
    for groups in sessions.values():
        for group in groups:
            if group.turn and group.turn.usage:
                spare -= group.turn.usage
    return spare if spare.total > 0 else None


def _same(value: Any) -> Any:
    return value
