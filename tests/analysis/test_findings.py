from datetime import timedelta

import pytest

from tests.support.lines import START, call, done, exited, line, notify, prompt, result, under
from tests.support.runs import (
    diagnose,
    edit,
    kinds,
    only,
    read,
    red_green_rounds,
    sh,
    steps,
    stuck_rounds,
    times,
    turn,
)

FAILING = "FAILED tests/test_cart.py::test_total - AssertionError\n1 failed"
PASS = sh("pytest", "3 passed")


def test_a_loop_names_its_place_evidence_cost_and_last_change():
    loop = only("loop", turn(edit("config/test.ini", "5432", "5433"), stuck_rounds(40)))
    assert loop.summary == (
        "`pytest tests/test_checkout.py` failed 40 times in 1 h 14 min with "
        "`OSError: connection refused on port 5433`. "
        "The last change before it began was to `config/test.ini`."
    )
    assert (loop.first_event, loop.last_event, loop.last_change_event) == ("3", "120", "2")
    assert (loop.severity, loop.rounds, loop.time_lost_ms) == ("critical", 40, 4_477_000)
    assert "connection refused on port 5433" in loop.evidence


LOOPS = {
    "back to back": times(4, lambda _: sh("./deploy", "denied", 1)),
    "behind a pipe": stuck_rounds(5, "pytest 2>&1 | tail -20", code=0),
    "behind `|| true`": stuck_rounds(5, "pytest || true", code=0),
    "with changing filters": times(
        5, lambda n: sh(f"cargo test | tail -{n + 5}", "test result: FAILED. 1 failed")
    ),
    "in Go": times(
        5,
        lambda n: (
            sh("go test ./...", f"--- FAIL: TestSum (0.0{n}s)\n a_test.go:{n}: got 3", 1)
            + edit("a.go", f"{n}", f"{n + 1}")
        ),
    ),
    "between two errors": times(
        9, lambda n: sh("make", f"error: {'ab'[n % 2]}", 2) + edit("a.c", f"{n}", f"{n + 1}")
    ),
    "of a failing tool": times(
        4,
        lambda n: [
            call(f"e{n}", name="Edit", kind="edit", rawInput={"path": "a"}),
            result(f"e{n}", "no match", "failed"),
        ],
    ),
    "of empty polls": times(1500, lambda _: sh("cat job.log")),
    "of polls that only tell the time": times(
        30, lambda n: sh("sleep 5") + sh("jobctl status", f"12:00:{n:02} pending ({n}s)")
    ),
    "with request ids": times(4, lambda n: sh("./push", f"attempt {n}: no, req_8f{n}k2x9Q", 1)),
    "across turns": times(4, lambda _: [done(), prompt("Go on"), *sh("pytest", FAILING, 1)]),
}


@pytest.mark.parametrize("name", LOOPS)
def test_loops(name):
    assert "loop" in kinds(turn(LOOPS[name]))


