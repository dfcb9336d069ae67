"""Whose turn it is to be read. An append never waits, and an enormous trace holds up no other."""

import asyncio
import heapq
from collections import deque
from collections.abc import Callable
from itertools import count

from traceviz.limits import MIB
from traceviz.live.waiters import Waiter, new_waiter, resolve
from traceviz.live.watched import Watched

_TURN_BYTES = 2 * MIB
# A busy trace is read this often, so that many lines share the cost of one reading.
_APPENDS_S = 0.15
_MAX_BEGUN = 8
# Of the traces that have not grown lately, so many keep their surveys: with an open turn, and not.
_OPEN_KEPT, _SURVEYS_KEPT = 200, 32


class Surveyor:
    """`announce` is called whenever a trace has a new digest."""

    def __init__(self, announce: Callable[[Watched], None]) -> None:
        self._announce = announce
        # The traces that are waiting or being read, and whether each has been asked for since.
        self._busy: dict[Watched, bool] = {}
        self._waiters: dict[Watched, list[Waiter]] = {}
        # Those with no survey, the newest first; and those that are partly read, in turn.
        self._unread: list[tuple[int, int, Watched]] = []
        self._begun: deque[Watched] = deque()
        self._order = count()
        self._has_work = asyncio.Event()
        self._surveyed: set[Watched] = set()
        self._tasks = {
            asyncio.create_task(self._work(prefers_new)) for prefers_new in (True, False)
        }

    @property
    def surveyed(self) -> set[Watched]:
        """The traces that have a parser, and so are cheap to keep current."""
        return self._surveyed

    def wake(self, trace: Watched) -> None:
        """Look at the trace soon."""
        if trace in self._busy:
            self._busy[trace] = True
            return
        self._busy[trace] = False
        if trace.survey is not None and trace.survey.indexed:
            task = asyncio.create_task(self._follow(trace))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        else:
            heapq.heappush(self._unread, (-trace.modified_ms, next(self._order), trace))
            self._has_work.set()

    def caught_up(self, trace: Watched) -> Waiter:
        """Done once everything that is in the file now has been read."""
        self.wake(trace)
        return new_waiter(self._waiters.setdefault(trace, []))

    def drop(self, trace: Watched) -> None:
        self._busy.pop(trace, None)
        self._surveyed.discard(trace)
        resolve(self._waiters.pop(trace, ()))

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for trace in self._surveyed - self._busy.keys():
            trace.save()
        for trace in list(self._busy):
            self.drop(trace)

    def let_idle_ones_rest(self) -> None:
        if len(self._surveyed) <= _SURVEYS_KEPT:
            return
        idle = [it for it in self._surveyed if it not in self._busy and not it.is_at_work]
        idle.sort(key=lambda it: it.modified_ms, reverse=True)
        is_open = [it for it in idle if it.summary.status == "running"]
        others = [it for it in idle if it.summary.status != "running"]
        for trace in (*is_open[_OPEN_KEPT:], *others[_SURVEYS_KEPT:]):
            trace.rest()
            self._surveyed.remove(trace)

    async def _work(self, prefers_new: bool) -> None:
        while True:
            may_begin = self._unread and len(self._begun) < _MAX_BEGUN
            if may_begin and (prefers_new or not self._begun):
                trace = heapq.heappop(self._unread)[2]
            elif self._begun:
                trace = self._begun.popleft()
            else:
                self._has_work.clear()
                await self._has_work.wait()
                continue
            if trace in self._busy and not await self._take_turn(trace):
                trace.save()
                self._finish(trace)
                self.let_idle_ones_rest()

    async def _follow(self, trace: Watched) -> None:
        if not await self._take_turn(trace):
            await asyncio.sleep(_APPENDS_S)
            self._finish(trace)

    async def _take_turn(self, trace: Watched) -> bool:
        """Say whether more is left, in which case the trace is queued for it."""
        if trace not in self._busy:
            return False
        self._busy[trace], waiters, before = False, self._waiters.pop(trace, []), trace.digest
        try:
            more = await trace.take_turn(_TURN_BYTES)
        except Exception as error:
            trace.fail(error)
            more = False
        if more and trace in self._busy:
            self._waiters.setdefault(trace, []).extend(waiters)
            self._begun.append(trace)
            self._has_work.set()
            return True
        if trace.digest is not before and trace in self._busy:
            self._announce(trace)
        resolve(waiters)
        return False

    def _finish(self, trace: Watched) -> None:
        if trace not in self._busy:
            return
        (self._surveyed.add if trace.survey else self._surveyed.discard)(trace)
        if self._busy.pop(trace):
            self.wake(trace)
