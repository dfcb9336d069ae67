"""One run's files, fed to a parser as they grow. A file that is replaced starts over."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from traceviz.errors import SourceError
from traceviz.live.pace import Pace
from traceviz.timeline.liveness import is_stale
from traceviz.timeline.parser import Parser
from traceviz.transcripts.family import Family
from traceviz.watch.signature import Replaced, Signature
from traceviz.watch.tail import CopyTail, Tail

MakeTail = Callable[[str], Tail | CopyTail]


class Reader(ABC):
    def __init__(self, issue_id: str, path: str, make_tail: MakeTail, pace: Pace) -> None:
        self.issue_id = issue_id
        self.path = path
        self.error: str | None = None
        # The file as it was last read, and when it was last seen to grow.
        self.signature: Signature | None = None
        self.written_at: datetime | None = None
        # Whether the last try met an error that may pass.
        self.failed = False
        self._make_tail = make_tail
        self._pace = pace
        self._looked_at = 0.0
        self._start_over()

    def _start_over(self) -> None:
        self.tail = self._make_tail(self.path)
        self.parser = Parser()
        self.family = Family(None if self.path == "-" else Path(self.path), self.parser)
        # False until the parser has once reached the end of every file.
        self.indexed = False
        self._is_resting = False

    @abstractmethod
    async def _before_piece(self) -> None:
        """More bytes have been read, and are about to be parsed."""

    @abstractmethod
    async def _after_piece(self) -> None:
        """A piece was parsed, and more follow."""

    @abstractmethod
    async def _after_turn(self, *, more: bool) -> None:
        """Something has changed. Without `more`, there is no more to read for now."""

    @property
    def size(self) -> int:
        return self.tail.size + sum(member.size for member in self.family.members)

    @property
    def position(self) -> int:
        return self.tail.position + sum(member.position for member in self.family.members)

    @property
    def modified_ms(self) -> int:
        signatures = [self.signature, *(member.file.signature for member in self.family.members)]
        return max((each.modified_ns for each in signatures if each), default=0) // 1_000_000

    @property
    def is_stale(self) -> bool:
        return is_stale(self.parser.timeline, datetime.now(UTC), self._sign_of_life)

    @property
    def _sign_of_life(self) -> datetime | None:
        if self.written_at is None and not self.parser.timeline.is_timed:
            return datetime.fromtimestamp(self.modified_ms / 1000, UTC)
        return self.written_at

    def subagents_are_due(self, every_s: float) -> bool:
        """A subagent's file can grow while its session's does not. Finding out lists folders."""
        return self.family.is_transcript and time.monotonic() - self._looked_at >= every_s

    async def take_turn(self, limit: int) -> bool:
        """Read about so many bytes, and say whether more are left."""
        try:
            return await self._read(limit)
        except Replaced:
            self._start_over()
            return True
        except FileNotFoundError:
            return False  # The next sweep of the folder drops it.
        except (OSError, SourceError) as error:
            self.failed, self.signature = isinstance(error, OSError), self.tail.signature
            cause = getattr(error, "strerror", None) or str(error)
            if (message := f"cannot be read: {cause.lower()}") != self.error or not self.indexed:
                await self._rest(message)
            return False

    async def _read(self, limit: int) -> bool:
        before, stream = self.position, self.parser.stream
        if before == 0:
            await asyncio.to_thread(self.family.look)
        async for data in self.tail.read(limit):
            self.signature = self.tail.signature
            await self._before_piece()
            stream.feed(data)
            # The last piece's changes wait, to be announced with the summary that has them.
            if self.tail.position < self.tail.size:
                await self._after_piece()
        self.signature = self.tail.signature
        more = self.tail.position < self.tail.size and not stream.hopeless
        if not more:
            stream.settle()
            more = await self._read_subagent_files(self.position + limit)
        if self.indexed and self.position > before:
            self.written_at = datetime.now(UTC)
        if more:
            self._is_resting = False
            await self._after_turn(more=True)
        elif self.position > before or not self._is_resting or self.failed:
            self.failed = False
            await self._rest(stream.refusal if stream.has_refused else None)
        return more

    async def _read_subagent_files(self, stop: int) -> bool:
        family, live = self.family, not self.is_stale
        if self.parser.decoder is None or self.parser.decoder.name == "trace":
            return False
        known = len(family.members)
        await asyncio.to_thread(family.look)
        self._looked_at = time.monotonic()
        if len(family.members) > known:
            return True  # A new file's call may have been written since the session's was read.
        while member := family.next_behind(live=live):
            if self.position >= stop:
                return True
            await self._after_piece()
            family.feed(member, await asyncio.to_thread(member.read_on), live=True)
        return False

    async def _rest(self, error: str | None) -> None:
        self.indexed, self._is_resting, self.error = True, True, error
        await self._after_turn(more=False)
