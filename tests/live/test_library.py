"""The watcher and the parser together, on real files."""

import asyncio
import os
import shutil
from contextlib import asynccontextmanager

import pytest

from tests.support.lines import append, call, done, encode, prompt, say
from traceviz.live import library as library_module
from traceviz.live.catalogs import FolderCatalog
from traceviz.live.library import Library
from traceviz.timeline.stream import Stream

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@asynccontextmanager
async def watching(folder, poll):
    library = Library(FolderCatalog(folder), poll=poll)
    library.start()
    try:
        yield library
    finally:
        await library.stop()


@pytest.fixture(params=["polling", "notified"])
async def library(request, tmp_path, monkeypatch):
    """Either way of noticing a change must be enough alone."""
    monkeypatch.setattr(library_module, "POLL_S", 0.02)
    async with watching(tmp_path / "traces", request.param == "polling") as library:
        with library.viewing("A"):
            yield library


@pytest.fixture
def path(tmp_path):
    return tmp_path / "traces" / "A" / "trace.jsonl"


async def until(check):
    async with asyncio.timeout(20):
        while not check():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


def previews(library):
    trace = library.viewed("A")
    return [e.preview for e in trace.run.timeline.rows.top_level] if trace else None


async def shows(library, *expected):
    await until(lambda: previews(library) == list(expected))


async def test_a_folder_that_comes_goes_and_comes_again(library, path):
    append(path, [say("first")])
    await shows(library, "first")
    shutil.rmtree(path.parents[1])
    await until(lambda: library.runs == {})
    append(path, [say("second")])
    await shows(library, "second")


async def test_a_line_is_held_back_until_it_is_finished(library, path):
    data = encode([say("日本語")])
    cut = data.index("本".encode()) + 1
    append(path, []).write_bytes(data[:cut])
    await until(lambda: library.viewed("A") and library.viewed("A").run.tail.position == cut)
    assert previews(library) == []
    with path.open("ab") as file:
        file.write(data[cut:])
    await shows(library, "日本語")
    assert library.viewed("A").run.parser.problems == []


async def test_a_last_line_with_no_newline_is_read_once(library, path):
    append(path, []).write_bytes(encode([say("a")]).rstrip())
    await shows(library, "a")
    with path.open("ab") as file:
        file.write(b"\n" + encode([say("b")]))
    await shows(library, "ab")


@pytest.mark.parametrize("text", ["x", "later", "much longer than before"])
@pytest.mark.parametrize("way", ["in place", "renamed"])
async def test_a_rewritten_trace_starts_over(library, path, text, way):
    append(path, []).write_bytes(encode([say("first")]))
    await shows(library, "first")
    target = path if way == "in place" else path.with_name("new")
    target.write_bytes(encode([say(text)]))
    os.utime(target, ns=(0, target.stat().st_mtime_ns + 1))
    target.replace(path)
    await shows(library, text)


async def test_an_append_costs_its_own_bytes(library, path, monkeypatch):
    append(path, [call(str(n)) for n in range(500)])
    await until(lambda: len(previews(library) or []) == 500)
    await library.current(None)
    fed, feed = [], Stream.feed
    monkeypatch.setattr(Stream, "feed", lambda self, data: fed.append(data) or feed(self, data))
    size = path.stat().st_size
    append(path, [say("more")])
    await until(lambda: len(previews(library)) == library.runs["A"].summary.total_events == 501)
    # Once for its viewer, and once for its digest.
    assert sum(map(len, fed)) == 2 * (path.stat().st_size - size)


async def test_a_notification_needs_no_poll(tmp_path, path, monkeypatch):
    monkeypatch.setattr(library_module, "POLL_S", 3600)
    append(path, [prompt()])
    async with watching(tmp_path / "traces", poll=False) as library:
        await until(lambda: "A" in library.runs and library.runs["A"].digest)
        # The watch begins a moment after the library does, so write until it is heard.
        await until(lambda: append(path, [done()]) and library.runs["A"].summary.outcome)


async def test_no_symlink_is_followed(library, tmp_path, path):
    outside = append(tmp_path / "outside" / "trace.jsonl", [say("secret")])
    append(path, [say("inside")])
    (path.parents[1] / "folder").symlink_to(outside.parent)
    (path.parents[1] / "file").mkdir()
    (path.parents[1] / "file" / "trace.jsonl").symlink_to(outside)
    (path.parents[1] / "pipe").mkdir()
    os.mkfifo(path.parents[1] / "pipe" / "trace.jsonl")
    assert [trace.issue_id for trace in await library.current()] == ["A"]
    trace = library.viewed("A")
    path.unlink()
    path.symlink_to(outside)
    await trace.catch_up()
    assert "secret" not in [event.preview for event in trace.run.timeline.rows.all]
    await until(lambda: library.runs == {})


async def test_only_a_viewed_trace_keeps_its_events(library, path):
    other = append(
        path.parents[1] / "B" / "trace.jsonl", [prompt(), *map(call, map(str, range(999)))]
    )
    [trace] = await library.current(None)
    assert (trace.summary.tool_calls, trace.live) == (999, None)
    assert len(trace.reader.run.timeline.rows.all) == 200
    library.keep_events_s = 0
    with library.viewing("B"):
        await trace.live.catch_up()
        assert len(trace.live.run.timeline.rows.all) == 1001
    await until(lambda: trace.live is None)
    append(other, [done()])
    await until(lambda: trace.summary.unfinished_tool_calls == 999)


async def test_a_file_that_is_no_trace_is_listed_with_its_cause(library, path, caplog):
    append(path, []).write_bytes(bytes(range(256)))
    [trace] = await library.current()
    assert trace.digest.error == "the file is binary, not JSON lines"
    assert trace.digest.error in caplog.text


async def test_an_old_trace_that_grows_is_running(library, path):
    append(path, []).write_bytes(encode([prompt()]))
    [trace] = await library.current()
    assert trace.summary.status == "idle"
    with path.open("ab") as file:
        file.write(encode([say("Back")]))
    await until(lambda: trace.summary.status == "running")
