import pytest

from tests.support.lines import call, done, edit, encode, exited, notify, prompt, result, say, under
from tests.support.parsing import parse
from traceviz.timeline import calls
from traceviz.timeline.parser import Parser
from traceviz.timeline.timeline import MAX_SUBAGENT_DEPTH


def news(call_id, **fields):
    return notify("tool_call_update", toolCallId=call_id, **fields)


def shown(text):
    return [{"type": "content", "content": {"type": "text", "text": text}}]


def test_a_call_appears_when_it_starts_and_is_filled_in_where_it_is():
    parser = Parser()
    [event] = parser.feed(encode([call("c", rawInput={})]))
    assert (event.index, event.status) == (0, "running")
    parser.feed(encode([say("Meanwhile")]))
    assert parser.feed(encode([result("c")])) == {event}
    assert (event.index, event.status) == (0, "completed")


def test_later_updates_fill_in_a_placeholder():
    [event] = parse(
        notify("tool_call", toolCallId="c", title="Terminal", kind="execute", rawInput={}),
        news(
            "c", title="ls", rawInput={"command": "ls"}, _meta={"claudeCode": {"toolName": "Bash"}}
        ),
        news("c", title=None, rawInput=None, status="failed", rawOutput="Exit code 2\nno"),
    ).calls
    assert (event["toolName"], event["title"], event["input"]) == ("Bash", "ls", {"command": "ls"})
    assert (event["isError"], event["exitCode"], event["durationMs"]) == (True, 2, 2000)


def test_the_name_falls_back_to_the_kind():
    assert parse(call("c", name=None, title="Run it")).calls[0]["toolName"] == "execute"


def test_terminal_output_is_appended_to_the_last():
    [event] = parse(
        call("c"),
        news("c", _meta={"terminal_output": {"data": "a\ud83d"}}),
        news("c", _meta={"terminal_output_delta": {"data": "\ude00b"}}),
        news(
            "c",
            status="failed",
            _meta={"terminal_output": {"data": "c"}, "terminal_exit": {"exit_code": 3}},
        ),
    ).calls
    assert (event["output"], event["exitCode"]) == ("a😀bc", 3)


@pytest.mark.parametrize(
    ("updates", "output"),
    [
        (
            [
                {"_meta": {"terminal_output": {"data": "ab"}}},
                {"rawOutput": {"formatted_output": "ab"}},
            ],
            "ab",
        ),
        ([{"rawOutput": {"exit_code": 0}, "content": shown("text")}], "text"),
        ([{"content": shown("```console\nfenced\n```")}], "fenced"),
        ([{"content": shown("first")}, {"content": shown("second")}], "second"),
        ([{"rawOutput": [{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]}], "a\n\nb"),
        ([{"rawOutput": {"rows": 2}}], '{\n  "rows": 2\n}'),
        ([{"rawOutput": ""}], ""),
        ([{"rawInput": {"description": "Build"}, "content": shown("Build")}], None),
    ],
)
def test_output_in_each_of_its_shapes(updates, output):
    assert (
        parse(call("c"), *(news("c", **fields) for fields in updates)).calls[0]["output"] == output
    )


@pytest.mark.parametrize(("stated", "code"), [(2, 2), ("2", 2), (2.0, 2), ("n/a", None)])
def test_an_exit_code_in_a_structured_result(stated, code):
    assert parse(result("c", {"exit_code": stated})).calls[0]["exitCode"] == code


def test_diffs_survive_the_result_and_can_come_from_the_input():
    replace = {"file_path": "b.py", "old_string": "x", "new_string": "y"}
    first, second = parse(
        edit("c", "a.py", None, "new"),
        result("c", content=shown("Saved")),
        call("d", kind="edit", rawInput=replace),
    ).calls
    assert first["diffs"] == [{"path": "a.py", "oldText": None, "newText": "new"}]
    assert second["diffs"] == [{"path": "b.py", "oldText": "x", "newText": "y"}]


def test_orphans_finished_arrivals_and_hung_calls_all_get_a_row():
    trace = parse(prompt(), result("orphan"), call("done", status="failed"), call("hung"), exited())
    assert [(e["status"], e["durationMs"]) for e in trace.calls] == [
        *(("completed", None), ("failed", None), ("unfinished", None))
    ]
    counts = [trace.stats[name] for name in ("toolCalls", "failedToolCalls", "unfinishedToolCalls")]
    assert counts == [3, 1, 1]


def test_a_call_can_finish_in_a_later_turn():
    trace = parse(prompt(), call("c"), done(), prompt(), result("c", "late"), done())
    assert [(e["status"], e["output"], e["durationMs"]) for e in trace.calls] == [
        ("completed", "late", 3000)
    ]
    assert trace.stats["unfinishedToolCalls"] == 0


def test_news_after_the_end_changes_neither_status_nor_duration():
    [event] = parse(call("c"), result("c"), news("c", status="in_progress", rawOutput="more")).calls
    assert (event["status"], event["durationMs"], event["output"]) == ("completed", 1000, "more")


def test_a_reused_id_is_a_new_call_and_sessions_do_not_share_ids():
    trace = parse(
        *(call("c", "one"), result("c", "1"), call("c", "two"), call("c", "other", "s2")),
        *(result("c", "2"), result("c", "3", session="s2")),
    )
    assert [(e["input"]["command"], e["output"]) for e in trace.calls] == [
        *(("one", "1"), ("two", "2"), ("other", "3"))
    ]


def test_subagent_work_nests_and_counts():
    child = {"_meta": {"claudeCode": {"parentToolUseId": "task"}}}
    trace = parse(
        call("task", name="Task"),
        say("Look", **child),
        say("Waiting"),
        say("ing", **child),
        call("inner", **child),
        under("inner", call("deepest", status="failed")),
    )
    [task] = trace.calls
    message, inner = task["nestedEvents"]
    assert (message["id"], message["text"], trace.replies) == ("0.0", "Looking", ["Waiting"])
    assert [(e["id"], e["index"]) for e in inner["nestedEvents"]] == [("0.1.0", 0)]
    assert (trace.stats["toolCalls"], trace.stats["failedToolCalls"]) == (3, 1)


def test_a_child_session_nests_under_its_announcement():
    task = {
        "recipientSessionId": "kid",
        "messageId": "m",
        "content": [{"type": "text", "text": "Go"}],
    }
    trace = parse(
        prompt(),
        notify("subagent_update", sessionId="kid", title="Scout", state={"state": "running"}),
        notify("session_message", **task),
        notify("session_message", "kid", **task),
        call("c", session="kid"),
        result("c", session="kid"),
        notify("subagent_update", sessionId="kid", state={"state": "idle"}),
    )
    [scout] = trace.of_kind("notification")
    assert (scout["sort"], scout["text"], scout["status"]) == ("subagent", "Scout", "completed")
    assert [e["kind"] for e in scout["nestedEvents"]] == ["message", "tool_call"]
    assert trace.stats["totalSessions"] == 1


def test_a_background_subagent_outlives_the_turn_but_not_the_process():
    launched = [prompt(), call("task"), result("task"), under("task", call("c")), done()]
    assert parse(*launched).calls[0]["nestedEvents"][0]["status"] == "running"
    assert parse(*launched, exited()).calls[0]["nestedEvents"][0]["status"] == "unfinished"


@pytest.mark.parametrize("position", range(4))
@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ([say("Waiting"), done(), result("task")], "running"),
        ([say("Waiting"), say("."), result("task", status="failed")], "unfinished"),
        ([say("Waiting"), say("."), done()], "unfinished"),
    ],
)
def test_a_subagents_open_calls_come_out_the_same_whenever_they_are_read(ending, status, position):
    work = [under("task", call("inner")), under("inner", call("innermost"))]
    parsed = parse(prompt(), call("task"), *ending[:position], *work, *ending[position:])
    [inner] = parsed.calls[0]["nestedEvents"]
    assert [inner["status"], inner["nestedEvents"][0]["status"]] == [status, status]


