"""The findings, the scores and the rows tell one story."""

from datetime import timedelta

import pytest

from tests.support.lines import START, append, call, done, encode, prompt, result
from tests.support.parsing import bodies_of, feed, parse_bytes
from tests.support.processes import run_json
from tests.support.runs import diagnose, edit, kinds, only, read, sh, stuck_rounds, times, turn
from traceviz.analysis.analysis import Analysis


def guesses(count, command="pytest", code=1):
    return times(
        count,
        lambda n: (
            sh(command, f"E   {'abcdefg'[n]}Error: no\n1 failed", code, took=20)
            + edit("cart.py", f"try {n}", f"try {n + 1}")
        ),
    ) + sh(command, "3 passed")


@pytest.mark.parametrize(("command", "code"), [("pytest", 1), ("pytest 2>&1 | tail -5", 0)])
def test_one_check_failing_through_different_guesses_is_a_struggle(command, code):
    finding = only("struggle", turn(guesses(5, command, code)))
    assert (finding.severity, finding.rounds, finding.files) == ("warning", 5, ["cart.py"])
    assert kinds(turn(guesses(2, command, code))) == []


def test_the_costliest_finding_comes_first():
    cheap, costly = (times(4, lambda _, s=s: sh(f"./job{s}", "denied", 1, s)) for s in (1, 60))
    findings = diagnose(turn(cheap, costly)).findings
    assert [finding.subject for finding in findings] == ["./job60", "./job1"]


@pytest.mark.parametrize(("took", "score", "band"), [(1, 79, "stable"), (300, 59, "warning")])
def test_a_run_with_a_costly_finding_is_not_healthy(took, score, band):
    smooth = times(200, lambda n: read(f"checkout/{n}.py"))
    slow = [it if it != 20 else took for it in guesses(4)]
    diagnosis = diagnose(turn(smooth, slow))
    health = diagnosis.health
    assert (health.score, health.band, health.uncapped_score > 90) == (score, band, True)
    assert diagnosis.work.time_lost_ms == diagnosis.findings[0].time_lost_ms


@pytest.mark.parametrize(
    ("command", "output", "is_hidden"),
    [
        ("pytest | tail -3", "1 failed, 2 passed", True),
        ("make lint 2>&1 | head", "a.go:3:1: unchecked error", True),
        ("npm test || true", "Tests: 2 failed", True),
        ("pytest | tail -3", "ValueError: logged\n3 passed", False),
        ("git diff | head", "+FAILED 1 failed", False),
        ("make lint | head", "a.c:3:1: warning: unused", False),
    ],
)
def test_a_failure_that_an_exit_code_hid_is_failed_in_its_row(command, output, is_hidden):
    parsed = parse_bytes(encode(turn(sh(command, output))))
    [row] = parsed.calls
    assert (row["status"] == "failed", row["isError"]) == (is_hidden, is_hidden)
    assert (row.get("hiddenFailure", False), row["exitCode"]) == (is_hidden, 0)
    assert parsed.stats["failedToolCalls"] == 0


def flips(pieces, between=()):
    def flip(n):
        edits = (edit("a.json", f"{p}{n % 2}", f"{p}{1 - n % 2}") for p in pieces)
        return [*between, *(update for each in edits for update in each)]

    return times(4, flip)


def test_churn_in_several_pieces_of_a_file_is_one_finding():
    assert only("edit_churn", turn(flips("abcdefg"))).severity == "warning"


def test_churn_across_prompts_may_have_been_asked_for():
    finding = only("edit_churn", turn(flips("a", [done(), prompt("Switch it")])))
    assert (finding.severity, finding.time_lost_ms) == ("info", None)


def test_waiting_for_subagents_is_no_drift():
    def wait(n):
        return [call(f"w{n}", name="TaskOutput", kind="other", rawInput={"id": n}), result(f"w{n}")]

    assert kinds(turn(times(8, lambda n: read(f"checkout/{n}.py")), times(25, wait))) == []


@pytest.mark.parametrize(
    "scratch", [edit("/tmp/notes.txt", "a", "b"), sh("cd /tmp/try && echo a > file.txt")]
)
def test_a_scratch_file_is_not_the_last_change(scratch):
    asked, *rest = turn(edit("/srv/shop/test.ini", "1", "2"), scratch, stuck_rounds(5))
    assert only("loop", [asked | {"workspacePath": "/srv/shop"}, *rest]).last_change_event == "2"


@pytest.mark.parametrize(
    ("after", "is_looping"),
    [
        (read("a.py"), True),
        (sh("pytest", "12 passed"), False),
        (times(8, lambda n: read(f"{n}.py")), False),
    ],
)
def test_a_run_stops_looping_once_it_recovers_or_moves_on(after, is_looping):
    data = encode([prompt(), *stuck_rounds(5), *after])
    parser = feed(data)
    analysis = Analysis(parser.timeline)
    analysis.digest(analysis.collect(), bodies_of(parser, data))
    assert bool(analysis.ongoing_loop()) == is_looping
    assert [it.kind for it in analysis.findings(START + timedelta(hours=1))] == ["loop"]


def test_the_overview_counts_a_hidden_failure_as_the_page_does(tmp_path):
    append(tmp_path / "T-1" / "trace.jsonl", turn(sh("pytest | tail", "1 failed"), sh("a", "", 1)))
    [overview] = run_json("status", tmp_path)
    assert overview["traces"][0]["errors"] == 2
