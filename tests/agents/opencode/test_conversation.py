"""What OpenCode's messages and parts mean."""

import json

import pytest

from tests.support.opencode import REFUSED, History, tokens
from tests.support.parsing import parse_both_ways
from tests.support.stories import story
from traceviz.agents.agent import Document
from traceviz.agents.opencode.agent import AGENT

PICTURE = {"type": "file", "mime": "image/png", "url": "data:image/png;base64,aGk="}


@pytest.fixture
def history():
    return History()


@pytest.fixture
def main(history):
    session = history.session()
    session.prompt("Fix it")
    return session


@pytest.fixture
def tell(history, tmp_path):
    """Read a session whole, a line at a time and as an export, which must tell the same story."""

    def read(session_id="ses_main"):
        store = AGENT.store_at(str(history.to_database(tmp_path / "opencode.db")))
        path = tmp_path / "records.jsonl"
        path.write_text("".join(json.dumps(it) + "\n" for it in store.records(session_id)))
        return story(path)

    return read


def said(events):
    return [(it["text"], it.get("origin")) for it in events if it.get("role") == "user"]


@pytest.mark.parametrize(
    ("recorded", "output"),
    [
        (tokens(output=40, reasoning=20, total=1160), 60),
        (tokens(output=60, reasoning=20, total=1160), 60),
        (tokens(output=60, reasoning=20), 60),
        (tokens(output=10, reasoning=50), 60),
        (tokens(output=60, total=160), 60),
    ],
)
def test_reasoning_is_counted_once_and_input_includes_the_cache(main, tell, recorded, output):
    main.answer(tokens=recorded)
    assert tell().tokens == (1100, output)


@pytest.mark.parametrize("steps", [1, 3])
def test_each_step_of_a_message_counts_once(main, tell, steps):
    request = main.request()
    for _ in range(steps):
        request.part({"type": "step-finish", "tokens": tokens(), "cost": 0.001})
    request.finish("stop")
    assert tell().tokens == (1100 * steps, 20 * steps)


@pytest.mark.parametrize(("cost", "source"), [(0.5, "recorded"), (0, "list")])
def test_a_request_that_is_recorded_as_free_is_estimated(main, tell, cost, source):
    main.answer(cost=cost)
    [part] = tell().stats["costBreakdown"]
    assert part["source"] == source


def test_text_that_opencode_adds_is_no_prompt(history, tell):
    session = history.session(title="New session - 2026-03-02T09:00:00.000Z")
    session.prompt("See @a.py", {"type": "text", "text": "a = 1", "synthetic": True}, PICTURE)
    session.answer()
    session.prompt(None, {"type": "text", "text": "Go on", "synthetic": True})
    session.answer()
    told = tell()
    assert (told.prompts, told.stats["title"]) == (["See @a.py"], "See @a.py")
    assert told.events[1]["images"] == [{"mimeType": "image/png", "data": "aGk="}]
    assert told.notices == [("notice", "OpenCode added: Go on")]


def test_a_command_that_the_person_ran_is_no_call(main, tell):
    main.answer()
    mark = {"type": "text", "text": "The following tool was executed by the user"}
    main.prompt(None, mark | {"synthetic": True})
    shell = main.request()
    shell.end(shell.call("bash", {"command": "ls"}), "a.py").complete()
    told = tell()
    [command] = told.of_kind("notification")
    assert (command["text"], command["detail"]) == ("! ls", "a.py")
    assert (told.calls, told.stats["totalTurns"], told.stats["status"]) == ([], 1, "completed")


def test_a_prompt_typed_during_a_request_is_queued(main, tell):
    request = main.request()
    main.prompt("And the docs")
    request.say("Fixed.").finish("stop")
    main.answer()
    told = tell()
    assert said(told.events) == [("Fix it", None), ("And the docs", "queued")]
    assert told.endings == ["completed"]


