import json

import pytest

from tests.support.codex import (
    THREAD,
    counted,
    encode,
    event,
    function,
    item,
    message,
    meta,
    output,
    record,
)
from tests.support.parsing import parse_both_ways

STARTED, COMPLETE = event("task_started"), event("task_complete")
PATCH = """*** Begin Patch
*** Add File: new.py
+one
*** Update File: old.py
@@ def f():
 keep
-was
+is
*** Delete File: gone.py
*** End Patch"""


def parse(*records):
    return parse_both_ways(encode([meta(), *records]))


def in_json(text, code):
    return json.dumps({"output": text, "metadata": {"exit_code": code}})


def test_content_that_is_recorded_twice_shows_once():
    trace = parse(
        STARTED,
        message("developer", "Rules"),
        message(
            "user", "# AGENTS.md instructions for x", "<environment_context>x</environment_context>"
        ),
        *(message("user", "<b>Fix</b> it"), event("user_message", message="<b>Fix</b> it")),
        item("reasoning", summary=[], encrypted_content="opaque"),
        *(event("agent_message", message="Done"), message("assistant", "Done")),
        record("compacted", message="", replacement_history=[message("user", "Again")["payload"]]),
        record("invented_later", anything=1),
        COMPLETE,
    )
    assert (trace.prompts, trace.replies) == (["<b>Fix</b> it"], ["Done"])
    assert (len(trace.events), trace.notices) == (5, [("compaction", "Context compacted")])
    assert (trace.stats["format"], trace.stats["agent"]) == ("codex", "Codex 0.150.0")


def test_an_image_prompt():
    image = {"type": "input_image", "image_url": "data:image/png;base64,AAAA"}
    [prompt] = parse(message("user", "<image name=[1]>", image, "</image>", "What?")).of_kind(
        "message"
    )
    assert (prompt["text"], prompt["images"]) == (
        "What?",
        [{"mimeType": "image/png", "data": "AAAA"}],
    )


def test_a_command_that_the_user_ran():
    ran = "<command>ls</command><result>Exit code: 2\nno</result>"
    [notice] = parse(message("user", f"<user_shell_command>{ran}</user_shell_command>")).events
    assert (notice["sort"], notice["text"], notice["exitCode"]) == ("command", "! ls", 2)


ASK, ANSWER = message("user", "Go"), message("assistant", "Done")


@pytest.mark.parametrize(
    ("records", "turns", "status", "endings"),
    [
        ([STARTED, ASK, ANSWER], 1, "running", []),
        ([STARTED, ASK, ANSWER, ASK, ANSWER, COMPLETE], 1, "completed", ["completed"]),
        ([ASK, STARTED, ANSWER, COMPLETE] * 2, 2, "completed", ["completed"] * 2),
        ([STARTED, COMPLETE], 1, "completed", ["completed"]),
        ([STARTED, ASK, STARTED], 2, "running", ["interrupted"]),
        (
            [STARTED, message("user", "<turn_aborted>x"), event("turn_aborted")],
            1,
            "idle",
            ["cancelled"],
        ),
        ([STARTED, event("task_complete", error={"message": "400"})], 1, "failed", ["failed"]),
        ([STARTED, ASK, event("error", message="500"), COMPLETE], 1, "failed", ["failed"]),
        ([STARTED, event("stream_error"), ANSWER, COMPLETE], 1, "completed", ["completed"]),
        ([ASK, function("c"), message("user", "<turn_aborted>x")], 1, "idle", ["cancelled"]),
        (
            [event("task_started", turn_id="b"), event("turn_aborted", turn_id="a")],
            1,
            "running",
            [],
        ),
        ([ASK, ANSWER, ASK, ANSWER], 2, "completed", ["completed"]),
    ],
)
def test_turns(records, turns, status, endings):
    trace = parse(*records)
    assert (trace.stats["totalTurns"], trace.stats["status"], trace.endings) == (
        turns,
        status,
        endings,
    )


@pytest.mark.parametrize(
    ("name", "text", "failed", "code"),
    [
        ("shell", in_json("fine", 0), False, 0),
        ("shell", in_json("no", 3), True, 3),
        ("shell_command", "Exit code: 1\nWall time: 1 seconds\nOutput:\nno", True, 1),
        ("exec_command", "Chunk ID: a\nProcess exited with code 101\nOutput:\nno", True, 101),
        (
            "exec_command",
            "Chunk ID: a\nProcess exited with code 0\nOutput:\nExit code: 1\n",
            False,
            0,
        ),
        (
            "write_stdin",
            "Chunk ID: a\nProcess running with session ID 4\nOutput:\nerror: x",
            False,
            None,
        ),
        ("exec_command", "Wall time: 3 seconds\naborted by user", True, None),
        ("shell", "exec command rejected by user", True, None),
        ("apply_patch", "apply_patch verification failed: no such lines", True, None),
        ("apply_patch", "Success. Updated the following files:\nM a.py", False, None),
        ("spawn_agent", "Forked agents inherit their model.", True, None),
        ("spawn_agent", '{"agent_id": "a"}', False, None),
        ("exec", [{"type": "input_text", "text": "Script failed\nOutput:\n"}], True, None),
        (
            "exec",
            [{"type": "input_text", "text": "Script completed\nOutput:\nScript failed"}],
            False,
            None,
        ),
        ("exec_command", "Wall time: 3 seconds\nround 1\naborted by user", True, None),
        ("query", "aborted transactions: 0", False, None),
        ("read_file", "error: is this file's first word", False, None),
        ("lookup", '{"output": "x", "metadata": {"exit_code": "none"}}', False, None),
        ("update_plan", "Plan updated", False, None),
        ("read_issue", "Build failed on main", False, None),
    ],
)
def test_failures_in_all_their_shapes(name, text, failed, code):
    [call] = parse(function("c", name), output("c", text)).calls
    assert (call["isError"], call["exitCode"]) == (failed, code)


