"""The page's diagnosis. It is worked out in a task of its own, so that it holds up no rows."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from traceviz.live.library import Library
from traceviz.live.live_run import LiveRun
from traceviz.model.events import Event
from traceviz.render.page_data import page_diagnosis
from traceviz.run import Run
from traceviz.web.responses import encode
from traceviz.web.rows_feed import RowsFeed

_log = logging.getLogger("traceviz")

_PACE_S = 0.25
# A call becomes a hang with no line being written.
_WHILE_RUNNING_S = 15.0
# However many findings there are, keeping them current gets a tenth of the time, or so.
_REST_RATIO, _LONGEST_REST_S = 9, 2.0


class DiagnosisFeed:
    """A diagnosis whenever it differs from the last, and never before the rows that it names."""

    def __init__(
        self, library: Library, issue_id: str, rows: RowsFeed, wake: Callable[[], None]
    ) -> None:
        self._library = library
        self._issue_id = issue_id
        self._rows = rows
        self._wake = wake
        self._is_behind = True
        self._due = asyncio.Event()
        self._latest: tuple[Run, bytes] | None = None
        self._sent: tuple[Run, bytes] | None = None
        self._rows_needed = 0

    def note(self, issue_id: str, _: set[Event]) -> bool:
        self._is_behind |= issue_id == self._issue_id
        return issue_id == self._issue_id

    async def messages(self) -> AsyncIterator[bytes]:
        if (live := self._ready_run()) is None:
            return
        if self._is_behind:
            self._is_behind = False
            self._due.set()
        latest, has_rows = self._latest, self._rows.rows_sent >= self._rows_needed
        if latest and latest != self._sent and latest[0] is live.run and has_rows:
            self._sent = latest
            yield latest[1]

    async def keep_current(self) -> None:
        is_running = False
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_WHILE_RUNNING_S if is_running else None):
                    await self._due.wait()
            self._due.clear()
            started, is_running = time.monotonic(), False
            if live := self._ready_run():
                await self._diagnose(live)
                is_running = live.summary.status == "running"
            else:
                self._is_behind = True
            rest = _REST_RATIO * (time.monotonic() - started)
            await asyncio.sleep(max(_PACE_S, min(rest, _LONGEST_REST_S)))

    def _ready_run(self) -> LiveRun | None:
        live = self._library.viewed(self._issue_id)
        return live if live and self._rows.loaded is live.run else None

    async def _diagnose(self, live: LiveRun) -> None:
        run = live.run
        try:
            content = await asyncio.to_thread(page_diagnosis, await live.diagnosis())
        except Exception:  # The rows are of use without it, and the page says that it failed.
            _log.exception("%s: could not be diagnosed", live.path)
            content = page_diagnosis(None)
        self._rows_needed = len(run.timeline.rows.all)
        self._latest = run, encode({"type": "diagnosis", "issueId": self._issue_id} | content)
        self._wake()
