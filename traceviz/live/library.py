"""Every trace of a catalog, kept current by polling and, sooner, by notifications."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress

from traceviz.live.catalogs import Catalog
from traceviz.live.followed import Followed
from traceviz.live.pace import Pace
from traceviz.timeline.events import Event
from traceviz.transcripts.folders import Found
from traceviz.watch.notifications import notify_changes

_log = logging.getLogger("traceviz")

POLL_S = 0.5
# Long enough that a reload or a reconnection finds the events still there.
KEEP_EVENTS_S = 30.0
_LIST_WAITS_S = 1.5

# Gets the issue id and the events that changed, which may be none. It must not block.
Listener = Callable[[str, set[Event]], None]


class Library:
    def __init__(self, catalog: Catalog, *, poll: bool = False) -> None:
        self.traces: dict[str, Followed] = {}
        self.error: str | None = None
        self.keep_events_s = KEEP_EVENTS_S
        self.catalog = catalog
        # Each runs for as long as the watching does.
        self.companions: list[Callable[[], Coroutine[None, None, None]]] = []
        self._poll = poll
        self._listeners: set[Listener] = set()
        self._viewers: Counter[str] = Counter()
        self._by_path: dict[str, Followed] = {}
        self._tasks: list[asyncio.Task[None]] = []

    def start(self) -> None:
        """Begin watching, unless that is under way. An app mounted in another has no lifespan."""
        if self._tasks and not self._tasks[0].done():
            return
        self.pace = Pace()
        self._sweeping = asyncio.Lock()
        self._sweep_soon = asyncio.Event()
        self.traces, self._by_path = {}, {}
        self._tasks = [asyncio.create_task(self._keep_sweeping())]
        self._tasks += [asyncio.create_task(companion()) for companion in self.companions]
        for folder in [] if self._poll else self.catalog.watched:
            changes = notify_changes(folder, self.catalog.recursive, self._changed)
            self._tasks.append(asyncio.create_task(changes))

    async def stop(self) -> None:
        for trace in self.traces.values():
            trace.stop()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        self._listeners.add(listener)
        try:
            yield
        finally:
            self._listeners.discard(listener)

    @contextmanager
    def viewing(self, issue_id: str) -> Iterator[None]:
        """Keep the trace's events in memory meanwhile, even if it has yet to appear."""
        self._viewers[issue_id] += 1
        if issue_id in self.traces:
            self.traces[issue_id].view()
        try:
            yield
        finally:
            self._viewers -= Counter([issue_id])
            if issue_id in self.traces and self.traces[issue_id].has_events:
                self.traces[issue_id].view()  # The time until its release counts from now.

    async def find(self, issue_id: str) -> Followed | None:
        if issue_id not in self.traces:
            await self.sweep()
        return self.traces.get(issue_id)

    async def current(self) -> list[Followed]:
        """The traces, newest first, after a short wait for those that are still being read."""
        if changed := await self.sweep():
            with suppress(TimeoutError):
                async with asyncio.timeout(_LIST_WAITS_S):
                    await asyncio.gather(*(trace.catch_up() for trace in changed))
        return self.newest_first()

    def newest_first(self) -> list[Followed]:
        return sorted(self.traces.values(), key=lambda trace: (-trace.modified_ms, trace.issue_id))

    async def sweep(self) -> list[Followed]:
        """Compare the catalog with what is known, and give back the traces that are behind."""
        async with self._sweeping:
            found = await self._scan()
            for issue_id, trace in list(self.traces.items()):
                if issue_id not in found or found[issue_id].path != trace.path:
                    self._drop(trace)
            behind = []
            for run in sorted(found.values(), key=lambda run: -run.modified_ns):
                trace = self.traces.get(run.id) or self._add(run.id, run.path)
                if trace.may_be_behind(run.signature):
                    trace.wake()
                    behind.append(trace)
            return behind

    async def _scan(self) -> dict[str, Found]:
        try:
            found = await asyncio.to_thread(self.catalog.scan)
        except OSError as error:
            if self.error != str(error):
                _log.warning("%s", error)
            self.error = str(error)
            return {}
        self.error = None
        return found

    def _add(self, issue_id: str, path: str) -> Followed:
        trace = Followed(issue_id, path, self.catalog.tail, self._tell, self.pace)
        self.traces[issue_id] = self._by_path[path] = trace
        if issue_id in self._viewers:
            trace.view()
        return trace

    def _drop(self, trace: Followed) -> None:
        trace.stop()
        del self.traces[trace.issue_id]
        self._by_path.pop(trace.path, None)
        self._tell(trace.issue_id, set())

    def _tell(self, issue_id: str, changed: set[Event]) -> None:
        for listener in self._listeners:
            listener(issue_id, changed)

    def _changed(self, paths: set[str]) -> None:
        for path in paths:
            if path in self._by_path:
                self._by_path[path].wake()
            else:
                self._sweep_soon.set()

    async def _keep_sweeping(self) -> None:
        while True:
            started = time.monotonic()
            self._sweep_soon.clear()
            await self.sweep()
            self._tidy()
            # However busy the folder is with other files, sweeping gets a tenth of the time.
            await asyncio.sleep(min(POLL_S, 9 * (time.monotonic() - started)))
            with suppress(TimeoutError):
                async with asyncio.timeout(started + POLL_S - time.monotonic()):
                    await self._sweep_soon.wait()

    def _tidy(self) -> None:
        expired = time.monotonic() - self.keep_events_s
        for issue_id, trace in self.traces.items():
            if trace.viewed_at and trace.viewed_at < expired and issue_id not in self._viewers:
                trace.release()
            if trace.summary.status == "running":
                trace.check_staleness()
