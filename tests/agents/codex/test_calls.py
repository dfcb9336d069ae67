"""Each failure, change and wait belongs to the call that started the work."""

import json

import pytest

from tests.support.codex import completed, event, function, item, message, output, record, turn
from tests.support.stories import diagnosis_of, kinds_found
from traceviz.run import Run


def running(call_id, text="", process=7):
    return output(
        call_id, f"Chunk ID: a\nProcess running with session ID {process}\nOutput:\n{text}"
    )


def exited(call_id, code, text="", took="0.5"):
    header = f"Chunk ID: a\nWall time: {took} seconds\nProcess exited with code {code}"
    return output(call_id, f"{header}\nOutput:\n{text}")


def poll(call_id, chars="", process=7):
    return function(call_id, "write_stdin", session_id=process, chars=chars)


def script(call_id, source="await tools.exec_command({cmd})"):
    return item("custom_tool_call", call_id=call_id, name="exec", input=source)


def script_said(call_id, state, *texts):
    blocks = [f"Script {state}\nWall time 0.1 seconds\nOutput:\n", *texts]
    return output(call_id, [{"type": "input_text", "text": text} for text in blocks])


def ran(command, code, text=""):
    words = ["sh", "-c", command]
    return completed(
        "CommandExecution", f"exec-{command}", command=words, exit_code=code, aggregated_output=text
    )


def statuses(trace):
    return [call["status"] for call in trace.calls]


TESTS = function("c", cmd="pytest"), running("c", "one\n")
LATE_END = event("exec_command_end", call_id="c", exit_code=1, command=["pytest"])
POLLS = poll("p"), running("p", "two\n"), poll("q")


@pytest.mark.parametrize(
    "ending", [[exited("q", 1, "1 failed")], [LATE_END, exited("q", 1, "1 failed")]]
)
def test_a_failure_that_a_poll_sees_is_the_command_s(tell, path, ending):
    trace = tell(*turn(*TESTS, *POLLS, *ending))
    assert statuses(trace) == ["failed", "completed", "completed"]
    assert (trace.calls[0]["exitCode"], trace.calls[0]["output"]) == (1, "one\ntwo\n1 failed")
    run = Run.open(path)
    [command] = [each for each in run.events if each.key == "c"]
    assert run.bodies.of(command).output == "one\ntwo\n1 failed"
    assert kinds_found(path) == ["unresolved_failure"]


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([LATE_END], ["failed"]),
        ([poll("p"), exited("p", 0)], ["completed", "completed"]),
        ([poll("p", "\x03"), exited("p", 130)], ["cancelled", "completed"]),
        ([poll("p", process=8), exited("p", 1)], ["completed", "failed"]),
        ([poll("p"), output("p", "write_stdin failed: stdin is closed")], ["completed", "failed"]),
        (
            [function("d"), running("d"), poll("p"), exited("p", 1)],
            ["completed", "failed", "completed"],
        ),
    ],
)
def test_other_ends_of_a_process(tell, records, expected):
    assert statuses(tell(*turn(*TESTS, *records))) == expected


def test_a_failure_reported_after_the_result(tell):
    [call] = tell(*turn(function("c"), output("c", "Done"), LATE_END)).calls
    assert (call["status"], call["exitCode"]) == ("failed", 1)


def test_a_script_fails_with_its_step_and_is_counted_once(tell, path):
    trace = tell(*turn(script("s"), ran("make", 2, "no rule"), script_said("s", "completed")))
    [step] = trace.calls[0]["nestedEvents"]
    assert (step["input"]["command"][-1], step["output"], step["exitCode"]) == (
        "make",
        "no rule",
        2,
    )
    assert (trace.stats["toolCalls"], trace.stats["failedToolCalls"]) == (1, 1)
    assert kinds_found(path) == ["unresolved_failure"]


def test_a_script_that_prints_a_failed_result_where_no_step_is_recorded(tell):
    printed = json.dumps({"wall_time_seconds": 1, "exit_code": 2, "output": "no"})
    assert statuses(tell(*turn(script("s"), script_said("s", "completed", printed)))) == ["failed"]


@pytest.mark.parametrize(
    ("during", "answer", "expected"),
    [
        ([], ["completed", "end"], ["completed", "completed"]),
        ([], ["failed", "Script error:\nboom"], ["failed", "completed"]),
        ([], ["terminated"], ["cancelled", "completed"]),
        ([], ["failed", "Script error:\nexec cell 3 not found"], ["completed", "failed"]),
        ([ran("make", 2)], ["completed"], ["failed", "completed"]),
    ],
)
def test_a_script_that_yields(tell, during, answer, expected):
    began = script("s"), script_said("s", "running with cell ID 3", "start")
    waited = function("w", "wait", cell_id="3"), *during, script_said("w", *answer)
    trace = tell(*turn(*began, *waited))
    assert statuses(trace) == expected
    assert len(trace.calls[0]["nestedEvents"]) == len(during)
    assert trace.calls[0]["output"].startswith("start\n")


def test_a_command_that_outlives_its_script_stays_with_it(tell):
    first = script("a", 'tools.exec_command({cmd: "make all"})'), script_said("a", "completed")
    second = script("b", "tools.write_stdin({})"), ran("make all", 2), script_said("b", "completed")
    assert statuses(tell(*turn(*first, *second))) == ["failed", "completed"]


def test_a_command_with_no_call_or_script_is_a_notice(tell):
    assert tell(*turn(ran("ls", 0))).notices == [("command", "ls")]


