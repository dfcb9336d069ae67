import asyncio

from tests.support.processes import PATIENCE_S
from traceviz.sources.notifications import notify_changes


def test_a_folder_that_is_filled_before_its_watch_is_set_is_told(tmp_path):
    async def first_told():
        told = asyncio.Queue()
        watching = asyncio.create_task(notify_changes(tmp_path / "runs", True, told.put_nowait))
        await asyncio.sleep(0)
        (tmp_path / "runs" / "A-1").mkdir(parents=True)
        try:
            return await asyncio.wait_for(told.get(), PATIENCE_S)
        finally:
            watching.cancel()

    assert str(tmp_path / "runs") in asyncio.run(first_told())
