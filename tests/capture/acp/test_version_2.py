"""Version 2 connections come out as version 1 lines."""

import json

import pytest

from tests.capture.acp.scripts import (
    answer,
    ask,
    opening,
    prompt,
    recorded,
    say,
    state,
    text,
    update,
)
from tests.support.lines import tokens
from traceviz.capture.acp import calls
from traceviz.capture.acp.patches import diff_content

DONE = state("idle", stopReason="end_turn")


def turn(*steps):
    begun = prompt(1), answer("agent", 1, messageId="u1"), state("running")
    return recorded(*opening(2), *begun, *steps, DONE)


def call(**fields):
    return update("tool_call_update", toolCallId="c1", **fields)


def chunk(words):
    content = {"type": "content", "content": text(words)}
    return update("tool_call_content_chunk", toolCallId="c1", content=content)


@pytest.mark.parametrize(
    "echo",
    [
        [update("user_message", messageId="u1", content=[text("Fix it")])],
        [update("user_message_chunk", messageId="u1", content=text(t)) for t in ("Fix", " it")],
    ],
)
@pytest.mark.parametrize("echo_first", [True, False])
def test_a_turn_runs_from_its_prompt_to_idle(echo, echo_first):
    ack = answer("agent", 1, messageId="u1")
    trace = recorded(
        *(*opening(2), prompt(1), state("idle")),
        *([*echo, ack] if echo_first else [ack, *echo]),
        *(state("running"), say("Done", messageId="m1")),
        *(state("idle", stopReason="end_turn", usage=tokens(7, 3)), state("idle")),
    )
    assert trace.story == ["user: Fix it", "agent: Done", "completed"]
    assert trace.parsed.tokens == (7, 3)


def test_an_error_state_fails_the_turn_with_its_message():
    trace = turn(state("idle", stopReason="error", error={"code": 1, "message": "Overloaded"}))
    assert [end["text"] for end in trace.parsed.of_kind("turn_failed")] == ["Overloaded"]


def test_a_queued_prompt_begins_when_the_agent_runs_again():
    queued = prompt(2, "B"), answer("agent", 2, messageId="u2")
    trace = turn(*queued, say("a"), DONE, state("running"), say("b"))
    assert trace.story[1:] == ["agent: a", "completed", "user: B", "agent: b", "completed"]


def test_a_prompt_taken_into_the_open_turn_is_a_message_of_that_turn():
    taken = update("user_message", messageId="u2", content=[text("B")])
    trace = turn(say("a"), prompt(2, "B"), taken, answer("agent", 2, messageId="u2"))
    assert trace.story == ["user: Fix it", "agent: a", "user: B", "completed"]


def test_a_prompt_that_cancelling_discarded_is_not_given_the_next_turn():
    cancelled = state("idle", stopReason="cancelled")
    trace = turn(prompt(2, "B"), cancelled, prompt(3, "C"), state("running"))
    assert trace.story[2:] == ["notice: A queued prompt got no turn", "user: C", "completed"]


def test_an_agent_that_wakes_by_itself_has_a_turn_with_no_prompt():
    trace = turn(DONE, state("running"), say("The build finished"))
    assert trace.story[1:] == ["completed", "agent: The build finished", "completed"]


def test_a_child_going_idle_ends_no_turn():
    child = update("subagent_update", sessionId="kid")
    steps = child, state("running", "kid"), state("idle", "kid", stopReason="end_turn"), say("a")
    assert turn(*steps).story[-2:] == ["agent: a", "completed"]


def test_a_whole_message_adds_only_what_is_new_and_a_rewrite_is_a_new_message():
    def whole(*words):
        return update("agent_message", messageId="m", content=list(map(text, words)))

    trace = turn(
        *(say("One", messageId="m"), whole("On", "e two"), whole("One two")),
        *(update("agent_message", messageId="m"), whole("Three"), say(" four", messageId="m")),
        update("agent_thought", messageId="m", content=[text("Hm")]),
    )
    assert trace.parsed.replies == ["One two", "Three four"]
    assert trace.parsed.of_kind("thought")[0]["text"] == "Hm"


def test_only_version_1_kinds_are_written_even_from_a_batch():
    steps = [
        call(title="Look", rawInput={"path": "a"}, status="in_progress"),
        call(rawInput=None, title=None, status="cancelled"),
        update("plan_update", plan={"type": "items", "entries": [{"content": "Look"}]}),
        update("cursor_update", cursorId="x"),
    ]
    trace = turn(("agent", json.dumps([message for _, message in steps])))
    kinds = [n["message"]["update"]["sessionUpdate"] for n in trace.lines("session_notification")]
    assert kinds == ["tool_call", "tool_call_update", "plan"]
    (seen,) = trace.parsed.calls
    assert (seen["status"], seen["refused"], seen["input"]) == ("failed", True, {})


def test_appended_content_is_whole_and_costs_linear_space():
    rows = [f"row {number}" for number in range(500)]
    trace = turn(call(title="Read"), *map(chunk, rows), call(status="completed"))
    assert trace.parsed.calls[0]["output"].split("\n\n") == rows
    assert trace.data.count(b"row ") < 4 * len(rows)


def test_content_past_the_limit_is_announced(monkeypatch):
    monkeypatch.setattr(calls, "MAX_CONTENT_BYTES", 100)
    trace = turn(call(), *(chunk("x" * 100) for _ in range(4)))
    assert "loss: 3 updates could not be recorded" in trace.story


@pytest.mark.parametrize(
    "subject",
    [
        {"type": "command", "command": "make", "cwd": "/w"},
        {"type": "tool_call", "toolCall": {"toolCallId": "c1", "rawInput": {"command": "make"}}},
    ],
)
def test_a_permission_names_its_subject(subject):
    options = [{"optionId": "y", "name": "Yes", "kind": "allow_once"}]
    trace = turn(
        ask("agent", 1, "session/request_permission", subject=subject, options=options),
        answer("client", 1, outcome={"outcome": "selected", "optionId": "y"}),
    )
    assert "permission: Permission given: make" in trace.story


PATCH = r"""diff --git a/db.sql b/db.sql
--- a/db.sql
+++ b/db.sql
@@ -1,3 +1,3 @@
 begin;
--- old
+++ new

@@ -9 +9 @@ end
-last
\ No newline at end of file
+last
--- /dev/null
+++ "b/caf\303\251.txt"
@@ -0,0 +1 @@
+menu
--- a/gone
+++ /dev/null
@@ -1 +0,0 @@
-bye
"""


def test_a_patch_becomes_a_diff_for_each_hunk():
    paths = "/w/old/db.sql", "/w/db.sql", "/w/café.txt", "/w/gone"
    changes = [{"operation": "modify", "path": path} for path in paths]
    changes[0] |= {"operation": "move", "oldPath": "/w/x"}
    content = [{"type": "diff", "changes": changes, "patch": {"text": PATCH}}]
    (edit,) = turn(call(kind="edit", content=content)).parsed.calls
    assert [(diff["path"], diff["oldText"], diff["newText"]) for diff in edit["diffs"]] == [
        ("/w/db.sql", "begin;\n-- old\n\n", "begin;\n++ new\n\n"),
        ("/w/db.sql", "last", "last\n"),
        ("/w/café.txt", None, "menu\n"),
        ("/w/gone", "bye\n", ""),
    ]
    assert edit["output"] == "move /w/x to /w/old/db.sql"


def test_a_patch_in_another_format_is_kept_as_text():
    (item,) = diff_content({"patch": {"format": "_ed", "text": "1d"}})
    assert item["content"]["text"] == "1d"
