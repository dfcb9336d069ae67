import pytest

from tests.support.lines import (
    call,
    done,
    exited,
    line,
    notify,
    prepared,
    prompt,
    result,
    say,
    started,
)
from tests.support.parsing import parse


def attempt(session, workspace="/w"):
    return [prepared(workspace), started(session), prompt(session=session)]


def endings(trace):
    return [(e["sessionId"], e["sort"]) for e in trace.of_kind("turn_completed", "turn_failed")]


FAILED_HOOK = line("hook_execution", {"status": "failed", "command": "setup"}, None)


@pytest.mark.parametrize(
    ("updates", "status"),
    [
        ([*attempt("a")], "running"),
        ([*attempt("a"), done("a"), exited()], "completed"),
        ([*attempt("a"), done("a"), exited(), FAILED_HOOK], "completed"),
        ([*attempt("a"), done("a"), prompt(session="a")], "running"),
        ([*attempt("a"), line("turn_failed", "boom", "a")], "failed"),
        ([*attempt("a"), line("turn_cancelled", {}, "a")], "idle"),
        ([*attempt("a"), exited()], "failed"),
        ([*attempt("a"), exited(), *attempt("b"), done("b")], "completed"),
        ([*attempt("a"), exited(), *attempt("b", "/elsewhere"), done("b")], "completed"),
        ([*attempt("a"), done("a"), exited(), *attempt("b"), exited()], "failed"),
        ([prompt(), line("turn_failed", "boom"), prompt(), done()], "completed"),
        ([prompt(), line("turn_failed", "boom"), prompt(session="b"), done("b")], "completed"),
        ([prepared()], "idle"),
        ([started("a"), exited("a")], "idle"),
        ([prepared(), FAILED_HOOK], "failed"),
        ([FAILED_HOOK], "failed"),
        ([prepared(), exited()], "failed"),
        ([prepared(), FAILED_HOOK, *attempt("a"), done("a")], "completed"),
        ([*attempt("a"), done("a"), exited(), prepared(), FAILED_HOOK], "failed"),
        (
            [*attempt("a", "/0"), *attempt("b", "/1"), line("turn_failed", "x", "a"), done("b")],
            "failed",
        ),
    ],
)
def test_status_is_that_of_the_latest_attempt(updates, status):
    assert parse(*updates).stats["status"] == status


def test_an_exit_interrupts_the_turn_and_its_calls():
    trace = parse(*attempt("s1"), call("c"), 60, exited())
    [end] = trace.of_kind("turn_failed")
    assert (end["sort"], end["durationMs"], end["usage"]) == ("interrupted", 62_000, None)
    assert "process exited" in end["text"]
    assert trace.calls[0]["status"] == "unfinished"


def test_one_exit_of_two_ends_neither_session():
    both = [*attempt("a", "/0"), *attempt("b", "/1"), call("c", session="b"), exited()]
    assert endings(parse(*both)) == []
    assert parse(*both).calls[0]["status"] == "running"
    trace = parse(*both, result("c", session="b"), done("b"), exited())
    assert endings(trace) == [("b", "completed"), ("a", "interrupted")]


def test_an_exit_that_names_its_session_ends_that_one():
    trace = parse(*attempt("a", "/0"), *attempt("b", "/1"), exited("b"))
    assert (endings(trace), trace.stats["status"]) == ([("b", "interrupted")], "running")


def test_a_retry_interrupts_only_its_own_workspace():
    both = [prepared("/0"), prepared("/1"), started("a"), started("b")]
    both += prompt(session="a"), prompt(session="b")
    retried = [*both, exited(), *attempt("c", "/1"), done("c"), exited()]
    trace = parse(*retried)
    assert (endings(trace), trace.stats["status"]) == (
        [("b", "interrupted"), ("c", "completed")],
        "running",
    )
    assert parse(*retried, done("a")).stats["status"] == "completed"
    starts = [
        (e["turnIndex"], e["sessionNumber"], e["attempt"]) for e in trace.of_kind("turn_started")
    ]
    assert starts == [(1, 1, 1), (2, 2, 1), (3, 3, 2)]


def test_a_retry_after_a_crash_with_no_exit_can_itself_be_interrupted():
    trace = parse(*attempt("a"), *attempt("b"), exited())
    assert endings(trace) == [("a", "interrupted"), ("b", "interrupted")]


def test_a_session_whose_id_changes_at_its_first_update_is_one_session():
    trace = parse(*attempt("asked"), say("Hi", "answered"), done("answered"), exited())
    assert (endings(trace), trace.stats["totalSessions"]) == ([("asked", "completed")], 1)


def test_codex_reports_an_api_error_as_a_normal_end():
    error = notify(
        "session_info_update", _meta={"codex": {"threadStatus": {"type": "systemError"}}}
    )
    trace = parse(prompt(), error, done(), prompt(), done())
    assert endings(trace) == [("s1", "failed"), ("s1", "completed")]


def test_how_a_turn_ended_is_kept():
    refused = line("turn_failed", {"response": {"stopReason": "refusal"}})
    trace = parse(prompt(), done(response={"stopReason": "max_tokens"}), prompt(), refused)
    assert trace.of_kind("turn_completed")[0]["stopReason"] == "max_tokens"
    assert trace.of_kind("turn_failed")[0]["text"] == "refusal"


def test_two_sessions_that_both_change_their_id():
    answers = [say("A", "a2"), say("B", "b2"), done("b2"), done("a2")]
    trace = parse(prompt(session="a"), prompt(session="b"), *answers)
    assert endings(trace) == [("b", "completed"), ("a", "completed")]
