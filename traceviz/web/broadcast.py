"""The overview on the socket: the views that a page can ask for, and sending them."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar

from traceviz.analysis.overview.feed import Tab
from traceviz.errors import TracevizError
from traceviz.fleet.fleet import Fleet
from traceviz.fleet.rows import awaited_by
from traceviz.fleet.snapshot import Filter, Snapshot, Sort
from traceviz.history.filters import parse_filters
from traceviz.live.throttle import wait_at_most
from traceviz.model.events import Event
from traceviz.render.overview import render_awaited, render_entries, render_totals, render_traces
from traceviz.web.responses import encode
from traceviz.web.served_history import ServedHistory

TRACES_PER_PAGE = 100
_log = logging.getLogger("traceviz")

# Ages grow, and runs turn silent, with no line written.
_CLOCK_S = 1.0
# Rendering gets at most one part in so many of the time, so that reading keeps up.
_SHARE = 3
_LEAST_REST_S = 0.02


@dataclass(frozen=True)
class TableView:
    """The totals, and one page of the table. Past the end, that is the last page."""

    # A view is rendered at most this often.
    pace_s: ClassVar[float] = 0.15
    query: str
    status: Filter | None
    sort: Sort | None
    descending: bool
    offset: int
    history: ServedHistory
    # The history's filters by name, as they were typed.
    filters: tuple[tuple[str, str], ...]

    def message(self, _: Fleet, snapshot: Snapshot) -> dict[str, Any]:
        found = snapshot.select(self.query, self.status, self.sort, descending=self.descending)
        passing: set[str] | None = set()
        if self.filters:
            passing = self._passing()
            found = [it for it in found if passing and it.row.issue_id in passing]
        offset = self.offset
        if offset >= len(found):
            offset = max(0, len(found) - 1) // TRACES_PER_PAGE * TRACES_PER_PAGE
        return {
            "type": "traces",
            "total": len(found),
            "offset": offset,
            "pageSize": TRACES_PER_PAGE,
            "error": snapshot.error,
            "places": self.history.places,
            "isUnknown": passing is None,
            "totals": snapshot.totals,
            "totalsHtml": render_totals(snapshot.totals),
            "html": render_traces(snapshot.rows(found[offset : offset + TRACES_PER_PAGE])),
        }

    def _passing(self) -> set[str] | None:
        try:
            return self.history.ids_passing(parse_filters(dict(self.filters)))
        except TracevizError:  # The page's search has the same filters, and shows the line.
            return None


@dataclass(frozen=True)
class ActivityView:
    """One tab of the activity feed."""

    # A busy folder replaces the whole feed many times a second, which no one could read.
    pace_s: ClassVar[float] = 0.4
    tab: Tab

    def message(self, fleet: Fleet, _: Snapshot) -> dict[str, Any]:
        html = render_entries(fleet.feed(self.tab), self.tab)
        return {"type": "activity", "tab": self.tab, "html": html}


@dataclass(frozen=True)
class AttentionView:
    """For a run's page: how many runs need attention, and whether this one is silent."""

    pace_s: ClassVar[float] = 1.0
    issue_id: str | None

    def message(self, fleet: Fleet, snapshot: Snapshot) -> dict[str, Any]:
        message: dict[str, Any] = {"type": "attention", "count": snapshot.totals.attention}
        for row, need in snapshot.alerts:
            if need.kind == "silent" and self.issue_id in (row.issue_id, *row.copies):
                digest = fleet.library.runs[row.issue_id].digest
                message["silence"] = digest and {
                    "since": need.since,
                    "awaitedHtml": render_awaited(awaited_by(digest)),
                    # A copy numbers its events in its own way.
                    "eventId": need.event_id if self.issue_id == row.issue_id else None,
                }
        return message


View = TableView | ActivityView | AttentionView


class SharedFeed:
    """One client's end of a view. It holds only the latest message, so a slow client skips some."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._unsent: bytes | None = None

    def offer(self, message: bytes) -> None:
        self._unsent = message
        self._wake()

    def note(self, _: str, __: set[Event]) -> bool:
        return False

    async def messages(self) -> AsyncIterator[bytes]:
        message, self._unsent = self._unsent, None
        if message is not None:
            yield message


@dataclass
class _Channel:
    feeds: set[SharedFeed] = field(default_factory=set)
    message: bytes | None = None
    made_at: float = 0.0
    # The library's version that the message shows.
    version: int = -1


class Broadcast:
    """Renders each view once, however many pages show it, and sends it only when it differs.

    Views that are equal have the same message. With no page open, nothing runs.
    """

    def __init__(self, fleet: Fleet) -> None:
        self.fleet = fleet
        self._channels: dict[View, _Channel] = {}
        self._task: asyncio.Task[None] | None = None
        self._news = asyncio.Event()

    @contextmanager
    def showing(self, view: View, feed: SharedFeed) -> Iterator[None]:
        channel = self._channels.setdefault(view, _Channel())
        channel.feeds.add(feed)
        if channel.message is not None:
            feed.offer(channel.message)
        if self._task is None:
            self._news = asyncio.Event()  # An event belongs to one loop, and an app may outlive it.
            self._task = asyncio.create_task(self._keep_current())
        self._news.set()
        try:
            yield
        finally:
            channel.feeds.remove(feed)
            if not channel.feeds:
                del self._channels[view]
            if not self._channels and self._task is not None:
                self._task.cancel()
                self._task = None

    async def _keep_current(self) -> None:
        with self.fleet.library.listening(lambda *_: self._news.set()):
            while True:
                self._news.clear()
                started = time.monotonic()
                self._render([it for it in self._channels if self._due_at(it) <= started], started)
                await asyncio.sleep(max(_LEAST_REST_S, (_SHARE - 1) * (time.monotonic() - started)))
                due_at = min(map(self._due_at, self._channels))
                await wait_at_most(self._news, due_at - time.monotonic())

    def _due_at(self, view: View) -> float:
        channel = self._channels[view]
        if channel.version != self.fleet.library.version:
            return channel.made_at + view.pace_s
        # On the second, so that all views share one snapshot.
        return (channel.made_at // _CLOCK_S + 1) * _CLOCK_S

    def _render(self, views: list[View], now: float) -> None:
        library = self.fleet.library
        # Until its first scan, any folder looks empty.
        snapshot = self.fleet.snapshot(fresh=True) if views and library.has_scanned else None
        for view in views:
            channel = self._channels[view]
            channel.made_at = now
            if snapshot is None:
                continue
            channel.version = library.version
            try:
                message = encode(view.message(self.fleet, snapshot))
            except Exception:  # The other views go on, and this one is tried again.
                _log.exception("the overview could not be drawn")
                continue
            if message != channel.message:
                channel.message = message
                for feed in channel.feeds:
                    feed.offer(message)