CHANGES = {
    "/work/shop/a.py": {
        "type": "update",
        "unified_diff": "@@ -40,2 +41,2 @@\n keep\n--- was\n+is\n\n\nMoved to: /work/shop/b.py",
        "move_path": "/work/shop/b.py",
    },
    "/work/shop/gone.py": {"type": "delete", "content": "x\ny\n"},
    "/work/shop/new.py": {"add": {"content": "z\n"}},
}
PATCH = item("custom_tool_call", call_id="c", name="apply_patch", input="*** Begin Patch")
APPLIED = event("patch_apply_end", call_id="c", success=True, changes=CHANGES)


@pytest.mark.parametrize(
    "records",
    [
        [PATCH, APPLIED, exited("c", 0)],
        [PATCH, exited("c", 0), APPLIED],
        [script("s"), APPLIED, script_said("s", "completed")],
        [script("s"), completed("FileChange", "x", changes=CHANGES), script_said("s", "failed")],
    ],
)
def test_recorded_hunks_and_moves(tell, path, records):
    tell(*turn(*records))
    moved, *others = changes = Run.open(path).changes
    assert (moved.old_path, moved.path) == ("/work/shop/a.py", "/work/shop/b.py")
    assert [(hunk.old_start, hunk.new_start) for hunk in moved.hunks] == [(40, 41)]
    assert [(each.added, each.removed) for each in changes] == [(1, 1), (0, 2), (1, 0)]
    assert diagnosis_of(path).work.files_changed == 1 + len(others)


def wrapped(text):
    return f"Wall time: 0.1 seconds\nOutput:\n{json.dumps([{'type': 'text', 'text': text}])}"


@pytest.mark.parametrize(
    ("name", "text", "failed", "refused"),
    [
        ("mcp__db__drop", wrapped("user rejected MCP tool call"), True, True),
        ("mcp__db__drop", "user cancelled MCP tool call", True, True),
        ("mcp__db__drop", wrapped("tool call error: timed out"), True, False),
        ("db__drop", "err: no such table", True, False),
        ("db__drop", '{"content": [], "isError": true}', True, False),
        ("mcp__db__log", wrapped("At noon the user rejected MCP tool call 4"), False, False),
        ("list_mcp_resources", "resources/list failed: closed", True, False),
        ("update_plan", "failed to parse function arguments: no plan", True, False),
        ("request_user_input", "request_user_input is unavailable here", True, False),
        ("wait", "Script failed\nOutput:\nexec cell 9 not found", True, False),
    ],
)
def test_errors_and_refusals_in_a_result(tell, name, text, failed, refused):
    [call] = tell(*turn(function("c", name), output("c", text))).calls
    assert (call["isError"], call["refused"]) == (failed, refused)


def test_an_mcp_call_in_a_script(tell):
    error = {"message": "user rejected MCP tool call"}
    step = completed("McpToolCall", "x", server="db", tool="drop", arguments={"t": 1}, error=error)
    [call] = tell(*turn(script("s"), step, script_said("s", "completed"))).calls
    [nested] = call["nestedEvents"]
    assert (nested["input"], nested["output"], nested["refused"]) == (
        {"t": 1},
        error["message"],
        True,
    )


def notified(status):
    told = json.dumps({"agent_path": "kid", "status": status})
    return message("user", f"<subagent_notification>\n{told}\n</subagent_notification>")


ERRORED = {"errored": "no quota"}
WAITED = function("w", "wait_agent"), output("w", json.dumps({"status": {"kid": ERRORED}}))
LAST_WORD = "Message Type: FINAL_ANSWER\nPayload:\nAgent errored: no quota\n\nTry again."


@pytest.mark.parametrize(
    "news",
    [
        [notified(ERRORED)],
        [*WAITED, notified(ERRORED), notified("shutdown")],
        [notified({"completed": "Done"}), notified(ERRORED)],
        [item("agent_message", author="/root/kid", content=LAST_WORD)],
    ],
)
def test_an_agent_s_error_is_its_spawn_s(tell, news):
    named = json.dumps({"agent_id": "kid", "task_name": "/root/kid"})
    trace = tell(*turn(function("s", "spawn_agent"), output("s", named), *news))
    assert (trace.calls[0]["status"], trace.stats["failedToolCalls"]) == ("failed", 1)
    assert trace.calls[0]["output"].endswith("no quota")


PAUSE = [record("world_state")] * 9
ESCALATED = function("c", cmd="make install", sandbox_permissions="require_escalated")


@pytest.mark.parametrize(
    ("records", "took_ms"),
    [
        ([ESCALATED, *PAUSE, exited("c", 0)], 500),
        ([function("c"), *PAUSE, exited("c", 0)], 500),
        ([function("c"), *PAUSE, output("c", "exec command rejected by user")], 0),
        ([function("c"), *PAUSE, exited("c", 0, took="9.9")], 10_000),
        ([function("c"), function("d", "lookup"), *PAUSE, exited("c", 0)], 11_000),
        (
            [
                record("turn_context", approval_policy="never"),
                function("c"),
                *PAUSE,
                exited("c", 0),
            ],
            10_000,
        ),
    ],
)
def test_a_wait_for_approval_is_not_the_call_s_time(tell, records, took_ms):
    assert tell(*turn(*records)).stats["toolBreakdown"][0]["totalDurationMs"] == took_ms


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (function("c", "request_user_input"), "question"),
        (ESCALATED, "permission"),
        (function("c", cmd="make"), None),
    ],
)
def test_a_run_that_waits_for_a_person(tell, call, reason):
    assert tell(*turn(call)[:-1]).stats["waitingFor"] == reason
