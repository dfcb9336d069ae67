"""The rarer methods and fields of the protocol's schema."""

import pytest

from tests.capture.acp.scripts import (
    answer,
    ask,
    error,
    opening,
    prompt,
    recorded,
    stop,
    text,
    update,
)

ALLOW = {"optionId": "yes", "name": "Allow", "kind": "allow_once"}


def labels(trace):
    return [line["message"]["label"] for line in trace.lines("runtime")]


def test_a_session_takes_the_title_that_the_agent_stored():
    renaming = (
        ask("client", 2, "session/set_title", title=" Till "),
        answer("agent", 2, title="Till"),
    )
    [line] = recorded(*opening(), *renaming).lines("session_notification")
    assert line["message"]["update"] == {"sessionUpdate": "session_info_update", "title": "Till"}


def test_a_deleted_session_is_not_failed_by_a_later_crash():
    deleting = ask("client", 2, "session/delete"), answer("agent", 2)
    trace = recorded(*opening(), prompt(1), stop(1), *deleting, status=1)
    assert trace.story == ["user: Fix it", "completed"]
    assert labels(trace) == ["session/delete"]


def test_a_prompt_can_be_cancelled_by_its_request_id():
    cancel = "client", {"method": "$/cancel_request", "params": {"requestId": 1}}
    trace = recorded(*opening(), prompt(1), cancel, error(1, "Cancelled", code=-32800), cancel)
    assert trace.story == ["user: Fix it", "cancelled"]
    assert labels(trace) == ["$/cancel_request"]


def test_suggested_prompts_are_no_row():
    suggested = update("prompt_suggestions_update", suggestions=[{"prompt": [text("Ship it")]}])
    assert recorded(*opening(), prompt(1), stop(1), suggested).story == [
        "user: Fix it",
        "completed",
    ]


@pytest.mark.parametrize(
    ("plan", "rows"),
    [
        ({"type": "markdown", "content": "Look"}, ["plan: Plan"]),
        ({"type": "file", "uri": "file:///work/plan.md"}, ["plan: Plan"]),
        ({"type": "_graph"}, []),
    ],
)
def test_a_plan_without_entries_is_not_taken_for_a_cleared_one(plan, rows):
    trace = recorded(*opening(2), update("plan_update", plan=plan | {"planId": "p"}))
    assert [row.partition("\n")[0] for row in trace.story] == rows


def test_a_permission_request_keeps_its_words_and_an_unknown_outcome_is_no_approval():
    subject = {"type": "tool_call", "toolCall": {"toolCallId": "c", "title": None}}
    words = {"title": "Delete it?", "description": "It is not in git"}
    trace = recorded(
        *opening(2),
        ask("agent", 1, "session/request_permission", subject=subject, options=[ALLOW], **words),
        answer("client", 1, outcome={"outcome": "_deferred", "optionId": "yes"}),
    )
    assert trace.story[-1].startswith("permission: Permission not given: Delete it?")
    assert b"It is not in git" in trace.data
