"""One trace, followed. It holds every event while someone is looking, and a summary otherwise."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import UTC, datetime
from pathlib import Path

from traceviz.analysis.report import Diagnosis
from traceviz.limits import MIB
from traceviz.live.diagnoser import Diagnoser
from traceviz.live.pace import Pace
from traceviz.reading import losses
from traceviz.timeline.bodies import Bodies
from traceviz.timeline.events import Event
from traceviz.timeline.keep import Keep
from traceviz.timeline.liveness import is_stale
from traceviz.timeline.parser import Parser
from traceviz.timeline.stats import Stats, summarize
from traceviz.transcripts.family import Family
from traceviz.watch.signature import Replaced, Signature
from traceviz.watch.source import ByteStore, SourceError
from traceviz.watch.tail import PIECE_BYTES, CopyTail, Tail

_log = logging.getLogger("traceviz")

# Unviewed traces take turns at this many bytes, so an enormous one holds up no other.
_TURN_BYTES = 8 * MIB
_MAX_WARNINGS = 100
_UNVIEWED_SUBAGENTS_S = 5.0


class Followed:
    def __init__(
        self,
        issue_id: str,
        path: str,
        make_tail: Callable[[str], Tail | CopyTail],
        announce: Callable[[str, set[Event]], None],
        pace: Pace,
    ) -> None:
        self.issue_id = issue_id
        self.path = path
        self.viewed_at: float | None = None
        self.stale = False
        self.url: str | None = None
        self.error: str | None = None
        self._make_tail = make_tail
        self._announce = announce
        self._pace = pace
        # The file as it was last read, and its size when it was last read to the end.
        self._signature: Signature | None = None
        self._whole_size: int | None = None
        self._written_at: datetime | None = None
        self._logged: set[str] = set()
        self._waiters: list[asyncio.Future[None]] = []
        self._wanted = self._failed = False
        self._looked_at = 0.0
        self._task: asyncio.Task[None] | None = None
        self._start_over()
        self.summary: Stats = summarize(self.parser, issue_id, stale=False)

    def _start_over(self) -> None:
        self.tail = self._make_tail(self.path)
        self.parser = Parser(Keep.SUMMARY if self.viewed_at is None else Keep.EVENTS)
        # False until the parser has once reached the end of every file.
        self.indexed = False
        self._family = Family(None if self.path == "-" else Path(self.path), self.parser)
        self._store: ByteStore | None = None
        self._diagnoser: Diagnoser | None = None
        self._retired = False

    @property
    def has_events(self) -> bool:
        return self.parser.timeline.rows.keep

    @property
    def size(self) -> int:
        return self.tail.size + sum(member.size for member in self._family.members)

    @property
    def progress(self) -> float:
        return self._position / (self.size or 1)

    @property
    def modified_ms(self) -> int:
        return self._signature.modified_ns // 1_000_000 if self._signature else 0

    @property
    def bodies(self) -> Bodies:
        """For a trace that has events."""
        assert self._store is not None
        return self._family.bodies(self._store)

    @property
    def _position(self) -> int:
        return self.tail.position + sum(member.position for member in self._family.members)

    def is_named(self, query: str) -> bool:
        """Whether the query is part of its id, identifier, title or project, in any letter case."""
        names = self.issue_id, self.summary.identifier, self.summary.title, self.summary.project
        return any(query.strip().casefold() in name.casefold() for name in names if name)

    def may_be_behind(self, signature: Signature | None) -> bool:
        changed = signature is not None and signature != self._signature
        return changed or self._failed or not self.indexed or self._subagents_are_due()

    def _subagents_are_due(self) -> bool:
        """A subagent's file can grow while its session's does not. Finding out lists folders."""
        if not self._family.is_transcript:
            return False
        is_at_work = self.summary.status == "running" or self.summary.running_tool_calls > 0
        is_due = is_at_work and time.monotonic() - self._looked_at > _UNVIEWED_SUBAGENTS_S
        return self.viewed_at is not None or is_due

    def view(self) -> None:
        """Keep events from now on, reading the file again for those already passed."""
        self.viewed_at = time.monotonic()
        if not self.has_events:
            self.wake()

    def release(self) -> None:
        self.viewed_at = self._store = self._diagnoser = None
        self.parser.timeline.forget_events()
        self.wake()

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

    async def diagnosis(self) -> Diagnosis:
        """For a trace that is viewed until this returns. It costs the events since the last."""
        while True:
            diagnoser = self._diagnoser = self._diagnoser or Diagnoser(
                self.parser.timeline, self._pace
            )
            try:
                await diagnoser.catch_up(lambda: self.bodies)
            except Exception:
                # It has missed events. If the file was replaced meanwhile, that is no matter.
                if diagnoser is self._diagnoser:
                    self._diagnoser = None
                    raise
            if diagnoser is self._diagnoser:
                return diagnoser.analysis.diagnosis(None if self.stale else datetime.now(UTC))
            await self.catch_up()

    def stop(self) -> None:
        if self._task is not None:
            self._task.cancel()
        _resolve(self._waiters)

    def check_staleness(self) -> None:
        if self.indexed and not self._retired and self._is_stale() != self.stale:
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
        self._retire_if_idle()

    async def _take_turn(self) -> bool:
        """Read some more, and say whether more is left."""
        turn: AbstractAsyncContextManager[None] = (
            nullcontext() if self.viewed_at else self._pace.turns
        )
        async with turn:
            try:
                if self._retired or (self.viewed_at and not self.has_events):
                    self._start_over()
                return await self._read()
            except Replaced:
                self._start_over()
                self._whole_size = None
                self._logged.clear()
                return True
            except FileNotFoundError:
                return False  # The next sweep of the folder drops it.
            except (OSError, SourceError) as error:
                self._failed = isinstance(error, OSError)
                self._signature = self.tail.signature
                cause = getattr(error, "strerror", None) or str(error)
                if (
                    message := f"cannot be read: {cause.lower()}"
                ) != self.error or not self.indexed:
                    self._rest(message)
                return False

    async def _read(self) -> bool:
        before, parser = self._position, self.parser
        if before == 0:
            await asyncio.to_thread(self._family.look)
        await self._read_own_file()
        more = self.tail.position < self.tail.size and not parser.stream.hopeless
        if not more:
            parser.stream.settle()
            more = await self._read_subagent_files()
        if self._whole_size is not None and self._position > self._whole_size:
            self._written_at = datetime.now(UTC)
        if more:
            # While a trace is read again for its events, its finished summary stands.
            if self._whole_size is None:
                self._publish(parser.take_changed())
        elif self._position > before or not self.indexed or self._failed:
            self._failed, self._whole_size = False, self._position
            self._rest(parser.stream.refusal if parser.stream.has_refused else None)
        return more

    async def _read_own_file(self) -> None:
        async for data in self.tail.read(_TURN_BYTES):
            if self.tail.position > PIECE_BYTES * 2 and not self.indexed:
                await self._pace.give_way()
            self._signature = self.tail.signature
            if self.has_events and self._store is None:
                self._store = self.tail.open_store()
            self.parser.stream.feed(data)
            # The last piece's changes wait, to be announced with the summary that has them.
            if self.tail.position < self.tail.size:
                self._announce(self.issue_id, self.parser.take_changed())
        self._signature = self.tail.signature

    async def _read_subagent_files(self) -> bool:
        family, live = self._family, not self._is_stale()
        if self.parser.decoder is None or self.parser.decoder.name == "trace":
            return False
        await asyncio.to_thread(family.look)
        self._looked_at = time.monotonic()
        limit = self._position + _TURN_BYTES
        while member := family.next_behind(live=live):
            if self._position >= limit:
                return True
            self._announce(self.issue_id, self.parser.take_changed())
            family.feed(member, await asyncio.to_thread(member.read_on), live=True)
        return False

    def _rest(self, error: str | None) -> None:
        """There is no more to read for now."""
        self.indexed, self.error = True, error
        for warning in [error] if error else losses(self.parser, self.tail.damage):
            if warning not in self._logged and len(self._logged) < _MAX_WARNINGS:
                self._logged.add(warning)
                _log.warning("%s: %s", self.path, warning)
        self._publish(self.parser.take_changed())

    def _retire_if_idle(self) -> None:
        """A transcript's decoder remembers every message, and a compressed file has an open
        copy. For one that was abandoned long ago, the summary is all that is worth keeping.
        """
        is_costly = self._family.is_transcript or isinstance(self.tail, CopyTail)
        if is_costly and self.stale and self.indexed and self.viewed_at is None:
            self._start_over()
            self.indexed = self._retired = True

    def _publish(self, changed: set[Event]) -> None:
        self.stale = self.indexed and self._is_stale()
        self.summary = summarize(self.parser, self.issue_id, stale=self.stale)
        self.url = self.parser.timeline.info.url
        self._announce(self.issue_id, changed)

    def _is_stale(self) -> bool:
        timeline, written_at = self.parser.timeline, self._written_at
        if written_at is None and not timeline.is_timed:
            written_at = datetime.fromtimestamp(self.modified_ms / 1000, UTC)
        return is_stale(timeline, datetime.now(UTC), written_at)


def _resolve(waiters: list[asyncio.Future[None]]) -> None:
    for waiter in waiters:
        if not waiter.done() and not waiter.get_loop().is_closed():
            waiter.set_result(None)
