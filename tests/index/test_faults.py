"""Whatever happens to the index, the answers are those of the files."""

import json
import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.faults.disks import full_disk, read_only_folder
from tests.index.support import answers, everything, write_session, write_sessions
from tests.support import processes
from tests.support.places import TRACEVIZ
from tests.support.processes import eventually, run_json
from traceviz.history.history import History
from traceviz.index import database, seals
from traceviz.index.database import index_path

PAGE = 8192
# It dies in the middle of a transaction, with some of its pages written.
KILLED_WRITER = """
import os, sys
from pathlib import Path
from traceviz.history.history import History
from traceviz.index import store
row_for = store._row_for
def die(connection, stamp):
    connection.execute("PRAGMA cache_size = 1")
    row_for(connection, stamp)
    connection.execute("UPDATE blocks SET data = zeroblob(50000)")
    os.kill(os.getpid(), 9)
store._row_for = die
History.open([Path(sys.argv[1])])
"""


def found(text, folder, **options):
    return len(run_json("search", text, "--limit", 0, "--dir", folder, **options)[0]["runs"])


def execute(script):
    with closing(sqlite3.connect(index_path())) as connection:
        connection.executescript(script)


def overwrite(position, data):
    with index_path().open("r+b") as file:
        file.seek(position)
        file.write(data)


HARMS = {
    "no database": lambda: index_path().write_bytes(b"nonsense" * 999),
    "empty": lambda: index_path().write_bytes(b""),
    "cut short": lambda: os.truncate(index_path(), index_path().stat().st_size // 2),
    "header": lambda: overwrite(16, b"\xff" * 40),
    "a later SQLite's": lambda: overwrite(18, b"\x09"),
    "other tables": lambda: execute("DROP TABLE runs; CREATE TABLE runs (x)"),
    "a table lost": lambda: execute("DROP TABLE blocks"),
    "other types": lambda: execute("UPDATE blocks SET data = 7; UPDATE heads SET data = NULL"),
    "rows swapped": lambda: execute(
        "UPDATE blocks SET run = -run; UPDATE blocks SET run = 4 + run"
    ),
    "a word changed": lambda: index_path().write_bytes(
        index_path().read_bytes().replace(b"hello", b"jello")
    ),
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_index_is_made_again(folder, harm, read):
    write_sessions(folder, 3)
    right = answers(folder)
    HARMS[harm]()
    assert answers(folder) == right
    write_session(folder, 0, "again")
    answers(folder)
    read.clear()
    answers(folder)
    assert (read, index_path().stat().st_mode & 0o777) == ([], 0o600)


@pytest.mark.parametrize("length", [PAGE, 4])
def test_any_page_may_be_damaged_even_after_opening(folder, length):
    chance = random.Random(0)
    for number in range(3):
        write_session(folder, number, output=chance.randbytes(5000).hex())
    right, whole = answers(folder), index_path().read_bytes()
    for start in range(0, len(whole), PAGE):
        index_path().write_bytes(whole)
        opened = History.open([folder])
        overwrite(
            start + chance.choice([0, 8, PAGE - length]) % (PAGE - length + 1),
            chance.randbytes(length),
        )
        assert everything(opened) == right
        assert answers(folder) == right


def test_what_other_code_stored_is_not_used(folder, read, monkeypatch):
    write_sessions(folder, 2)
    right = answers(folder)
    monkeypatch.setattr(seals, "code_version", lambda: 1)
    assert (answers(folder), answers(folder), len(read)) == (right, right, 4)


def test_a_change_to_any_source_is_another_version(tmp_path, monkeypatch):
    (tmp_path / "index").mkdir()
    (source := tmp_path / "index" / "seals.py").write_text("one")
    monkeypatch.setattr(seals, "__file__", str(source))
    before = seals.code_version.__wrapped__()
    assert seals.code_version.__wrapped__() == before
    source.write_text("other")
    assert seals.code_version.__wrapped__() != before


@pytest.mark.parametrize("is_built", [False, True])
@pytest.mark.parametrize("make_disk", [full_disk, read_only_folder])
def test_a_disk_that_takes_no_writes(folder, tmp_path, make_disk, is_built, monkeypatch):
    (tmp_path / "disk").mkdir()
    with make_disk(tmp_path / "disk") as disk:
        monkeypatch.setattr(processes, "TRACEVIZ", [*disk.launcher, *TRACEVIZ])
        monkeypatch.setenv("XDG_CACHE_HOME", str(disk.folder))
        paths = write_sessions(folder, 3)
        if is_built:
            assert found("hello", folder) == 3
        disk.fail()
        write_session(folder, 0, "quokka")
        paths[1].unlink()
        assert (found("quokka", folder), found("hello", folder)) == (1, 2)
        disk.mend()
        assert found("quokka", folder) == 1
        assert os.listdir(disk.view / "traceviz") == ["index.sqlite"]


def test_a_writer_is_killed(folder):
    write_sessions(folder, 3)
    answers(folder)
    write_session(folder, 0, "quokka")
    assert subprocess.run([sys.executable, "-c", KILLED_WRITER, folder]).returncode == -9
    journal = index_path().with_name("index.sqlite-journal")
    assert journal.stat().st_mode & 0o777 == 0o600
    after = answers(folder)
    assert not journal.exists()
    index_path().unlink()
    assert after == answers(folder)


def test_a_writer_is_suspended_with_the_lock(folder, monkeypatch):
    monkeypatch.setattr(database, "_LOCK_WAIT_S", 0.01)
    write_sessions(folder, 3)
    right = answers(folder)
    with closing(sqlite3.connect(index_path())) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        assert answers(folder) == right
    assert index_path().exists()


def test_a_file_is_in_the_folders_way(folder):
    write_sessions(folder, 2)
    index_path().parents[1].mkdir()
    index_path().parent.write_text("in the way")
    assert len(answers(folder)[1]["text"]) == 2


def test_with_no_home_nothing_is_written(folder, tmp_path, monkeypatch):
    def unknown_user(_):
        raise KeyError

    write_sessions(folder, 2)
    monkeypatch.setattr("pwd.getpwuid", unknown_user)
    monkeypatch.delenv("HOME")
    monkeypatch.setenv("XDG_CACHE_HOME", "relative")
    monkeypatch.chdir(tmp_path)
    assert index_path() is None
    assert (len(answers(folder)[1]["text"]), os.listdir()) == (2, ["runs"])


def test_commands_and_a_server_build_it_at_once(folder, start_server, read):
    write_sessions(folder, 40)
    command = [*TRACEVIZ, "search", "hello", "--json", "--limit", "0", "--dir", folder]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    searches = [subprocess.Popen(command, **pipes) for _ in range(3)]
    server = start_server("serve", folder)
    write_session(folder, 0, "again")
    for search in searches:
        assert len(json.loads(search.communicate(timeout=120)[0])["runs"]) == 40
    eventually(lambda: server.get("/api/v1/overview").json()["totals"]["completed"] == 40)
    assert found("again", folder) == 1
    server.stop()
    answers(folder)
    assert len(read) <= 1
    with closing(sqlite3.connect(index_path())) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
