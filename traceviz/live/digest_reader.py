"""Reading a run for its digest."""

import asyncio
import math
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from traceviz.analysis.overview.journal import Journal, Notes
from traceviz.live.digest import Digest
from traceviz.live.digest_builder import DigestBuilder
from traceviz.live.follower import MakeTail, RunFollower
from traceviz.live.throttle import Throttle
from traceviz.model.times import elapsed_ms, epoch_ms
from traceviz.sources.detect_format import detect
from traceviz.timeline.liveness import STALE_AFTER, may_go_on_until

# The rules judge events in the order that they ended, which needs the subagents' files as well.
# So a first reading waits for its end, unless it has this many rows.
_ROWS_HELD = 5000
_STEP_S = 0.004
# A new file that grows only for so long was being copied or imported.
_FILLING = timedelta(seconds=2)


class DigestReader(RunFollower):
    """Follows a run and keeps `digest` current. It holds only the run's latest events."""

    def __init__(
        self,
        issue_id: str,
        make_tail: MakeTail,
        throttle: Throttle,
        make_journal: Callable[[], Journal] = Journal,
    ) -> None:
        # The latest. It stands while a file that was replaced is read again.
        self.digest: Digest | None = None
        self._make_journal = make_journal
        self._began = datetime.now(UTC)
        super().__init__(issue_id, make_tail, throttle)

    def _start_over(self) -> None:
        super()._start_over()
        self.builder = DigestBuilder(self.run.timeline, self._make_journal())
        self._notes: Notes | None = None
        # The time of the latest line that was no heartbeat, as written and by our clock.
        self._active: tuple[datetime | None, int] | None = None

    @property
    def notes(self) -> Notes:
        if self._notes is None:
            now = None if self.run.is_stale_now() else datetime.now(UTC)
            self._notes = self.builder.notes(now)
        return self._notes

    def refresh(self) -> None:
        """Make the digest anew, for the present time."""
        now, run = datetime.now(UTC), self.run
        run.stale = run.is_stale_now()
        digest = Digest(
            stats=run.summary(),
            url=run.timeline.info.url,
            error=self.error,
            losses=[] if self.error else run.losses(),
            stale=run.stale,
            size=run.size,
            modified_ms=run.modified_ms,
            is_growing=run.written_at is not None and run.written_at - self._began > _FILLING,
        )
        if not self.error:
            detected = detect(self.path, self.signature) if self.signature else None
            digest.sessions = self.builder.sessions.parts(self.issue_id, self.path, detected)
        if digest.stats.status == "running" or digest.stats.running_tool_calls:
            digest.valid_until_ms = self._next_change(now.timestamp() * 1000)
        self.digest, self._notes = self.builder.fill_in(digest, now), None
        digest.beats_since_ms = self._beats_since(digest)

    def _beats_since(self, digest: Digest) -> int | None:
        """Return when the heartbeats at the end began. Further ones do not move that time."""
        timeline = self.run.timeline
        if not (beats_ms := elapsed_ms(timeline.active_at, timeline.last_at)):
            self._active = timeline.active_at, digest.written_ms
            return None
        if self._active is None or self._active[0] != timeline.active_at:
            self._active = timeline.active_at, digest.written_ms - beats_ms
        return self._active[1]

    def note_growth(self) -> None:
        """Mark the run as alive, whatever its lines' times say: it grew since the last reader."""
        self.run.written_at = datetime.now(UTC)
        self.refresh()

    def _next_change(self, now_ms: float) -> int | None:
        signs = filter(None, map(epoch_ms, (self.run.timeline.last_at, self.run.sign_of_life)))
        stale_at = max(signs, default=now_ms) + STALE_AFTER.total_seconds() * 1000
        answered_at = epoch_ms(may_go_on_until(self.run.timeline)) or 0
        moments = (at for at in (stale_at, answered_at, *self.builder.hangs_at()) if at >= now_ms)
        return math.ceil(min(moments, default=now_ms)) + 1

    async def _before_piece(self) -> None:
        if not self.is_loaded:
            await self._throttle.wait_for_clients()

    async def _after_piece(self) -> None:
        if self.builder.rows_waiting >= _ROWS_HELD:
            await self._update_builder()

    async def _after_read(self, *, more: bool) -> None:
        if not more:
            await self._update_builder()
            self.refresh()

    async def _update_builder(self) -> None:
        if self.run.parser.agent is None or self.failed:
            return
        until = time.monotonic() + _STEP_S
        for _ in self.builder.add_new_events(self.run.bodies):
            if time.monotonic() > until:
                await asyncio.sleep(0)
                until = time.monotonic() + _STEP_S