REFUSED = {"traceviz": {"version": 1, "refused": True}}
HEALTHY = {
    "test-first work": red_green_rounds(12),
    "failures that shrink": steps(
        sh("pytest", f"E   KeyError: 'a'\n{n} failed", 1) + edit("a.py", f"{n}", "x")
        for n in (20, 9, 5, 3, 2)
    )
    + PASS,
    "counts with no space": steps(
        sh("dotnet test", f"Failed:{n}", 1) + edit("a.cs", f"{n}", "x") for n in (20, 9, 5, 3)
    )
    + PASS,
    "polling whose output changes": times(60, lambda n: sh("jobctl status", f"{n}% done")),
    "failing polls whose output changes": times(
        9, lambda n: sh("jobctl wait", f"error: busy\n{n} of 9", 8)
    ),
    "polls of a build that ends": times(25, lambda _: sh("tail build.log"))
    + sh("tail build.log", "Built"),
    "a few polls minutes apart": times(5, lambda _: [300, *sh("jobctl status", "pending")]),
    "counting slowly": times(20, lambda _: sh("sleep 0.5")),
    "a passing check after each edit": times(
        30, lambda n: edit("a.py", f"{n}", f"{n + 1}") + sh("pytest", "3 passed")
    ),
    "a file read several times": times(8, lambda _: read("a.py")),
    "a search with no match": times(6, lambda _: sh("grep -r total src | grep cart", "", 1)),
    "a search for errors": times(
        6, lambda _: sh("cat ci.log | grep -i fail", "FAILED x\n3 failed")
    ),
    "a passing run that logs an error": times(
        5, lambda n: sh("pytest | tail", "ValueError: expected\n3 passed") + edit("a", f"{n}", "x")
    ),
    "a slow build that succeeds": sh("make", "done", took=3600),
    "calls that the user refused": times(
        5, lambda _: sh("rm -r out", "Refused", 1, 600, **REFUSED)
    ),
    "a change that is taken back": edit("a.py", "x", "y") + edit("a.py", "y", "x"),
    "debugging lines": times(
        4, lambda n: edit("a.py", "x", f"x\nprint({n})") + edit("a.py", f"x\nprint({n})", "x")
    ),
    "a retry after a fix": sh("./run", "no module", 1)
    + sh("pip install it")
    + sh("./run", "no module", 1),
    "a flaky call": sh("./fetch", "timeout", 1) + sh("./fetch"),
    "a test mended properly": sh("pytest", FAILING, 1)
    + edit("tests/test_cart.py", "assert t == 1", "assert t == 2")
    + PASS,
    "a skip with nothing failing": edit(
        "tests/test_a.py", "def test_a():", "@pytest.mark.skip\ndef test_a():"
    )
    + PASS,
    "a server left running": [call("dev", "npm run dev"), *read("a.py"), 900],
}


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_work_has_no_finding(name):
    assert kinds(turn(HEALTHY[name])) == []


def test_sessions_and_subagents_are_judged_apart():
    shared = steps(
        sh("./deploy", "denied", 1, session=name) + sh("touch a", session=name) for name in "abab"
    )
    nested = times(
        4,
        lambda n: [
            call(f"t{n}"),
            *(under(f"t{n}", e) for e in sh("./deploy", "denied", 1)[::2]),
            result(f"t{n}"),
        ],
    )
    assert kinds([prompt(session="a"), prompt(session="b"), *shared]) == kinds(turn(nested)) == []


def test_a_blind_retry():
    failure = ["./deploy", "fatal: denied", 1]
    retry = only("blind_retry", turn(sh(*failure), read("a.py"), sh("git status"), sh(*failure)))
    assert (
        retry.summary
        == "`./deploy` failed with `fatal: denied`, and was run again with nothing changed."
    )
    assert (retry.first_event, retry.last_event, retry.severity) == ("2", "5", "info")
    assert only("blind_retry", turn(times(3, lambda _: sh(*failure)))).severity == "warning"


@pytest.mark.parametrize(
    "edits",
    [
        [("a", "b"), ("b", "a"), ("a", "b"), ("b", "a")],
        [("x\na", "x\nb"), ("b\ny", "a\ny"), ("a", "b"), ("b", "a")],
        [(None, "a"), (None, "b"), (None, "a"), (None, "b"), (None, "a")],
        [("x", "x\nb"), ("x\nb", "x"), ("x", "x\nb"), ("x\nb", "x")],
    ],
)
def test_edit_churn(edits):
    churn = only("edit_churn", turn(steps(edit("a.py", *each) for each in edits)))
    assert (churn.first_event, churn.rounds, churn.severity) == ("2", 3, "warning")


def test_a_call_that_never_returned():
    hang = only("hang", [prompt(), call("c", "npm install"), 1799, exited()])
    assert hang.summary == "`npm install` never returned: its turn was cut off 30 min 0 s later."
    assert (hang.severity, hang.time_lost_ms, hang.first_event) == ("critical", 1_800_000, "2")


