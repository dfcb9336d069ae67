"""`diagnose` as a check in CI."""

import gzip
import json

import pytest

from tests.support import claude, lines
from tests.support.lines import done, exited, line, prompt, say
from tests.support.processes import run
from tests.support.runs import edit, sh, times, turn

SPENT = done(response={"stopReason": "end_turn", "usage": lines.tokens(900, 100)})
GOOD = [prompt(), *sh("pytest", "3 passed", took=60), SPENT]
LOOP = turn(times(4, lambda _: sh("./deploy <b>|", "denied", 1)))
UNCHECKED = turn(edit("a.py", "a", "b"), [say("Done.")])


@pytest.fixture
def file_of(tmp_path):
    def write(updates, name="run.jsonl"):
        (tmp_path / name).write_bytes(lines.encode(updates))
        return tmp_path / name

    return write


def code_of(*arguments):
    return run("diagnose", *arguments).returncode


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        ([line("turn_failed", {"error": "overloaded"})], "it failed"),
        ([done(response={"stopReason": "max_turn_requests"})], "ran out of turns"),
        ([done(response={"stopReason": "max_tokens"})], "limit on output tokens"),
        ([done(response={"stopReason": "cancelled"})], "it was cancelled"),
        ([exited()], "it was interrupted"),
        ([say("All done.")], "cut off in the middle of a turn"),
    ],
)
def test_a_run_that_did_not_finish_never_passes(file_of, ending, reason):
    checked = run("diagnose", file_of([*GOOD[:-1], *ending]), "--fail-on", "none")
    assert (checked.returncode, reason.encode() in checked.stdout) == (1, True)


@pytest.mark.parametrize(
    ("result", "reason"),
    [
        ({"subtype": "success", "is_error": False}, "PASSED"),
        ({"subtype": "success", "is_error": True}, "it failed"),
        ({"subtype": "error_max_turns", "is_error": False}, "ran out of turns"),
        (None, "cut off"),
    ],
)
def test_the_output_of_claude_p(tmp_path, result, reason):
    message = {"id": "m", "content": [{"type": "text", "text": "Hi"}], "stop_reason": "end_turn"}
    records = [{"type": "system", "subtype": "init"}, {"type": "assistant", "message": message}]
    records += [{"type": "result", **result}] if result else []
    path = tmp_path / "out.jsonl"
    path.write_text("".join(json.dumps(it | {"session_id": "s"}) + "\n" for it in records))
    checked = run("diagnose", path, "--check")
    assert (checked.returncode, reason.encode() in checked.stdout) == (reason != "PASSED", True)


def test_a_run_that_waits_for_a_person_passes(tmp_path):
    question = claude.use("a", "AskUserQuestion", questions=[{"question": "Which?"}])
    claude.write(path := tmp_path / "run.jsonl", [claude.user("Go"), claude.assistant(question)])
    assert code_of(path, "--check") == 0


def test_a_file_that_was_cut_off_never_passes(tmp_path):
    whole = lines.encode(GOOD)
    (tmp_path / "torn.jsonl").write_bytes(whole + b'{"type": "turn_sta')
    (tmp_path / "cut.jsonl.gz").write_bytes(gzip.compress(whole)[:-4])
    assert [code_of(tmp_path / it, "--check") for it in ("torn.jsonl", "cut.jsonl.gz")] == [1, 1]


@pytest.mark.parametrize(
    ("updates", "options", "code"),
    [
        (LOOP, ["--fail-on", "critical"], 0),
        (LOOP, ["--fail-on", "false_claim,loop"], 1),
        (LOOP, ["--fail-on", "false-claim", "--fail-on", "hang"], 0),
        (LOOP, ["--ignore", "loop"], 0),
        (LOOP, ["--ignore", "hang"], 1),
        (UNCHECKED, ["--fail-on", "false_claim"], 0),
        (UNCHECKED, ["--fail-on", "info"], 1),
        (GOOD, ["--max-tokens", "1k", "--max-time", "2m"], 0),
        (GOOD, ["--max-tokens", "999"], 1),
        (GOOD, ["--max-time", "1m"], 1),
        (UNCHECKED, ["--max-tokens", "5M"], 1),  # It recorded none.
    ],
)
def test_what_fails_a_run(file_of, updates, options, code):
    assert code_of(file_of(updates), *options) == code


@pytest.mark.parametrize("option", [["--fail-on", "lop"], ["--max-time", "5"], ["--max-tokens=0"]])
def test_a_mistyped_option_is_refused(file_of, option):
    refused = run("diagnose", file_of(GOOD), *option)
    assert (refused.returncode, b"Invalid value" in refused.stderr) == (2, True)


def test_a_budget_for_all_runs_together(file_of):
    files = file_of(GOOD, "a.jsonl"), file_of(GOOD, "b.jsonl")
    assert code_of(*files, "--max-tokens", "1500") == 0
    over = run("diagnose", *files, "--max-total-tokens", "1,500")
    assert (over.returncode, b"2,000 is over the token budget of 1,500" in over.stderr) == (1, True)


def test_many_runs_give_a_line_of_json_each_and_the_worst_code(file_of, tmp_path):
    files = file_of(GOOD, "a.jsonl"), tmp_path / "gone.jsonl", file_of(LOOP, "b.jsonl")
    checked = run("diagnose", *files, "--check", "--json")
    assert [json.loads(it)["check"] for it in checked.stdout.splitlines()] == [
        {"passed": True, "reasons": []},
        {"passed": False, "reasons": ["1 finding (loop)"]},
    ]
    assert checked.returncode == 3


def test_the_summary_is_appended_and_trace_text_stays_text(file_of, tmp_path):
    (summary := tmp_path / "summary.md").write_text("Earlier step\n")
    assert code_of(file_of(GOOD, "a.jsonl"), file_of(LOOP, "b|`.jsonl"), "--summary", summary) == 1
    text = summary.read_text("utf-8")
    assert text.startswith("Earlier step\n## Agent check failed\n\n1 of 2 runs passed.")
    assert "b¦'.jsonl` | **failed** | not recorded |" in text
    assert "**1. Warning: loop**, events 2 to 5, 7.0 s lost. `./deploy <b>|` failed" in text
