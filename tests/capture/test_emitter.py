import asyncio
import errno
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.capture.support import messages, note, stored
from tests.redaction.planted import GITHUB_TOKEN
from traceviz import TraceEmitter, TracevizError
from traceviz.capture import queue


@pytest.fixture
def emitter(tmp_path):
    with TraceEmitter(tmp_path) as emitter:
        yield emitter


class Stall:
    """A disk that takes no write until it is released."""

    def __init__(self, append):
        self._append = append
        self.reached = threading.Event()
        self.released = threading.Event()

    def __call__(self, path, lines):
        self.reached.set()
        assert self.released.wait(30)
        self._append(path, lines)


@pytest.fixture
def stall(monkeypatch):
    stall = Stall(queue.append_lines)
    monkeypatch.setattr(queue, "append_lines", stall)
    yield stall
    stall.released.set()


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_an_update_reaches_the_disk_without_a_drain(emitter):
    emitter.emit("A", "A", note("one"))
    path = emitter.trace_path("A")
    eventually(lambda: path.exists() and path.read_bytes().endswith(b"\n"))
    assert messages(path) == ["one"]


def test_an_update_is_stored_as_it_was_when_emitted(emitter, stall):
    update = note(["before"])
    emitter.emit("A", "A", update)
    assert update == note(["before"])
    update["message"][0] = "after"
    stall.released.set()
    emitter.drain()
    assert messages(emitter.trace_path("A")) == [["before"]]


def test_similar_ids_stay_apart_and_a_change_of_folder_moves_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with TraceEmitter("traces") as emitter:
        monkeypatch.chdir(tmp_path.parent)
        emitter.emit("ENG/1", "x", note("slash"))
        emitter.emit("ENG_1", "x", note("underscore"))
    assert messages(tmp_path / "traces/ENG%2F1/trace.jsonl") == ["slash"]
    assert messages(tmp_path / "traces/ENG_1/trace.jsonl") == ["underscore"]


def test_each_threads_updates_keep_their_order(tmp_path):
    def count(thread):
        for number in range(500):
            emitter.emit("A", "A", note([thread, number]))

    small = TraceEmitter(tmp_path, block=True, max_queue_bytes=5000)
    with small as emitter, ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(4)))
    written = messages(emitter.trace_path("A"))
    for thread in range(4):
        assert [number for owner, number in written if owner == thread] == list(range(500))


def test_secrets_are_redacted_unless_that_is_turned_off(tmp_path):
    update = note(f"{GITHUB_TOKEN} blue-moon red-sun")
    with TraceEmitter(tmp_path, secrets=["blue-moon"]) as emitter:
        emitter.emit("A", "A", note("blue-moon"))
        emitter.add_secret("red-sun")
        emitter.emit("A", "A", update)
    with TraceEmitter(tmp_path, redact=False) as emitter:
        emitter.emit("A", "A", update)
    assert messages(emitter.trace_path("A")) == [
        "[REDACTED:registered]",
        "[REDACTED:github-token] [REDACTED:registered] [REDACTED:registered]",
        update["message"],
    ]


def test_a_mistaken_call_raises_at_once(emitter, tmp_path):
    with pytest.raises(ValueError, match="cannot be an issue id"):
        emitter.emit("..", "A", note("a"))
    with pytest.raises(ValueError, match="`type`"):
        emitter.emit("A", "A", {})
    with pytest.raises(ValueError, match="redact=False"):
        TraceEmitter(tmp_path, redact=False, secrets=["blue-moon"])
    emitter.close()
    with pytest.raises(ValueError, match="closed"):
        emitter.emit("A", "A", note("a"))
    assert list(tmp_path.iterdir()) == []


def test_a_key_that_is_not_stored_is_logged_once(emitter, caplog):
    emitter.emit("A", "A", note("a", session_id="s"))
    emitter.emit("A", "A", note("b", session_id="s"))
    assert caplog.text.count("not stored: 'session_id'") == 1


