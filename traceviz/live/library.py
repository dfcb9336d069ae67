"""Every run of a catalog, kept current by polling and, sooner, by notifications."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

from traceviz.digests.copies import Copies
from traceviz.index.index import Index
from traceviz.index.records import FEEDS, Reading
from traceviz.index.workload import worker_count
from traceviz.live import indexing
from traceviz.live.catalogs import Catalog
from traceviz.live.listed_run import ACTIVE_S, ListedRun
from traceviz.live.live_run import LiveRun
from traceviz.live.run_list import RunList
from traceviz.live.scheduler import ReadScheduler
from traceviz.live.throttle import GarbageCollector, Throttle, wait_at_most
from traceviz.model.events import Event
from traceviz.pricing.user_prices import usable_user_prices
from traceviz.sources.discovery import RunFile
from traceviz.sources.notifications import notify_changes
from traceviz.sources.signature import Signature, signature_of

_log = logging.getLogger("traceviz")

POLL_S = 0.5
_LIST_WAITS_S = 1.5
# So many runs cannot be read in that time, so the answer waits only for the first few.
_TOO_MANY_TO_AWAIT = 500
# Scanning gets one part in so many of the time: in a quiet folder, and in one that has news.
_QUIET_SHARE, _BUSY_SHARE = 100, 10
# The longest time between scans: where they alone find changes, and where notifications do too.
_POLLED_S, _NOTIFIED_S = 5.0, 20.0
# Of the runs that were written to lately, so many are followed from the start.
_FOLLOWED_AT_ONCE = 200

# Gets the issue id and the events that changed, which may be none. It must not block.
Listener = Callable[[str, set[Event]], None]


class Library(RunList[ListedRun]):
    """Holds a `ListedRun` for each run. A viewed one is read a second time, with all its events."""

    def __init__(self, catalog: Catalog, *, poll: bool = False) -> None:
        super().__init__(catalog)
        self.has_scanned = False
        # Long enough that a reload or a reconnection finds a run's events still there.
        self.keep_events_s = 30.0
        self.collector = GarbageCollector()
        # Each runs for as long as the watching does.
        self.background_jobs: list[Callable[[], Coroutine[None, None, None]]] = []
        # The runs of a folder are digested at once; a file that was named, only if asked.
        self._makes_digests = catalog.recursive
        self._poll = poll
        self._listeners: set[Listener] = set()
        self._viewers: Counter[str] = Counter()
        self._viewed: set[ListedRun] = set()
        self._by_path: dict[str, ListedRun] = {}
        self._tasks: list[asyncio.Task[None]] = []
        # The runs that the index's workers are reading, each with a future for when that is over.
        self._indexing: dict[ListedRun, asyncio.Future[None]] = {}

    def start(self) -> None:
        """Begin watching, unless that is under way. An app mounted in another has no lifespan."""
        if self._tasks and not self._tasks[0].done():
            return
        self.throttle = Throttle()
        self._scheduler = ReadScheduler(self._announce_digest)
        self._scanning = asyncio.Lock()
        self._scan_soon = asyncio.Event()
        self.runs, self._by_path, self._viewed, self.has_scanned = {}, {}, set(), False
        self.copies = Copies()
        work = [self._keep_scanning, self._keep_polling, *self.background_jobs]
        self._tasks = [asyncio.create_task(each()) for each in work]
        for folder in [] if self._poll else self.catalog.watched_folders:
            self._tasks.append(asyncio.create_task(self._watch(folder)))

    async def stop(self) -> None:
        for listed in list(self._viewed):
            self._release(listed)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._scheduler.stop()
        await indexing.flush()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self.start()
        try:
            yield
        finally:
            await self.stop()

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        self._listeners.add(listener)
        try:
            yield
        finally:
            self._listeners.discard(listener)

    # One run, with its events.

    @contextmanager
    def viewing(self, issue_id: str) -> Iterator[None]:
        """Keep the run's events in memory meanwhile, even if it has yet to appear."""
        self._viewers[issue_id] += 1
        if issue_id in self.runs:
            self._view(self.runs[issue_id])
        try:
            yield
        finally:
            self._viewers -= Counter([issue_id])
            if live := self.viewed(issue_id):
                live.viewed_at = time.monotonic()  # The time until its release counts from now.

    def viewed(self, issue_id: str) -> LiveRun | None:
        listed = self.runs.get(issue_id)
        return listed.live if listed else None

    async def lookup(self, issue_id: str) -> ListedRun | None:
        if issue_id not in self.runs:
            await self.rescan()
        return self.runs.get(issue_id)

    async def find(self, issue_id: str) -> LiveRun | None:
        """Return the run with its events, which are read from now on and kept for a while."""
        listed = await self.lookup(issue_id)
        return self._view(listed) if listed else None

    # All of them.

    async def current(self, patience_s: float | None = _LIST_WAITS_S) -> list[ListedRun]:
        """Return the runs, newest first, after a wait for those that are still being read."""
        self._makes_digests = True
        if waiters := list(map(self._caught_up, await self.rescan())):
            if patience_s and len(waiters) > _TOO_MANY_TO_AWAIT:
                patience_s /= 10
            await asyncio.wait(waiters, timeout=patience_s)
            for waiter in waiters:
                waiter.cancel()
        return self.newest_first()

    def _caught_up(self, listed: ListedRun) -> asyncio.Future[None]:
        indexed = self._indexing.get(listed)
        return asyncio.shield(indexed) if indexed else self._scheduler.caught_up(listed)

    async def rescan(self) -> list[ListedRun]:
        """Compare the catalog with what is known, and return the runs that are behind."""
        async with self._scanning:
            found = await self._scan()
            paths = {run.id: run.path for run in found.values()}
            gone = [it for it in self.runs.values() if paths.get(it.issue_id) != it.path]
            for listed in gone:
                self._drop(listed)
            if gone and self.error is None:
                indexing.forget_soon([listed.path for listed in gone])
            if new := [run for run in found.values() if run.id not in self.runs]:
                await self._add(new)
            behind, now_ms = [], time.time() * 1000
            for issue_id, run in found.items():
                listed = self.runs[issue_id]
                listed.seen, listed.subagents_seen = run.signature, run.subagents_checksum
                if self._wake_if_behind(listed, now_ms):
                    behind.append(listed)
            if not self.has_scanned:
                self.has_scanned, self.version = True, self.version + 1
            return behind

    async def _scan(self) -> dict[str, RunFile]:
        def first_scan() -> dict[str, RunFile]:
            return {file.id: file for file in Index().scan(self.catalog.scan)}

        is_first = self._makes_digests and not self.has_scanned
        try:
            found = await asyncio.to_thread(first_scan if is_first else self.catalog.scan)
            error = None
        except OSError as failure:
            found, error = {}, str(failure)
        if error != self.error:
            self.error, self.version = error, self.version + 1
            if error:
                _log.warning("%s", error)
        return found

    async def _add(self, runs: list[RunFile]) -> None:
        stored = (
            await asyncio.to_thread(Index().stored, runs, [FEEDS]) if self._makes_digests else {}
        )
        prices = usable_user_prices()
        for run in runs:
            listed = self._by_path[run.path] = ListedRun(run, self.catalog, self.throttle)
            self.put(listed, run, stored.get(run.path), prices)
        if self.catalog.recursive:
            self._index_in_parallel([run for run in runs if run.path not in stored])
        # Only now is it known which of them are copies.
        for listed in (self.runs[run.id] for run in runs):
            if listed.digest:
                self._announce_digest(listed)
            if listed.issue_id in self._viewers:
                self._view(listed)

    def _index_in_parallel(self, files: list[RunFile]) -> None:
        """Hand the runs to the index's workers, unless they are few or likely to grow."""
        files = sorted(files, key=lambda file: -file.modified_ns)
        lately_ns = time.time_ns() - ACTIVE_S * 10**9
        files = files[sum(it.modified_ns > lately_ns for it in files[:_FOLLOWED_AT_ONCE]) :]
        if worker_count(files):
            runs = {file.path: self.runs[file.id] for file in files}
            loop = asyncio.get_running_loop()
            self._indexing |= {listed: loop.create_future() for listed in runs.values()}
            self._tasks.append(asyncio.create_task(self._await_index(files, runs)))

    async def _await_index(self, files: list[RunFile], runs: dict[str, ListedRun]) -> None:
        def on_read(reading: Reading) -> None:
            listed = runs.pop(reading.stamp.path)
            self._indexing.pop(listed).set_result(None)
            if self.runs.get(listed.issue_id) is not listed:
                indexing.forget_soon([listed.path])
            elif reading.is_lasting:
                listed.restore(reading.stamp, reading.blocks, usable_user_prices())
                self._announce_digest(listed)
            else:
                self._scheduler.wake(listed)

        try:
            await indexing.build(files, on_read)
        finally:
            for listed in runs.values():
                self._indexing.pop(listed).cancel()

    def _drop(self, listed: ListedRun) -> None:
        self._release(listed)
        self._scheduler.drop(listed)
        del self.runs[listed.issue_id]
        self._by_path.pop(listed.path, None)
        self._announce_digest(listed)

    def _view(self, listed: ListedRun) -> LiveRun:
        if listed.live is None:
            announce = self._announce_events
            listed.live = LiveRun(listed.issue_id, listed.make_tail, self.throttle, announce)
            if listed.reader:
                listed.live.run.written_at = listed.reader.run.written_at
            listed.live.wake()
            self._viewed.add(listed)
        listed.live.viewed_at = time.monotonic()
        return listed.live

    def _release(self, listed: ListedRun) -> None:
        if listed.live is not None:
            listed.live.stop()
            listed.live = None
            self._viewed.remove(listed)
            self.collector.ask()

    def _announce_events(self, live: LiveRun, changed: set[Event]) -> None:
        if live.is_loaded and (listed := self.runs.get(live.issue_id)):
            listed.warn_of([live.error] if live.error else live.run.losses())
        self._announce(live.issue_id, changed)

    def _announce_digest(self, listed: ListedRun) -> None:
        self._note_sessions(listed)
        self.version += 1
        self._announce(listed.issue_id, set())

    def _announce(self, issue_id: str, changed: set[Event]) -> None:
        for listener in self._listeners:
            listener(issue_id, changed)

    def _wake_if_behind(self, listed: ListedRun, now_ms: float) -> bool:
        if listed.live is not None and listed.live.may_be_behind(listed.seen):
            listed.live.wake()
        if is_behind := self._makes_digests and listed.may_be_behind(now_ms):
            self._wake(listed)
        return is_behind

    async def _watch(self, folder: Path) -> None:
        if not self.catalog.recursive:  # Polling covers the time that the first page takes.
            await asyncio.sleep(POLL_S)
            await self.throttle.wait_for_clients()
        await notify_changes(folder, self.catalog.watches_below(folder), self._on_files_changed)

    def _on_files_changed(self, paths: set[str]) -> None:
        for path in paths:
            if (listed := self._by_path.get(path)) is None:
                self._scan_soon.set()
                continue
            if listed.live is not None:
                listed.live.wake()
            if self._makes_digests:
                self._wake(listed)

    def _wake(self, listed: ListedRun) -> None:
        if listed not in self._indexing:
            self._scheduler.wake(listed)

    async def _keep_scanning(self) -> None:
        while True:
            started = time.monotonic()
            self._scan_soon.clear()
            await self.rescan()
            took = time.monotonic() - started
            await asyncio.sleep(min(POLL_S, (_BUSY_SHARE - 1) * took))
            wait = max(POLL_S, min(_QUIET_SHARE * took, _POLLED_S if self._poll else _NOTIFIED_S))
            await wait_at_most(self._scan_soon, started + wait - time.monotonic())

    async def _keep_polling(self) -> None:
        """Poll the runs that are in use, since a large folder is seldom scanned."""
        while True:
            await asyncio.sleep(POLL_S)
            self.collector.collect_if_due()
            runs = list(self._viewed | self._scheduler.with_readers)
            signatures = await asyncio.to_thread(list, map(_signature_now, runs))
            for listed, signature in zip(runs, signatures, strict=True):
                if self.runs.get(listed.issue_id) is listed:
                    self._poll_one(listed, signature)
            self._scheduler.release_idle_readers()

    def _poll_one(self, listed: ListedRun, signature: Signature | None) -> None:
        listed.seen = signature or listed.seen
        self._wake_if_behind(listed, time.time() * 1000)
        if (live := listed.live) is not None:
            live.check_clock()
            has_expired = live.viewed_at < time.monotonic() - self.keep_events_s
            if has_expired and listed.issue_id not in self._viewers:
                self._release(listed)


def _signature_now(listed: ListedRun) -> Signature | None:
    with suppress(OSError):  # Reading it reports the cause.
        return listed.seen and signature_of(listed.path, follow_symlinks=True)
    return None
