"""Writes or sends every span of a run that was read to its end. Nothing is redacted here."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any, BinaryIO

from traceviz.agents.trace.provenance import export_notes
from traceviz.export.options import ExportError, Progress
from traceviz.export.otlp.backend import REQUEST_BYTES, Backend, DeliveryError
from traceviz.export.otlp.encoding import json_line
from traceviz.export.otlp.span_builder import SpanBuilder
from traceviz.export.otlp.span_tree import (
    SpanTree,
    TurnGroup,
    TurnGroups,
    first_time_ns,
    session_node,
)
from traceviz.export.otlp.spans import Span, in_batches
from traceviz.model.requests import Usage
from traceviz.run import Run
from traceviz.text import mend
from traceviz.timeline.records import status_shown
from traceviz.timeline.timeline import Timeline

# A line is large, so that an ordinary run's file is also one JSON document.
_LINE_BYTES = 4_000_000


def write_spans(run: Run, out: BinaryIO, progress: Progress, *, content: bool) -> None:
    """Write the spans as OTLP JSON, one request a line."""
    for batch in in_batches(_all_spans(run, "Writing spans", progress, content), _LINE_BYTES):
        out.write(json_line(batch))


def send_spans(run: Run, endpoint: str, progress: Progress, *, content: bool) -> int:
    """Send the spans over OTLP/HTTP, and return their number."""
    count, rejected, first_rejection = 0, 0, ""
    with closing(Backend(endpoint)) as backend:
        for batch in in_batches(_all_spans(run, "Sending spans", progress, content), REQUEST_BYTES):
            lost = 0
            try:
                backend.send(batch)
            except DeliveryError as error:
                if error.lost is None:
                    before = f" ({count:,} sent before that)" if count else ""
                    raise ExportError(f"{error}{before}") from None
                # A partial success is no reason to hold back the other requests.
                lost, first_rejection = min(error.lost, len(batch)), first_rejection or str(error)
            count += len(batch) - lost
            rejected += lost
    if rejected:
        raise ExportError(f"{first_rejection} (in all, {count:,} taken and {rejected:,} rejected)")
    return count


def _all_spans(run: Run, step: str, progress: Progress, content: bool) -> Iterator[Span]:
    timeline = run.timeline
    anchor_ns = first_time_ns(timeline)
    if anchor_ns is None:
        raise ExportError("this trace records no times, and a span needs one; use another format")
    builder = SpanBuilder(timeline.info, run.issue_id, run.bodies, _unchanged, content=content)
    notes = list(map(mend, export_notes(timeline.info.export))) if timeline.info.export else []
    sessions = _sessions(timeline)
    spare = _spent_outside_turns(timeline, sessions)
    done, total = 0, len(timeline.rows.top_level) or 1
    for session, groups in sessions.items():
        root = session_node(run.issue_id, session, groups, anchor_ns, _unchanged)
        turns = [group.turn for group in groups if group.turn]
        root.status = (
            status_shown(turns[-1], stale=run.stale) if turns else timeline.sessions.outcome
        )
        if root.status in ("running", "unfinished"):
            root.extent = root.extent._replace(end_recorded=False)
        root.usage, spare = spare, None
        yield builder.build(root, notes)
        for group in groups:
            yield from map(
                builder.build, SpanTree(root, group, _unchanged, stale=run.stale).nodes()
            )
            done += len(group.events)
            progress(step, done / total)
    progress(step, 1)


def _sessions(timeline: Timeline) -> dict[str | None, list[TurnGroup]]:
    """Return the sessions that did work. A run with none still gets a span, to say so."""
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


def _unchanged(value: Any) -> Any:
    return value
