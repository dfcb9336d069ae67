"""A thread's name, which is kept in the session index."""

import json

import pytest

from tests.support.codex import THREAD, meta, turn, write
from tests.support.exports import export
from tests.support.parsing import parse_bytes
from tests.support.processes import eventually, run, run_json


@pytest.fixture
def rollout(private_home):
    path = private_home / ".codex" / "sessions" / "2026" / "01" / "02" / f"rollout-{THREAD}.jsonl"
    return write(path, [meta(), *turn(asked="First words")])


def name(rollout, title, thread=THREAD):
    with (rollout.parents[4] / "session_index.jsonl").open("a") as index:
        print("not JSON", json.dumps({"id": thread, "thread_name": title}), sep="\n", file=index)


def test_the_latest_name_is_the_title_everywhere(rollout):
    for title, thread in ("Old", THREAD), ("New", THREAD), ("Another's", "other"):
        name(rollout, title, thread)
    assert run_json("stats", rollout)[0]["title"] == "New"
    assert parse_bytes(export(rollout)[0]).stats["title"] == "New"
    assert "New" in str(run("import", "--list").stdout)


def test_a_new_name_outdates_the_cached_digest(rollout):
    for title in "One", "Two":
        name(rollout, title)
        assert [it["title"] for it in run_json("status")[0]["traces"]] == [title]


def test_an_import_stores_each_name_once(rollout, private_home):
    trace = private_home / ".traceviz" / "issues" / f"codex-{THREAD}" / "trace.jsonl"
    for title in "One", "Two", "One":
        name(rollout, title)
        run("import", rollout)
        stored = trace.read_bytes()
        run("import", rollout)
        assert (parse_bytes(stored).stats["title"], trace.read_bytes()) == (title, stored)
        write(rollout, turn())
    assert parse_bytes(stored).stats["totalTurns"] == 3


def test_a_running_server_notices_a_new_name(rollout, start_server):
    server = start_server("serve", rollout.parents[3], "--token", "t")
    server.get("/?token=t")

    def shows(title):
        pages = "/api/v1/traces", f"/api/v1/tickets/{THREAD}/stats"
        return all(title in server.get(page).text for page in pages)

    eventually(lambda: shows("First words"))
    name(rollout, "Named meanwhile")
    eventually(lambda: shows("Named meanwhile"))
