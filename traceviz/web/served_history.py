"""The history of the runs that a server shows, refreshed and asked in one thread of its own."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from math import inf
from typing import NamedTuple, TypeVar

from traceviz.errors import TracevizError
from traceviz.history.entries import RunEntry
from traceviz.history.filters import Filters
from traceviz.history.history import History
from traceviz.history.named_files import NamedFiles
from traceviz.live.catalogs import FileCatalog
from traceviz.live.library import Library

T = TypeVar("T")
_log = logging.getLogger("traceviz")

# A table that is filtered keeps the index current, in one part in so many of the time at most.
_SHARE = 10
_LEAST_REST_S = 1.0
_POLL_S = 0.05


class _Refresh(NamedTuple):
    """What a refresh gave: a history, or the reason that there is none."""

    started_at: float
    # The library's version when it started.
    version: int
    rested_at: float
    history: History | str
    runs: list[RunEntry]


class _Stopped(BaseException):
    """Ends a refresh from inside its report of progress."""


class ServedHistory:
    """Nothing is indexed until it is asked for. Times are those of `time.monotonic`."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._files = NamedFiles()
        self._worker = ThreadPoolExecutor(1, "traceviz-history")
        self._stopping = threading.Event()
        self._latest = _Refresh(-inf, -1, -inf, "The history has not been read yet", [])
        self._in_background: Future[None] | None = None
        # How far the refresh that is under way has got, from 0 to 1.
        self.progress = 0.0
        library.background_jobs.append(self._stop_with_library)

    @property
    def places(self) -> list[str]:
        """The folders or files that it answers for."""
        catalog = self._library.catalog
        if isinstance(catalog, FileCatalog):
            return [source.name for source in catalog.sources.values()]
        return list(map(str, catalog.watched_folders))

    @property
    def runs(self) -> list[RunEntry]:
        """Every run, as of the latest refresh."""
        return self._latest.runs

    async def catch_up(self, asked_at: float, patience_s: float | None = None) -> bool:
        """Wait until it holds all that was written before `asked_at`, and say whether it does.

        Those who wait at the same time share a refresh, which goes on if they give up.
        """
        if self._latest.started_at < asked_at:
            with suppress(TimeoutError):
                async with asyncio.timeout(patience_s):
                    while self._is_library_reading():  # noqa: ASYNC110 (It notes the progress.)
                        await asyncio.sleep(_POLL_S)
                    await asyncio.wrap_future(self._worker.submit(self._refresh, asked_at))
        return self._latest.started_at >= asked_at

    async def ask(self, question: Callable[[History], T]) -> T:
        """Answer from the latest refresh. Raises `TracevizError` if that failed."""

        def answer() -> T:
            if isinstance(history := self._latest.history, str):
                raise TracevizError(history)
            return question(history)

        return await asyncio.wrap_future(self._worker.submit(answer))

    def ids_passing(self, filters: Filters) -> set[str] | None:
        """Return the runs that pass, or None if that is not known yet. It never waits.

        If the runs have changed since the latest refresh, it starts another.
        """
        latest, now = self._latest, time.monotonic()
        is_due = latest.version != self._library.version and now >= latest.rested_at
        is_idle = self._in_background is None or self._in_background.done()
        if is_due and is_idle and not self._is_library_reading():
            self._in_background = self._worker.submit(self._refresh, now)
        if isinstance(latest.history, str):
            return None
        return {run.issue_id for run in filter(filters.widened(latest.runs).admits, latest.runs)}

    def _is_library_reading(self) -> bool:
        """Whether the library is still filling the index, so that a refresh would do so twice."""
        library = self._library
        if isinstance(library.catalog, FileCatalog):
            return False
        if unread := sum(listed.digest is None for listed in library.runs.values()):
            self.progress = 1 - unread / len(library.runs)
        return bool(unread) or not library.has_scanned

    def _refresh(self, asked_at: float) -> None:
        if self._latest.started_at >= asked_at or self._stopping.is_set():
            return
        started_at, version, self.progress = time.monotonic(), self._library.version, 0.0
        history: History | str
        try:
            history = self._open()
            runs = history.runs()
        except _Stopped:
            return
        except (TracevizError, OSError) as error:
            history, runs = str(error), []
        except Exception:  # Whoever waits is told, and the next question tries again.
            _log.exception("the history could not be read")
            history, runs = "The history could not be read; the server's log has the cause", []
        now = time.monotonic()
        rested_at = now + max(_LEAST_REST_S, (_SHARE - 1) * (now - started_at))
        self._latest = _Refresh(started_at, version, rested_at, history, runs)

    def _open(self) -> History:
        catalog = self._library.catalog
        if isinstance(catalog, FileCatalog):
            return self._files.history(catalog.sources, self._note_progress)
        return History.open(catalog.watched_folders, self._note_progress)

    def _note_progress(self, done: float) -> None:
        if self._stopping.is_set():
            raise _Stopped
        self.progress = done

    async def _stop_with_library(self) -> None:
        self._stopping.clear()
        try:
            await asyncio.Event().wait()
        finally:
            self._stopping.set()
