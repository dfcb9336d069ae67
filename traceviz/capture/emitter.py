"""The emitter. It never harms the agent: `emit` neither waits for the disk nor fails with it.

An update is encoded and redacted in the caller's thread, so the queue holds only finished lines,
and later changes to the update do not reach the trace.
"""

import os
from collections.abc import Iterable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Self

from traceviz.capture import shutdown
from traceviz.capture.envelope import LINE_KEYS, TraceUpdate, Update, ignored_keys_warning
from traceviz.capture.files import trace_path
from traceviz.capture.lines import UnwritableUpdate, encode_line
from traceviz.capture.losses import log
from traceviz.capture.paths import encode_issue_id, resolve_trace_dir
from traceviz.capture.queue import WriteQueue
from traceviz.errors import TracevizError
from traceviz.limits import MIB
from traceviz.redaction.redactor import Redactor
from traceviz.text import plural


class EmitterMisused(TracevizError, ValueError):
    """The call cannot work on this emitter."""


class DrainTimeout(TracevizError, TimeoutError):
    """The updates are still queued."""


class TraceEmitter:
    """Appends updates to `<trace_dir>/<encoded issue id>/trace.jsonl`. Threads can share one.

    `secrets` are values to redact besides the built-in kinds. When `max_queue_bytes` are waiting
    for the disk, further updates are dropped and counted; with `block`, `emit` waits instead.
    """

    def __init__(
        self,
        trace_dir: str | os.PathLike[str] | None = None,
        *,
        redact: bool = True,
        secrets: Iterable[str] = (),
        block: bool = False,
        max_queue_bytes: int = 64 * MIB,
    ) -> None:
        if max_queue_bytes < 1:
            raise EmitterMisused("max_queue_bytes must be at least 1")
        folder = resolve_trace_dir(trace_dir)
        self._trace_dir = folder.absolute()  # The agent may change its working folder.
        self._redactor = Redactor() if redact else None
        self._queue = WriteQueue(self._trace_dir, max_queue_bytes, block=block)
        self._known_keys = set(LINE_KEYS)
        self._last_valid_id = object()
        self._closed = False
        for secret in secrets:
            self.add_secret(secret)
        shutdown.register(self._queue)

    def emit(self, issue_id: str, issue_identifier: str, update: Update) -> None:
        """Queue one line. Raises only for a bad id, a malformed update or a closed emitter."""
        if self._closed:
            raise EmitterMisused("this emitter is closed")
        if issue_id is not self._last_valid_id:
            encode_issue_id(issue_id)
            self._last_valid_id = issue_id
        self._queue.losses.note_emit()
        try:
            line = encode_line(issue_id, issue_identifier, update, self._redactor)
        except UnwritableUpdate as error:
            # A fresh error, because the traceback of this one would keep the update alive.
            self._queue.drop(issue_id, issue_identifier, UnwritableUpdate(str(error)))
        else:
            self._queue.put(issue_id, issue_identifier, line)
        if not isinstance(update, TraceUpdate) and not self._known_keys.issuperset(update):
            unknown = update.keys() - self._known_keys
            self._known_keys |= unknown
            log.warning("traceviz: %s", ignored_keys_warning(unknown))
        if shutdown.exiting:  # The last flush is over, and this is a later exit handler.
            shutdown.finish([self._queue])

    def add_secret(self, value: str) -> None:
        """Redact this value from every later update."""
        if self._redactor is None:
            raise EmitterMisused("a secret cannot be registered when redact=False")
        self._redactor.add_secret(value)

    def trace_path(self, issue_id: str) -> Path:
        """Return where the issue's trace is, or will be."""
        return trace_path(self._trace_dir, issue_id)

    def drain(self, timeout: float | None = None) -> None:
        """Wait until every update so far is in its file. Raises if any was dropped.

        Each thread or task is told of a loss once, whichever of them is told first.
        """
        flushed = self._queue.flush()
        wait([flushed], timeout)
        self._raise_failures(flushed)

    async def adrain(self) -> None:
        """`drain`, without blocking the event loop."""
        flushed = self._queue.flush()
        await _wait(flushed)
        self._raise_failures(flushed)

    def clear(self, issue_id: str) -> None:
        """Delete the issue's trace, and whatever is queued for it."""
        encode_issue_id(issue_id)
        self._queue.remove(issue_id).result()

    async def aclear(self, issue_id: str) -> None:
        """`clear`, without blocking the event loop."""
        encode_issue_id(issue_id)
        await _wait(self._queue.remove(issue_id))

    def close(self) -> None:
        """Write what is queued. Losses are logged; a blocking emitter also raises them."""
        self._closed = True
        wait([self._queue.stop()], self._queue.last_wait_seconds)
        self._report_at_close()

    async def aclose(self) -> None:
        """`close`, without blocking the event loop."""
        self._closed = True
        await _wait(self._queue.stop(), self._queue.last_wait_seconds)
        self._report_at_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    def _raise_failures(self, flushed: Future[None]) -> None:
        self._queue.losses.log_now()
        if not flushed.done():
            waiting = plural(self._queue.waiting, "update")
            raise DrainTimeout(f"timed out with {waiting} waiting for {self._trace_dir}")
        self._queue.losses.raise_any()

    def _report_at_close(self) -> None:
        shutdown.report(self._queue)
        if self._queue.blocks:
            self._queue.losses.raise_any()


async def _wait(future: Future[None], seconds: float | None = None) -> None:
    import asyncio  # Slow to import, and already loaded wherever this runs.

    done, _ = await asyncio.wait([asyncio.wrap_future(future)], timeout=seconds)
    for finished in done:
        finished.result()
