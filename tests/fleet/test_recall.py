import os
import time

import pytest

from tests.redaction.planted import GITHUB_TOKEN, pem
from tests.support import claude
from tests.support.fleets import write
from tests.support.lines import call, done, edit, line, prompt, result, under
from tests.support.processes import eventually, run, run_json
from tests.support.runs import sh, steps, stuck_rounds

ABOUT = {"version": 1, "agent": "Shop agent", "model": "model-a"}


def recall(folder, *flags):
    return run_json("recall", folder, *flags)[0]


def texts(folder, *flags):
    return [it["text"] for it in recall(folder, *flags)["observations"]]


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "traces"
    write(folder, "OLD", [prompt(), *stuck_rounds(4), line("turn_failed", "Gave up")], 3 * 86_400)
    work = [
        prompt(traceviz=ABOUT, workspacePath="/w"),
        edit("a", "/w/src/new.py", None, "x"),
        call("task", name="Agent"),
        under("task", edit("b", "src/cart.py", "x", "y")),
        result("task"),
        line("checkpoint", {"label": "Before the migration"}),
        *sh("frobnicate", "bash: frobnicate: command not found", 127),
        done(),
    ]
    write(folder, "NEW", work)
    return folder


def test_observations_are_derived_from_the_events(folder):
    told = recall(folder, "--issue", "NEW")
    assert [(it["tags"], it["text"], it["eventId"]) for it in told["observations"]] == [
        (["turn_completed"], "Turn 1 completed (8.0 s)", "6"),
        (
            ["action_failed", "tool:Bash", "severity:high", "kind:unknown_command"],
            "`frobnicate` failed (exit 127): bash: frobnicate: command not found",
            "5",
        ),
        (["checkpoint"], "Before the migration", "4"),
        (["file_changed", "path:src/cart.py"], "Changed src/cart.py", "3.0"),
        (["file_created", "path:src/new.py", "path:/w/src/new.py"], "Created src/new.py", "2"),
    ]
    nested = told["observations"][3]
    assert (told["scanned"], told["count"]) == (5, 5)
    assert (nested["id"], nested["issueId"], nested["eventIndex"]) == (
        "NEW:3.0:file_changed",
        "NEW",
        3,
    )
    assert (nested["source"], nested["model"], nested["createdAt"][-1]) == (
        "Shop agent",
        "model-a",
        "Z",
    )


def test_filters(folder):
    assert len(texts(folder, "--since", "24h")) == 5
    assert len(texts(folder, "--tag", "action_failed")) == 5
    assert len(texts(folder, "--tag", "action_failed", "--tag", "severity:low")) == 4
    assert texts(folder, "--contains", "GAVE UP", "--limit", "1")[0].startswith(
        "Turn 1 failed: Gave"
    )
    assert "failed 4 times" in texts(folder, "--tag", "finding", "--tag", "kind:loop")[0]
    assert texts(folder, "--limit", "0") == texts(folder, "--issue", "none") == []
    assert b"is not a duration" in run("recall", folder, "--since", "24").stderr


def test_the_text_is_a_line_for_each(folder):
    lines = run("recall", folder, "--tag", "turn_failed").stdout.decode().splitlines()
    assert lines == ["3 d ago  OLD#14  turn_failed  Turn 1 failed: Gave up (7 min 29 s)"]


def test_the_server_says_the_same(folder, start_server):
    server = start_server("serve", folder)
    eventually(lambda: server.get("/api/v1/observations").json() == recall(folder))
    parameters = {"tag": ["action_failed", "tool:Bash"], "since": "1h", "contains": "frob"}
    told = server.get("/api/v1/observations", params=parameters).json()
    assert [it["eventId"] for it in told["observations"]] == ["5"]
    assert server.get("/api/v1/observations?since=soon").status_code == 400


@pytest.mark.parametrize(
    ("updates", "tags"),
    [
        (sh("cat a", "No such file", 1), ["tool:Bash", "severity:low"]),
        (sh("pytest && git push", "rejected", 1), ["tool:Bash", "severity:high"]),
        (sh("find . -delete", "denied", 1), ["tool:Bash", "severity:high"]),
        (sh("git push", "rejected", 1), ["tool:Bash", "severity:high"]),
        (sh("pytest | tail", "2 failed", 0), ["tool:Bash", "severity:low"]),
        (
            [call("c", name="Edit", kind="edit", rawInput={"path": "a"}, status="failed")],
            ["tool:Edit", "severity:high"],
        ),
        (
            [
                call("c", name="Look", kind="other", rawInput={}),
                result("c", "No such tool", "failed"),
            ],
            ["tool:Look", "severity:low", "kind:unknown_command"],
        ),
        (sh("grep x a", "", 1), None),
    ],
)
def test_how_a_failure_is_tagged(tmp_path, updates, tags):
    write(tmp_path, "A", [prompt(), *updates])
    found = [it["tags"][1:] for it in recall(tmp_path)["observations"]]
    assert found == ([tags] if tags else [])


def test_older_ones_are_found_by_reading_the_file(tmp_path, start_server):
    edits = [edit(f"e{n}", f"part{n}.py", "a", "b") for n in range(700)]
    write(tmp_path, "A", [prompt(), line("checkpoint", {"label": "Start"}), *edits, done()], 100)
    write(tmp_path, "B", [prompt(), line("checkpoint", {"label": "Middle"})], 500)
    assert texts(tmp_path, "--tag", "checkpoint") == ["Middle", "Start"]
    told = recall(tmp_path, "--limit", "1000")
    assert told["scanned"] == told["count"] == len({it["id"] for it in told["observations"]}) == 703
    server = start_server("serve", tmp_path)
    eventually(lambda: server.get("/api/v1/observations?limit=1000").json() == told)


def test_a_chat_with_no_recorded_end_has_completed_its_turn(tmp_path):
    claude.write(tmp_path / "chat.jsonl", [claude.user("Hello"), claude.assistant("Hi")])
    assert texts(tmp_path) == ["Turn 1 completed (1.0 s)"]


def test_a_turn_that_is_woken_again_completes_once(tmp_path):
    answers = [claude.assistant(text, stop="end_turn") for text in ("One", "Two", "Three")]
    claude.write(tmp_path / "chat.jsonl", [claude.user("Hello"), *answers])
    assert texts(tmp_path) == ["Turn 1 completed (3.0 s)"]


def test_a_clock_that_runs_ahead_does_not_crowd_out_the_present(tmp_path):
    os.utime(write(tmp_path, "AHEAD", [prompt(), done()], -7200), (0, time.time() - 600))
    write(tmp_path, "NOW", [prompt(), done()])
    assert [it["issueId"] for it in recall(tmp_path)["observations"]] == ["NOW", "AHEAD"]


@pytest.mark.parametrize("padding", [0, 95, 105, 215])
def test_text_is_redacted_wherever_it_is_cut(tmp_path, padding):
    secret = f"{'a ' * (padding // 2)}{GITHUB_TOKEN}"
    failing = steps(sh(f"x {secret}", f"error: {secret}\n{pem()}", 1) for _ in range(4))
    rest = [line("checkpoint", {"label": secret}), edit("e", secret, "a", "b")]
    write(tmp_path, "A", [prompt(secret), *failing, *rest, line("turn_failed", secret)])
    for command in ("recall", "status"):
        told = run(command, tmp_path, "--json").stdout.decode()
        assert GITHUB_TOKEN[11:15] not in told
        assert pem().split("\n")[1][:12] not in told
        assert "failed" in told
