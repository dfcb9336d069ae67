"""A run with every event in memory, for as long as someone is looking at it."""

import asyncio
import time
from collections.abc import Callable
from datetime import UTC, datetime

from traceviz.limits import MIB
from traceviz.live.diagnoser import Diagnoser
from traceviz.live.follower import MakeTail, RunFollower, Waiter, new_waiter, resolve
from traceviz.live.throttle import Throttle
from traceviz.model.diagnosis import Diagnosis
from traceviz.model.events import Event
from traceviz.model.stats import Stats
from traceviz.sources.signature import Signature
from traceviz.sources.tail import PIECE_BYTES, PathTail
from traceviz.timeline.liveness import standing_of

_READ_BYTES = 8 * MIB
# Enough for the first screen. The rest, and the analysis, wait while a page loads.
_FIRST_BYTES = 2 * PIECE_BYTES


class LiveRun(RunFollower):
    """Follows a run in a task of its own, and calls `announce` with the events that change."""

    def __init__(
        self,
        issue_id: str,
        make_tail: MakeTail,
        throttle: Throttle,
        announce: Callable[["LiveRun", set[Event]], None],
    ) -> None:
        super().__init__(issue_id, make_tail, throttle)
        self.viewed_at = time.monotonic()
        self.summary: Stats = self.run.summary()
        self._announce = announce
        self._waiters: list[Waiter] = []
        self._wanted = False
        self._task: asyncio.Task[None] | None = None

    def _start_over(self) -> None:
        super()._start_over()
        if isinstance(self.run.tail, PathTail):
            self.run.tail.hold_open()
        self._diagnoser = Diagnoser(self.run, self._throttle)
        # Later rows are parsed, but have yet to be announced as changed.
        self.rows_announced = 0

    def may_be_behind(self, signature: Signature | None) -> bool:
        changed = signature is not None and signature != self.signature
        return changed or self.failed or not self.is_loaded or self.subagents_are_due(0)

    def wake(self) -> None:
        """Look at the file soon."""
        self._wanted = True
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._follow())

    async def catch_up(self) -> None:
        """Return once everything that is in the file now has been read."""
        waiter = new_waiter(self._waiters)
        self.wake()
        await waiter

    async def diagnosis(self) -> Diagnosis:
        """Return findings and scores. Costs time in the events added since the last call."""
        while True:
            diagnoser = self._diagnoser
            try:
                diagnosis = await diagnoser.diagnosis()
            except Exception:
                if diagnoser is self._diagnoser:  # If the file was replaced, it is no matter.
                    raise
            if diagnoser is self._diagnoser:
                return diagnosis
            await self.catch_up()

    def stop(self) -> None:
        if self._task is not None:
            self._task.cancel()
        resolve(self._waiters)

    def check_clock(self) -> None:
        """Announce what time alone has changed: it went stale, or its last word is its answer."""
        if not self.is_loaded:
            return
        status, _ = standing_of(self.run.timeline, stale=self.run.stale, now=datetime.now(UTC))
        if self.run.is_stale_now() != self.run.stale or status != self.summary.status:
            self._publish(set())

    async def _follow(self) -> None:
        while self._wanted:
            self._wanted = False
            waiters, self._waiters = self._waiters, []
            try:
                while await self.read_some(_READ_BYTES):
                    self._throttle.note_request()
            finally:
                resolve(waiters)

    async def _before_piece(self) -> None:
        if self.run.position >= _FIRST_BYTES and not self.is_loaded:
            await self._throttle.wait_for_page_load()

    async def _after_piece(self) -> None:
        self._announce(self, self._take_changed())
        if self.run.position > _FIRST_BYTES:
            await self._diagnoser.keep_up()

    async def _after_read(self, *, more: bool) -> None:
        self._publish(self._take_changed())

    def _take_changed(self) -> set[Event]:
        self.rows_announced = len(self.run.timeline.rows.all)
        return self.run.parser.take_changed()

    def _publish(self, changed: set[Event]) -> None:
        self.run.stale = self.is_loaded and self.run.is_stale_now()
        self.summary = self.run.summary()
        self._announce(self, changed)
