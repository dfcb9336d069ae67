"""A digest says what a whole reading would, in flat memory, and is not made twice."""

import asyncio
import gc
import tracemalloc
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import msgspec
import pytest

from tests.support.corpus import RUNS
from tests.support.fleets import write
from tests.support.lines import append, call, done, encode, prompt, say, tokens, under
from tests.support.parsing import bodies_of
from tests.support.runs import edit, red_green_rounds, sh, steps, stuck_rounds, turn
from traceviz.analysis.overview.journal import Journal
from traceviz.digests.digest_builder import DigestBuilder
from traceviz.live import scheduler
from traceviz.live.catalogs import FileCatalog, FolderCatalog
from traceviz.live.library import Library
from traceviz.live.listed_run import ListedRun
from traceviz.live.throttle import Throttle
from traceviz.run import Run
from traceviz.sources.source import open_source
from traceviz.timeline.parser import Parser
from traceviz.timeline.stream import Stream


@asynccontextmanager
async def started(catalog):
    library = Library(catalog, poll=True)
    library.start()
    try:
        yield library
    finally:
        await library.stop()


def digested(catalog):
    async def read():
        async with started(catalog) as library:
            return await library.current(None)

    return asyncio.run(read())


@pytest.fixture
def fed(monkeypatch):
    """The size of each piece that any parser gets."""
    sizes, feed = [], Stream.feed
    monkeypatch.setattr(
        Stream, "feed", lambda self, data: sizes.append(len(data)) or feed(self, data)
    )
    return sizes


@pytest.mark.parametrize("path", RUNS)
def test_figures_health_and_findings_are_those_of_a_whole_reading(path):
    whole = Run.open(path)
    [trace] = digested(FileCatalog({whole.issue_id: open_source(path)}))
    diagnosis = whole.diagnosis()
    assert trace.summary == msgspec.structs.replace(whole.stats(), tool_breakdown=[])
    assert trace.digest.health == diagnosis.health.score
    found = {(it.part, it.event_id) for it in trace.notes().newest if it.tags[0] == "finding"}
    assert found == {(it.kind, it.first_event) for it in diagnosis.findings}


def observed(data, piece):
    parser = Parser()
    builder = DigestBuilder(parser.timeline, Journal())
    for start in range(0, len(data), piece):
        parser.stream.feed(data[start : start + piece])
        if parser.agent:
            list(builder.add_new_events(bodies_of(parser, data)))
    return builder


def test_however_a_long_run_arrives_its_history_is_the_same():
    inner = [under("task", it) for it in stuck_rounds(150) if isinstance(it, dict)]
    work = turn([call("lost"), 200], red_green_rounds(80), [call("task", name="Agent"), *inner])
    data = encode([*work, *steps(turn(sh("ls")) for _ in range(90)), *turn(stuck_rounds(5))])
    whole, pieces = observed(data, len(data)), observed(data, 3000)
    assert pieces.notes(None) == whole.notes(None)
    assert pieces.feed.entries("failures") == whole.feed.entries("failures")
    assert pieces.feed.entries("subagents") == whole.feed.entries("subagents")
    assert "323.447" in [entry.event_id for entry in pieces.feed.entries("failures")]


def test_memory_stays_flat_as_a_run_goes_on():
    def stretch(first):
        work = (
            sh(f"job {n}", f"error: {n}" if n % 3 else "ok", n % 3)
            + edit(f"part{n}.py", "a", "b")
            + [say("Next", envelope={"usage": tokens(n, n)})]
            for n in range(first, first + 1500)
        )
        return encode(steps(turn(each) if n % 10 == 0 else each for n, each in enumerate(work)))

    stretches = [stretch(first) for first in (0, 1500, 3000, 4500)]
    parser, sizes = Parser(), []
    builder = DigestBuilder(parser.timeline, Journal())
    everything = b"".join(stretches)
    tracemalloc.start()
    for data in stretches:
        for start in range(0, len(data), 50_000):
            parser.stream.feed(data[start : start + 50_000])
            list(builder.add_new_events(bodies_of(parser, everything)))
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[3] - sizes[2] < 100 * 1500


