"""Which run is read next. An append never waits, and an enormous run holds up no other."""

import asyncio
import heapq
from collections import deque
from collections.abc import Callable
from itertools import count

from traceviz.limits import MIB
from traceviz.live.follower import Waiter, new_waiter, resolve
from traceviz.live.listed_run import ListedRun

_READ_BYTES = 2 * MIB
# A busy run is read this often, so that many lines share the cost of one reading.
_APPENDS_S = 0.15
_MAX_BEGUN = 8
# Of the runs that have not grown lately, so many keep their readers: with an open turn, and not.
_OPEN_KEPT, _READERS_KEPT = 200, 32


class ReadScheduler:
    """Reads runs for their digests, a slice at a time, and calls `announce` with each new one."""

    def __init__(self, announce: Callable[[ListedRun], None]) -> None:
        self._announce = announce
        # The runs that are waiting or being read, and whether each has been asked for since.
        self._busy: dict[ListedRun, bool] = {}
        self._waiters: dict[ListedRun, list[Waiter]] = {}
        # Those with no reader, the newest first; and those that are partly read, in turn.
        self._unread: list[tuple[int, int, ListedRun]] = []
        self._begun: deque[ListedRun] = deque()
        self._order = count()
        self._has_work = asyncio.Event()
        # The runs that have a reader, and so are cheap to keep current.
        self.with_readers: set[ListedRun] = set()
        self._tasks = {
            asyncio.create_task(self._work(prefers_new)) for prefers_new in (True, False)
        }

    def wake(self, listed: ListedRun) -> None:
        """Have the run read soon."""
        if listed in self._busy:
            self._busy[listed] = True
            return
        self._busy[listed] = False
        if listed.reader is not None and listed.reader.is_loaded:
            task = asyncio.create_task(self._follow(listed))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        else:
            heapq.heappush(self._unread, (-listed.modified_ms, next(self._order), listed))
            self._has_work.set()

    def caught_up(self, listed: ListedRun) -> Waiter:
        """Return a future that is done once everything that is in the file now has been read."""
        self.wake(listed)
        return new_waiter(self._waiters.setdefault(listed, []))

    def drop(self, listed: ListedRun) -> None:
        self._busy.pop(listed, None)
        self.with_readers.discard(listed)
        resolve(self._waiters.pop(listed, ()))

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for listed in self.with_readers - self._busy.keys():
            listed.save()
        for listed in list(self._busy):
            self.drop(listed)

    def release_idle_readers(self) -> None:
        if len(self.with_readers) <= _READERS_KEPT:
            return
        idle = [it for it in self.with_readers if it not in self._busy and not it.is_active]
        idle.sort(key=lambda it: it.modified_ms, reverse=True)
        is_open = [it for it in idle if it.summary.status == "running"]
        others = [it for it in idle if it.summary.status != "running"]
        for listed in (*is_open[_OPEN_KEPT:], *others[_READERS_KEPT:]):
            listed.release_reader()
            self.with_readers.remove(listed)

    async def _work(self, prefers_new: bool) -> None:
        while True:
            may_begin = self._unread and len(self._begun) < _MAX_BEGUN
            if may_begin and (prefers_new or not self._begun):
                listed = heapq.heappop(self._unread)[2]
            elif self._begun:
                listed = self._begun.popleft()
            else:
                self._has_work.clear()
                await self._has_work.wait()
                continue
            if listed in self._busy and not await self._read_some(listed):
                listed.save()
                self._finish(listed)
                self.release_idle_readers()

    async def _follow(self, listed: ListedRun) -> None:
        if not await self._read_some(listed):
            await asyncio.sleep(_APPENDS_S)
            self._finish(listed)

    async def _read_some(self, listed: ListedRun) -> bool:
        """Read a slice, and return whether more is left, in which case the run is queued again."""
        if listed not in self._busy:
            return False
        self._busy[listed], waiters, before = False, self._waiters.pop(listed, []), listed.digest
        try:
            more = await listed.read_some(_READ_BYTES)
        except Exception as error:
            listed.fail(error)
            more = False
        if more and listed in self._busy:
            self._waiters.setdefault(listed, []).extend(waiters)
            self._begun.append(listed)
            self._has_work.set()
            return True
        if listed.digest is not before and listed in self._busy:
            self._announce(listed)
        resolve(waiters)
        return False

    def _finish(self, listed: ListedRun) -> None:
        if listed not in self._busy:
            return
        (self.with_readers.add if listed.reader else self.with_readers.discard)(listed)
        if self._busy.pop(listed):
            self.wake(listed)
