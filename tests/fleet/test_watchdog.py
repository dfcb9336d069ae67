"""Alerts, the state file, and the line that is read from it."""

import json
import os
import shlex
import sys
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.fleets import write
from tests.support.lines import append, call, done, prompt, result
from tests.support.processes import eventually, run
from tests.support.runs import stuck_rounds
from traceviz.fleet.rows import Row
from traceviz.fleet.snapshot import Snapshot, totals_of
from traceviz.fleet.state_file import state_of

HOSTILE = "$(touch pwned) `touch pwned`; %n \x1b[2J"
KEEP = "import sys; open(sys.argv[1], 'a').write(sys.stdin.read())"


def line_from(path):
    finished = run("status", "--line", "--state-file", path)
    assert (finished.returncode, finished.stderr) == (0, b"")
    return finished.stdout.decode()


def test_each_alert_runs_the_command_once_with_json_on_its_input(tmp_path, start_server):
    folder, log = tmp_path / "traces", tmp_path / "alerts"
    log.touch()
    path = write(folder, "A", [prompt(), call("c", HOSTILE)], 200)
    command = shlex.join([sys.executable, "-c", KEEP, str(log)])
    start_server("serve", folder, "--on-alert", command, "--silent-after", "100", cwd=tmp_path)

    def alerts(count):
        eventually(lambda: log.read_text().count("\n") >= count)
        return [json.loads(each) for each in log.read_text().splitlines()]

    [first] = alerts(1)
    assert (first["issueId"], first["kind"], first["eventId"]) == ("A", "silent", "2")
    assert "$(touch pwned)" in first["reason"]
    looping = write(folder, "B", [prompt(), *stuck_rounds(4, took=1)])
    alerts(2)
    append(looping, stuck_rounds(1, took=0), "B")
    later = write(tmp_path, "A", [prompt(), call("c"), result("c"), call("d")], 150)
    os.utime(later, (0, time.time() - 150))
    later.replace(path)
    alerts(3)
    write(folder, "C", [prompt()], 200)
    told = [(it["issueId"], it["kind"]) for it in alerts(4)]
    assert told == [("A", "silent"), ("B", "loop"), ("A", "silent"), ("C", "silent")]
    assert not (tmp_path / "pwned").exists()


def test_a_command_that_fails_or_hangs_holds_up_nothing(tmp_path, start_server):
    write(tmp_path, "A", [prompt()], 200)
    failing = start_server("serve", tmp_path, "--on-alert", "echo said; exit 3")
    eventually(lambda: "said\ntraceviz: the --on-alert command exited with 3" in failing.stderr)
    hanging = start_server("serve", tmp_path, "--on-alert", "echo $$; exec sleep 600")
    pid = int(eventually(lambda: hanging.stderr))
    assert hanging.get("/api/v1/overview").json()["totals"]["attention"] == 1
    hanging.stop()
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_the_state_file_follows_the_folder(tmp_path, start_server):
    folder, path = tmp_path / "traces", tmp_path / "state" / "state.json"
    trace = write(folder, "A", [prompt(), call("c", "pytest")], 200)
    start_server("serve", folder, "--state-file", path)
    state = eventually(lambda: (it := json.loads(path.read_bytes())).get("attention") and it)
    assert (state["counts"]["running"], state["counts"]["failed"]) == (1, 0)
    assert "tokens" not in state["counts"]
    assert state["attention"][0]["reason"] == "No line for 3 min, waiting on `pytest`."
    assert path.stat().st_mode & 0o777 == 0o600
    assert line_from(path) == "traceviz: 1 running; 1 needs attention: A silent\n"
    append(trace, [result("c"), done()], "A")
    eventually(lambda: line_from(path) == "traceviz: 0 running\n")


def test_the_state_file_is_bounded_and_its_line_is_plain(tmp_path, start_server):
    for number in range(60):
        append(tmp_path / f"T{number}/trace.jsonl", [prompt()], HOSTILE * 99, datetime.now(UTC))
    path = tmp_path / "state.json"
    start_server("serve", tmp_path, "--state-file", path, "--silent-after", "0.1")
    eventually(lambda: json.loads(path.read_bytes()).get("counts", {}).get("attention") == 60)
    assert len(json.loads(path.read_bytes())["attention"]) == 20
    assert path.stat().st_size < 10_000
    assert line_from(path).startswith("traceviz: 60 running; 60 need attention: __touch_pwned")
    assert not set(line_from(path)) & set("$`%\x1b()")


def test_a_second_writer_is_refused_until_the_first_has_gone(tmp_path, start_server):
    arguments = "serve", tmp_path, "--state-file", tmp_path / "state.json"
    first = start_server(*arguments)
    second = run(*arguments, "--port", "0", "--no-open")
    assert (second.returncode, second.stdout) == (1, b"")
    assert b"another server is writing" in second.stderr
    first.process.kill()
    first.process.wait()
    start_server(*arguments)


def test_a_trace_cannot_be_the_state_file(tmp_path):
    path = write(tmp_path, "A", [prompt()])
    assert b"cannot be the state file" in run("serve", tmp_path, "--state-file", path).stderr


def test_what_is_not_known_is_left_out():
    rows = [Row(issue_id=it, identifier=it, status=it) for it in ("reading", "failed")]
    snapshot = Snapshot("", 0, totals_of(rows, 0, 0), None, [], [])
    assert state_of(snapshot) == {"counts": {"traces": 2, "failed": 1, "reading": 1}}
    assert state_of(Snapshot("", 0, totals_of([], 0, 0), "denied", [], [])) == {"error": "denied"}


@pytest.mark.parametrize(
    "content",
    [
        None,
        b"",
        b"\xff{",
        b"[" * 100_000,
        b'{"generatedAt": 5}',
        {"age": 0},
        {"age": 0, "counts": {"running": "many"}},
        {"age": 600, "counts": {"running": 1}},
        {"age": -600, "counts": {"running": 1}},
    ],
    ids=lambda content: str(content)[:40],
)
def test_the_line_fails_open(tmp_path, content):
    if isinstance(content, dict):
        made = datetime.now(UTC) - timedelta(seconds=content["age"])
        content = json.dumps(content | {"generatedAt": made.isoformat()}).encode()
    if content is not None:
        (tmp_path / "state.json").write_bytes(content)
    assert line_from(tmp_path / "state.json") == "traceviz: no status\n"


def test_the_line_waits_for_nothing_and_minds_no_mistake(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert line_from(tmp_path / "pipe") == line_from(tmp_path) == "traceviz: no status\n"
    assert run("status", "--line", "--nonsense").returncode == 0
