"""Calls keep each agent's own names, and each converter shows a failure in its own way."""

import pytest

from tests.support.atif import agent, call, parse, result, user

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-x\n+y\n*** End Patch"
CLAUDE_FAILURE = "Exit code 2\nno\n\n[error] tool reported failure"
CLAUDE_REFUSAL = "The user doesn't want to proceed with this tool use. The user said:\nUse make"
OPENCODE_REFUSAL = (
    "The user rejected permission to use this specific tool call with the following feedback: "
    "Use make"
)


def one_call(folder, by, made, answer, message=""):
    return parse(folder, user("Go"), agent(message, [made], [answer]), agent("Done"), by=by)


@pytest.mark.parametrize(
    ("by", "tool", "content", "extra", "ending"),
    [
        ("claude-code", "Bash", CLAUDE_FAILURE, {"tool_result_is_error": True}, ("failed", 2)),
        ("claude-code", "Bash", "Exit code 2 is quoted", {}, ("completed", None)),
        ("codex", "exec_command", "Process exited with code 3\nOutput:\nno", {}, ("failed", 3)),
        ("codex", "shell", "Exit code: 0\nOutput:\nExit code: 1", {}, ("completed", 0)),
        (
            "gemini-cli",
            "run_shell_command",
            "Output: no\nExit Code: 1\nProcess Group PGID: 7",
            {},
            ("failed", 1),
        ),
        ("gemini-cli", "run_shell_command", "Output:\nExit Code: 1\nok", {}, ("completed", None)),
        ("gemini-cli", "run_shell_command", None, {}, ("failed", None)),
        ("opencode", "bash", "No such folder", {"error": "No such folder"}, ("failed", None)),
        ("pi", "bash", "no\n\nCommand exited with code 4", {"is_error": True}, ("failed", 4)),
        ("pi", "bash", "fine", {"is_error": False}, ("completed", None)),
        ("openhands", "execute_bash", "[Command finished with exit code 5]", {}, ("failed", 5)),
        (
            "copilot-cli",
            "bash",
            '<exited with exit code 6>\n{"detailedContent": ""}',
            {},
            ("failed", 6),
        ),
        ("copilot-cli", "bash", 'No shell\n{"code": "failure"}', {}, ("failed", None)),
        ("terminus-2", "bash_command", "bash: mkae: command not found", {}, ("completed", None)),
    ],
)
def test_how_a_command_ended(tmp_path, by, tool, content, extra, ending):
    made = call("c", tool, command="make")
    [shown] = one_call(tmp_path, by, made, result("c", content, **extra)).calls
    assert (shown["toolKind"], shown["status"], shown["exitCode"]) == ("execute", *ending)


def test_an_exit_code_that_is_kept_outside_the_result(tmp_path):
    made, answer = call("c", "execute_bash", command="make"), result("c", "no")
    said = "Command `make` executed with exit code 2."
    assert one_call(tmp_path, "openhands", made, answer, said).calls[0]["exitCode"] == 2
    details = {"tool_call_details": {"c": {"metadata": {"exit_code": 3}}}}
    step = agent("", [call("c", "shell", command=["make"])], [answer], extra=details)
    [shown] = parse(tmp_path, user("Go"), step, by="codex").calls
    assert (shown["status"], shown["exitCode"]) == ("failed", 3)


@pytest.mark.parametrize(
    ("by", "made"),
    [
        ("claude-code", call("c", "Edit", file_path="a.py", old_string="x", new_string="y")),
        ("codex", call("c", "apply_patch", input=PATCH)),
        ("gemini-cli", call("c", "replace", file_path="a.py", old_string="x", new_string="y")),
        ("opencode", call("c", "edit", filePath="a.py", oldString="x", newString="y")),
        ("opencode", call("c", "apply_patch", patchText=PATCH)),
        ("pi", call("c", "edit", path="a.py", edits=[{"oldText": "x", "newText": "y"}])),
        (
            "openhands",
            call(
                "c",
                "str_replace_editor",
                command="str_replace",
                path="a.py",
                old_str="x",
                new_str="y",
            ),
        ),
    ],
)
def test_an_edit_has_its_diff(tmp_path, by, made):
    [shown] = one_call(tmp_path, by, made, result("c", "ok")).calls
    [diff] = shown["diffs"]
    assert (shown["toolKind"], shown["status"], diff["path"]) == ("edit", "completed", "a.py")
    assert (diff["oldText"].strip(), diff["newText"].strip()) == ("x", "y")


def test_the_editor_of_openhands_also_reads_and_fails(tmp_path):
    made = call("c", "str_replace_editor", command="view", path="a.py")
    [shown] = one_call(tmp_path, "openhands", made, result("c", "ERROR:\nNo such file")).calls
    assert (shown["toolKind"], shown["status"]) == ("read", "failed")


@pytest.mark.parametrize(
    ("by", "answer"),
    [
        ("claude-code", result("c", CLAUDE_REFUSAL, tool_result_is_error=True)),
        ("opencode", result("c", OPENCODE_REFUSAL, error=OPENCODE_REFUSAL)),
    ],
)
def test_a_refusal_has_the_user_s_words(tmp_path, by, answer):
    story = one_call(tmp_path, by, call("c", "Bash", command="rm x"), answer)
    assert story.calls[0]["refused"]
    assert (story.prompts, story.stats["totalTurns"]) == (["Go", "Use make"], 1)


def test_one_screen_answers_several_commands(tmp_path):
    calls = [
        call("a", "bash_command", keystrokes="cd src\n"),
        call("b", "bash_command", keystrokes="ls\n"),
        call("c", "mark_task_complete"),
    ]
    story = parse(tmp_path, user("Go"), agent("", calls, [{"content": "a.py"}]))
    shown = [(it["input"].get("command"), it["output"], it["status"]) for it in story.calls]
    assert shown == [
        ("cd src", "", "completed"),
        ("ls", "a.py", "completed"),
        (None, "", "completed"),
    ]
    assert story.endings == ["completed"]


def test_a_call_with_no_result_is_unfinished_unless_one_comes_later(tmp_path):
    story = parse(
        tmp_path,
        user("Go"),
        agent("", [call("a", "bash"), call("b", "bash")]),
        agent("Done", results=[result("b", "late")]),
    )
    assert [it["status"] for it in story.calls] == ["unfinished", "completed"]


def test_claude_code_s_converter_leaves_out_an_empty_result(tmp_path):
    steps = user("Go"), agent("", [call("a", "Bash")]), agent("", [call("b", "Bash")]), user("Stop")
    story = parse(tmp_path, *steps, by="claude-code")
    assert [it["status"] for it in story.calls] == ["completed", "unfinished"]


def test_calls_that_share_an_id_stay_apart(tmp_path):
    step = agent("", [call("a", "bash"), call("a", "bash")], [result("a", "1"), result("a", "2")])
    story = parse(tmp_path, user("Go"), step, step)
    assert [it["output"] for it in story.calls] == ["1", "2", "1", "2"]
    assert {it["durationMs"] for it in story.calls} == {None}


def test_a_replacement_with_no_new_text_deletes(tmp_path):
    made = call("c", "str_replace_editor", command="str_replace", path="a.py", old_str="x")
    [diff] = one_call(tmp_path, "openhands", made, result("c", "ok")).calls[0]["diffs"]
    assert (diff["oldText"], diff["newText"]) == ("x", "")
