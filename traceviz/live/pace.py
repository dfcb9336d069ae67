"""Sharing the processor among the traces being read, and with the pages being served."""

import asyncio
import time

# About as long as a browser takes from one request of a page load to the next.
_PAGE_LOAD_S = 0.35
# A jump asks for rows and then for a body, and the browser needs a processor to draw them.
_JUMP_S = 0.2


class Pace:
    def __init__(self) -> None:
        self._busy_until = self._asked_until = 0.0

    def page_is_loading(self) -> None:
        """Its first rows matter more than the indexing of the last."""
        self._busy_until = time.monotonic() + _PAGE_LOAD_S

    def reader_is_waiting(self) -> None:
        """For rows or a body, which matter more than a diagnosis or a digest."""
        self._asked_until = time.monotonic() + _JUMP_S

    async def give_way(self) -> None:
        await _sleep_until(self._busy_until)

    async def give_way_to_readers(self) -> None:
        await _sleep_until(max(self._busy_until, self._asked_until))


async def _sleep_until(moment: float) -> None:
    if (wait := moment - time.monotonic()) > 0:
        await asyncio.sleep(wait)
