"""The one place where the time decides anything: is an open turn still running?"""

from datetime import datetime, timedelta

from traceviz.model.stats import TraceStatus
from traceviz.timeline.timeline import Timeline

# Longer than any build or test run that an agent plausibly waits for.
STALE_AFTER = timedelta(hours=6)


def is_stale(timeline: Timeline, now: datetime, written_at: datetime | None) -> bool:
    """Return whether the trace was abandoned long ago.

    `written_at` is when the file was last seen to grow. A file's modification time serves only if
    no line has a time, since a copied or downloaded trace is no more alive than its source.
    """
    signs = [time for time in (timeline.last_at, written_at) if time is not None]
    return bool(signs) and now - max(signs) > STALE_AFTER


def status_of(timeline: Timeline, *, stale: bool) -> TraceStatus:
    if timeline.sessions.busy:
        return "idle" if stale else "running"
    outcome = timeline.sessions.outcome
    if outcome is None:
        return "idle"
    return "completed" if outcome == "completed" else "failed"
