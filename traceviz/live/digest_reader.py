"""Reading a run for its digest."""

import asyncio
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from traceviz.analysis.overview.journal import Journal, Notes
from traceviz.digests.digest import Digest
from traceviz.digests.digest_builder import ROWS_HELD, DigestBuilder
from traceviz.live.follower import MakeTail, RunFollower
from traceviz.live.throttle import Throttle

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
        grew_at = self.run.written_at
        is_growing = grew_at is not None and grew_at - self._began > _FILLING
        now = datetime.now(UTC)
        digest = self.builder.digest_of(self.run, self.error, now, is_growing=is_growing)
        # Further heartbeats do not move the time at which they began.
        active_at = self.run.timeline.active_at
        if digest.beats_since_ms and self._active and self._active[0] == active_at:
            digest.beats_since_ms = self._active[1]
        self._active = active_at, digest.active_ms
        self.digest, self._notes = digest, None

    def note_growth(self) -> None:
        """Mark the run as alive, whatever its lines' times say: it grew since the last reader."""
        self.run.written_at = datetime.now(UTC)
        self.refresh()

    async def _before_piece(self) -> None:
        if not self.is_loaded:
            await self._throttle.wait_for_clients()

    async def _after_piece(self) -> None:
        if self.builder.rows_waiting >= ROWS_HELD:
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
