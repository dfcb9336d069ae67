"""The database is read while another process writes it, and is left exactly as it was."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.opencode import shop_history
from tests.support.processes import eventually, run
from traceviz.agents.opencode import read_only
from traceviz.agents.opencode.agent import AGENT
from traceviz.agents.opencode.read_only import ReadOnlyDatabase
from traceviz.errors import SourceError

WRITER = """
import json, sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None, timeout=0)
for line in sys.stdin:
    print(database.execute(*json.loads(line)).fetchall(), flush=True)
database.close()
"""
HISTORY = shop_history()


class Writer(subprocess.Popen):
    """Holds the database open as OpenCode does, and fails if it ever has to wait."""

    def __init__(self, path):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        super().__init__([sys.executable, "-c", WRITER, path], text=True, **pipes)

    def execute(self, *statement):
        print(json.dumps(statement), file=self.stdin, flush=True)
        answer = self.stdout.readline()
        assert answer
        return answer.strip()

    def write(self, start, stop=None):
        for statement in HISTORY.statements(start, stop):
            self.execute(*statement)


@pytest.fixture
def path(tmp_path):
    (folder := tmp_path / "a?b #c %41 é").mkdir()
    return HISTORY.to_database(folder / "opencode.db", 0, 3)


@pytest.fixture
def writer(path):
    with Writer(path) as process:
        yield process


def snapshot(folder):
    files = {it.name: (it.read_bytes(), it.stat().st_mtime_ns) for it in folder.iterdir()}
    return files, folder.stat().st_mtime_ns


def calls_in(path):
    """Count the calls, and check that doing so changes nothing in the folder."""
    before, store = snapshot(path.parent), AGENT.store_at(str(path))
    [session] = store.sessions()
    kinds = [it["opencode"] for it in store.records(session.head.id)]
    assert snapshot(path.parent) == before
    return kinds.count("call")


def test_with_no_writer(path):
    HISTORY.to_database(path, 3)
    assert calls_in(path) == 7
    path.chmod(0o444)
    path.parent.chmod(0o555)
    assert calls_in(path) == 7


def test_with_a_writer_only_its_commits_are_read_and_it_is_not_held_up(path, writer):
    writer.write(3, 10)
    writer.execute("BEGIN IMMEDIATE")
    writer.write(10)
    assert calls_in(path) == 1
    writer.execute("COMMIT")
    assert calls_in(path) == 7
    half_read = AGENT.store_at(str(path)).records("ses_main")
    assert [next(half_read)["opencode"] for _ in range(2)] == ["session", "prompt"]
    assert writer.execute("PRAGMA wal_checkpoint(TRUNCATE)") == "[(0, 0, 0)]"
    assert calls_in(path) == 7
    writer.communicate()
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("has_index", [True, False])
def test_the_log_of_a_writer_that_was_killed(path, writer, has_index):
    writer.write(3)
    writer.execute("PRAGMA cache_size = 1")  # So that what is never committed reaches the log.
    writer.execute("BEGIN")
    writer.execute("UPDATE part SET data = zeroblob(50000)")
    writer.kill()
    writer.wait()
    if not has_index:
        path.with_name("opencode.db-shm").unlink()
    assert calls_in(path) == 7


def test_a_large_log_with_no_index_is_refused(path, writer, monkeypatch):
    writer.write(3)
    writer.kill()
    writer.wait()
    path.with_name("opencode.db-shm").unlink()
    monkeypatch.setattr(read_only, "MAX_BYTES_IN_MEMORY", 1000)
    with pytest.raises(SourceError, match="no -shm"):
        calls_in(path)


def test_a_link_finds_the_log_beside_its_target(path, writer, tmp_path):
    writer.write(3)
    (tmp_path / "links").mkdir()
    (link := tmp_path / "links/opencode.db").symlink_to(path)
    assert calls_in(link) == 7


def test_a_read_with_no_lock_is_repeated_if_the_file_changed(path):
    counts = []

    def count(connection):
        counts.append(connection.execute("SELECT count(*) FROM session").fetchone()[0])
        if len(counts) == 1:
            HISTORY.to_database(path, 3)
        return counts[-1]

    assert ReadOnlyDatabase(str(path), ["session"]).read(count) == 2
    assert counts == [1, 2]


def test_other_tables_cannot_be_read(path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            "DROP TABLE part; CREATE VIEW part AS SELECT id, value AS data FROM credential"
        )
    with pytest.raises(SourceError, match=r"credential.* is prohibited"):
        calls_in(path)


def test_a_busy_database_is_one_line(path, writer):
    writer.write(3)
    writer.execute("PRAGMA locking_mode = EXCLUSIVE")
    writer.execute("BEGIN EXCLUSIVE")
    [line] = run("stats", path).stderr.decode().splitlines()
    assert line.endswith("opencode.db: the database is busy; try again")


@pytest.mark.parametrize("damage", [lambda it: it[:5000], lambda it: b"x" * len(it)])
def test_a_damaged_database_is_one_line(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    [line] = run("stats", path).stderr.decode().splitlines()
    assert "opencode.db: the database cannot be read: " in line


def test_a_server_follows_a_writer(path, writer, start_server):
    server = start_server("serve", path.parent)

    def have_output():
        events = server.get("/api/v1/tickets/ses_main/events").json().get("events", [])
        return [bool(it["output"]) for it in events if it["kind"] == "tool_call"]

    writer.write(3, 8)
    eventually(lambda: have_output() == [False])
    writer.write(8, 9)
    eventually(lambda: have_output() == [True])
