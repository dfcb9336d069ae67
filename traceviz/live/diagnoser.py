"""A viewed run's analysis, done in short steps so that the server goes on answering."""

import asyncio
import time
from collections import deque
from contextlib import suppress

from traceviz.live.throttle import Throttle
from traceviz.model.diagnosis import Diagnosis
from traceviz.model.events import Event
from traceviz.run import Run
from traceviz.timeline.bodies import Bodies
from traceviz.timeline.recent_updates import RecentUpdates

# A request for rows shares the interpreter with the step that is under way.
_STEP_S = 0.004
_EVENTS_AT_ONCE = 20
# A second pass takes what came during the first. More could chase a busy run for ever.
_PASSES = 2


class Diagnoser:
    """Feeds a run's analysis in a thread. Kept up during the reading, it spares a decoding."""

    def __init__(self, run: Run, throttle: Throttle) -> None:
        self._run = run
        # The analysis is slow to import, so it is made later. What it needs is held from now on.
        run.timeline.recent = run.timeline.recent or RecentUpdates()
        self._throttle = throttle
        self._lock = asyncio.Lock()
        self._pending: deque[Event] = deque()
        self._step: asyncio.Future[None] | None = None

    async def keep_up(self) -> None:
        """Analyse what a long reading has left behind it. An error is left for `diagnosis`."""
        if not self._lock.locked() and (before := self._run.analysis_due()):
            async with self._lock:
                with suppress(Exception):
                    await self._digest(before, waits_for_clients=False)

    async def diagnosis(self) -> Diagnosis:
        """Return the run's diagnosis. If cancelled, the next call goes on from the same place."""
        async with self._lock:
            for _ in range(_PASSES):
                await self._digest(None, waits_for_clients=True)
            return self._run.diagnosis()

    async def _digest(self, before: int | None, *, waits_for_clients: bool) -> None:
        try:
            await self._finish_step()
            if not self._pending:
                self._pending.extend(self._run.analysis.collect(before))
            while self._pending:
                loop = asyncio.get_running_loop()
                self._step = loop.run_in_executor(None, self._digest_some, self._run.bodies)
                await self._finish_step()
                if self._pending and waits_for_clients:
                    await self._throttle.wait_for_clients()
        except Exception:
            # It has missed events, so the next try begins again.
            del self._run.analysis
            self._pending, self._step = deque(), None
            raise

    async def _finish_step(self) -> None:
        """Wait for the step under way. A thread cannot be cancelled, so it outlives its caller."""
        if self._step is not None:
            await asyncio.shield(self._step)
            self._step = None

    def _digest_some(self, bodies: Bodies) -> None:
        pending, until = self._pending, time.monotonic() + _STEP_S
        while pending and time.monotonic() < until:
            count = min(len(pending), _EVENTS_AT_ONCE)
            self._run.analysis.digest([pending.popleft() for _ in range(count)], bodies)
