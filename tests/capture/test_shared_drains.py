"""No drain confirms a lost line, whichever caller is told first."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.capture.support import note
from traceviz import TraceEmitter


@pytest.fixture
def emitter(tmp_path):
    """An emitter that can write issue `good` and not issue `bad`."""
    (tmp_path / "bad").touch()
    return TraceEmitter(tmp_path, block=True)


def lost(drain):
    try:
        drain()
    except OSError as error:
        return error.count
    return 0


def in_thread(work):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result()


@pytest.mark.parametrize("method", ["drain", "close"])
def test_every_thread_is_told_once(emitter, method):
    all_emitted, turn = threading.Barrier(4), threading.Lock()

    def work(_):
        emitter.emit("bad", "bad", note("a"))
        all_emitted.wait()
        with turn:
            return lost(getattr(emitter, method)), lost(emitter.drain)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [(4, 0)] * 4


def test_callers_that_only_drain_are_told_and_use_up_nothing(emitter):
    emitter.emit("bad", "bad", note("a"))
    assert [in_thread(lambda: lost(emitter.drain)) for _ in range(2)] == [1, 1]
    emitter.emit("good", "good", note("b"))
    assert lost(emitter.drain) == 1


def test_a_caller_that_begins_after_the_report_is_spared_it(emitter):
    def work(issue):
        emitter.emit(issue, issue, note("a"))
        return lost(emitter.drain)

    assert in_thread(lambda: work("bad")) == 1
    assert in_thread(lambda: work("good")) == 0


@pytest.mark.parametrize(
    "drain",
    [
        lambda emitter: emitter.adrain(),
        lambda emitter: asyncio.wait_for(emitter.adrain(), 60),
        lambda emitter: asyncio.to_thread(emitter.drain),
    ],
    ids=["itself", "wait_for", "to_thread"],
)
def test_every_task_is_told_and_can_go_on(emitter, drain):
    async def work(all_emitted, turn):
        emitter.emit("bad", "bad", note("a"))
        await all_emitted.wait()
        async with turn:
            with pytest.raises(OSError, match="4 updates dropped"):
                await drain(emitter)
        for _ in range(2):
            emitter.emit("good", "good", note("b"))
            await drain(emitter)

    async def main():
        shared = asyncio.Barrier(4), asyncio.Lock()
        await asyncio.gather(*(work(*shared) for _ in range(4)))
        with pytest.raises(OSError, match="4 updates dropped"):
            await emitter.aclose()

    asyncio.run(main())
