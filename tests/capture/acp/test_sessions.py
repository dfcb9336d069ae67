"""Version 1 connections: turns, permissions, sessions and where their lines go."""

import pytest

from tests.capture.acp.scripts import (
    answer,
    ask,
    error,
    initialize,
    new_session,
    opening,
    prompt,
    recorded,
    say,
    stop,
    story,
    text,
    update,
)
from tests.support.lines import tokens

OPTIONS = [
    {"optionId": "yes", "name": "Allow", "kind": "allow_once"},
    {"optionId": "no", "name": "Deny", "kind": "reject_once"},
]


def test_a_session_names_its_agent_model_and_project():
    model = {"category": "model", "currentValue": "small-1"}
    trace = recorded(*initialize(), *new_session(configOptions=[model]), prompt(1), stop(1))
    first = trace.lines()[0]
    assert list(trace.files) == ["acp-s1"]
    assert (first["type"], first["workspacePath"]) == ("session_started", "/work/shop")
    facts = {"agent": "Toy Agent", "model": "small-1", "project": "/work/shop"}
    assert first["traceviz"] == {"version": 1, **facts}
    assert first["timestamp"] == "2026-03-02T09:00:03.000Z"
    assert trace.parsed.stats["status"] == "completed"


def test_the_model_follows_the_session_and_not_its_subagents():
    subagent = {"_claude/model": "tiny", "claudeCode": {"parentToolUseId": "c1"}}
    trace = recorded(
        *opening(),
        update("usage_update", _meta={"_claude/model": "first"}),
        ask("client", 1, "session/set_model", modelId="second"),
        answer("agent", 1),
        update("usage_update", _meta=subagent),
        update("config_option_update", configOptions=[{"category": "model", "currentValue": 0}]),
    )
    models = [line["traceviz"].get("model") for line in trace.lines()]
    assert list(filter(None, models)) == ["first", "second"]


@pytest.mark.parametrize(
    ("ending", "kind", "told"),
    [
        (stop(1, "max_tokens"), "turn_completed", "max_tokens"),
        (stop(1, "cancelled"), "turn_cancelled", "cancelled"),
        (stop(1, "refusal"), "turn_failed", "refusal"),
        (error(1, "Internal error", data={"details": "No quota"}), "turn_failed", "No quota"),
        (error(1, "Stopped", code=-32800), "turn_cancelled", "Stopped"),
    ],
)
def test_each_ending_has_its_line_type(ending, kind, told):
    (line,) = recorded(*opening(), prompt(1), ending).lines(kind)
    assert told in str(line["message"])


def test_tokens_are_a_running_total_for_lorenz_and_include_subagents_here():
    quota = {"quota": {"model_usage": [{"token_count": tokens(30, 8)}]}}
    trace = recorded(
        *opening(),
        *(prompt(1), stop(1, usage=tokens(10, 5, cachedReadTokens=100))),
        *(prompt(2), stop(2, usage=tokens(20, 5), _meta=quota)),
    )
    totals = [line["usage"] for line in trace.lines("turn_completed")]
    assert totals == [tokens(110, 5), tokens(130, 10)]
    assert trace.parsed.tokens == (140, 13)


def test_a_bridge_that_reports_its_total_is_believed_over_its_response():
    total = update("usage_update", _meta={"symphony/totalUsage": tokens(500, 50)})
    trace = recorded(*opening(), prompt(1), total, stop(1, usage=tokens(20, 5)))
    assert trace.parsed.tokens == (500, 50)


def test_a_queued_prompt_begins_when_the_turn_before_it_ends():
    steps = prompt(1, "A"), prompt(2, "B"), say("a"), stop(1), say("b"), stop(2)
    trace = recorded(*opening(), *steps)
    assert trace.story == ["user: A", "agent: a", "completed", "user: B", "agent: b", "completed"]
    assert trace.lines("turn_started")[1]["timestamp"] == "2026-03-02T09:00:07.000Z"


def test_a_queued_prompt_that_is_refused_does_not_interrupt_the_open_turn():
    trace = recorded(*opening(), prompt(1, "A"), prompt(2, "B"), error(2, "Busy"), stop(1))
    assert trace.story == ["user: A", "completed", "user: B", "failed"]


def test_a_crash_interrupts_the_turn_and_keeps_the_queued_prompt():
    trace = recorded(*opening(), prompt(1, "A"), prompt(2, "B"), status=3)
    assert trace.story == [
        "user: A",
        "notice: A queued prompt got no turn",
        "notice: The agent exited with code 3",
        "interrupted",
    ]
    assert trace.parsed.of_kind("notification")[0]["detail"] == "B"


def test_an_echo_of_the_prompt_is_left_out_but_a_later_user_message_is_not():
    echo = update("user_message_chunk", content=text("Fix it"))
    trace = recorded(*opening(), prompt(1), echo, say("On it"), echo, stop(1))
    assert trace.story == ["user: Fix it", "agent: On it", "user: Fix it", "completed"]


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ([answer("client", 1, outcome={"outcome": "selected", "optionId": "yes"})], "given"),
        ([answer("client", 1, outcome={"outcome": "selected", "optionId": "no"})], "refused"),
        ([answer("client", 1, outcome={"outcome": "cancelled"})], "not given"),
        ([error(1, "No dialog", "client")], "not given"),
        ([], "not given"),
    ],
)
def test_a_permission_has_its_answer_though_its_id_is_also_the_prompts(reply, outcome):
    call = {"toolCallId": "c1", "title": "Clean", "rawInput": {"command": "make clean"}}
    request = ask("agent", 1, "session/request_permission", toolCall=call, options=OPTIONS)
    failure = update("tool_call_update", toolCallId="c1", status="failed")
    trace = recorded(*opening(), prompt(1), request, *reply, failure, stop(1))
    assert sorted(trace.story) == [
        "call failed",
        "completed",
        f"permission: Permission {outcome}: make clean",
        "user: Fix it",
    ]
    (call,) = trace.parsed.calls
    assert (call["title"], call["refused"]) == ("Clean", bool(reply) and outcome != "given")


