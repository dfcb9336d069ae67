"""Sharing the processor among the traces being read, and with the pages being served."""

import asyncio
import time

_READERS = 4
# About as long as a browser takes from one request of a page load to the next.
_PAGE_LOAD_S = 0.35


class Pace:
    def __init__(self) -> None:
        self.turns = asyncio.Semaphore(_READERS)
        self._busy_until = 0.0

    def page_is_loading(self) -> None:
        """Its first rows matter more than the indexing of the last."""
        self._busy_until = time.monotonic() + _PAGE_LOAD_S

    async def give_way(self) -> None:
        if (wait := self._busy_until - time.monotonic()) > 0:
            await asyncio.sleep(wait)
