"""Who said what, how turns end, and what a session spent."""

import json

import pytest

from tests.support.codex import (
    THREAD,
    counted,
    event,
    function,
    message,
    meta,
    output,
    record,
    turn,
    write,
)
from tests.support.processes import run_json
from traceviz.run import Run

DONE = message("assistant", "Done")


def said(trace):
    return [
        (it["text"], it.get("origin")) for it in trace.of_kind("message") if it["role"] == "user"
    ]


def test_a_message_that_steers_a_turn(tell):
    trace = tell(*turn(DONE, message("user", "Also this"), DONE), *turn(asked="Next"))
    assert said(trace) == [("Go", None), ("Also this", "queued"), ("Next", None)]


def test_answers_to_questions(tell):
    answers = {"answers": {"db": {"answers": ["SQLite", "user_note: in memory"]}}}
    asked = function("q", "request_user_input"), output("q", json.dumps(answers))
    tag = "send_user_message_question_reply"
    later = message("user", f'<{tag}>[{{"question": "Port?", "answer": "8080"}}]</{tag}>')
    assert said(tell(*turn(*asked, later)))[1:] == [
        ("SQLite\nin memory", "answer"),
        ("8080", "answer"),
    ]


@pytest.mark.parametrize(
    "blocks",
    [
        ["# Context from my IDE setup:\n\na.py\n\n## My request for Codex:\nFix a\n"],
        ["# Selected text:\n\na.py\n\n## My request for Codex:\nFix a"],
        ["# Files mentioned by the user:\n\n## a.py: /a.py\n\n## My request:\nFix a"],
        ["# Context from my IDE setup:\n\n## Active file: a.py", "Fix a"],
    ],
)
def test_an_editor_s_context_is_a_notice(tell, blocks):
    trace = tell(message("user", *blocks), DONE)
    [(_, notice)] = trace.notices
    assert (trace.prompts, trace.stats["title"]) == (["Fix a"], "Fix a")
    assert notice.startswith("From the editor")
    assert "a.py" in notice


def test_injected_news_is_a_notice_for_each_block(tell):
    hooks = [f'<hook_prompt hook_run_id="{n}">Check {n} &amp; go on</hook_prompt>' for n in "12"]
    trace = tell(*turn(DONE, message("user", *hooks, "<skill><name>lint</name></skill>")))
    assert trace.prompts == ["Go"]
    assert [(it["sort"], it["detail"]) for it in trace.of_kind("notification")] == [
        ("hook", "Check 1 & go on"),
        ("hook", "Check 2 & go on"),
        ("notice", "<name>lint</name>"),
    ]


def test_undone_turns_are_marked_and_their_tokens_count(tell):
    undone = turn(counted(100, 10), asked="Wrong")
    trace = tell(*turn(), *undone, event("thread_rolled_back", num_turns=1), *turn())
    assert [it.get("undone", False) for it in trace.of_kind("turn_started")] == [False, True, False]
    assert trace.tokens == (100, 10)


def test_commentary_does_not_complete_a_turn(tell):
    remark = message("assistant", "Looking")
    remark["payload"]["phase"] = "commentary"
    assert tell(message("user", "Go"), remark).stats["status"] == "running"


def test_the_branch_and_the_origin(tell):
    stats = tell(git={"branch": "fix"}, forked_from_id="earlier").stats
    assert (stats["branch"], stats["forkedFrom"]) == ("fix", "earlier")


REVIEW = event("entered_review_mode", user_facing_hint="current changes")
OWN, REVIEWERS = (event("task_started", turn_id=name) for name in ("own", "reviewer"))


@pytest.mark.parametrize("start", [[REVIEW, REVIEWERS], [OWN, REVIEW, REVIEWERS], [REVIEW]])
@pytest.mark.parametrize(
    ("end", "outcome"), [("task_complete", "completed"), ("turn_aborted", "cancelled")]
)
def test_a_review_is_one_turn_that_ends(tell, start, end, outcome):
    trace = tell(*start, DONE, event(end, turn_id="own"))
    assert (trace.endings, trace.stats["title"]) == ([outcome], "/review current changes")


def limited(limit_id, total, latest):
    report = counted(total, total // 10, (latest, latest // 10))
    report["payload"]["rate_limits"] = {"limit_id": limit_id}
    return report


@pytest.mark.parametrize(
    ("reports", "spent"),
    [
        ([("a", 900, 900), ("b", 100, 100), ("a", 1900, 1000), ("b", 300, 200)], 2200),
        ([("a", 100, 100), ("a", 900, 900), ("a", 300, 200), ("a", 1900, 1000)], 2200),
        ([("a", 900, 900), ("b", 100, 100), ("a", 900, 900), ("b", 100, 100)], 1000),
        ([("a", 900, 900), ("b", 100, 100), ("a", 2000, 500), ("b", 2500, 500)], 2600),
        ([("a", 900, 900), ("b", 900, 900), ("b", 1900, 1000), ("a", 3000, 1100)], 3000),
        ([("a", 900, 900), ("b", 2000, 500), ("a", 3000, 500)], 3000),
    ],
)
def test_counters_that_alternate_or_only_change_their_name(tell, reports, spent):
    assert tell(*turn(*(limited(*each) for each in reports))).tokens == (spent, spent // 10)


@pytest.mark.parametrize(
    "facts",
    [
        {"source": {"subagent": "review"}, "parent_thread_id": THREAD},
        {"source": {"subagent": {"other": "guardian"}}, "session_id": THREAD},
    ],
)
def test_a_reviewer_belongs_to_its_parent_and_has_its_own_model(private_home, facts):
    folder = private_home / ".codex" / "sessions"
    parent = write(folder / "a.jsonl", [meta(), *turn(counted(100, 10))])
    own = record("turn_context", model="small"), counted(50, 5)
    write(folder / "b.jsonl", [record("session_meta", id="kid", **facts), *turn(*own)])
    [status] = run_json("status")
    assert (status["totals"]["traces"], status["totals"]["tokens"]) == (1, 165)
    assert [it.model for it in Run.open(parent).timeline.requests.all] == [None, "small"]
