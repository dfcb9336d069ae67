"""`traceviz demo`"""

from datetime import UTC, datetime

import pytest

from tests.support.lines import append, prompt
from tests.support.processes import eventually, run, run_json
from traceviz import read_trace
from traceviz.simulation.scenarios import SCENARIOS


def demo(folder, *arguments):
    return run_json("demo", "--dir", folder, *arguments)[0]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_analysis_gives_each_scenario_its_verdict(tmp_path, scenario):
    report = demo(tmp_path, "--scenario", scenario, "--issue", "x")
    assert report["trend"]["verdict"] == scenario
    assert (report["level"] == "fine") == (scenario in ("improving", "stable"))
    assert scenario not in (tmp_path / "simulated-x" / "trace.jsonl").read_text()


def test_the_stuck_run_loops_for_75_minutes_and_then_skips_the_test(tmp_path):
    report = demo(tmp_path, "--scenario", "stuck")
    loop, skip = report["findings"]
    assert (loop["kind"], loop["rounds"], loop["timeLostMs"] // 60_000) == ("loop", 40, 75)
    assert "`config/test.ini`" in loop["summary"]
    assert skip["kind"] == "weakened_check"
    path = report.pop("path")
    assert report == {"issueId": "simulated-stuck", **run_json("diagnose", path)[0]}
    with read_trace(path) as trace:
        assert trace.stats.title.startswith("Simulated: ")
        assert (trace.stats.status, trace.warnings) == ("completed", [])
        assert datetime.fromisoformat(trace.events[-1].timestamp) <= datetime.now(UTC)


def test_no_trace_is_ever_added_to(tmp_path):
    taken = append(tmp_path / "simulated-A" / "trace.jsonl", [prompt()])
    before = taken.read_bytes()
    ids = [demo(tmp_path, "--issue", name)["issueId"] for name in ("A", "simulated-A")]
    assert ids == ["simulated-A-2", "simulated-A-3"]
    assert taken.read_bytes() == before


def test_the_report_is_text_and_the_folder_has_a_default(private_home):
    text = run("demo", "--scenario", "stable").stdout.decode()
    path = private_home / ".traceviz" / "issues" / "simulated-stable" / "trace.jsonl"
    assert text.startswith(run("diagnose", path).stdout.decode())
    assert str(path) in text


@pytest.mark.parametrize(
    "arguments", [["--stream", "--json"], ["--issue", "x" * 300], ["--dir", "file/below"]]
)
def test_a_mistake_is_one_line(tmp_path, arguments):
    (tmp_path / "file").touch()
    finished = run("demo", *arguments, cwd=tmp_path)
    assert finished.returncode != 0
    assert (finished.stdout, len(finished.stderr.splitlines())) == (b"", 1)


def test_a_stream_shows_only_its_own_run_and_ends_it_when_stopped(tmp_path, start_server):
    append(tmp_path / "REAL-1" / "trace.jsonl", [prompt()])
    server = start_server("demo", "--stream", "--dir", tmp_path)
    assert server.link.endswith("/#/trace/simulated-stuck")
    eventually(lambda: server.get("/api/v1/tickets/simulated-stuck/stats").json()["toolCalls"])
    tickets = server.get("/api/v1/tickets").json()["tickets"]
    assert [(each["issueId"], each["status"]) for each in tickets] == [
        ("simulated-stuck", "running")
    ]

    refused = run("demo", "--stream", "--dir", tmp_path, "--no-open", "--port", server.port)
    assert b"is in use" in refused.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["REAL-1", "simulated-stuck"]

    server.stop()
    with read_trace(tmp_path / "simulated-stuck") as trace:
        assert trace.stats.outcome == "cancelled"
