"""One trace, followed. It holds every event while someone is looking, and a summary otherwise."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import UTC, datetime

from traceviz.limits import MIB
from traceviz.reading import losses
from traceviz.timeline.bodies import Bodies
from traceviz.timeline.events import Event
from traceviz.timeline.liveness import is_stale
from traceviz.timeline.parser import Parser
from traceviz.timeline.stats import Stats, summarize
from traceviz.watch.source import ByteStore
from traceviz.watch.tail import FixedTail, Replaced, Tail

_log = logging.getLogger("traceviz")

# Unviewed traces take turns at this many bytes, so an enormous one holds up no other.
_TURN_BYTES = 8 * MIB


class Followed:
    def __init__(
        self,
        issue_id: str,
        path: str,
        make_tail: Callable[[str], Tail | FixedTail],
        announce: Callable[[str, set[Event]], None],
        turns: asyncio.Semaphore,
        damage: str | None = None,
    ) -> None:
        self.issue_id = issue_id
        self.path = path
        self.damage = damage
        self.viewed_at: float | None = None
        self.tail = make_tail(path)
        self.parser = Parser(keep_events=False)
        # False until the parser has once reached the end of the file.
        self.indexed = False
        self.stale = False
        self.summary: Stats = summarize(self.parser, issue_id, stale=False)
        self.error: str | None = None
        self._make_tail = make_tail
        self._announce = announce
        self._turns = turns
        self._store: ByteStore | None = None
        self._written_at: datetime | None = None
        self._logged: set[str] = set()
        self._waiters: list[asyncio.Future[None]] = []
        self._wanted = False
        self._task: asyncio.Task[None] | None = None

    @property
    def has_events(self) -> bool:
        return self.parser.timeline.rows.keep

    @property
    def size(self) -> int:
        return self.tail.signature.size if self.tail.signature else 0

    @property
    def modified_ms(self) -> int:
        return self.tail.signature.modified_ns // 1_000_000 if self.tail.signature else 0

    @property
    def bodies(self) -> Bodies:
        """For a trace that has events."""
        assert self._store is not None
        assert self.parser.decoder is not None
        return Bodies(self._store.read, type(self.parser.decoder))

    def is_named(self, query: str) -> bool:
        """Whether the query is part of its id, identifier or title, in any letter case."""
        names = self.issue_id, self.summary.identifier, self.summary.title or ""
        return any(query.strip().casefold() in name.casefold() for name in names)

    def view(self) -> None:
        """Keep events from now on, reading the file again for those already passed."""
        self.viewed_at = time.monotonic()
        if not self.has_events:
            self.wake()

    def release(self) -> None:
        self.viewed_at = self._store = None
        self.parser.timeline.forget_events()

    def wake(self) -> None:
        """Look at the file soon."""
        self._wanted = True
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._follow())

    async def catch_up(self) -> None:
        """Return once everything that is in the file now has been read."""
        waiter = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        self.wake()
        await waiter

    def stop(self) -> None:
        if self._task is not None:
            self._task.cancel()
        _resolve(self._waiters)

    def check_staleness(self) -> None:
        if self.indexed and self._is_stale() != self.stale:
            self._publish(set())

    async def _follow(self) -> None:
        while self._wanted:
            self._wanted = False
            waiters, self._waiters = self._waiters, []
            try:
                while await self._take_turn():
                    pass
            finally:
                _resolve(waiters)

    async def _take_turn(self) -> bool:
        """Read some more, and say whether more is left."""
        turn: AbstractAsyncContextManager[None] = nullcontext() if self.viewed_at else self._turns
        async with turn:
            try:
                if self.viewed_at and not self.has_events:
                    self._start_over()
                return await self._read()
            except Replaced:
                self._start_over()
                self._logged.clear()
                return True
            except FileNotFoundError:
                return False  # The next sweep of the folder drops it.
            except OSError as error:
                self._rest(set(), f"cannot be read: {(error.strerror or str(error)).lower()}")
                return False

    async def _read(self) -> bool:
        parser, before = self.parser, self.tail.position
        if self.has_events and self._store is None:
            self._store = self.tail.open_store()
        # The last piece's changes are held back, to be announced with the summary that has them.
        changed: set[Event] = set()
        async for data in self.tail.read(_TURN_BYTES):
            changed = parser.feed(data)
            if self.indexed:
                self._written_at = datetime.now(UTC)
            if self.tail.position < self.size:
                self._announce(self.issue_id, changed)
        if self.tail.position < self.size and not parser.hopeless:
            if self.summary.total_events <= parser.timeline.rows.top_level_count:
                self._publish(set())
            return True
        if self.tail.position > before or not self.indexed or self.error:
            changed |= parser.settle()
            self._rest(changed, parser.refusal if parser.unreadable_count else None)
        return False

    def _start_over(self) -> None:
        self.tail = self._make_tail(self.path)
        self.parser = Parser(keep_events=self.viewed_at is not None)
        self.indexed = False
        self._store = None

    def _rest(self, changed: set[Event], error: str | None) -> None:
        """There is no more to read for now."""
        news = bool(changed) or error is None or error != self.error or not self.indexed
        self.indexed, self.error = True, error
        for warning in [error] if error else losses(self.parser, self.damage):
            if warning not in self._logged and len(self._logged) < 100:
                self._logged.add(warning)
                _log.warning("%s: %s", self.path, warning)
        if news:
            self._publish(changed)

    def _publish(self, changed: set[Event]) -> None:
        self.stale = self.indexed and self._is_stale()
        self.summary = summarize(self.parser, self.issue_id, stale=self.stale)
        self._announce(self.issue_id, changed)

    def _is_stale(self) -> bool:
        timeline, written_at = self.parser.timeline, self._written_at
        if written_at is None and timeline.last_at is None:
            written_at = datetime.fromtimestamp(self.modified_ms / 1000, UTC)
        return is_stale(timeline, datetime.now(UTC), written_at)


def _resolve(waiters: list[asyncio.Future[None]]) -> None:
    for waiter in waiters:
        if not waiter.done() and not waiter.get_loop().is_closed():
            waiter.set_result(None)
