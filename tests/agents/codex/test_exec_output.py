"""What `codex exec --json` prints."""

import json

import pytest

from tests.support.stories import diagnosis_of, kinds_found, story

START = {"type": "thread.started", "thread_id": "t-1"}, {"type": "turn.started"}


def item(stage, item_id, kind, **fields):
    return {"type": f"item.{stage}", "item": {"id": item_id, "type": kind, **fields}}


def ended(input_tokens):
    usage = {"input_tokens": input_tokens, "cached_input_tokens": 5, "output_tokens": 10}
    return {"type": "turn.completed", "usage": usage}


def command(stage, **fields):
    return item(stage, "item_0", "command_execution", command="bash -lc 'pytest -q'", **fields)


@pytest.fixture
def printed(path):
    def read(*events):
        path.write_text("".join(json.dumps(each) + "\n" for each in events))
        return story(path)

    return read


def test_a_whole_run(printed, path):
    trace = printed(
        *START,
        item("completed", "item_1", "file_change", changes=[{"path": "a.py", "kind": "update"}]),
        command("started", status="in_progress"),
        command("completed", status="failed", exit_code=1, aggregated_output="1 failed"),
        item("completed", "item_2", "web_search", query="pytest"),
        item("started", "item_3", "todo_list", items=[{"text": "Fix", "completed": False}]),
        item("completed", "item_4", "agent_message", text="I gave up"),
        ended(100),
    )
    assert [(it["status"], it["input"]) for it in trace.calls] == [
        ("completed", {"files": ["a.py"]}),
        ("failed", {"command": "pytest -q"}),
        ("completed", {"query": "pytest"}),
    ]
    assert (trace.stats["format"], trace.stats["status"]) == ("codex", "completed")
    assert (trace.replies, trace.tokens) == (["I gave up"], (100, 10))
    assert (kinds_found(path), diagnosis_of(path).work.files_changed) == (["unresolved_failure"], 1)


RETRY = {"type": "error", "message": "Reconnecting 1/5"}


@pytest.mark.parametrize(
    ("events", "status"),
    [
        ([item("completed", "item_0", "agent_message", text="Done")], "running"),
        ([RETRY], "running"),
        ([RETRY, item("completed", "item_0", "error", message="Slow"), ended(1)], "completed"),
        ([RETRY, {"type": "turn.failed", "error": {"message": "No quota"}}], "failed"),
    ],
)
def test_only_a_turn_s_end_ends_it(printed, events, status):
    assert printed(*START, *events).stats["status"] == status


def test_a_resumed_thread_reuses_ids_and_reports_its_total(printed):
    once = *START, command("started"), command("completed", exit_code=0)
    trace = printed(*once, ended(100), *once, ended(250))
    assert (trace.stats["toolCalls"], trace.stats["totalTurns"], trace.tokens) == (2, 2, (250, 10))


def test_an_agent_s_error_counts_once(printed):
    def collab(tool, status, state):
        fields = {"receiver_thread_ids": ["kid"], "agents_states": {"kid": state}}
        return item("completed", tool, "collab_tool_call", tool=tool, status=status, **fields)

    trace = printed(
        *START,
        collab("spawn_agent", "completed", {"status": "pending_init"}),
        collab("wait", "failed", {"status": "errored", "message": "no quota"}),
    )
    assert [it["status"] for it in trace.calls] == ["failed", "completed"]
    assert trace.calls[0]["output"].endswith("no quota")
