"""The one place where the time decides anything: is an open turn still running?"""

from datetime import datetime, timedelta

from traceviz.model.stats import TraceStatus
from traceviz.timeline.timeline import Timeline

# Longer than any build or test run that an agent plausibly waits for.
STALE_AFTER = timedelta(hours=6)
# A response is written a block at a time. In real sessions, 999 in 1,000 blocks that follow a
# text come within this time.
RESPONSE_GAP = timedelta(seconds=90)


def is_stale(timeline: Timeline, now: datetime, written_at: datetime | None) -> bool:
    """Return whether the trace was abandoned long ago.

    `written_at` is when the file was last seen to grow. A file's modification time serves only if
    no line has a time, since a copied or downloaded trace is no more alive than its source.
    """
    signs = [time for time in (timeline.last_at, written_at) if time is not None]
    return bool(signs) and now - max(signs) > STALE_AFTER


def may_go_on_until(timeline: Timeline) -> datetime | None:
    """For a run whose last word has no end marked, return when that counts as its answer."""
    turn = timeline.turns.latest
    if turn and turn.open_ended and turn.status == "completed" and turn.end:
        is_unmarked = timeline.sessions[turn.session].turn is turn
        return turn.end + RESPONSE_GAP if is_unmarked else None
    return None


def standing_of(
    timeline: Timeline, *, stale: bool, now: datetime | None
) -> tuple[TraceStatus, str | None]:
    """Return the run's status, and the finer word for how it ended."""
    if timeline.sessions.busy:
        return ("idle", "stale") if stale else ("running", None)
    if now and (until := may_go_on_until(timeline)) and until - 2 * RESPONSE_GAP < now < until:
        return "running", None
    outcome = timeline.sessions.outcome
    if outcome in (None, "cancelled"):
        return "idle", outcome
    return "completed" if outcome == "completed" else "failed", outcome
