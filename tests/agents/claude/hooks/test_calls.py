from itertools import permutations

import pytest

from tests.agents.claude.hooks.support import (
    batch,
    call,
    payload,
    printed,
    prompt,
    result,
    start,
    stop,
    timeline,
)
from traceviz.agents.claude.hooks.events import RECORDED_EVENTS

MAKE = call(command="make")
PICTURE = "cGljdHVyZQ=="


def only_call(folder, *payloads):
    [found] = timeline(folder, prompt(), *payloads, stop()).calls
    return found


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_failure_is_the_same_in_any_order(tmp_path, order):
    error = "Exit code 2\nno rule"
    sent = start(MAKE), payload("PostToolUseFailure", **MAKE, error=error), batch(MAKE, error)
    found = only_call(tmp_path, *(sent[n] for n in order))
    facts = [found[key] for key in ("toolName", "toolKind", "input", "status", "exitCode")]
    assert facts == ["Bash", "execute", {"command": "make"}, "failed", 2]
    assert (found["output"], found["refused"]) == (error, False)


def test_calls_at_once_are_paired_by_id(tmp_path):
    one, two = call("c1", command="one"), call("c2", command="two")
    sent = start(one), start(two), result(two, printed("2")), result(one, printed("1"))
    calls = timeline(tmp_path, prompt(), *sent).calls
    assert [(each["input"]["command"], each["output"]) for each in calls] == [
        *(("one", "1"), ("two", "2"))
    ]


@pytest.mark.parametrize(
    ("tool", "response", "output"),
    [
        ("Bash", printed("built", "a warning"), "built\na warning"),
        ("Bash", printed(""), ""),
        ("Bash", printed("Cut \ud83d"), "Cut \ufffd"),
        ("Read", {"type": "text", "file": {"content": "x = 1\n"}}, "x = 1\n"),
        ("mcp__shop__stock", [{"type": "text", "text": "3 left"}], "3 left"),
        ("mcp__shop__stock", [{"left": 3}], '[\n  {\n    "left": 3\n  }\n]'),
        ("Novel", {"left": 3}, '{\n  "left": 3\n}'),
        ("Novel", "3 left", "3 left"),
        ("Novel", None, None),
    ],
)
def test_a_response_becomes_readable_output(tmp_path, tool, response, output):
    found = only_call(tmp_path, result(call(tool=tool), response))
    assert (found["status"], found["output"]) == ("completed", output)


def test_a_background_command_names_its_task(tmp_path):
    assert "b7" in only_call(tmp_path, result(MAKE, printed("", backgroundTaskId="b7")))["output"]


@pytest.mark.parametrize(
    ("tool", "response"),
    [
        ("Read", {"type": "image", "file": {"type": "image/png", "base64": PICTURE}}),
        ("mcp__a__b", [{"type": "image", "source": {"media_type": "image/png", "data": PICTURE}}]),
        ("mcp__a__b", [{"type": "image", "mimeType": "image/png", "data": PICTURE}]),
    ],
)
def test_a_picture_is_an_image(tmp_path, tool, response):
    [image] = only_call(tmp_path, result(call(tool=tool), response))["images"]
    assert image["mimeType"] == "image/png"


def test_an_edit_is_a_diff_and_its_file_is_not_copied(tmp_path):
    edit = call(tool="Edit", file_path="till.py", old_string="- tax", new_string="+ tax")
    response = {"filePath": "till.py", "originalFile": "the rest of the file"}
    found = only_call(tmp_path, start(edit), result(edit, response), batch(edit, "Updated."))
    assert found["diffs"] == [{"path": "till.py", "oldText": "- tax", "newText": "+ tax"}]
    assert (found["status"], found["output"]) == ("completed", "Updated.")
    assert "the rest" not in (tmp_path / "T-1" / "trace.jsonl").read_text()


def test_writing_over_a_file_shows_what_it_held(tmp_path):
    write = call(tool="Write", file_path="a.txt", content="new")
    response = {"type": "update", "filePath": "a.txt", "originalFile": "old", "content": "new"}
    found = only_call(tmp_path, start(write), result(write, response), batch(write, "Written."))
    assert found["diffs"] == [{"path": "a.txt", "oldText": "old", "newText": "new"}]


@pytest.mark.parametrize(
    "news",
    [
        batch(MAKE, "User refused permission to run tool"),
        batch(MAKE, [{"type": "text", "text": "The user doesn't want to take this action now."}]),
        batch(MAKE, "Permission to use Bash with command make has been denied."),
        payload("PermissionDenied", **MAKE, reason="Too risky"),
        payload("PostToolUseFailure", **MAKE, error="Stopped", is_interrupt=True),
    ],
)
def test_a_refused_call_has_failed(tmp_path, news):
    found = only_call(tmp_path, start(MAKE), news)
    assert (found["status"], found["refused"]) == ("failed", True)


def test_output_that_quotes_a_refusal_is_none(tmp_path):
    text = "log.txt:3:User refused permission to run tool"
    found = only_call(tmp_path, start(MAKE), result(MAKE, printed(text)), batch(MAKE, text))
    assert (found["status"], found["refused"]) == ("completed", False)


def test_an_answer_in_unknown_words_is_shown_but_decides_nothing(tmp_path):
    found = only_call(tmp_path, start(MAKE), batch(MAKE, "Not on a Friday."))
    assert (found["status"], found["output"]) == ("unfinished", "Not on a Friday.")


def test_long_output_is_stored_once(tmp_path):
    text = "a line of output\n" * 100
    only_call(tmp_path, start(MAKE), result(MAKE, printed(text)), batch(MAKE, text))
    assert (tmp_path / "T-1" / "trace.jsonl").read_text().count("a line of output") == 100


def test_a_call_with_invalid_input_is_known_from_its_batch_alone(tmp_path):
    found = only_call(tmp_path, batch(MAKE, "<tool_use_error>No such option</tool_use_error>"))
    facts = [found[key] for key in ("toolName", "status", "refused", "output")]
    assert facts == ["Bash", "failed", False, "No such option"]


def test_a_command_that_was_cut_off_is_cancelled(tmp_path):
    found = only_call(tmp_path, start(MAKE), result(MAKE, printed("half", interrupted=True)))
    assert (found["status"], found["output"]) == ("cancelled", "half")


def test_a_permission_request_claims_no_answer(tmp_path):
    trace = timeline(tmp_path, prompt(), payload("PermissionRequest", tool_name="Bash"))
    [row] = trace.of_kind("notification")
    assert (row["sort"], row["status"]) == ("permission", None)


def test_a_todo_list_is_a_plan(tmp_path):
    todos = [{"content": "Count", "status": "completed"}, {"content": "Bank"}]
    trace = timeline(tmp_path, prompt(), result(call(tool="TodoWrite", todos=todos), {}))
    assert [event["text"] for event in trace.of_kind("notification")] == ["1 of 2 done · Bank"]


@pytest.mark.parametrize("odd", [None, 7, [None, {"tool_use_id": "c2"}], {"file": 1}, "text"])
def test_fields_of_any_type_leave_a_readable_trace(tmp_path, odd):
    names = "cwd prompt source model tool_input tool_response tool_calls error reason agent_id"
    fields = dict.fromkeys([*names.split(), "transcript_path", "last_assistant_message"], odd)
    sent = [
        payload(event, **fields, tool_use_id=tool, tool_name=tool)
        for event in RECORDED_EVENTS
        for tool in ("Bash", "Read", "Write", "Agent", "TodoWrite")
    ]
    assert timeline(tmp_path, *sent).stats["toolCalls"] >= 5
