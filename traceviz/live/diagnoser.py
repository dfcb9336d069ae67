"""One timeline's analysis, fed in short steps so that the server goes on answering."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

from traceviz.analysis.analysis import Analysis
from traceviz.live.pace import Pace
from traceviz.timeline.bodies import Bodies
from traceviz.timeline.events import Event
from traceviz.timeline.fold import Timeline

# A request for rows shares the interpreter with the step that is under way.
_STEP_S = 0.004
_EVENTS_AT_ONCE = 20
# A second pass takes what came during the first. More could chase a busy trace for ever.
_PASSES = 2


class Diagnoser:
    def __init__(self, timeline: Timeline, pace: Pace) -> None:
        self.analysis = Analysis(timeline)
        self._pace = pace
        self._lock = asyncio.Lock()
        self._pending: deque[Event] = deque()
        self._step: asyncio.Future[None] | None = None

    async def catch_up(self, bodies: Callable[[], Bodies]) -> None:
        """Digest what is new. If it is cancelled, the next call goes on from the same place."""
        async with self._lock:
            await self._finish_step()
            await self._digest_pending(bodies)
            for _ in range(_PASSES):
                self._pending.extend(self.analysis.collect())
                await self._digest_pending(bodies)

    async def _digest_pending(self, bodies: Callable[[], Bodies]) -> None:
        while self._pending:
            self._step = asyncio.get_running_loop().run_in_executor(None, self._digest, bodies())
            await self._finish_step()
            if self._pending:
                await self._pace.give_way_to_readers()

    async def _finish_step(self) -> None:
        """A thread cannot be cancelled, so its step outlives a caller that is."""
        if self._step is not None:
            await asyncio.shield(self._step)
            self._step = None

    def _digest(self, bodies: Bodies) -> None:
        pending, until = self._pending, time.monotonic() + _STEP_S
        while pending and time.monotonic() < until:
            count = min(len(pending), _EVENTS_AT_ONCE)
            self.analysis.digest([pending.popleft() for _ in range(count)], bodies)
