"""The bounded queue between an agent and its disk.

One thread does all the writing, in rounds: removals, then each issue's lines in order, then the
answers to those who wait. Lines count against the bound until they are written. The thread runs
only while there is work, so an emitter that is never closed leaks nothing.
"""

import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from traceviz.capture.envelope import dropped_update
from traceviz.capture.files import WriteFailed, append_lines, remove_trace, trace_path
from traceviz.capture.lines import encode_line
from traceviz.capture.losses import LossReporter
from traceviz.errors import TracevizError

# After a round, lines gather for this long, so that a stream of them costs few writes.
GATHER_SECONDS = 0.005
# The thread ends after this long without work, unless it has a notice of loss to try again.
IDLE_SECONDS = 1.0
# How long closing waits for a stalled disk, unless the queue is a blocking one.
LAST_WAIT_SECONDS = 10.0

_FULL = TracevizError("the disk is not keeping up, and the queue is full")


@dataclass(slots=True)
class _Batch:
    """An issue's waiting lines, and the number of its updates that were dropped after them."""

    identifier: str
    lines: list[bytes] = field(default_factory=list)
    dropped: int = 0


class _BatchWriter:
    """Writes batches, and marks in each trace where updates are missing. One thread at a time."""

    def __init__(self, trace_dir: Path, losses: LossReporter) -> None:
        self._trace_dir = trace_dir
        self._losses = losses
        # Each issue's identifier and count of lost updates, until a notice of them is written.
        self.unreported: dict[str, tuple[str, int]] = {}

    def write(self, issue_id: str, batch: _Batch) -> None:
        self.write_notice(issue_id)
        missing = batch.dropped
        try:
            if batch.lines:
                append_lines(trace_path(self._trace_dir, issue_id), batch.lines)
        except Exception as error:  # Whatever it is, the other traces must still be written.
            written = error.written if isinstance(error, WriteFailed) else 0
            if unwritten := len(batch.lines) - written:
                self._losses.add(issue_id, unwritten, error)
                missing += unwritten
        if missing:
            _, earlier = self.unreported.get(issue_id, ("", 0))
            self.unreported[issue_id] = batch.identifier, earlier + missing
            self.write_notice(issue_id)

    def write_notice(self, issue_id: str) -> None:
        if issue_id not in self.unreported:
            return
        identifier, count = self.unreported[issue_id]
        with suppress(Exception):  # The loss was logged when it happened.
            line = encode_line(issue_id, identifier, dropped_update(count), None)
            try:
                append_lines(trace_path(self._trace_dir, issue_id), [line])
            except WriteFailed as failure:
                if not failure.written:
                    return
            del self.unreported[issue_id]


@dataclass(slots=True)
class _Round:
    """The work that the thread takes in one go."""

    removals: list[tuple[str, Future[None]]] = field(default_factory=list)
    batches: dict[str, list[_Batch]] = field(default_factory=dict)
    flushes: list[Future[None]] = field(default_factory=list)
    size: int = 0
    count: int = 0

    def __bool__(self) -> bool:
        return bool(self.batches or self.removals or self.flushes)