def test_files_written_and_questions_asked_are_recorded_without_their_contents():
    trace = recorded(
        *opening(),
        *(ask("agent", 1, "fs/write_text_file", path="/a", content="PRIVATE"), answer("client", 1)),
        *(ask("agent", 2, "fs/write_text_file", path="/b"), error(2, "Read-only", "client")),
        ask("agent", 3, "elicitation/create", message="Which branch?"),
        answer("client", 3, content={"branch": "PRIVATE"}),
    )
    assert [line["message"] for line in trace.lines("fs_write")] == [{"path": "/a"}]
    assert trace.story == ["notice: Waiting for input: Which branch?"]
    assert b"fs/write_text_file failed: Read-only" in trace.data
    assert b"PRIVATE" not in trace.data


TWO_SESSIONS = [
    *(("stderr", "starting"), *opening(), *new_session("s2")),
    *(prompt(1, "A"), prompt(2, "B", "s2"), say("b", "s2"), ("stderr", "of b"), say("a")),
    *(stop(2), stop(1)),
]


def test_each_session_has_its_own_trace_and_stderr_follows_the_latest():
    traces = recorded(*TWO_SESSIONS)
    assert story(traces.of("acp-s1").events) == ["user: A", "agent: a", "completed"]
    assert story(traces.of("acp-s2").events) == ["user: B", "agent: b", "completed"]
    found = {name: (b"starting" in data, b"of b" in data) for name, data in traces.files.items()}
    assert found == {"acp-s1": (True, False), "acp-s2": (False, True)}


def test_an_issue_holds_every_session():
    trace = recorded(*TWO_SESSIONS, issue="ENG-1")
    stats = trace.parsed.stats
    assert (*trace.files, stats["totalSessions"], stats["status"]) == ("ENG-1", 2, "completed")
    assert [line["sessionId"] for line in trace.lines("process_exit")] == ["s1", "s2"]


@pytest.mark.parametrize("session", ["..", "../../x", "é" * 300])
def test_any_session_id_names_a_trace_inside_the_folder(session):
    trace = recorded(*initialize(), *new_session(session), prompt(1, "A", session), stop(1))
    assert trace.story == ["user: A", "completed"]


def test_a_child_session_nests_in_its_parents_trace():
    trace = recorded(
        *(*opening(), prompt(1)),
        update("subagent_update", sessionId="child", title="Search"),
        *(say("found", "child"), stop(1)),
    )
    assert story(trace.parsed.events[-2]["nestedEvents"]) == ["agent: found"]


def test_an_answer_under_a_new_id_stays_with_its_prompt():
    trace = recorded(*opening(), prompt(1), say("a", "renamed"), say("b", "renamed"), stop(1))
    assert trace.story == ["user: Fix it", "agent: ab", "completed"]


def test_an_update_ahead_of_a_new_sessions_id_is_not_taken_for_a_renaming():
    request, response = new_session("s2")
    traces = recorded(*opening(), prompt(1), request, say("hello", "s2"), response, stop(1))
    assert story(traces.of("acp-s2").events) == ["agent: hello"]


@pytest.mark.parametrize(
    ("method", "more"),
    [("session/load", {}), ("session/resume", {"replayFrom": {"type": "start"}})],
)
def test_replayed_history_is_not_recorded_again(method, more, tmp_path):
    history = [say("old"), update("subagent_update", sessionId="child"), say("older", "child")]
    loading = [*initialize(), ask("client", 1, method, cwd="/w", **more), *history]
    loading.append(answer("agent", 1))
    first = recorded(*opening(), prompt(1), *history, stop(1), folder=tmp_path)
    looked_at = recorded(*loading, folder=tmp_path)
    assert (looked_at.story, looked_at.parsed.stats["status"]) == (first.story, "completed")
    assert b"3 updates of replayed history not recorded" in looked_at.data
    continued = recorded(*loading, prompt(2, "More"), say("new"), stop(2), folder=tmp_path)
    assert continued.story == [*first.story, "user: More", "agent: new", "completed"]


@pytest.mark.parametrize("status", [0, -15, 128 + 15])
def test_a_session_that_was_never_prompted_has_not_failed(status):
    assert recorded(*opening(), status=status).parsed.stats["status"] == "idle"


def test_an_agent_with_no_session_leaves_a_trace_only_if_it_failed():
    assert recorded(*initialize(), ("stderr", "bye")).files == {}
    crashed = recorded(("stderr", "No module named toy"), status=1)
    assert crashed.parsed.stats["status"] == "failed"
    assert crashed.lines("stderr")[0]["message"] == "No module named toy"
    refused = recorded(*initialize(), new_session()[0], error("new", "Log in first"))
    assert refused.story[0] == "notice: session/new failed: Log in first"
