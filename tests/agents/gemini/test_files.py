"""Where sessions are found, and what belongs to one from outside its file."""

import json
import shutil
from datetime import timedelta

import pytest

from tests.agents.gemini.records import (
    SESSION,
    START,
    call,
    header,
    message,
    response,
    scheduled,
    shell,
    user,
    write,
    write_document,
)
from tests.support.parsing import parse_file
from tests.support.places import FIXTURES
from tests.support.processes import run_json
from traceviz.agents.gemini.agent import AGENT
from traceviz.agents.gemini.document import as_log

MESSAGES = [user("Go"), response("Looking", shell("ls")), response("Done")]


@pytest.fixture
def chats(private_home):
    return private_home / ".gemini/tmp/shop/chats"


def listed():
    return run_json("status")[0]["traces"]


@pytest.mark.parametrize("below", ["", ".cache"])
def test_the_variable_stands_for_the_user_s_home(tmp_path, monkeypatch, below):
    shutil.copytree(FIXTURES / "gemini-cli/home", tmp_path / "moved" / below)
    assert listed() == []
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path / "moved"))
    [row] = listed()
    assert (row["issueId"], row["title"]) == (SESSION, "Round cart totals to the cent")


def test_a_document_has_its_project_beside_it(chats):
    path = write_document(chats / "session-a.json", [*MESSAGES, message("info", "")], summary="Ls")
    (chats.parent / ".project_root").write_text("/work/shop\n")
    story = parse_file(path)
    assert (story.stats["title"], story.notices) == ("Ls", [("compaction", "Context compacted")])
    assert story.stats["resumeCommand"] == f"cd /work/shop && gemini --resume {SESSION}"


def test_a_document_on_one_line(chats):
    path = write_document(chats / "session-a.json", MESSAGES)
    path.write_text(json.dumps(json.loads(path.read_text())) + "\n")
    assert parse_file(path).replies == ["Looking", "Done"]


def test_a_document_that_grows_only_adds_records():
    asked = response("Looking")
    before = list(as_log(header(lastUpdated="1", messages=[asked])))
    after = list(as_log(header(lastUpdated="2", messages=[asked | {"toolCalls": [shell("ls")]}])))
    assert after[:-1] == before


def test_a_resumed_document_and_its_log_are_one_run(chats):
    write_document(chats / "session-a.json", MESSAGES)
    write(chats / "session-a.jsonl", [header(), *MESSAGES, user("More"), response("Done")])
    [row] = listed()
    assert row["issueId"] == SESSION
    assert run_json("usage")[0]["totals"]["totalTokens"] == 3 * 1040


def test_a_subagent_is_placed_by_its_task_until_its_call_names_it(chats):
    spawn = call("invoke_agent", {"agent_name": "codebase_investigator", "prompt": "Find it"})
    path = write(chats / "session-a.jsonl", [header(), user("Go"), scheduled(response("", spawn))])
    asked = user("Remember this", "Investigate:\n<objective>\nFind it\n</objective>")
    own = [header("sub", "subagent"), asked, response("", shell("ls")), {"$set": {"summary": "No"}}]
    file = write(chats / SESSION / "sub.jsonl", own)
    story = parse_file(path)
    assert [it["kind"] for it in story.calls[0]["nestedEvents"]] == ["message", "tool_call"]
    assert (story.stats["title"], story.tokens) == ("Go", (2000, 80))
    assert AGENT.files_under(str(path), SESSION) == [str(file)]
    assert [row["issueId"] for row in listed()] == [SESSION]


def test_a_long_output_is_searched_where_it_was_saved(chats):
    saved = chats.parent / f"tool-outputs/session-{SESSION}/run_1.txt"
    saved.parent.mkdir(parents=True)
    saved.write_text("start\nwombat\nend")
    preview = f"Output too large. Showing first 5. For full output see: {saved}\nstart"
    made = response("", call("run_shell_command", {"command": "make"}, preview))
    write(chats / "session-a.jsonl", [header(), user("Go"), made])
    assert [it["issueId"] for it in run_json("search", "wombat")[0]["runs"]] == [SESSION]


def test_files_that_share_only_an_id_both_count(chats):
    """Older versions began a new file for a subagent, and after a compression."""
    write_document(chats / "session-a.json", MESSAGES)
    write_document(
        chats / "session-b.json",
        [user("Look"), response("Seen")],
        START + timedelta(seconds=1),
        kind="subagent",
    )
    assert run_json("usage")[0]["totals"]["totalTokens"] == 3 * 1040


def test_an_import_goes_on_from_a_message_that_may_be_a_summary(chats):
    whole = FIXTURES / "gemini-cli/rewind-and-compression.jsonl"
    lines, path = whole.read_bytes().splitlines(keepends=True), chats / "session-a.jsonl"
    summary = next(n for n, line in enumerate(lines) if b"The user is reading" in line)
    chats.mkdir(parents=True)
    for stop in (summary + 1, summary + 2, len(lines) - 2, len(lines)):
        path.write_bytes(b"".join(lines[:stop]))
        [imported] = run_json("import", path)
    copy, original = parse_file(imported["path"]), parse_file(whole)
    assert (copy.prompts, copy.notices) == (original.prompts, original.notices)