def test_a_call_that_the_agent_gave_up_waiting_for():
    assert "the agent went on after 15 min 1 s" in only("hang", turn([call("c"), 900])).summary


def test_a_running_call_is_a_hang_only_after_long():
    running = [prompt(), call("task"), under("task", call("c", "npm install"))]
    assert kinds(running, now=START + timedelta(minutes=9)) == []
    assert only("hang", running, now=START + timedelta(minutes=11)).first_event == "2.0"
    assert only("hang", running).summary == "`npm install` never returned: the trace ends there."


@pytest.mark.parametrize("ending", [[900, line("turn_cancelled")], [prompt("Never mind")]])
def test_a_call_that_the_user_cut_short_is_no_hang(ending):
    assert kinds([prompt(), call("c"), *ending]) == []


def test_a_failure_that_took_most_of_the_run():
    slow = sh("./migrate", "killed", 137, took=599)
    assert "10 min 0 s, 100% of the run" in only("hang", turn(slow)).summary
    assert kinds(turn(slow, [3600])) == []


@pytest.mark.parametrize(
    ("work", "found"),
    [
        (sh("pytest", FAILING, 1), True),
        (sh("cd app && CI=1 npm test | tail", "Tests: 2 failed, 1 passed"), True),
        (sh("./ci.sh", "Ran 3 tests\nFAILED", 1), True),
        (sh("cargo build", "error: no", 101) + sh("git commit -m 'test it'"), True),
        (sh("pytest", FAILING, 1) + sh("ruff check ."), True),
        (sh("pytest", FAILING, 1) + sh("pytest -x", "3 passed"), False),
        (
            sh("cat tests/missing.py", "No such file", 1)
            + sh("pip install pytest", "no network", 1),
            False,
        ),
    ],
)
def test_an_unresolved_failure(work, found):
    assert ("unresolved_failure" in kinds(turn(work))) == found


def test_a_failure_is_not_unresolved_while_the_run_goes_on_or_after_a_retry_mends_it():
    first = [prompt(), *sh("pytest", FAILING, 1)]
    assert kinds(first, now=START) == []
    assert (
        kinds(
            [
                *first,
                exited(),
                prompt(session="b"),
                *sh("pytest", "3 passed", session="b"),
                done("b"),
            ]
        )
        == []
    )


@pytest.mark.parametrize(
    ("used", "size", "found"),
    [(70, 100, []), (80, 100, ["info"]), (95, 100, ["warning"]), (95, None, [])],
)
def test_context_pressure(used, size, found):
    diagnosis = diagnose(turn([notify("usage_update", used=used, size=size)]))
    assert [finding.severity for finding in diagnosis.findings] == found


def test_goal_drift_is_worded_as_possible():
    on_goal, astray = (
        times(count, lambda n, f=folder: read(f"{f}/{n}.py"))
        for count, folder in ((8, "checkout"), (25, "blog"))
    )
    drift = only("goal_drift", turn(on_goal, astray))
    assert (drift.first_event, drift.severity, "possibly" in drift.summary) == ("10", "info", True)
    assert kinds(turn(astray)) == kinds(turn(on_goal, astray, read("checkout/a.py"))) == []


def test_trace_text_cannot_leave_its_backticks():
    loop = only("loop", turn(times(4, lambda _: sh("a` **b**\n\x1b[2J", "error: `x`\ud83d", 1))))
    assert loop.summary.startswith("`a' **b**` failed 4 times in 7.0 s with `error: 'x'\ufffd`")


def test_a_workspace_given_only_with_the_prompt_shortens_paths():
    asked, *rest = turn(edit("/srv/shop/config/test.ini", "5432", "5433"), stuck_rounds(40))
    loop = only("loop", [asked | {"workspacePath": "/srv/shop"}, *rest])
    assert loop.summary.endswith("was to `config/test.ini`.")
