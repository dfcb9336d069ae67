"""`/ws`. A client has no queue: each of its feeds notes what has changed, and builds a message
only when the last has been taken. So a slow client stalls no one and costs no growing memory.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress
from typing import Protocol

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from traceviz.analysis.overview.feed import Tab
from traceviz.fleet.snapshot import Filter, Sort
from traceviz.model.events import Event
from traceviz.timeline.search import MAX_QUERY_CHARS
from traceviz.web.broadcast import (
    TRACES_PER_PAGE,
    ActivityView,
    AttentionView,
    Broadcast,
    SharedFeed,
    TableView,
    View,
)
from traceviz.web.lorenz import EventsFeed, FeedEnded, TicketsFeed
from traceviz.web.page_feeds import DiagnosisFeed, RowsFeed
from traceviz.web.responses import library_of

MAX_MESSAGE_BYTES = 64 * 1024
MAX_FEEDS = 64
# Changes that come this close together share a message.
_PACE_S = 0.02


class SocketFeed(Protocol):
    """One stream of messages that a client has asked for."""

    def note(self, issue_id: str, changed: set[Event], /) -> bool:
        """Remember a change, and say whether it concerns this feed."""

    def messages(self) -> AsyncIterator[bytes]:
        """Yield what the client has not been sent yet."""


class ClientMessage(msgspec.Struct, rename="camel"):
    """What a client can ask for. Which fields count depends on `type`."""

    type: str
    issue_id: str | None = None
    query: str = ""
    status: Filter | None = None
    filters: dict[str, str] = {}
    sort: Sort | None = None
    descending: bool = False
    offset: int = 0
    # Counted from 1, and on from `offset`.
    page: int = 1
    tab: Tab = "all"
    diagnosis: bool = False


class Client:
    """One connection, and its feeds by kind and run."""

    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self._broadcast: Broadcast = socket.app.state.broadcast
        self._library = library_of(socket)
        self._feeds: dict[tuple[str, str | None], tuple[SocketFeed, ExitStack]] = {}
        self._news = asyncio.Event()
        self._tickets: TicketsFeed | None = None

    async def serve(self) -> None:
        # Our own page asks for what it shows, so it is spared the whole list of tickets.
        if self._socket.query_params.get("client") != "page":
            self._tickets = TicketsFeed(self._library)
            self._open("tickets", None, self._tickets)
        with self._library.listening(self._note):
            jobs = self._receive_messages(), self._send_messages()
            tasks = list(map(asyncio.create_task, jobs))
            try:
                done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                with suppress(WebSocketDisconnect):
                    done.pop().result()
            finally:
                for task in tasks:
                    task.cancel()
                for key in list(self._feeds):
                    self._close(key)

    def _note(self, issue_id: str, changed: set[Event]) -> None:
        for feed, _ in self._feeds.values():
            if feed.note(issue_id, changed):
                self._news.set()

    async def _send_messages(self) -> None:
        while True:
            await self._news.wait()
            self._news.clear()
            for key, (feed, _) in list(self._feeds.items()):
                try:
                    async for message in feed.messages():
                        await self._send(message)
                        if key not in self._feeds or self._feeds[key][0] is not feed:
                            break
                except FeedEnded:
                    self._close(key)
            await asyncio.sleep(_PACE_S)

    async def _send(self, message: bytes) -> None:
        try:
            await self._socket.send_text(message.decode())
        except RuntimeError:  # Uvicorn has closed it over a bad frame, and has yet to say so.
            raise WebSocketDisconnect from None

    async def _receive_messages(self) -> None:
        while (message := await self._socket.receive())["type"] != "websocket.disconnect":
            data = message.get("text") or message.get("bytes") or b""
            if len(data) <= MAX_MESSAGE_BYTES:
                with suppress(msgspec.DecodeError, RecursionError):
                    await self._handle(msgspec.json.decode(data, type=ClientMessage))

    async def _handle(self, request: ClientMessage) -> None:
        issue_id, library = request.issue_id, self._library
        if request.type == "unsubscribe":
            for key in list(self._feeds):
                if key[0] == "events" and issue_id in (None, key[1]):
                    self._close(key)
        elif request.type == "list":
            if not library.catalog.recursive:
                await library.current(0)  # A file that was named is digested only if asked.
            chosen = request.query[:MAX_QUERY_CHARS], request.status, request.sort
            offset = max(0, request.offset + (request.page - 1) * TRACES_PER_PAGE)
            history, filters = self._socket.app.state.history, tuple(request.filters.items())
            self._share("list", TableView(*chosen, request.descending, offset, history, filters))
        elif request.type == "activity":
            self._share("activity", ActivityView(request.tab))
        elif request.type == "attention":
            self._share("attention", AttentionView(issue_id))
        elif request.type == "subscribe" and issue_id is not None:
            await library.find(issue_id)
            self._open("events", issue_id, EventsFeed(library, issue_id, self._tickets))
        elif request.type == "watch" and issue_id is not None:
            library.throttle.note_page_load()
            await library.find(issue_id)
            self._watch(issue_id, with_diagnosis=request.diagnosis)

    def _share(self, kind: str, view: View) -> None:
        feed = SharedFeed(self._news.set)
        self._open(kind, None, feed).enter_context(self._broadcast.showing(view, feed))

    def _watch(self, issue_id: str, *, with_diagnosis: bool) -> None:
        rows = RowsFeed(self._library, issue_id)
        self._open("rows", issue_id, rows)
        self._close(("diagnosis", issue_id))
        if with_diagnosis:
            feed = DiagnosisFeed(self._library, issue_id, rows, self._news.set)
            task = asyncio.create_task(feed.keep_current())
            self._open("diagnosis", issue_id, feed).callback(task.cancel)

    def _open(self, kind: str, issue_id: str | None, feed: SocketFeed) -> ExitStack:
        """Start a feed, in place of any like it. Return a stack that is unwound when it closes."""
        self._close((kind, issue_id))
        if len(self._feeds) >= MAX_FEEDS:
            self._close(next(key for key in self._feeds if key[1] is not None))
        held = ExitStack()
        if issue_id is not None:
            held.enter_context(self._library.viewing(issue_id))
        self._feeds[kind, issue_id] = feed, held
        self._news.set()
        return held

    def _close(self, key: tuple[str, str | None]) -> None:
        if key in self._feeds:
            self._feeds.pop(key)[1].close()


async def socket_route(socket: WebSocket) -> None:
    await socket.accept()
    await Client(socket).serve()
