"""Working out a digest from a timeline."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import datetime

from traceviz.analysis.actions import Action
from traceviz.analysis.analysis import Analysis
from traceviz.analysis.overview.activity import ActivityTracker
from traceviz.analysis.overview.brief import redacted
from traceviz.analysis.overview.feed import LatestEntries
from traceviz.analysis.overview.journal import Journal, Notes
from traceviz.analysis.rules import hang
from traceviz.analysis.rules.loop import loop_finding
from traceviz.analysis.rules.repeats import Streak
from traceviz.digests.digest import RATE_WINDOW_MS, Digest, FindingCounts, Loop
from traceviz.digests.forks import RequestLog
from traceviz.digests.session_parts import SessionTally
from traceviz.model.events import Event
from traceviz.model.requests import Request
from traceviz.model.times import elapsed_ms, epoch_ms
from traceviz.run import Run
from traceviz.sources.detect_format import detect
from traceviz.timeline.bodies import Bodies
from traceviz.timeline.liveness import STALE_AFTER, may_go_on_until
from traceviz.timeline.search import went_wrong
from traceviz.timeline.timeline import Timeline

# The rules judge events in the order that they ended, which needs the subagents' files as well.
# So a first reading waits for its end, unless it has this many rows.
ROWS_HELD = 5000

# Enough for a shape's findings to be found in a short run, and for late news of a turn's end.
_ROWS_KEPT = 200
_REQUESTS_KEPT = 256
_EVENTS_AT_ONCE = 50


class DigestBuilder:
    """Keeps a digest's figures current. Costs time in the new events.

    If it `trims` the timeline, memory stays flat. If not, its `analysis` gives a whole diagnosis.
    """

    def __init__(self, timeline: Timeline, journal: Journal, *, trims: bool = True) -> None:
        self.feed = LatestEntries()
        self.sessions = SessionTally(timeline)
        self._requests = RequestLog()
        self._timeline = timeline
        self._journal = journal
        self.analysis = Analysis(timeline, self._add_action, trimmed=trims)
        self._trims = trims
        self._requests_seen = self._revisions_seen = 0
        self._activities = ActivityTracker(timeline)
        self._rows_seen = self._dropped = 0
        # Rows that the stats leave out: those that went wrong, and those that will if abandoned.
        self._wrong: set[int] = set()
        self._running: set[int] = set()
        self._recent_tokens: deque[tuple[int, int]] = deque()
        # The tokens already noted for each of the latest requests.
        self._noted: dict[Request, int] = {}
        self._loop: tuple[Streak, int, Loop] | None = None

    @property
    def rows_waiting(self) -> int:
        return self._timeline.rows.count - self._rows_seen

    def add_new_events(self, bodies: Bodies) -> Iterator[None]:
        """Process all that is new. It yields where it can pause."""
        timeline = self._timeline
        new, changed = timeline.rows.since(self._rows_seen), timeline.rows.take_changed()
        self.feed.note(changed, self._rows_seen)
        self._activities.note(new, changed)
        self.sessions.note(new, changed)
        revised, made = timeline.requests.revised, timeline.requests.all
        requests = dict.fromkeys(revised[self._revisions_seen :] + made[self._requests_seen :])
        self._requests.note(requests)
        self._rows_seen = timeline.rows.count
        for event in new:
            if event.kind != "tool_call":
                self._journal.add_event(event)
                self._dropped += _dropped_by(event)
        self._count_errors(changed)
        self._count_recent_tokens(requests)
        events = self.analysis.collect()
        for start in range(0, len(events), _EVENTS_AT_ONCE):
            yield
            self.analysis.digest(events[start : start + _EVENTS_AT_ONCE], bodies)
            self.feed.settle()
        if self._trims:
            timeline.trim(_ROWS_KEPT)
        else:
            self._requests_seen, self._revisions_seen = len(made), len(revised)

    def digest_of(
        self, run: Run, error: str | None, now: datetime, *, is_growing: bool = False
    ) -> Digest:
        """Return the run's digest for the present time, having judged whether it is stale."""
        run.stale, timeline, tail = run.is_stale_now(), self._timeline, run.tail
        digest = Digest(
            stats=run.summary(),
            url=timeline.info.url,
            error=error,
            losses=[] if error else run.losses(),
            stale=run.stale,
            size=run.size,
            modified_ms=run.modified_ms,
            is_growing=is_growing,
        )
        if not error:
            detected = detect(tail.name, tail.signature) if tail.signature else None
            digest.sessions = self.sessions.parts(run.issue_id, tail.name, detected)
        if digest.stats.status == "running" or digest.stats.running_tool_calls:
            digest.valid_until_ms = self._next_change(run, now.timestamp() * 1000)
        self._fill_in(digest, now)
        if beats_ms := elapsed_ms(timeline.active_at, timeline.last_at):
            digest.beats_since_ms = digest.written_ms - beats_ms
        return digest

    def _next_change(self, run: Run, now_ms: float) -> int:
        signs = filter(None, map(epoch_ms, (self._timeline.last_at, run.sign_of_life)))
        stale_at = max(signs, default=now_ms) + STALE_AFTER.total_seconds() * 1000
        answered_at = epoch_ms(may_go_on_until(self._timeline)) or 0
        moments = (at for at in (stale_at, answered_at, *self._hangs_at()) if at >= now_ms)
        return math.ceil(min(moments, default=now_ms)) + 1

    def _fill_in(self, digest: Digest, now: datetime) -> None:
        timeline, stats = self._timeline, digest.stats
        moment = None if digest.stale else now
        findings = self.analysis.findings(moment)
        health = self.analysis.health(moment, findings)
        digest.findings = FindingCounts.of(findings)
        digest.health, digest.band = health.score, health.band
        digest.errors = stats.failed_tool_calls + stats.unfinished_tool_calls + len(self._wrong)
        digest.errors += len(self._running) if digest.stale else 0
        digest.dropped = self._dropped
        digest.last_line_ms = epoch_ms(timeline.last_at) if timeline.is_timed else None
        digest.activity = self._activities.now(stale=digest.stale)
        digest.loop = None if digest.stale else self._ongoing_loop()
        digest.recent_tokens = list(self._recent_tokens)
        if stats.status == "running":
            digest.may_go_on, digest.waits = not timeline.sessions.busy, self._activities.waits()
            calls = (call for it in timeline.sessions.busy for call in it.open_calls.values())
            digest.open_calls = {it.key: it.id for it in calls if it.key and not it.waited_ms}
        opening = stats.workspace, [it.opening for it in digest.sessions[:1]]
        digest.requests = self._requests.packed(ascii(opening))

    def _hangs_at(self) -> Iterator[int]:
        """Yield when each open call will count as hung, in epoch milliseconds."""
        for session in self._timeline.sessions.values():
            for call in session.open_calls.values():
                if began := epoch_ms(call.time):
                    yield began + hang.STILL_RUNNING_MS

    def notes(self, now: datetime | None) -> Notes:
        sessions = self._timeline.sessions.values()
        turns = filter(None, (session.turn for session in sessions))
        answered = [turn for turn in turns if turn.status == "completed" and turn.end_row is None]
        return self._journal.notes(self.analysis.findings(now), answered)

    def _add_action(self, action: Action) -> None:
        self._journal.add_action(action)
        self.feed.add_action(action)

    def _count_errors(self, changed: set[Event]) -> None:
        for event in changed:
            if event.kind == "tool_call":  # The stats count all but a hidden failure.
                (self._wrong.discard if event.outcome == event.status else self._wrong.add)(
                    event.row
                )
            elif event.status is not None and event.kind != "turn_started":
                is_wrong, is_running = went_wrong(event, stale=False), event.status == "running"
                (self._wrong.add if is_wrong else self._wrong.discard)(event.row)
                (self._running.add if is_running else self._running.discard)(event.row)

    def _count_recent_tokens(self, requests: Iterable[Request]) -> None:
        """Sum the last minute's tokens by the second, so even a busy one has few entries."""
        recent, latest = self._recent_tokens, epoch_ms(self._timeline.last_at) or 0
        noted, self._noted = self._noted, dict(list(self._noted.items())[-_REQUESTS_KEPT:])
        for request in requests:
            time, tokens = request.time, request.usage.total - noted.get(request, 0)
            self._noted[request] = request.usage.total
            if tokens and (at := epoch_ms(time)) and at > latest - RATE_WINDOW_MS:
                if recent and recent[-1][0] // 1000 == at // 1000:
                    tokens += recent.pop()[1]
                recent.append((at, tokens))
        while recent and recent[0][0] <= latest - RATE_WINDOW_MS:
            recent.popleft()

    def _ongoing_loop(self) -> Loop | None:
        if (streak := self.analysis.ongoing_loop()) is None:
            return None
        if self._loop is None or self._loop[:2] != (streak, streak.rounds):
            summary = redacted(loop_finding(streak).summary)
            loop = Loop(streak.first.id, summary, epoch_ms(streak.first.time), streak.first.session)
            self._loop = streak, streak.rounds, loop
        return self._loop[2]


def _dropped_by(event: Event) -> int:
    """Return how many updates a notice of loss is for. It begins with the count, unless one."""
    if event.name != "loss" or event.kind != "notification":
        return 0
    count = event.preview.partition(" ")[0].replace(",", "")
    return int(count) if count.isdecimal() else 1