def test_an_update_that_cannot_be_stored_is_announced_in_its_place(emitter, stall, caplog):
    circle = []
    circle.append(circle)
    emitter.emit("B", "B", note("holds the disk"))
    stall.reached.wait()
    for message in ["before", object(), circle, "after"]:
        emitter.emit("A", "APP-1", note(message))
    stall.released.set()
    with pytest.raises(TracevizError, match=r"2 updates dropped.*type object has no JSON form"):
        emitter.drain()
    assert messages(emitter.trace_path("A")) == ["before", {"count": 2}, "after"]
    notice = stored(emitter.trace_path("A"))[1]
    assert (notice["type"], notice["issueIdentifier"]) == ("updates_dropped", "APP-1")
    assert "dropped" in caplog.text


def test_on_a_stalled_disk_the_agent_goes_on_and_the_loss_is_counted(tmp_path, stall, caplog):
    with TraceEmitter(tmp_path, max_queue_bytes=2000) as emitter:
        for number in range(100):
            emitter.emit("A", "A", note(number))
        assert "the queue is full" in caplog.text
        with pytest.raises(TimeoutError, match="updates waiting"):
            emitter.drain(timeout=0)
        stall.released.set()
        with pytest.raises(OSError, match="dropped") as caught:
            emitter.drain()
        emitter.emit("A", "A", note("later"))
        emitter.drain()
    lost = caught.value.count
    assert 80 < lost < 100
    assert messages(emitter.trace_path("A")) == [*range(100 - lost), {"count": lost}, "later"]


def test_closing_gives_up_on_a_stalled_disk(tmp_path, stall, caplog, monkeypatch):
    monkeypatch.setattr(queue, "LAST_WAIT_SECONDS", 0.01)
    with TraceEmitter(tmp_path) as emitter:
        emitter.emit("A", "A", note("a"))
    assert "1 update unwritten" in caplog.text


def test_a_loss_is_written_unasked_once_the_trace_works_again(emitter, tmp_path, monkeypatch):
    monkeypatch.setattr(queue, "IDLE_SECONDS", 0.01)
    (tmp_path / "A").symlink_to(tmp_path / "elsewhere")
    emitter.emit("A", "A", note("lost"))
    emitter.emit("B", "B", note("kept"))
    with pytest.raises(OSError, match="symbolic link") as caught:
        emitter.drain()
    assert caught.value.errno in (errno.ELOOP, errno.ENOTDIR)
    assert messages(emitter.trace_path("B")) == ["kept"]
    (tmp_path / "A").unlink()
    path = emitter.trace_path("A")
    eventually(lambda: path.exists() and path.read_bytes().endswith(b"\n"))
    assert messages(path) == [{"count": 1}]


def test_closing_raises_a_loss_only_for_a_blocking_emitter(tmp_path, caplog):
    (tmp_path / "A").touch()
    with TraceEmitter(tmp_path) as emitter:
        emitter.emit("A", "A", note("a"))
    assert "1 update dropped" in caplog.text
    with pytest.raises(OSError, match="1 update"), TraceEmitter(tmp_path, block=True) as emitter:
        emitter.emit("A", "A", note("a"))


def test_clear_removes_what_was_emitted_before_it_and_nothing_after(emitter):
    for number in range(200):
        emitter.emit("A", "A", note(number))
    emitter.emit("B", "B", note("other"))
    emitter.clear("A")
    emitter.drain()
    assert not emitter.trace_path("A").parent.exists()
    emitter.emit("A", "A", note("new"))
    emitter.drain()
    assert messages(emitter.trace_path("A")) == ["new"]
    assert messages(emitter.trace_path("B")) == ["other"]


def test_the_async_forms_leave_the_loop_running_and_can_be_cancelled(tmp_path, stall):
    async def agent():
        async with TraceEmitter(tmp_path) as emitter:
            emitter.emit("A", "A", note("old"))
            emitter.emit("B", "B", note(object()))
            for waiting in (emitter.adrain(), emitter.aclear("A")):
                with pytest.raises(TimeoutError):
                    await asyncio.wait_for(waiting, 0.01)
            stall.released.set()
            with pytest.raises(TracevizError, match="1 update dropped"):
                await emitter.adrain()
            emitter.emit("A", "A", note("new"))

    asyncio.run(agent())
    assert messages(tmp_path / "A" / "trace.jsonl") == ["new"]