def test_a_failure_that_only_an_event_reports():
    end = event("mcp_tool_call_end", call_id="c", result={"Ok": {"isError": True}})
    assert parse(function("c", "lookup"), end, output("c", "Nothing there")).calls[0]["isError"]


def test_overlapping_calls_are_paired_by_id_and_lose_their_header():
    trace = parse(
        function("a", cmd="one"), function("b", cmd="two"), output("b", "Exit code: 0\nOutput:\n2")
    )
    assert [(e["input"]["cmd"], e["status"], e["output"]) for e in trace.calls] == [
        *(("one", "running", None), ("two", "completed", "2"))
    ]


@pytest.mark.parametrize(
    "call",
    [
        item("custom_tool_call", call_id="c", name="apply_patch", input=PATCH),
        function("c", "apply_patch", input=PATCH),
        function("c", "shell", command=["apply_patch", PATCH]),
        function("c", "shell", command=["bash", "-lc", f"apply_patch <<'EOF'\n{PATCH}\nEOF"]),
    ],
)
def test_a_patch_is_diffs(call):
    assert parse(call).calls[0]["diffs"] == [
        {"path": "new.py", "oldText": None, "newText": "one\n"},
        {
            "path": "old.py",
            "oldText": "keep\nwas\n",
            "newText": "keep\nis\n",
            "hunks": [{"signs": " -+"}],
        },
        {"path": "gone.py", "oldText": "", "newText": None},
    ]


def test_tokens_are_differences_of_a_total_that_repeats_and_can_restart():
    usage = {"input_tokens": 100, "output_tokens": 10}
    trace = parse(
        *(event("token_count", info=None), record("token_usage_record", usage=usage)),
        *(counted(100, 10), counted(100, 10), counted(250, 30), counted(40, 5)),
    )
    assert trace.tokens == (290, 35)


@pytest.mark.parametrize("marks", [{}, {"subagent_history_start_ordinal": 7}])
def test_a_fork_does_not_count_the_history_that_it_replays(marks):
    records = [
        meta(forked_from_id="parent", **marks),
        meta("parent"),
        *(event("task_started", turn_id=THREAD[:-1] + "1"), message("user", "Old")),
        *(function("old"), counted(900, 90), COMPLETE),
        *(
            event("task_started", turn_id=THREAD[:-1] + "9"),
            message("user", "New"),
            counted(1000, 95),
        ),
    ]
    trace = parse_both_ways(encode([each | {"ordinal": n} for n, each in enumerate(records)]))
    assert (trace.prompts, trace.calls, trace.tokens) == (["New"], [], (100, 5))
    assert trace.events[0]["sessionId"] == THREAD


def test_the_oldest_layout_has_no_envelope_times_or_tokens():
    header = {"id": THREAD, "timestamp": "2025-08-01T10:00:00Z", "instructions": None}
    items = [ASK, function("c", "shell", command=["ls"]), output("c", in_json("no", 1)), ANSWER]
    lines = [header, {"record_type": "state"}, *(each["payload"] for each in items)]
    trace = parse_both_ways("\n".join(map(json.dumps, lines)).encode())
    assert (trace.stats["status"], trace.stats["failedToolCalls"]) == ("completed", 1)
    assert (trace.stats["durationMs"], trace.tokens, trace.calls[0]["timestamp"]) == (
        None,
        (None, None),
        None,
    )


@pytest.mark.parametrize(
    "text", ["<image name=[1]> what is wrong?", "<build_instructions>Use make"]
)
def test_a_prompt_that_looks_injected(text):
    assert parse(message("user", text)).prompts == [text]


def test_a_count_that_goes_on_from_another_file():
    records = [
        meta(history_base={"thread_id": "earlier"}),
        counted(900, 90, (400, 40)),
        ANSWER,
        counted(1000, 95),
    ]
    assert parse_both_ways(encode(records)).tokens == (100, 5)


OLD_TURN, OWN_TURN = (event("task_started", turn_id=THREAD[:-1] + digit) for digit in "19")
OLD, NEW = message("user", "Old"), message("user", "New")


@pytest.mark.parametrize(
    "history",
    [
        [OLD, OLD_TURN, function("old"), COMPLETE, NEW, OWN_TURN],
        [OLD, OLD_TURN, NEW, event("user_message"), record("turn_context"), OWN_TURN],
        [OLD_TURN, OLD, COMPLETE, NEW, OWN_TURN],
        [OLD_TURN, OLD, OWN_TURN, NEW],
        [OLD, function("old"), OWN_TURN, NEW],
    ],
)
def test_a_fork_keeps_its_own_prompt_on_either_side_of_the_turn_s_mark(history):
    trace = parse_both_ways(encode([meta(forked_from_id="parent"), *history, COMPLETE]))
    assert (trace.prompts, trace.calls, trace.endings) == (["New"], [], ["completed"])
