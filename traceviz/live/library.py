"""Every trace of a catalog, kept current by polling and, sooner, by notifications."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress

from traceviz.live import cache
from traceviz.live.catalogs import Catalog
from traceviz.live.collector import Collector
from traceviz.live.followed import Followed
from traceviz.live.pace import Pace
from traceviz.live.surveyor import Surveyor
from traceviz.live.watched import Watched
from traceviz.model.events import Event
from traceviz.sources.discovery import RunFile
from traceviz.sources.notifications import notify_changes
from traceviz.sources.signature import Signature, signature_of

_log = logging.getLogger("traceviz")

POLL_S = 0.5
# Long enough that a reload or a reconnection finds the events still there.
KEEP_EVENTS_S = 30.0
_LIST_WAITS_S = 1.5
# So many traces cannot be read in that time, so the answer waits only for the first few.
_HOPELESS_WAIT = 500
# Sweeping gets one part in so many of the time: in a quiet folder, and in one that has news.
_QUIET_SHARE, _BUSY_SHARE = 50, 10

# Gets the issue id and the events that changed, which may be none. It must not block.
Listener = Callable[[str, set[Event]], None]


class Library:
    """Each trace has a digest. One that is viewed is also read, apart, with all of its events."""

    def __init__(self, catalog: Catalog, *, poll: bool = False) -> None:
        self.traces: dict[str, Watched] = {}
        self.error: str | None = None
        # Counts the changes to the traces and their digests.
        self.version = 0
        self.has_swept = False
        self.keep_events_s = KEEP_EVENTS_S
        self.catalog = catalog
        self.collector = Collector()
        # Each runs for as long as the watching does.
        self.companions: list[Callable[[], Coroutine[None, None, None]]] = []
        # The traces of a folder are digested at once; a file that was named, only if asked.
        self._digests = catalog.recursive
        self._poll = poll
        self._listeners: set[Listener] = set()
        self._viewers: Counter[str] = Counter()
        self._viewed: set[Watched] = set()
        self._by_path: dict[str, Watched] = {}
        self._tasks: list[asyncio.Task[None]] = []

    def start(self) -> None:
        """Begin watching, unless that is under way. An app mounted in another has no lifespan."""
        if self._tasks and not self._tasks[0].done():
            return
        self.pace = Pace()
        self._surveyor = Surveyor(self._digested)
        self._sweeping = asyncio.Lock()
        self._sweep_soon = asyncio.Event()
        self.traces, self._by_path, self._viewed, self.has_swept = {}, {}, set(), False
        work = [self._keep_sweeping, self._keep_polling, *self.companions]
        self._tasks = [asyncio.create_task(each()) for each in work]
        for folder in [] if self._poll else self.catalog.watched:
            changes = notify_changes(folder, self.catalog.recursive, self._changed)
            self._tasks.append(asyncio.create_task(changes))

    async def stop(self) -> None:
        for trace in list(self._viewed):
            self._release(trace)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._surveyor.stop()

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        self._listeners.add(listener)
        try:
            yield
        finally:
            self._listeners.discard(listener)

    # One trace, with its events.

    @contextmanager
    def viewing(self, issue_id: str) -> Iterator[None]:
        """Keep the trace's events in memory meanwhile, even if it has yet to appear."""
        self._viewers[issue_id] += 1
        if issue_id in self.traces:
            self._view(self.traces[issue_id])
        try:
            yield
        finally:
            self._viewers -= Counter([issue_id])
            if viewer := self.viewed(issue_id):
                viewer.viewed_at = time.monotonic()  # The time until its release counts from now.

    def viewed(self, issue_id: str) -> Followed | None:
        trace = self.traces.get(issue_id)
        return trace.viewer if trace else None

    async def lookup(self, issue_id: str) -> Watched | None:
        if issue_id not in self.traces:
            await self.sweep()
        return self.traces.get(issue_id)

    async def find(self, issue_id: str) -> Followed | None:
        """Its events are read from now on, and kept for a while."""
        trace = await self.lookup(issue_id)
        return self._view(trace) if trace else None

    # All of them.

    async def current(self, patience_s: float | None = _LIST_WAITS_S) -> list[Watched]:
        """The traces, newest first, after a wait for those that are still being read."""
        self._digests = True
        if waiters := [self._surveyor.caught_up(trace) for trace in await self.sweep()]:
            if patience_s and len(waiters) > _HOPELESS_WAIT:
                patience_s /= 10
            await asyncio.wait(waiters, timeout=patience_s)
            for waiter in waiters:
                waiter.cancel()
        return self.newest_first()

    def newest_first(self) -> list[Watched]:
        return sorted(self.traces.values(), key=lambda trace: (-trace.modified_ms, trace.issue_id))

    async def sweep(self) -> list[Watched]:
        """Compare the catalog with what is known, and give back the traces that are behind."""
        async with self._sweeping:
            found = await self._scan()
            for issue_id, trace in list(self.traces.items()):
                if issue_id not in found or found[issue_id].path != trace.path:
                    self._drop(trace, is_gone=self.error is None)
            if new := [run for run in found.values() if run.id not in self.traces]:
                await self._add(new)
            behind, now_ms = [], time.time() * 1000
            for issue_id, run in found.items():
                trace = self.traces[issue_id]
                trace.seen, trace.kin_seen = run.signature, run.subagents_checksum
                if self._wake_if_behind(trace, now_ms):
                    behind.append(trace)
            if not self.has_swept:
                self.has_swept, self.version = True, self.version + 1
            return behind

    async def _scan(self) -> dict[str, RunFile]:
        try:
            found, error = await asyncio.to_thread(self.catalog.scan), None
        except OSError as failure:
            found, error = {}, str(failure)
        if error != self.error:
            self.error, self.version = error, self.version + 1
            if error:
                _log.warning("%s", error)
        return found

    async def _add(self, runs: list[RunFile]) -> None:
        def load() -> list[cache.Saved | None]:
            if not self.has_swept:
                cache.tidy(run.path for run in runs)
            return list(map(cache.load, runs))

        entries = await asyncio.to_thread(load) if self._digests else [None] * len(runs)
        for run, saved in zip(runs, entries, strict=True):
            trace = Watched(run.id, run.path, self.catalog.tail, self.pace)
            self.traces[run.id] = self._by_path[run.path] = trace
            self.version += 1
            if saved:
                trace.restore(saved)
                self._digested(trace)
            if run.id in self._viewers:
                self._view(trace)

    def _drop(self, trace: Watched, *, is_gone: bool) -> None:
        self._release(trace)
        self._surveyor.drop(trace)
        del self.traces[trace.issue_id]
        self._by_path.pop(trace.path, None)
        if is_gone:
            cache.forget(trace.path)
        self._digested(trace)

    def _view(self, trace: Watched) -> Followed:
        if trace.viewer is None:
            trace.viewer = Followed(
                trace.issue_id, trace.path, self.catalog.tail, self.pace, self._read
            )
            trace.viewer.run.written_at = trace.survey.run.written_at if trace.survey else None
            trace.viewer.wake()
            self._viewed.add(trace)
        trace.viewer.viewed_at = time.monotonic()
        return trace.viewer

    def _release(self, trace: Watched) -> None:
        if trace.viewer is not None:
            trace.viewer.stop()
            trace.viewer = None
            self._viewed.remove(trace)
            self.collector.ask()

    def _read(self, viewer: Followed, changed: set[Event]) -> None:
        if viewer.indexed and (trace := self.traces.get(viewer.issue_id)):
            trace.warn_of([viewer.error] if viewer.error else viewer.run.losses())
        self._tell(viewer.issue_id, changed)

    def _digested(self, trace: Watched) -> None:
        self.version += 1
        self._tell(trace.issue_id, set())

    def _tell(self, issue_id: str, changed: set[Event]) -> None:
        for listener in self._listeners:
            listener(issue_id, changed)

    def _wake_if_behind(self, trace: Watched, now_ms: float) -> bool:
        if trace.viewer is not None and trace.viewer.may_be_behind(trace.seen):
            trace.viewer.wake()
        if is_behind := self._digests and trace.may_be_behind(now_ms):
            self._surveyor.wake(trace)
        return is_behind

    def _changed(self, paths: set[str]) -> None:
        for path in paths:
            if (trace := self._by_path.get(path)) is None:
                self._sweep_soon.set()
                continue
            if trace.viewer is not None:
                trace.viewer.wake()
            if self._digests:
                self._surveyor.wake(trace)

    async def _keep_sweeping(self) -> None:
        while True:
            started = time.monotonic()
            self._sweep_soon.clear()
            await self.sweep()
            took = time.monotonic() - started
            await asyncio.sleep(min(POLL_S, (_BUSY_SHARE - 1) * took))
            with suppress(TimeoutError):
                wait = max(POLL_S, min(_QUIET_SHARE * took, 10 * POLL_S))
                async with asyncio.timeout(started + wait - time.monotonic()):
                    await self._sweep_soon.wait()

    async def _keep_polling(self) -> None:
        """A large folder is swept seldom, so the traces in use are polled by themselves."""
        while True:
            await asyncio.sleep(POLL_S)
            self.collector.collect_if_due()
            traces = list(self._viewed | self._surveyor.surveyed)
            signatures = await asyncio.to_thread(list, map(_signature_now, traces))
            for trace, signature in zip(traces, signatures, strict=True):
                if self.traces.get(trace.issue_id) is trace:
                    self._poll_one(trace, signature)
            self._surveyor.let_idle_ones_rest()

    def _poll_one(self, trace: Watched, signature: Signature | None) -> None:
        trace.seen = signature or trace.seen
        self._wake_if_behind(trace, time.time() * 1000)
        if (viewer := trace.viewer) is not None:
            viewer.check_staleness()
            has_expired = viewer.viewed_at < time.monotonic() - self.keep_events_s
            if has_expired and trace.issue_id not in self._viewers:
                self._release(trace)


def _signature_now(trace: Watched) -> Signature | None:
    with suppress(OSError):  # Reading it reports the cause.
        return trace.seen and signature_of(trace.path, follow_symlinks=True)
    return None
