"""What our own page gets on the socket for one run: its rows' metadata, and its diagnosis."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from typing import Any

from traceviz.live.library import Library
from traceviz.live.live_run import LiveRun
from traceviz.live.throttle import wait_at_most
from traceviz.model.events import Event
from traceviz.render.page_data import ChartSamples, about_trace, page_diagnosis, row_metadata
from traceviz.run import Run
from traceviz.web.responses import encode

ROWS_PER_MESSAGE = 4000
_FIRST_ROWS = 400
_log = logging.getLogger("traceviz")

_DIAGNOSIS_PACE_S = 0.25
# A call becomes a hang with no line being written.
_WHILE_RUNNING_S = 15.0
# However many findings there are, keeping them current gets a tenth of the time, or so.
_REST_RATIO, _LONGEST_REST_S = 9, 2.0


class RowsFeed:
    """Sends each row once, in batches, and again whenever it changes."""

    def __init__(self, library: Library, issue_id: str) -> None:
        self._library = library
        self._issue_id = issue_id
        self._run: Run | None = None
        # The run of which the client has been sent every row.
        self.loaded: Run | None = None
        self.rows_sent = 0
        self._changed: set[int] = set()
        # Another feed's news wakes this one too.
        self._has_news = True

    def note(self, issue_id: str, changed: set[Event]) -> bool:
        if issue_id == self._issue_id:
            self._has_news = True
            self._changed.update(event.row for event in changed if event.row < self.rows_sent)
        return issue_id == self._issue_id

    async def messages(self) -> AsyncIterator[bytes]:
        if not self._has_news:
            return
        self._has_news = False
        while live := self._library.viewed(self._issue_id):
            message = self._next(live)
            yield encode(message)
            if not message["more"]:
                return
            await asyncio.sleep(0)
        self._run = self.loaded = None
        yield encode({"type": "missing", "issueId": self._issue_id})

    def _next(self, live: LiveRun) -> dict[str, Any]:
        run = live.run
        if reset := run is not self._run:
            self._run, self.rows_sent, self._samples = run, 0, ChartSamples(run.timeline)
            self._changed.clear()
        rows = run.timeline.rows.all
        count = ROWS_PER_MESSAGE if self.rows_sent else _FIRST_ROWS
        new_rows = rows[self.rows_sent : min(self.rows_sent + count, live.rows_announced)]
        new_samples = self._samples.take(count)
        changed, self._changed = [rows[row] for row in self._changed], set()
        self.rows_sent += len(new_rows)
        more = self.rows_sent < live.rows_announced or self._samples.has_more
        if live.is_loaded and not more:
            self.loaded = run
        progress = run.progress * self.rows_sent / (len(rows) or 1)
        return {
            "type": "rows",
            "issueId": self._issue_id,
            "reset": reset,
            "more": more,
            "rows": list(map(row_metadata, changed + new_rows)),
            "samples": new_samples,
            "about": {
                **about_trace(run, live.summary),
                "loaded": live.is_loaded and not more,
                "progress": progress,
                "error": live.error,
                "unfinishedLine": run.parser.stream.unfinished_line if live.is_loaded else None,
            },
        }


class DiagnosisFeed:
    """Sends the diagnosis whenever it differs from the last, never before the rows that it names.

    It is worked out in `keep_current`, a task of its own, so that it holds up no rows.
    """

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
            await wait_at_most(self._due, _WHILE_RUNNING_S if is_running else None)
            self._due.clear()
            started, is_running = time.monotonic(), False
            if live := self._ready_run():
                await self._diagnose(live)
                is_running = live.summary.status == "running"
            else:
                self._is_behind = True
            rest = _REST_RATIO * (time.monotonic() - started)
            await asyncio.sleep(max(_DIAGNOSIS_PACE_S, min(rest, _LONGEST_REST_S)))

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
