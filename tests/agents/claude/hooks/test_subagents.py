import json

from tests.agents.claude.hooks.support import (
    call,
    payload,
    printed,
    prompt,
    result,
    start,
    stop,
    timeline,
)

DELEGATE = call("d1", "Agent", prompt="Count the stock.")


def work_of(agent_id, **fields):
    who = {"agent_id": agent_id, "agent_type": "Explore", **fields}
    count = call(f"call-of-{agent_id}", command="wc")
    return [
        payload("SubagentStart", **who),
        start(count, **who),
        result(count, printed("12"), **who),
        payload("SubagentStop", last_assistant_message=f"{agent_id} is done.", **who),
    ]


def nested(event):
    return [each.get("toolCallId") or each["text"] for each in event["nestedEvents"]]


def test_work_nests_under_its_call_before_the_call_returns(tmp_path):
    [running] = timeline(tmp_path, prompt(), start(DELEGATE), *work_of("a1")).calls
    assert nested(running) == ["call-of-a1", "a1 is done."]
    report = {"agentId": "a1", "content": [{"type": "text", "text": "Twelve."}]}
    trace = timeline(tmp_path, result(DELEGATE, report), stop())
    assert (trace.calls[0]["output"], trace.stats["toolCalls"]) == ("Twelve.", 2)


def test_a_background_subagent_works_on_after_the_turn(tmp_path):
    launched = result(DELEGATE, {"status": "async_launched", "agentId": "a1"})
    begin, open_call, *rest = work_of("a1")
    trace = timeline(tmp_path, prompt(), start(DELEGATE), launched, begin, open_call, stop())
    assert trace.calls[0]["nestedEvents"][0]["status"] == "running"
    assert nested(timeline(tmp_path, *rest).calls[0]) == ["call-of-a1", "a1 is done."]


def test_subagents_at_once_are_told_apart_by_claude_codes_notes(tmp_path):
    notes = tmp_path / "s1" / "subagents"
    notes.mkdir(parents=True)
    sent = [prompt(), start(call("d1", "Agent")), start(call("d2", "Task"))]
    for agent_id, call_id in (("a1", "d2"), ("a2", "d1")):
        (notes / f"agent-{agent_id}.meta.json").write_text(json.dumps({"toolUseId": call_id}))
        sent += work_of(agent_id, transcript_path=str(tmp_path / "s1.jsonl"))
    calls = timeline(tmp_path, *sent).calls
    assert [nested(each)[0] for each in calls] == ["call-of-a2", "call-of-a1"]


def test_without_notes_neither_call_is_given_the_work(tmp_path):
    both = start(call("d1", "Agent")), start(call("d2", "Agent"))
    trace = timeline(tmp_path, prompt(), *both, *work_of("a1"))
    assert [nested(each) for each in trace.calls] == [[], []]
    assert [nested(row) for row in trace.of_kind("notification")] == [["call-of-a1", "a1 is done."]]


def test_a_side_request_is_no_subagent(tmp_path):
    side = payload("SubagentStop", agent_id="a9", agent_type="", last_assistant_message="go on")
    trace = timeline(tmp_path, prompt(), start(DELEGATE), side)
    assert (len(trace.events), nested(trace.calls[0])) == (3, [])


def test_an_agent_type_alone_is_the_main_agent(tmp_path):
    trace = timeline(tmp_path, prompt(), start(DELEGATE), start(call(), agent_type="reviewer"))
    assert [each["toolName"] for each in trace.calls] == ["Agent", "Bash"]


def test_a_subagents_api_error_leaves_the_turn_open(tmp_path):
    failure = payload("StopFailure", agent_id="a1", error_details="Overloaded")
    trace = timeline(tmp_path, prompt(), start(DELEGATE), failure)
    assert (trace.stats["status"], nested(trace.calls[0])) == ("running", ["Overloaded"])
