"""What each tool answers. These are the commands' own answers, redacted and cut into pages."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from traceviz.errors import TracevizError
from traceviz.history.entries import RunEntry
from traceviz.history.filters import Filters
from traceviz.history.history import History
from traceviz.history.lessons.report import Lesson, lessons
from traceviz.history.search.query import search
from traceviz.history.search.results import FoundRun
from traceviz.history.usage.report import usage
from traceviz.mcp.pages import PAGE_CHARS, page, result
from traceviz.mcp.redacting import redacted_fields, redacted_run, redactor_of
from traceviz.model.events import Event, with_nested
from traceviz.run import Run
from traceviz.text import mend, one_line, printable
from traceviz.timeline.plain_text import line_of
from traceviz.timeline.search import text_of, went_wrong

_MATCHES, _EXAMPLES, _WEEKS = 3, 2, 8
_AROUND_CHARS = 100


def runs_found(history: History, text: str, filters: Filters, window: range) -> str:
    found = search(history, text, filters, window.stop, _MATCHES)
    entries = {run.issue_id: run for run in history.runs()}
    runs = (_found_run(it, entries[it.issue_id], text) for it in found.runs[window.start :])
    return page("runs", runs, window.start, found.total)


def _found_run(found: FoundRun, entry: RunEntry, text: str) -> Any:
    """A snippet can lie inside a long secret, so it is cut anew from the redacted event."""
    redact = redactor_of(entry)
    if text:
        run, matches = Run.open(entry.path), []
        for match in found.matches:
            event = _event(run, match.event_id)
            whole = one_line(redact(mend(text_of(event, run.bodies.of(event)))))
            matches.append(replace(match, snippet=_around(whole, one_line(text)), highlight=None))
        return redacted_fields(replace(found, matches=[]), redact) | {"matches": matches}
    return redacted_fields(found, redact)


def _around(whole: str, text: str) -> str:
    """Return the text in its surroundings, or the start of the whole if it was redacted away."""
    place = max(0, whole.lower().find(text.lower()))
    start, stop = max(0, place - _AROUND_CHARS), place + len(text) + _AROUND_CHARS
    return f"{'…' if start else ''}{whole[start:stop]}{'…' if stop < len(whole) else ''}"


def findings_of(entry: RunEntry, window: range) -> str:
    run = redacted_run(entry)
    diagnosis, stats = run.diagnosis(), run.summary()
    about = {
        "issueId": entry.issue_id,
        "title": stats.title,
        "status": stats.outcome or stats.status,
        "events": stats.total_events,
        "totalTokens": stats.token_usage.total_tokens,
        "health": diagnosis.health.score,
    }
    findings = diagnosis.findings
    return page(
        "findings", findings[window.start : window.stop], window.start, len(findings), run=about
    )


def events_of(entry: RunEntry, window: range, from_event: str, *, errors_only: bool) -> str:
    run = redacted_run(entry)
    events = list(with_nested(run.events))
    if from_event:
        events = events[events.index(_event(run, from_event)) :]
    if errors_only:
        events = [event for event in events if went_wrong(event, stale=run.stale)]
    shown = events[window.start : window.stop]
    lines = (line_of(event, run.bodies, run.stale).strip() for event in shown)
    return page("events", lines, window.start, len(events))


def content_of(entry: RunEntry, event_id: str, offset: int) -> str:
    run = redacted_run(entry)
    event = _event(run, event_id)
    text = printable(text_of(event, run.bodies.of(event)).replace("\0", "\n")).strip()
    stop = offset + PAGE_CHARS // 2
    quoted = {"event": line_of(event, run.bodies, run.stale).strip(), "text": text[offset:stop]}
    return result(quoted, total=len(text), nextOffset=stop if stop < len(text) else None)


def _event(run: Run, event_id: str) -> Event:
    try:
        return run.timeline.rows.find(event_id)
    except (ValueError, IndexError):
        raise TracevizError(f"the run has no event {event_id[:40]!r}") from None


def usage_of(history: History, filters: Filters, by: str, window: range) -> str:
    report, entries = usage(history, filters, by), {run.issue_id: run for run in history.runs()}

    def rows() -> Iterator[Any]:
        for row in report.rows[window.start : window.stop]:
            if by == "run":
                yield redacted_fields(row, redactor_of(entries[row.key])) | {"key": row.key}
            else:
                yield redacted_fields(row)

    about = {"totals": report.totals, "unpricedModels": redacted_fields(report.unpriced_models)}
    return page("rows", rows(), window.start, len(report.rows), **about)


def lessons_of(history: History, filters: Filters, window: range) -> str:
    report, entries = (
        lessons(history, filters, window.stop),
        {it.issue_id: it for it in history.runs()},
    )

    def brief(lesson: Lesson) -> Any:
        fields = replace(
            lesson, examples=lesson.examples[:_EXAMPLES], weekly=lesson.weekly[-_WEEKS:]
        )
        for example in lesson.examples:
            fields = redacted_fields(fields, redactor_of(entries[example.issue_id]))
        return fields

    return page("lessons", map(brief, report.lessons[window.start :]), window.start, report.total)
