"""A server's use of the index. None of it makes the event loop wait for the disk or for a lock."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from traceviz.index.pool import Pool
from traceviz.index.records import Reading
from traceviz.index.store import Store
from traceviz.sources.discovery import RunFile

# One thread, so that changes are made in the order that they were asked for.
_writer = ThreadPoolExecutor(1, "traceviz-index")


def save_soon(reading: Reading) -> None:
    _writer.submit(Store().save, [reading])


def forget_soon(paths: list[str]) -> None:
    _writer.submit(Store().forget, paths)


async def flush() -> None:
    """Wait for the changes that have been asked for."""
    await asyncio.wrap_future(_writer.submit(bool))


async def build(files: list[RunFile], on_read: Callable[[Reading], None]) -> None:
    """Read the runs into the index on all cores, in order. Cancelling it ends the workers."""
    pool, store = Pool(files), Store()
    batches = iter(pool)

    def next_saved() -> list[Reading]:
        readings = next(batches, [])
        store.save([it for it in readings if it.is_lasting])
        return readings

    try:
        while readings := await asyncio.to_thread(next_saved):
            for reading in readings:
                on_read(reading)
    finally:
        pool.stop()
