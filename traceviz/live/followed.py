"""One trace with every event, for as long as someone is looking at it."""

import asyncio
import time
from collections.abc import Callable
from datetime import UTC, datetime

from traceviz.analysis.report import Diagnosis
from traceviz.limits import MIB
from traceviz.live.diagnoser import Diagnoser
from traceviz.live.pace import Pace
from traceviz.live.reader import MakeTail, Reader
from traceviz.live.waiters import Waiter, new_waiter, resolve
from traceviz.timeline.bodies import Bodies
from traceviz.timeline.events import Event
from traceviz.timeline.stats import Stats, summarize
from traceviz.watch.signature import Signature
from traceviz.watch.source import ByteStore
from traceviz.watch.tail import PIECE_BYTES

_TURN_BYTES = 8 * MIB


class Followed(Reader):
    def __init__(
        self,
        issue_id: str,
        path: str,
        make_tail: MakeTail,
        pace: Pace,
        announce: Callable[["Followed", set[Event]], None],
    ) -> None:
        super().__init__(issue_id, path, make_tail, pace)
        self.viewed_at = time.monotonic()
        self.stale = False
        self.summary: Stats = summarize(self.parser, issue_id, stale=False)
        self._announce = announce
        self._waiters: list[Waiter] = []
        self._wanted = False
        self._task: asyncio.Task[None] | None = None

    def _start_over(self) -> None:
        super()._start_over()
        self._store: ByteStore | None = None
        self._diagnoser: Diagnoser | None = None
        # Later rows are parsed, but have yet to be announced as changed.
        self.rows_announced = 0

    @property
    def progress(self) -> float:
        return self.position / (self.size or 1)

    @property
    def url(self) -> str | None:
        return self.parser.timeline.info.url

    @property
    def bodies(self) -> Bodies:
        """For a trace that has rows."""
        assert self._store is not None
        return self.family.bodies(self._store)

    def may_be_behind(self, signature: Signature | None) -> bool:
        changed = signature is not None and signature != self.signature
        return changed or self.failed or not self.indexed or self.subagents_are_due(0)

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
        """It costs the events since the last."""
        while True:
            diagnoser = self._diagnoser = self._diagnoser or Diagnoser(
                self.parser.timeline, self._pace
            )
            try:
                await diagnoser.catch_up(lambda: self.bodies)
            except Exception:
                # It has missed events. If the file was replaced meanwhile, that is no matter.
                if diagnoser is self._diagnoser:
                    self._diagnoser = None
                    raise
            if diagnoser is self._diagnoser:
                return diagnoser.analysis.diagnosis(None if self.stale else datetime.now(UTC))
            await self.catch_up()

    def stop(self) -> None:
        if self._task is not None:
            self._task.cancel()
        resolve(self._waiters)

    def check_staleness(self) -> None:
        if self.indexed and self.is_stale != self.stale:
            self._publish(set())

    async def _follow(self) -> None:
        while self._wanted:
            self._wanted = False
            waiters, self._waiters = self._waiters, []
            try:
                while await self.take_turn(_TURN_BYTES):
                    self._pace.reader_is_waiting()
            finally:
                resolve(waiters)

    async def _before_piece(self) -> None:
        if self.tail.position > PIECE_BYTES * 2 and not self.indexed:
            await self._pace.give_way()
        if self._store is None:
            self._store = self.tail.open_store()

    async def _after_piece(self) -> None:
        self._announce(self, self._take_changed())

    async def _after_turn(self, *, more: bool) -> None:
        self._publish(self._take_changed())

    def _take_changed(self) -> set[Event]:
        self.rows_announced = len(self.parser.timeline.rows.all)
        return self.parser.take_changed()

    def _publish(self, changed: set[Event]) -> None:
        self.stale = self.indexed and self.is_stale
        self.summary = summarize(self.parser, self.issue_id, stale=self.stale)
        self._announce(self, changed)