def test_a_late_result_does_not_revive_the_work_of_a_process_that_has_exited():
    ended = [prompt(), call("task"), under("task", call("c")), done(), exited(), result("task")]
    assert parse(*ended).calls[0]["nestedEvents"][0]["status"] == "unfinished"


def test_work_of_an_unknown_or_too_deep_parent_is_kept_at_the_top():
    assert len(parse(under("nobody", call("c")), under("d", call("d"))).calls) == 2
    chain = [under(str(n - 1), call(str(n))) for n in range(MAX_SUBAGENT_DEPTH + 2)]
    assert len(parse(*chain).calls) == 2


def test_tool_breakdown():
    trace = parse(
        call("a"), 4, result("a"), call("b"), result("b", status="failed"), call("c", name="Read")
    )
    assert trace.stats["toolBreakdown"] == [
        {"toolName": "Bash", "count": 2, "errorCount": 1, "totalDurationMs": 6000},
        {"toolName": "Read", "count": 1, "errorCount": 0, "totalDurationMs": None},
    ]


def test_an_input_with_no_subject_is_glimpsed():
    parser = Parser()
    [event] = parser.feed(encode([call("c", rawInput={"taskId": "1", "more": [], "done": True})]))
    assert event.subject == "taskId: 1, done: True"


def test_a_subagent_known_only_by_its_id_nests_where_that_is_certain():
    def marked(update, **fields):
        return {**update, "traceviz": {"version": 1, **fields}}

    trace = parse(
        marked(call("first"), spawns=True),
        marked(call("a1"), agentId="a"),
        *(marked(call(name), spawns=True) for name in ("second", "third")),
        marked(call("b1"), agentId="b"),
        marked(result("third"), spawns="c"),
        marked(call("c1"), agentId="c"),
    )
    nested = [
        (e.get("toolCallId") or e["text"], [n["toolCallId"] for n in e["nestedEvents"]])
        for e in trace.events
    ]
    assert nested == [("first", ["a1"]), ("second", []), ("third", ["c1"]), ("Subagent b", ["b1"])]


def test_a_failed_call_ends_all_the_work_below_it_and_looks_at_no_other(monkeypatch):
    looked_at, goes_on = [], calls._goes_on
    monkeypatch.setattr(calls, "_goes_on", lambda *it: looked_at.append(it) or goes_on(*it))
    opened = (
        it
        for n in range(50)
        for it in (call(f"a{n}"), under(f"a{n}", call(f"b{n}")), under(f"b{n}", call(f"c{n}")))
    )
    parser = Parser()
    parser.stream.feed(
        encode([prompt(), *opened, *(result(f"a{n}", status="failed") for n in range(49))])
    )
    counts = parser.timeline.calls.by_status
    assert (counts["failed"], counts["unfinished"], counts["running"]) == (49, 98, 3)
    assert len(looked_at) == 100 + 98