class WriteQueue:
    """Queues finished lines, up to `max_bytes`. When full it drops them, or with `block` waits."""

    def __init__(self, trace_dir: Path, max_bytes: int, *, block: bool) -> None:
        self.blocks = block
        self.last_wait_seconds = None if block else LAST_WAIT_SECONDS
        self._trace_dir = trace_dir
        self._max_bytes = max_bytes
        self.reset()

    def reset(self) -> None:
        """Forget everything, as a forked child must: it has no thread, and locks may be held."""
        self.losses = LossReporter()
        self._writer = _BatchWriter(self._trace_dir, self.losses)
        # Re-entrant, because a signal handler may emit while its thread is already doing so.
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)
        self._next = _Round()
        self._current = _Round()
        self._retry_at = 0.0
        self._running = False
        self._stopping = False

    @property
    def waiting(self) -> int:
        """The number of updates that are queued or being written."""
        return self._next.count + self._current.count

    def put(self, issue_id: str, identifier: str, line: bytes) -> None:
        with self._lock:
            while (is_full := self._is_full()) and self.blocks:
                self._changed.wait()
            if not is_full:
                self._batch(issue_id, identifier, for_line=True).lines.append(line)
                self._next.size += len(line)
                self._next.count += 1
        if is_full:
            self.drop(issue_id, identifier, _FULL)
        elif not self._running:
            self._start()

    def drop(self, issue_id: str, identifier: str, cause: Exception) -> None:
        with self._lock:
            self._batch(issue_id, identifier, for_line=False).dropped += 1
        self._start()
        self.losses.add(issue_id, 1, cause)

    def flush(self) -> Future[None]:
        """Return a future that is done once all lines so far are written or dropped."""
        done = _uncancellable()
        with self._lock:
            if not self._running and not self._next and not self._writer.unreported:
                done.set_result(None)
                return done
            self._next.flushes.append(done)
            self._changed.notify_all()
        self._start()
        return done

    def remove(self, issue_id: str) -> Future[None]:
        """Discard the issue's waiting lines and delete its trace. Later lines start a new one."""
        done = _uncancellable()
        with self._lock:
            for discarded in self._next.batches.pop(issue_id, []):
                self._next.size -= sum(map(len, discarded.lines))
                self._next.count -= len(discarded.lines)
            self._next.removals.append((issue_id, done))
            self._changed.notify_all()
        self._start()
        return done

    def stop(self) -> Future[None]:
        """Flush, and let the thread end as soon as it has."""
        self._stopping = True
        return self.flush()

    def _is_full(self) -> bool:
        return self._next.size + self._current.size >= self._max_bytes

    def _batch(self, issue_id: str, identifier: str, *, for_line: bool) -> _Batch:
        """Return the batch to add to. A line after a drop starts a new one, after the notice."""
        batches = self._next.batches.get(issue_id)
        if batches is None:
            if not self._next.batches:
                self._changed.notify_all()
            batches = self._next.batches[issue_id] = [_Batch(identifier)]
        elif for_line and batches[-1].dropped:
            batches.append(_Batch(identifier))
        return batches[-1]

    def _start(self) -> None:
        with self._lock:
            if self._running:
                return
            self._running = True
        try:
            # A daemon, so that a stalled disk cannot keep the process from ending.
            threading.Thread(target=self._run, name="traceviz-writer", daemon=True).start()
        except RuntimeError:  # The interpreter is shutting down, or is out of threads.
            self._run(stay=False)

    def _run(self, stay: bool = True) -> None:
        while self._take_round(stay):
            self._write_round(self._current)
            with self._lock:
                self._current = _Round()
                self._changed.notify_all()
                self._changed.wait_for(self._is_awaited, GATHER_SECONDS)

    def _is_awaited(self) -> bool:
        return bool(self._next.flushes or self._next.removals) or self._is_full()

    def _take_round(self, stay: bool) -> bool:
        with self._lock:
            stay = stay and not self._stopping
            if stay:
                self._changed.wait_for(lambda: bool(self._next), IDLE_SECONDS)
            self._running = bool(self._next) or (stay and bool(self._writer.unreported))
            self._current, self._next = self._next, _Round()
            return self._running

    def _write_round(self, work: _Round) -> None:
        for issue_id, done in work.removals:
            try:
                remove_trace(trace_path(self._trace_dir, issue_id))
            except Exception as error:
                done.set_exception(error)
            else:
                self._writer.unreported.pop(issue_id, None)
                done.set_result(None)
        for issue_id, batches in work.batches.items():
            for batch in batches:
                self._writer.write(issue_id, batch)
                work.count -= len(batch.lines)
        if work.flushes or time.monotonic() >= self._retry_at:
            for issue_id in list(self._writer.unreported):
                self._writer.write_notice(issue_id)
            self._retry_at = time.monotonic() + IDLE_SECONDS
        self.losses.log_if_due()
        for done in work.flushes:
            done.set_result(None)


def _uncancellable() -> Future[None]:
    """Make a future that a waiter cannot cancel, since the work goes on without it."""
    future: Future[None] = Future()
    future.set_running_or_notify_cancel()
    return future
