"""Sharing the processor between background work and the clients being served."""

import asyncio
import gc
import time
from contextlib import suppress

# About as long as a browser takes from one request of a page load to the next.
_PAGE_LOAD_S = 0.35
# A jump asks for rows and then for a body, and the browser needs a processor to draw them.
_JUMP_S = 0.2
# A collection holds up every client, so it gets at most one part in so many of the time.
_COLLECTION_SHARE = 20


class Throttle:
    """Makes background work wait while a client is being answered."""

    def __init__(self) -> None:
        self._busy_until = self._asked_until = 0.0

    def note_page_load(self) -> None:
        """Hold up loading for a moment: a page's first rows matter more than the run's last."""
        self._busy_until = time.monotonic() + _PAGE_LOAD_S

    def note_request(self) -> None:
        """Hold up diagnoses and digests for a moment: a client is waiting for rows or a body."""
        self._asked_until = time.monotonic() + _JUMP_S

    async def wait_for_page_load(self) -> None:
        await _sleep_until(self._busy_until)

    async def wait_for_clients(self) -> None:
        await _sleep_until(max(self._busy_until, self._asked_until))


async def _sleep_until(moment: float) -> None:
    if (wait := moment - time.monotonic()) > 0:
        await asyncio.sleep(wait)


class GarbageCollector:
    """Frees what a client has left behind, when asked to.

    A parser, an export and a cancelled task are reference cycles, and hold events and open files.
    Python makes a full collection only after many allocations, so an idle server would keep them.
    """

    def __init__(self) -> None:
        self._is_wanted = False
        self._not_before = 0.0

    def ask(self) -> None:
        self._is_wanted = True

    def collect_if_due(self) -> None:
        if self._is_wanted and time.monotonic() >= self._not_before:
            self._is_wanted, started = False, time.thread_time()
            gc.collect()
            self._not_before = time.monotonic() + _COLLECTION_SHARE * (time.thread_time() - started)


async def wait_at_most(event: asyncio.Event, timeout_s: float | None) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout_s):
            await event.wait()
