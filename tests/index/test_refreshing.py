"""The index reads what has changed and nothing else, and holds no run that is gone."""

import gzip
import os
import shutil
import subprocess
import sys

import pytest

from tests.index.support import answers, everything, session_id, write_session, write_sessions
from tests.support import claude
from tests.support.corpus import RUNS
from tests.support.fleets import write
from tests.support.lines import call, done, prompt
from tests.support.processes import run, run_json
from traceviz.history.history import History
from traceviz.history.search import extract
from traceviz.index import held_run
from traceviz.index.database import index_path
from traceviz.index.parts import PARTS
from traceviz.index.reading import read_run
from traceviz.index.records import Stamp
from traceviz.index.store import Store
from traceviz.run import Run
from traceviz.sources.discovery import runs_in

WATCHED = """
import sys
from traceviz.__main__ import main
opened = []
sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
try:
    main()
finally:
    heavy = {"asyncio", "traceviz.run", "traceviz.analysis.analysis", "genai_prices", "jinja2"}
    print([it for it in opened if it.endswith(".jsonl")], heavy & set(sys.modules), file=sys.stderr)
"""


def test_it_is_one_private_file_and_the_old_cache_goes(folder):
    write_session(folder, 0)
    answers(folder)
    assert index_path().parent.stat().st_mode & 0o777 == 0o700
    index_path().rename(index_path().with_name("0" * 32))
    answers(folder)
    assert os.listdir(index_path().parent) == ["index.sqlite"]
    assert index_path().stat().st_mode & 0o777 == 0o600


def test_only_a_run_that_changed_is_read_again(folder, read):
    paths = write_sessions(folder, 3)
    first = answers(folder)
    assert sorted(read) == list(map(str, paths))
    read.clear()
    assert (answers(folder), read) == (first, [])
    write_session(folder, 1, "again")
    grown = answers(folder)
    assert (read, grown != first) == ([str(paths[1])], True)
    index_path().unlink()
    assert answers(folder) == grown


def test_a_subagents_file_counts_as_a_change(folder):
    write_session(folder, 0)
    assert not run_json("search", "quokka", "--dir", folder)[0]["runs"]
    own = folder / session_id(0) / "subagents" / "agent-a1.jsonl"
    claude.write(own, claude.of_agent("a1", claude.user("quokka")), session=session_id(0))
    assert run_json("search", "quokka", "--dir", folder)[0]["runs"]
    own.unlink()
    assert not run_json("search", "quokka", "--dir", folder)[0]["runs"]


@pytest.mark.parametrize(
    "command", ["search hello --dir", "usage --dir", "lessons --dir", "status"]
)
def test_once_built_a_command_opens_no_run_and_imports_no_parser(folder, command):
    write_sessions(folder, 2)
    (folder / "other.jsonl").write_text('{"no": "run"}\n')
    assert run("recall", folder).returncode == 0
    arguments = [sys.executable, "-c", WATCHED, *command.split(), folder]
    finished = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert finished.stderr.splitlines()[-1] == "[] set()"


@pytest.mark.parametrize("remove", [os.unlink, lambda path: os.truncate(path, 0)])
def test_a_run_that_is_gone_leaves_with_its_text(folder, tmp_path, remove, read):
    kept, gone = write_session(folder, 0), write_session(folder, 1, "quokka", os.urandom(999).hex())
    history = History.open([folder])
    [(_, text)] = history.parts("text", [it for it in history.runs() if it.path == str(gone)])
    traces = b"quokka", text[-400:-376]
    assert all(it in index_path().read_bytes() for it in traces)
    remove(gone)
    answers(tmp_path / "another folder")
    assert not any(it in index_path().read_bytes() for it in traces)
    read.clear()
    assert ([it.path for it in History.open([folder]).runs()], read) == ([str(kept)], [])


def test_each_session_is_listed_once(folder):
    path = write_session(folder, 0)
    (folder / "old").mkdir()
    (folder / "old" / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
    write_session(folder, 0, "more")
    history = History.open([folder])
    assert [(it.path, it.sessions_elsewhere) for it in history.runs()] == [(str(path), [])]
    assert [it.sessions_elsewhere for it in history.copies()] == [[session_id(0)]]


def test_an_unreadable_run_is_named_and_stops_no_other(folder, monkeypatch):
    write_session(folder, 0)
    odd = write_session(folder, 1)
    (folder / "bad").mkdir()
    (folder / "bad" / "trace.jsonl").write_text("no JSON\n")
    real = extract.extract
    monkeypatch.setattr(extract, "extract", lambda it: 1 / (str(odd) not in it.paths) and real(it))
    history = History.open([folder])
    assert [it.issue_id for it in history.runs()] == [session_id(0)]
    assert history.unreadable.keys() == {str(odd), str(folder / "bad" / "trace.jsonl")}
    finished = run("search", "--dir", folder)
    assert (finished.returncode, b"bad/trace.jsonl" in finished.stderr) == (0, True)


def test_odd_names_and_text_are_stored(folder, read):
    inner = folder / os.fsdecode(b"caf\xe9 ?#%")
    write(inner, "A", [prompt("half \ud83d"), call("c", name="\udc00"), done()], 10**6)
    first = answers(folder)
    assert (len(first[0]), answers(folder), len(read)) == (1, first, 1)


def test_a_running_run_is_read_again_when_its_standing_may_change(folder, read, monkeypatch):
    write(folder, "A", [prompt(), call("c")])
    answers(folder), answers(folder)
    assert len(read) == 1
    monkeypatch.setattr("traceviz.index.index.time.time", lambda: 2.0**40)
    answers(folder)
    assert len(read) == 2


def test_parts_that_another_process_replaced_are_read_again(folder):
    paths = write_sessions(folder, 40)
    history = History.open([folder])
    write_session(folder, 3, "again")
    paths[4].unlink()
    newer = answers(folder)
    assert {it.path: part for it, part in everything(history)[1]["text"]} == {
        it.path: part for it, part in newer[1]["text"]
    }


def test_a_servers_digest_does_not_push_out_the_parts(folder, read):
    write_session(folder, 0)
    answers(folder)
    [file] = runs_in([folder]).values()
    reading = read_run(Stamp.of(file))
    assert Store().save([reading._replace(blocks={"digest": reading.blocks["digest"]})])
    answers(folder)
    assert len(read) == 1


@pytest.mark.parametrize("held_bytes", [2000, 2**30])
@pytest.mark.parametrize("path", RUNS)
def test_one_reading_gives_the_parts_of_a_whole_run(path, held_bytes, monkeypatch, folder):
    monkeypatch.setattr(held_run, "_HELD_BYTES", held_bytes)
    monkeypatch.setattr("traceviz.index.reading.ROWS_HELD", 20)
    monkeypatch.setattr("traceviz.sources.tail.PIECE_BYTES", 20_000)
    whole = Run.open(copy := shutil.copy(path, folder), diagnose=True)
    blocks = read_run(Stamp(whole.issue_id, copy, None, 0)).blocks
    for name, module in PARTS.items():
        assert blocks[name] == sys.modules[module].extract(whole), name
