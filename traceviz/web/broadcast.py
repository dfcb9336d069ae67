"""The overview on the socket. Each view is rendered once, however many pages show it, and is sent
only when it differs from the last. With no page open, nothing runs.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from starlette.requests import HTTPConnection

from traceviz.fleet.fleet import Fleet
from traceviz.model.events import Event
from traceviz.web.responses import encode
from traceviz.web.views import View

_log = logging.getLogger("traceviz")

# Ages grow, and runs turn silent, with no line written.
_CLOCK_S = 1.0
# Rendering gets at most one part in so many of the time, so that reading keeps up.
_SHARE = 3
_LEAST_REST_S = 0.02


class SharedFeed:
    """One client's end. It holds only the latest message, so a slow client skips some."""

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
                with suppress(TimeoutError):
                    due_at = min(map(self._due_at, self._channels))
                    async with asyncio.timeout(due_at - time.monotonic()):
                        await self._news.wait()

    def _due_at(self, view: View) -> float:
        channel = self._channels[view]
        if channel.version != self.fleet.library.version:
            return channel.made_at + view.pace_s
        # On the second, so that all views share one snapshot.
        return (channel.made_at // _CLOCK_S + 1) * _CLOCK_S

    def _render(self, views: list[View], now: float) -> None:
        library = self.fleet.library
        # Until its first sweep, any folder looks empty.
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


def broadcast_of(connection: HTTPConnection) -> Broadcast:
    broadcast: Broadcast = connection.app.state.broadcast
    return broadcast
