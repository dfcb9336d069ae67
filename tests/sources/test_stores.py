"""A store of many sessions: as a whole, as a list, beside other agents, and while rows change."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.agent_homes import fill_home
from tests.support.processes import eventually, run, run_json

ADD_SESSION = """
INSERT INTO session (id, title, directory, time_created, time_updated)
  VALUES ('ses_second0000000000000000', 'Another', '/work/shop', 1772500000000, 1772500000000);
INSERT INTO message (id, session_id, time_created, time_updated, data)
  VALUES ('msg_z', 'ses_second0000000000000000', 1772500000001, 1772500000001,
          '{"role": "user", "time": {"created": 1772500000001}}');
INSERT INTO part (id, message_id, session_id, time_created, time_updated, data)
  VALUES ('prt_z', 'msg_z', 'ses_second0000000000000000', 1772500000001, 1772500000001,
          '{"type": "text", "text": "Before"}');
"""
SECOND = "ses_second0000000000000000"


@pytest.fixture
def store(private_home):
    fill_home(private_home, "opencode")
    path = private_home / ".local/share/opencode/opencode.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(ADD_SESSION)
    return path


def test_the_whole_is_the_sum_under_its_own_name(store):
    [whole] = run_json("stats", store)
    rows = run_json("status", store)[0]["traces"]
    assert whole["totalTurns"] == sum(row["turns"] for row in rows)
    assert (whole["issueId"], whole["title"]) == ("opencode.db", "2 sessions")
    assert whole["resumeCommand"] is None
    assert run_json("stats", f"{store}#{SECOND}")[0]["title"] == "Another"
    assert b"no such session" in run("stats", f"{store}#ses_none").stderr
    assert len(run_json("import", store)) == 2


def test_it_is_no_target_for_an_export_of_its_session(store):
    before = store.read_bytes()
    refused = run("export", SECOND, "--format", "jsonl", "-o", store)
    assert (b"is an input" in refused.stderr, store.read_bytes()) == (True, before)


def test_view_lists_its_sessions_and_follows_a_changed_row(store, start_server):
    server = start_server("view", store)
    assert "#" not in server.link
    assert len(server.get("/api/v1/traces").json()["traces"]) == 2

    def prompts():
        events = server.get(f"/api/v1/tickets/{SECOND}/events").json()["events"]
        return [it["text"] for it in events if it["kind"] == "message"]

    assert prompts() == ["Before"]
    with closing(sqlite3.connect(store, isolation_level=None)) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
        change = "data = replace(data, 'Before', 'After'), time_updated = time_updated + 9"
        writer.execute(f"UPDATE part SET {change} WHERE id = 'prt_z'")
        eventually(lambda: prompts() == ["After"])


def test_a_damaged_one_gets_one_line_and_hides_no_other_agent(store, private_home):
    fill_home(private_home, "pi")
    whole = store.read_bytes()
    store.write_bytes(whole[:100] + bytes(len(whole) - 100))
    for command in (["status"], ["usage"], ["search", "rounding"]):
        finished = run(*command, "--json")
        [line] = finished.stderr.decode().splitlines()
        assert "opencode.db" in line
        assert "database" in line
        assert finished.returncode == 0
    assert run_json("usage")[0]["totals"]["runs"] == 1
    assert b"the database cannot be read" in run("doctor", "--port", "0").stdout
    store.write_bytes(whole)
    assert run_json("usage")[0]["totals"]["runs"] == 2
