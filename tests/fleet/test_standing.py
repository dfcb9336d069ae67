"""How the overview shows a run that was cancelled, waits, has had its last word, or only beats."""

import asyncio
import json
import time
from datetime import timedelta

import pytest

from tests.support import claude
from tests.support.copies import A, ago, transcript
from tests.support.processes import eventually, run, run_json
from traceviz.live.catalogs import FolderCatalog
from traceviz.live.library import Library
from traceviz.timeline import liveness

RUNS_MAKE = [claude.user("Build"), claude.assistant(claude.use("t1", command="make"))]


@pytest.fixture
def anyio_backend():
    return "asyncio"


def beat(seconds):
    data = {"type": "bash_progress", "output": "", "totalLines": 0, "elapsedTimeSeconds": seconds}
    return {"type": "progress", "parentToolUseID": "t1", "data": data}


def test_a_cancelled_run_has_a_status_of_its_own_but_not_for_lorenz(tmp_path, start_server):
    transcript(tmp_path, [claude.user("Build"), claude.user("[Request interrupted by user]")])
    totals = run_json("status", tmp_path)[0]["totals"]
    assert (totals["cancelled"], totals["failed"], totals["idle"]) == (1, 0, 0)
    server = start_server("serve", tmp_path)
    assert server.get("/api/v1/traces?status=cancelled").json()["total"] == 1
    assert server.get("/api/v1/tickets").json()["tickets"][0]["status"] == "idle"


def test_a_question_reaches_the_line_and_the_alerts(tmp_path, start_server):
    asks = claude.use("t1", "AskUserQuestion", questions=[{"question": "Which?", "options": []}])
    transcript(tmp_path, [claude.user("Build"), claude.assistant(asks)], start=ago(2))
    state = tmp_path / "state.json"
    server = start_server("serve", tmp_path, "--state-file", state, "--on-alert", "cat")
    assert json.loads(eventually(lambda: server.stderr))["kind"] == "waiting"
    eventually(lambda: b"0a1b2c3d waiting" in run("status", "--line", "--state-file", state).stdout)


def test_heartbeats_do_not_end_a_silence_even_while_the_file_grows(tmp_path, start_server):
    transcript(tmp_path, [*RUNS_MAKE, beat(1)], start=ago(300))
    transcript(tmp_path, [beat(298)], start=ago(0))
    server = start_server("serve", tmp_path)

    def need():
        return server.get("/api/v1/traces").json()["traces"][0]["attention"]

    first = eventually(need)
    assert first["kind"] == "silent"
    until = time.monotonic() + 3  # A file counts as growing only after it has done so for a while.
    while time.monotonic() < until:
        transcript(tmp_path, [beat(299)], start=ago(0))
        assert need()["since"] == first["since"]
    transcript(tmp_path, [claude.outcome("t1")], start=ago(0))
    eventually(lambda: need() is None)


def test_an_unmarked_last_word_is_running_and_not_silent(tmp_path):
    transcript(tmp_path, [claude.user("Build"), claude.assistant("Built")], start=ago(6))
    [row] = run_json("status", tmp_path, "--silent-after", "1s")[0]["traces"]
    assert (row["status"], row["attention"]) == ("running", None)


@pytest.mark.anyio
async def test_it_turns_to_completed_with_no_new_line(tmp_path, monkeypatch):
    monkeypatch.setattr(liveness, "RESPONSE_GAP", timedelta(seconds=3))
    transcript(tmp_path, [claude.user("Build"), claude.assistant("Built")], start=ago(1))
    library = Library(FolderCatalog(tmp_path), poll=True)
    async with library.running():
        with library.viewing(A):
            [listed] = await library.current(None)
            await listed.live.catch_up()
            await asyncio.to_thread(
                eventually,
                lambda: listed.summary.status == listed.live.summary.status == "completed",
            )