def test_a_restart_reads_only_what_has_changed(tmp_path, fed):
    folder = tmp_path / "traces"
    paths = [write(folder, name, turn(stuck_rounds(4))) for name in "AB"]
    before = digested(FolderCatalog(folder))
    fed.clear()
    after = digested(FolderCatalog(folder))
    assert fed == []
    assert [(it.digest, it.notes(), it.entries("all")) for it in after] == [
        (it.digest, it.notes(), it.entries("all")) for it in before
    ]
    append(paths[0], [prompt("More")], "A")
    assert digested(FolderCatalog(folder))[0].summary.total_turns == 2
    assert sum(fed) == paths[0].stat().st_size
    assert {path.name for path in folder.rglob("*")} == {"A", "B", "trace.jsonl"}


def test_an_indexed_run_goes_stale_when_its_time_comes(tmp_path):
    write(tmp_path, "A", [prompt(), call("c")], 700)
    [trace] = digested(FolderCatalog(tmp_path))
    hours_left = (trace.digest.valid_until_ms / 1000 - datetime.now(UTC).timestamp()) / 3600
    assert 5.7 < hours_left < 5.81
    assert not trace.may_be_behind(trace.digest.valid_until_ms - 1)
    assert trace.may_be_behind(trace.digest.valid_until_ms)


def test_a_trace_at_rest_has_no_parser_and_wakes_when_it_grows(tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler, "_READERS_KEPT", 1)
    old, _ = (write(tmp_path, name, [prompt(), done()]) for name in "AB")

    async def play():
        async with started(FolderCatalog(tmp_path)) as library:
            traces = await library.current(None)
            async with asyncio.timeout(20):
                while all(trace.reader for trace in traces):  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
            for name in "AB":
                append(old.parents[1] / name / "trace.jsonl", [prompt()], name)
            return await library.current(None)

    assert [trace.summary.total_turns for trace in asyncio.run(play())] == [2, 2]


def test_neither_an_enormous_nor_a_broken_trace_holds_up_the_others(tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler, "_READ_BYTES", 2000)
    monkeypatch.setattr("traceviz.sources.tail.PIECE_BYTES", 2000)
    for number in range(20):
        write(tmp_path, f"small{number}", [prompt(), done()])
    write(tmp_path, "broken", [prompt("boom")])
    for name in ("huge", "vast"):
        write(tmp_path, name, turn(red_green_rounds(300)))
    feed = Stream.feed
    monkeypatch.setattr(
        Stream, "feed", lambda self, data: 1 / (b"boom" not in data) and feed(self, data)
    )
    order = []

    async def play():
        async with started(FolderCatalog(tmp_path)) as library:
            with library.listening(lambda issue_id, _: order.append(issue_id)):
                await library.current(None)
            return library.runs["broken"].digest.error

    assert asyncio.run(play()) == "cannot be read: ZeroDivisionError"
    assert (len(order), set(order[-2:])) == (23, {"huge", "vast"})


def test_a_broken_trace_is_tried_again_only_when_it_changes(tmp_path, monkeypatch):
    write(tmp_path, "A", [prompt()])
    catalog, announced = FolderCatalog(tmp_path), []

    async def play():
        run, reader = catalog.scan()["A"], scheduler.ReadScheduler(announced.append)
        trace = ListedRun(run, catalog, Throttle())
        trace.seen = run.signature
        with monkeypatch.context() as patch:
            patch.setattr(Stream, "feed", lambda *_: 1 / 0)
            await reader.caught_up(trace)
            await reader.caught_up(trace)
        assert len(announced) == 1
        write(tmp_path, "A", [done()])
        trace.seen = catalog.scan()["A"].signature
        await reader.caught_up(trace)
        await reader.stop()
        return trace.digest.error

    assert (asyncio.run(play()), len(announced)) == (None, 2)