def test_a_prompt_after_opencode_was_killed_begins_a_turn(main, tell):
    main.request().call("bash", {"command": "make"})
    main.prompt("Again")
    main.answer()
    told = tell()
    assert (told.endings, told.calls[0]["status"]) == (["interrupted", "completed"], "unfinished")


def test_only_a_refusal_without_words_ends_the_turn(main, tell):
    words = f"{REFUSED[:-1]} with the following feedback: use git rm"
    rule = "The user has specified a rule which prevents you from using this specific tool call."
    for error in (words, rule, f"Error: {REFUSED}"):
        main.run("bash", {"command": "rm a"}, error=error)
    told = tell()
    assert [call["refused"] for call in told.calls] == [True] * 3
    assert (said(told.events)[1:], told.endings) == ([("use git rm", "refusal")], ["cancelled"])


def test_a_question_waits_for_its_answer(main, tell):
    main.run("question", {"questions": [{"question": "Which?"}]}, answers=[["Red", "Blue"]])
    main.request().call("plan_exit", {})
    told = tell()
    assert (said(told.events)[1], told.calls[0]["waitedMs"]) == (("Red, Blue", "answer"), 1000)
    assert told.stats["waitingFor"] == "plan"


def test_an_api_error_fails_the_turn(main, tell):
    error = {"name": "APIError", "data": {"statusCode": 529, "message": "Overloaded"}}
    request = main.request()
    request.part({"type": "retry", "attempt": 1, "error": error})
    request.complete(error=error)
    told = tell()
    assert [it["text"] for it in told.events[2:]] == ["API error 529: Overloaded"] * 2
    assert (told.endings, told.tokens) == (["failed"], (None, None))


def test_a_compaction_keeps_its_summary_and_its_tokens_and_ends_no_turn(main, tell):
    main.run("read", {"filePath": "a.py"})
    main.prompt(None, {"type": "compaction", "auto": True})
    main.request(summary=True).say("So far: a.py").finish("stop")
    main.answer()
    told = tell()
    [compaction] = told.of_kind("notification")
    assert (compaction["sort"], compaction["detail"]) == ("compaction", "So far: a.py")
    assert (told.replies, told.endings, told.tokens) == (["Done."], ["completed"], (3300, 60))


def test_an_undo_marks_its_turns(main, tell):
    main.answer()
    second = main.prompt("Rename it")
    main.answer()
    main.change(revert={"messageID": second})
    assert [it.get("undone", False) for it in tell().of_kind("turn_started")] == [False, True]


def test_a_fork_names_its_origin_and_leaves_out_its_copies(history, main, tell):
    main.answer()
    originals = {data["id"]: data for table, _, data in history.writes if table == "message"}
    fork = history.session("ses_fork")
    for info in originals.values():
        history.write("message", info | {"id": history.new_id("msg"), "sessionID": "ses_fork"})
    fork.prompt("Try another way")
    fork.answer()
    told = tell("ses_fork")
    assert (told.stats["forkedFrom"], told.tokens) == ("ses_main", (1100, 20))


def test_an_edit_has_its_line_numbers_and_its_indentation(main, tell):
    given = {"filePath": "a.py", "oldString": "        x = 1", "newString": "        x = 2"}
    diff = "--- a\n+++ a\n@@ -7,2 +7,2 @@\n if y:\n-    x = 1\n+    x = 2\n"
    main.run("edit", given, diff=diff, filediff={"file": "/work/shop/a.py"})
    assert tell().calls[0]["diffs"] == [
        {
            "path": "/work/shop/a.py",
            "oldText": "    if y:\n        x = 1\n",
            "newText": "    if y:\n        x = 2\n",
            "hunks": [{"signs": " -+", "oldStart": 7, "newStart": 7}],
        }
    ]


