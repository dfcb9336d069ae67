"""Calls, their results and their diffs."""

import pytest

from tests.agents.pi.entries import assistant, call, result, subagent_run, tokens, user


@pytest.fixture
def ran(tell):
    """Return the one call of a session, by its tool, its arguments and its result."""

    def ran(name, arguments, *outcome, **fields):
        made = assistant(call("a", name, **arguments))
        return tell(user("Go"), made, result("a", name, *outcome, **fields)).calls[0]

    return ran


@pytest.mark.parametrize(
    ("output", "failed", "expected"),
    [
        ("fine\n", False, ("completed", None, False)),
        ("no\n\nCommand exited with code 2", True, ("failed", 2, False)),
        ("Command exited with code 1", False, ("failed", 1, False)),
        ("log: \nCommand exited with code 1\n", False, ("completed", None, False)),
        ("Command timed out after 5 seconds", True, ("failed", None, False)),
        ("so far\n\nCommand aborted", True, ("failed", None, True)),
        ("Blocked by user", True, ("failed", None, True)),
        ("Blocked by user", False, ("completed", None, False)),
    ],
)
def test_a_command_s_ending(ran, output, failed, expected):
    made = ran("bash", {"command": "make"}, output, failed)
    assert (made["status"], made["exitCode"], made["refused"]) == expected


@pytest.mark.parametrize(("printed", "kept"), [("no\n", "no\n"), ("(no output)", "")])
def test_a_command_s_output_is_only_what_it_printed(ran, printed, kept):
    output = f"{printed}\n\nCommand exited with code 1"
    assert ran("bash", {"command": "make"}, output, True)["output"] == kept


@pytest.mark.parametrize(
    "asked", [{"oldText": "a", "newText": "b"}, {"edits": [{"oldText": "a", "newText": "b"}]}]
)
def test_a_failed_edit_shows_what_was_asked(ran, asked):
    made = ran("edit", {"path": "x.py"} | asked, "Could not find the exact text", True)
    assert made["diffs"] == [{"path": "x.py", "oldText": "a", "newText": "b"}]


NUMBERED = "    ...\n  1 keep\n+10 new\n+11 newer\n    ...\n  1 also\n-20 old\n 21 "
PATCH = (
    "--- x.py\n+++ x.py\n@@ -9,1 +9,3 @@\n keep\n+new\n+newer\n@@ -19,3 +21,2 @@\n also\n-old\n \n"
)


@pytest.mark.parametrize("details", [{"diff": NUMBERED}, {"diff": "-1 x", "patch": PATCH}])
def test_an_edit_has_the_lines_that_it_changed(ran, details):
    asked = {"path": "x.py", "oldText": "a", "newText": "b"}
    [diff] = ran("edit", asked, "Done", details=details)["diffs"]
    assert diff["hunks"] == [
        {"signs": " ++", "oldStart": 9, "newStart": 9},
        {"signs": " - ", "oldStart": 19, "newStart": 21},
    ]
    assert diff["oldText"] == "keep\n…\nalso\nold\n\n"


def test_the_calls_of_a_failed_response_never_ran(tell):
    told = tell(user("Go"), assistant(call("a", "ls"), stopReason="error", errorMessage="lost"))
    assert [it["status"] for it in told.calls] == ["cancelled"]


def test_a_script_s_calls_are_its_steps(tell):
    error = "Command exited with code 3"
    step = {"name": "bash", "arguments": {"command": "make"}, "status": "error", "error": error}
    done = result("a", "codemode", "ok", nestedCalls={"calls": [step]})
    told = tell(user("Go"), assistant(call("a", "codemode", code="run()")), done)
    assert [it["exitCode"] for it in told.calls[0]["nestedEvents"]] == [3]
    assert (told.stats["toolCalls"], told.stats["failedToolCalls"]) == (1, 0)


def delegate(tell, *runs, **fields):
    done = result("a", "subagent", "Done", details={"results": list(runs)}, **fields)
    return tell(user("Go"), assistant(call("a", "subagent")), done)


def scout(found):
    work = assistant(call("same", "ls")), result("same", "ls", found), assistant(f"Saw {found}")
    return subagent_run("Look", *work)


def test_subagents_nest_under_their_call_though_their_ids_are_alike(tell):
    told = delegate(tell, scout("x"), scout("y"))
    nested = told.calls[0]["nestedEvents"]
    assert [it.get("output") or it["text"] for it in nested] == ["x", "Saw x", "y", "Saw y"]
    assert (told.stats["toolCalls"], told.tokens) == (3, (500, 50))


def test_a_subagent_s_tokens_count_once_wherever_they_are(tell):
    assert delegate(tell, scout("x"), usage=tokens(200, 20)).tokens == (300, 30)
    bare = subagent_run("Look", usage={"input": 7, "output": 1, "cost": 0.5})
    told = delegate(tell, bare)
    assert (told.tokens, told.stats["cost"]["amount"]) == ((107, 11), 0.501)


def test_a_question_waits_for_its_answer(tell):
    asked = assistant(call("a", "question", question="Which?"))
    told = tell(user("Go"), asked, result("a", "question", "…", details={"answer": "The red"}))
    assert (told.calls[0]["waitedMs"], told.prompts) == (2000, ["Go", "The red"])


def test_a_todo_list_is_a_plan(tell):
    listed = result("a", "todo", "Added", details={"todos": [{"text": "Test", "done": True}]})
    [plan] = tell(user("Go"), assistant(call("a", "todo")), listed).of_kind("notification")
    assert plan["entries"] == [{"content": "Test", "status": "completed"}]
