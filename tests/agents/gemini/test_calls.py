"""Each call's output, failure, change and wait."""

import pytest

from tests.agents.gemini.records import (
    call,
    denied,
    response,
    scheduled,
    shell,
    user,
    versions,
)
from traceviz.agents.gemini.shell_output import split_output

OLD = "Command: make\nDirectory: (root)\nOutput: %s\nError: (none)\nExit Code: %s\nSignal: %s"
END = "\nProcess Group PGID: 7"


@pytest.fixture
def made(tell):
    """Make calls in one response, and return the story."""
    return lambda *calls: tell(user("Go"), *versions(response("", *calls)))


@pytest.mark.parametrize(
    ("report", "shown", "expected"),
    [
        (f"Output: ok{END}", "ok", ("ok", 0)),
        (f"Output: (empty)\nExit Code: 3{END}", "", ("", 3)),
        (f"Output: a\nExit Code: 9\nb{END}", "", ("a\nExit Code: 9\nb", 0)),
        (f"Output: a\nExit Code: 9{END}", "a\nExit Code: 9", ("a\nExit Code: 9", 0)),
        (f"Output: a\nExit Code: 9\nExit Code: 9{END}", "a\nExit Code: 9", ("a\nExit Code: 9", 9)),
        (f"Output: a\nSignal: 9{END}", "a", ("a\nSignal: 9", None)),
        (
            f"Output: a\nExit Code: 1{END}\n\n<hook_context>b</hook_context>",
            "a",
            ("a\n\n<hook_context>b</hook_context>", 1),
        ),
        (OLD % ("ok", 0, 0) + f"\nBackground PIDs: (none){END}", "ok", ("ok", 0)),
        (OLD % ("no", 2, "(none)"), "no", ("no", 2)),
        ("Command moved to background", "", ("Command moved to background", None)),
    ],
)
def test_a_command_s_output_and_exit_code(report, shown, expected):
    assert split_output(report, shown) == expected


def test_failures_and_refusals(made):
    story = made(
        shell("pytest", "1 failed", 1),
        call("read_file", {"file_path": "a.py"}, "File not found", "error"),
        denied("rm a.py"),
        call("write_file", {}, "Tool execution denied by policy.", "error"),
        call("read_file", {"file_path": "log"}, "Output: a\nExit Code: 1"),
    )
    assert [(it["status"], bool(it.get("refused"))) for it in story.calls] == [
        *[("failed", False)] * 2,
        *[("failed", True)] * 2,
        ("completed", False),
    ]
    assert story.calls[0]["output"] == "1 failed"


def test_a_scheduled_call_is_running(tell):
    story = tell(user("Go"), scheduled(response("", shell("make"))))
    assert [it["status"] for it in story.calls] == ["running"]


def test_an_interrupted_command_keeps_what_it_had_printed(tell):
    stopped = call("run_shell_command", {"command": "soak"}, "Cancelled", "cancelled")
    screen = [[{"text": "round "}, {"text": "1  "}], [{"text": " "}]]
    again = response("", stopped | {"resultDisplay": screen}, tokens=None)
    [only] = tell(user("Go"), response("", stopped), again).calls
    assert only["output"] == "Cancelled\n\nround 1"


def test_a_model_may_use_one_id_for_every_call(tell):
    responses = [response("", shell(command, id="call_0")) for command in ("ls", "pwd")]
    story = tell(user("Go"), *versions(responses[0]), *versions(responses[1]))
    assert [it["input"]["command"] for it in story.calls] == ["ls", "pwd"]


def test_a_result_leaves_out_those_of_the_calls_beside_it(made):
    calls = [call("read_file", {"file_path": name}, f"In {name}") for name in "ab"]
    both = [it["result"][0] for it in calls]
    story = made(*(it | {"result": both} for it in calls))
    assert [it["output"] for it in story.calls] == ["In a", "In b"]


def test_an_edit_has_its_recorded_lines_and_path(made):
    shown = {"fileDiff": "--- a\n+++ a\n@@ -7,2 +7,2 @@\n keep\n-old\n+new\n", "filePath": "/w/a"}
    created = {"fileDiff": "@@ -0,0 +1,1 @@\n+new\n"}
    edit, write = made(
        call("replace", {"file_path": "a"}, resultDisplay=shown),
        call("write_file", {"file_path": "b"}, resultDisplay=created),
    ).calls
    [diff] = edit["diffs"]
    assert (diff["path"], diff["oldText"], diff["newText"]) == (
        "/w/a",
        "keep\nold\n",
        "keep\nnew\n",
    )
    assert write["diffs"][0].get("oldText") is None


def test_the_user_s_answers_and_feedback(made):
    rejected = "Plan rejected. User feedback: Too big\n\nThe plan is stored at: p.md"
    story = made(
        call("ask_user", {"questions": [{"question": "Which?"}]}, '{"answers":{"0":"SQLite"}}'),
        call("exit_plan_mode", {"plan_path": "p.md"}, rejected),
    )
    said = [(it["text"], it.get("origin")) for it in story.of_kind("message")]
    assert said[1:] == [("SQLite", "answer"), ("Too big", "refusal")]
    assert [bool(it.get("refused")) for it in story.calls] == [False, True]


@pytest.mark.parametrize(
    ("reason", "status"),
    [
        ("GOAL", "completed"),
        ("ABORTED", "cancelled"),
        *((it, "failed") for it in ("MAX_TURNS", "TIMEOUT", "ERROR_NO_COMPLETE_TASK_CALL")),
    ],
)
def test_a_subagent_that_ends_early_fails_its_call(made, reason, status):
    report = f"Subagent 'scout' finished.\nTermination Reason: {reason}\nResult:\nSo far"
    told = made(call("invoke_agent", {"prompt": "Look"}, report), call("glob", {}, report))
    assert [it["status"] for it in told.calls] == [status, "completed"]


def test_a_subagent_s_last_warning_is_no_prompt(tell):
    warning = "Time is up. You have one final chance to complete the task. Call `complete_task`."
    told = tell(user("Look"), response("Seen"), user(warning), response("Seen"))
    assert (told.prompts, told.stats["totalTurns"]) == (["Look"], 1)
    assert told.notices == [("notice", "Gemini CLI told the subagent to finish")]
