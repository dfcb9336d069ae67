"""The rows of the overview, and which runs need a person: the waiting, looping and silent."""

from collections.abc import Collection, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from traceviz.analysis.overview.activity import Waiting
from traceviz.analysis.overview.brief import brief
from traceviz.digests.digest import Digest, FindingCounts
from traceviz.live.digested_run import DigestedRun
from traceviz.model.stats import TITLE_CHARS
from traceviz.model.times import iso_time_of
from traceviz.text import one_line, roughly

SILENT_AFTER_S = 90.0
Status = Literal[
    "running", "completed", "failed", "cancelled", "stale", "idle", "reading", "unreadable"
]


class Attention(Struct, rename="camel"):
    """One reason that a run needs a person."""

    kind: Literal["waiting", "loop", "silent"]
    reason: str
    since: str | None
    event_id: str | None


def wait_in_copy(digest: Digest, copy: Digest) -> Waiting | None:
    """Return a wait that only a copy records, as a hook does for permission, unless it is over."""
    own = {part.key for part in digest.sessions}
    shared = {part.session for part in copy.sessions if part.key in own}
    for wait in (it for it in copy.waits if it.session in shared):
        event_id = digest.open_calls.get(wait.call_key or "")
        if event_id or (digest.last_line_ms or 0) <= (wait.since_ms or 0):
            return replace(wait, event_id=event_id)
    return None


def attention_for(
    digest: Digest,
    wait: Waiting | None,
    elsewhere: Collection[str | None],
    now_ms: int,
    silent_after_s: float,
) -> list[Attention]:
    """Return why a running run needs a person, but not for the sessions listed `elsewhere`.

    A wait is first, since nothing happens until it ends; then a loop, which can be silent too.
    """
    found = []
    if wait:
        reason = f"Waiting on {wait.awaited}."
        found.append(Attention("waiting", reason, iso_time_of(wait.since_ms), wait.event_id))
    if (loop := digest.loop) and loop.session not in elsewhere:
        found.append(Attention("loop", loop.summary, iso_time_of(loop.since_ms), loop.event_id))
    owes_a_line = not (wait or digest.may_go_on)
    if owes_a_line and (quiet_ms := now_ms - digest.active_ms) >= 1000 * silent_after_s:
        activity = digest.activity
        reason = f"No line for {roughly(quiet_ms)}, waiting on {awaited_by(digest)}."
        event_id = activity.event_id if activity else None
        found.append(Attention("silent", reason, iso_time_of(digest.active_ms), event_id))
    return found


def awaited_by(digest: Digest) -> str:
    """Return what a silent run waits on: its open call, or else the model."""
    return (digest.activity and digest.activity.awaited) or "the model"


class Row(Struct, rename="camel", kw_only=True, gc=False):
    """One run as the overview shows it. What is not known is None."""

    issue_id: str
    identifier: str
    title: str | None = None
    agent: str | None = None
    model: str | None = None
    project: str | None = None
    workspace: str | None = None
    branch: str | None = None
    # The ids of the listed run that it was forked or continued from, and of its other files.
    forked_from: str | None = None
    copies: Sequence[str] = ()
    status: Status
    attention: Attention | None = None
    started_at: str | None = None
    # When it last had a line, and how long ago that was.
    updated_at: str | None = None
    age_ms: int | None = None
    turns: int | None = None
    tokens: int | None = None
    cost_usd: float | None = None
    cost_is_estimate: bool = False
    errors: int | None = None
    health: int | None = None
    health_band: str | None = None
    findings: FindingCounts | None = None
    # What it is doing or last did, or why it cannot be read; and the event that this is about.
    activity: str | None = None
    event_id: str | None = None


def row_of(listed: DigestedRun) -> Row:
    """Return a run's row, without what depends on the present time."""
    if (digest := listed.digest) is None:
        return Row(issue_id=listed.issue_id, identifier=one_line(listed.issue_id), status="reading")
    stats, activity = digest.stats, digest.activity
    row = Row(
        issue_id=listed.issue_id,
        identifier=brief(stats.identifier),
        title=stats.title and brief(stats.title, TITLE_CHARS - 1),
        agent=stats.agent and brief(stats.agent),
        model=stats.model and brief(stats.model),
        project=stats.project and brief(stats.project),
        workspace=stats.workspace and brief(stats.workspace),
        branch=stats.branch and brief(stats.branch),
        status=_status(digest),
        started_at=stats.started_at,
        updated_at=iso_time_of(digest.active_ms or None),
    )
    if digest.error:
        row.activity = one_line(digest.error)
        return row
    row.turns, row.tokens = stats.total_turns, stats.token_usage.total_tokens
    row.cost_usd, row.cost_is_estimate = stats.cost_usd, stats.cost_is_estimate
    row.errors, row.health, row.health_band = digest.errors, digest.health, digest.band
    row.findings = digest.findings
    if activity:
        row.activity, row.event_id = activity.text, activity.event_id
    return row


def activity_at(digest: Digest, wait: Waiting | None, now_ms: int) -> str | None:
    """Return what a run is doing, such as "running `pytest` for 4 min"."""
    activity = wait.activity if wait else digest.activity
    if activity is None or activity.since_ms is None:
        return activity.text if activity else None
    return f"{activity.text} for {roughly(max(0, now_ms - activity.since_ms))}"


def _status(digest: Digest) -> Status:
    if digest.error:
        return "unreadable"
    if digest.stats.outcome == "cancelled":
        return "cancelled"
    return "stale" if digest.stats.outcome == "stale" else digest.stats.status
