"""Following a run on a server: the disk work in a thread, and the parsing in the event loop."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from traceviz.errors import SourceError, StoreError
from traceviz.live.throttle import Throttle
from traceviz.run import Run
from traceviz.sources.signature import Replaced, Signature
from traceviz.sources.tail import Tail

MakeTail = Callable[[], Tail]
# Done once a run has been read as far as it went when the caller asked.
Waiter = asyncio.Future[None]


class RunFollower(ABC):
    """Keeps `run` up to date with its files. If one is replaced, `run` is a new one."""

    def __init__(self, issue_id: str, make_tail: MakeTail, throttle: Throttle) -> None:
        self.issue_id = issue_id
        self.error: str | None = None
        # The file as it was last read.
        self.signature: Signature | None = None
        # Whether the last try met an error that may pass.
        self.failed = False
        self._make_tail = make_tail
        self._throttle = throttle
        self._read_at = 0.0
        self._start_over()
        self.path = self.run.tail.name

    def _start_over(self) -> None:
        self.run = Run(self._make_tail(), issue_id=self.issue_id)
        # False until the reading has once reached the end of every file.
        self.is_loaded = False
        self._is_at_end = False

    @abstractmethod
    async def _before_piece(self) -> None:
        """Called when more bytes are about to be read."""

    @abstractmethod
    async def _after_piece(self) -> None:
        """Called when a piece was parsed, and more follow."""

    @abstractmethod
    async def _after_read(self, *, more: bool) -> None:
        """Called when something has changed. Without `more`, all has been read for now."""

    @property
    def is_transcript(self) -> bool:
        return self.run.subagent_files.session_head is not None

    def subagents_are_due(self, every_s: float) -> bool:
        """Return whether to look for subagents' files, which can grow while the run's does not."""
        return self.is_transcript and time.monotonic() - self._read_at >= every_s

    async def read_some(self, limit: int) -> bool:
        """Read about `limit` bytes, and return whether more are left."""
        try:
            return await self._read(limit)
        except Replaced:
            written_at = self.run.written_at
            self._start_over()
            self.run.written_at = written_at
            return True
        except FileNotFoundError:
            return False  # The next scan of the folder drops it.
        except (OSError, SourceError) as error:
            self.failed = isinstance(error, OSError | StoreError)
            self.signature = self.run.tail.signature
            cause = getattr(error, "strerror", None) or str(error)
            if (message := f"cannot be read: {cause.lower()}") != self.error or not self.is_loaded:
                await self._reach_end(message)
            return False

    async def _read(self, limit: int) -> bool:
        run, more = self.run, False
        before = announced = run.position
        info = run.timeline.info  # A title can change while no file of the run does.
        for step in run.steps(wait_for_calls=True):
            if more := run.position >= before + limit:
                break
            # The last piece's changes wait, to be announced with the summary that has them.
            if run.position > announced:
                announced = run.position
                await self._after_piece()
            await self._before_piece()
            await asyncio.to_thread(step)
            self.signature = run.tail.signature
        self._read_at = time.monotonic()
        if self.is_loaded and run.position > before:
            run.written_at = datetime.now(UTC)
        if more:
            self._is_at_end = False
            await self._after_read(more=True)
        elif (
            run.position > before or run.timeline.info != info or not self._is_at_end or self.failed
        ):
            self.failed, stream = False, run.parser.stream
            await self._reach_end(stream.refusal if stream.has_refused else None)
        return more

    async def _reach_end(self, error: str | None) -> None:
        self.is_loaded, self._is_at_end, self.error = True, True, error
        await self._after_read(more=False)


def new_waiter(waiters: list[Waiter]) -> Waiter:
    waiters.append(asyncio.get_running_loop().create_future())
    return waiters[-1]


def resolve(waiters: Iterable[Waiter]) -> None:
    for waiter in waiters:
        if not waiter.done() and not waiter.get_loop().is_closed():
            waiter.set_result(None)
