"""`stats` and `events`."""

import gzip
import json
import os
import signal
import subprocess

import pytest

from tests.support.lines import append, call, done, encode, prompt, result, say, tokens, under
from tests.support.places import SAMPLES, TRACEVIZ
from tests.support.processes import run, run_json

SAMPLE = SAMPLES / "SHOP-212" / "trace.jsonl"
RUN = [
    *(prompt("Fix it"), call("task", name="Task"), under("task", call("a", "grep total"))),
    *(result("a", "fatal: no repository", "failed"), result("task"), call("b", "make")),
    *(result("b"), say("The total is right"), call("hung", "deploy"), done(usage=tokens(900, 80))),
]


@pytest.fixture
def trace(tmp_path):
    (tmp_path / "trace.jsonl").write_bytes(encode(RUN))
    return tmp_path / "trace.jsonl"


def test_stats_for_a_person(trace):
    lines = [" ".join(line.split()) for line in run("stats", trace).stdout.decode().splitlines()]
    assert lines[:6] == [
        *("T-1 · Fix it", "Status completed", "Duration 9.0 s", "Turns 1"),
        *("Tool calls 4 (1 failed, 1 unfinished)", "Tokens 980 (900 in, 80 out)"),
    ]
    assert "Bash 3 1 2.0 s" in lines


def test_a_folder_a_compressed_file_and_a_pipe_read_alike(tmp_path):
    packed = gzip.compress(SAMPLE.read_bytes())
    (tmp_path / "t.jsonl.gz").write_bytes(packed)
    expected = run_json("events", SAMPLE)
    assert run_json("events", SAMPLE.parent) == expected
    assert run_json("events", tmp_path / "t.jsonl.gz") == expected
    assert run_json("events", "-", input=SAMPLE.read_bytes()) == expected
    assert run_json("events", "-", input=packed) == expected


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ([], ["0", "1", "2", "3", "4", "5", "6"]),
        (["--errors"], ["2.0", "5"]),
        (["--tool", "bash"], ["2.0", "3", "5"]),
        (["--tool", "Task", "--tool", "Read"], ["2"]),
        (["--grep", "TOTAL"], ["2.0", "4"]),
        (["--grep", "total", "--errors"], ["2.0"]),
    ],
)
def test_filters(trace, options, ids):
    assert [event["id"] for event in run_json("events", trace, *options)] == ids


def test_events_for_a_person(trace):
    words = run("events", trace, "--errors").stdout.decode().splitlines()[0].split()
    assert " ".join(words) == "2.0 09:00:02 Bash grep total [failed, 1.0 s, fatal: no repository]"


def test_bad_lines_are_reported_on_stderr(trace):
    trace.write_bytes(trace.read_bytes() + b"oops\n" * 12)
    finished = run("stats", trace, "--json")
    assert (finished.returncode, json.loads(finished.stdout)["unreadableLines"]) == (0, 12)
    warnings = finished.stderr.decode().splitlines()
    assert warnings[0].endswith("skipped line 11: not valid JSON")
    assert warnings[-1].endswith("skipped 12 unreadable lines in all")


@pytest.mark.parametrize("command", ["stats", "events", "view"])
@pytest.mark.parametrize(
    ("name", "cause"), [("absent", "no such file"), ("empty", "empty"), (".", "folder with no")]
)
def test_an_error_is_one_line(tmp_path, command, name, cause):
    (tmp_path / "empty").touch()
    finished = run(command, tmp_path / name)
    [line] = finished.stderr.decode().splitlines()
    assert (finished.returncode, finished.stdout) == (1, b"")
    assert cause in line.removeprefix(f"traceviz: {tmp_path / name}")


def test_a_mistyped_command_is_not_taken_for_a_file():
    finished = run("stast", "x")
    assert (finished.returncode, len(finished.stderr.splitlines())) == (2, 1)
    assert b"No such command" in finished.stderr


@pytest.mark.parametrize("arguments", [["stats"], ["events"], ["events", "--json"]])
def test_trace_text_never_drives_the_terminal(tmp_path, arguments):
    hostile = "a\x1b]0;title\x07\x1b[2J\x9b1m\r\x00\ud83db"
    updates = [prompt(hostile), call("c", hostile, name=hostile), result("c", hostile, "failed")]
    (tmp_path / "t").write_bytes(encode(updates, issue=hostile))
    text = run(*arguments, tmp_path / "t").stdout.decode()
    assert "\ufffdb" in text
    assert all(char.isprintable() or char == "\n" for char in text)


def test_an_ascii_locale(tmp_path):
    (tmp_path / "t").write_bytes(encode([prompt("日本語")]))
    ascii_only = {"env": os.environ | {"PYTHONIOENCODING": "ascii", "LC_ALL": "C"}}
    assert run_json("events", tmp_path / "t", **ascii_only)[1]["text"] == "日本語"
    assert b"user       ???" in run("events", tmp_path / "t", **ascii_only).stdout


def test_a_reader_that_stops_early_causes_no_error(tmp_path):
    (tmp_path / "t").write_bytes(encode([call(str(n)) for n in range(5000)]))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*TRACEVIZ, "events", tmp_path / "t"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_follow_prints_what_happens_until_it_is_stopped(tmp_path):
    path = append(tmp_path / "trace.jsonl", [prompt(), call("c")])
    command = [*TRACEVIZ, "events", path, "--follow", "--json", "--tool", "Bash"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            first = json.loads(process.stdout.readline())
            append(path, [say("Not a call"), result("c", "built")])
            second = json.loads(process.stdout.readline())
        finally:
            process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=20) == (b"", b"")
    assert [(e["id"], e["status"]) for e in (first, second)] == [
        ("2", "running"),
        ("2", "completed"),
    ]
    assert process.returncode == 0
