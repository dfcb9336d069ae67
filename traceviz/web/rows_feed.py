"""What our own page gets on the socket: a trace's row metadata."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from traceviz.live.library import Library
from traceviz.live.live_run import LiveRun
from traceviz.model.events import Event
from traceviz.render.page_data import ChartSamples, about_trace, row_metadata
from traceviz.run import Run
from traceviz.web.responses import encode

ROWS_PER_MESSAGE = 4000
_FIRST_ROWS = 400


class RowsFeed:
    """Each row once, in batches, and again whenever it changes."""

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
        progress = live.run.progress * self.rows_sent / (len(rows) or 1)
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
