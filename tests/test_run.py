"""One `Run`, finished or growing, and the records that its timeline keeps."""

import asyncio

import pytest

from tests.support import claude
from tests.support.lines import append, encode
from tests.support.runs import red_green_rounds, stuck_rounds, turn
from traceviz import run as run_module
from traceviz.agents.trace.decoder import TraceDecoder
from traceviz.live.catalogs import FileCatalog
from traceviz.live.library import Library
from traceviz.run import Run
from traceviz.sources import tail
from traceviz.sources.source import open_source
from traceviz.timeline import recent_updates

DATA = encode(turn(red_green_rounds(30), stuck_rounds(30)))


@pytest.fixture
def decoded(monkeypatch):
    """The size of each line that is decoded. Windows are small, so that a short run is long."""
    sizes, decode = [], TraceDecoder.decode
    monkeypatch.setattr(
        TraceDecoder,
        "decode",
        lambda self, lines, at: sizes.extend(map(len, lines)) or decode(self, lines, at),
    )
    monkeypatch.setattr(tail, "PIECE_BYTES", 2000)
    monkeypatch.setattr("traceviz.live.live_run._FIRST_BYTES", 4000)
    monkeypatch.setattr(run_module, "_ANALYSIS_LAG_BYTES", 8000)
    monkeypatch.setattr(recent_updates, "MAX_BYTES", 20_000)
    return sizes


@pytest.fixture
def path(tmp_path):
    assert len(DATA) > 100_000
    (tmp_path / "trace.jsonl").write_bytes(DATA)
    return tmp_path / "trace.jsonl"


def test_a_line_is_decoded_once_for_the_timeline_and_the_diagnosis(path, decoded):
    diagnosis = Run.open(path, diagnose=True).diagnosis()
    assert sum(decoded) == len(DATA)
    assert diagnosis == Run.open(path).diagnosis()
    assert diagnosis.level == "critical"


def test_so_it_is_for_a_viewed_run(path, decoded):
    async def view():
        library = Library(FileCatalog({"T-1": open_source(path)}), poll=True)
        library.start()
        with library.viewing("T-1"):
            viewed = await library.find("T-1")
            await viewed.catch_up()
            diagnosis = await viewed.diagnosis()
        await library.stop()
        return diagnosis

    diagnosis = asyncio.run(view())
    assert sum(decoded) == len(DATA)
    assert diagnosis == Run.open(path).diagnosis()


def test_updates_that_were_let_go_are_decoded_again(path, decoded, monkeypatch):
    monkeypatch.setattr(recent_updates, "MAX_BYTES", 1000)
    diagnosis = Run.open(path, diagnose=True).diagnosis()
    assert sum(decoded) > len(DATA)
    assert diagnosis == Run.open(path).diagnosis()


def test_a_first_line_longer_than_the_analysis_lags(path, decoded):
    path.write_bytes(encode(turn(stuck_rounds(5), asked="Fix it. " * 10_000)))
    assert [it.kind for it in Run.open(path, diagnose=True).diagnosis().findings][:1] == ["loop"]


def test_a_growing_run_comes_to_the_same_as_a_finished_one(tmp_path):
    path = append(tmp_path / "trace.jsonl", [])
    growing = Run(tail.SourceTail(open_source(path)), diagnose=True)
    for start in range(0, len(DATA), 7001):
        with path.open("ab") as file:
            file.write(DATA[start : start + 7001])
        growing.read()
        growing.diagnosis()
    finished = Run.open(path)
    assert (growing.stats(), growing.changes) == (finished.stats(), finished.changes)
    assert growing.diagnosis().findings == finished.diagnosis().findings


def test_requests_and_file_changes_are_records(tmp_path):
    edit = {"file_path": "/work/shop/a.py", "old_string": "1\n2", "new_string": "1\n3\n4"}
    records = [
        claude.user("Go"),
        claude.assistant("Editing", id="m1", usage=(10, 0, 0, 1)),
        claude.assistant(claude.use("good", "Edit", **edit), id="m1", usage=(10, 0, 0, 7)),
        claude.outcome("good"),
        claude.assistant(claude.use("bad", "Edit", **edit), id="m2", model="model-b"),
        claude.outcome("bad", "No match", True),
    ]
    run = Run.open(claude.write(tmp_path / "chat.jsonl", records))
    requests = [
        (it.id, it.time.second, it.model, it.usage.total) for it in run.timeline.requests.all
    ]
    assert requests == [("m1", 1, "model-a", 17), ("m2", 4, "model-b", 15)]
    [change] = run.changes
    assert (change.path, change.added, change.removed) == ("/work/shop/a.py", 2, 1)
    assert run.timeline.rows.all[change.event_row].key == "good"