def test_a_patch_adds_moves_and_deletes(main, tell):
    files = [
        {"filePath": "/a", "type": "add", "diff": "@@ -0,0 +1 @@\n+a\n"},
        {"filePath": "/b", "type": "move", "movePath": "/c", "patch": "@@ -1 +1 @@\n-b\n+c\n"},
        {"filePath": "/d", "type": "delete", "diff": "@@ -1 +0,0 @@\n-d\n"},
    ]
    main.run("apply_patch", {"patchText": "*** Begin Patch"}, files=files)
    diffs = tell().calls[0]["diffs"]
    assert [(it["path"], it.get("oldPath"), it["oldText"], it["newText"]) for it in diffs] == [
        ("/a", None, None, "a\n"),
        ("/c", "/b", "b\n", "c\n"),
        ("/d", None, "d\n", None),
    ]


def test_calls_that_share_an_id_stay_apart(main, tell):
    request = main.request()
    calls = [request.call("read", {"filePath": name}, "call_0") for name in "ab"]
    request.end(calls[1], "B").end(calls[0], "A").finish()
    assert [it["output"] for it in tell().calls] == ["A", "B"]


def test_a_subagent_is_under_the_call_that_started_or_resumed_it(history, main, tell):
    request = main.request()
    call = request.call("task", {"prompt": "Look"}, sessionId="ses_sub")
    helper = history.session("ses_sub", parentID="ses_main")
    helper.prompt("Look")
    request.end(call, error="Tool execution aborted").finish()  # It no longer names the subagent.
    main.request().call("task", {"prompt": "Again"}, sessionId="ses_sub")
    helper.prompt("Again")
    assert [said(it["nestedEvents"]) for it in tell().calls] == [
        [("Look", None)],
        [("Again", None)],
    ]


def test_a_subagent_that_no_call_started_has_a_row(history, main, tell):
    history.session("ses_sub", parentID="ses_main", title="A plugin's").answer()
    told = tell()
    [row] = told.of_kind("notification")
    assert (row["text"], row["nestedEvents"][0]["text"]) == ("A plugin's", "Done.")
    assert told.tokens == (1100, 20)


def _places(value):
    for key, inner in value.items() if type(value) is dict else enumerate(value):
        yield value, key
        if type(inner) in (dict, list):
            yield from _places(inner)


@pytest.mark.parametrize("odd", [None, -1, 1e300, "\ud800", [[]], {"a": {}}, True])
def test_a_field_of_another_type_costs_no_other_message(history, main, tmp_path, odd):
    main.run("edit", {"filePath": "a", "oldString": "a", "newString": "b"}, diff="@@ -1 +1 @@\n-a")
    main.request().say("Hm", "reasoning").complete(error={"name": "APIError", "data": {}})
    main.prompt("Last")
    path = history.to_export(tmp_path / "export.json")
    document = json.loads(path.read_text())
    for holder, key in list(_places({"messages": document["messages"][:-1]})):
        before, holder[key] = holder[key], odd
        records = AGENT.records_of(Document(document, None, lambda _: None))
        told = parse_both_ways("".join(json.dumps(it) + "\n" for it in records).encode())
        assert "Last" in told.prompts
        holder[key] = before


def test_a_call_that_could_not_be_made_fails_under_the_name_that_was_asked_for(main, tell):
    main.run("invalid", {"tool": "edit", "error": "Bad JSON"})
    main.answer()
    [call] = tell().calls
    assert (call["toolName"], call["status"]) == ("edit", "failed")


@pytest.mark.parametrize(("of_step", "source"), [("n/a", "list"), (0.5, "recorded")])
def test_a_cost_that_is_no_number_is_announced_unless_its_step_has_it(main, tell, of_step, source):
    request = main.request()
    request.part({"type": "step-finish", "tokens": tokens(), "cost": of_step})
    request.finish("stop", cost="n/a")
    told = tell()
    assert [part["source"] for part in told.stats["costBreakdown"]] == [source]
    assert ["a cost is not an amount" in it for it in told.problems] == [True] * (source == "list")
