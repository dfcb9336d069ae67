"""A session that several files hold is one run, and a request that forks share counts once."""

import gzip
import json
import os
import shutil

import pytest

from tests.support import claude
from tests.support.copies import HOOKED, A, B, ago, hook, hook_turn, recording, transcript, turn
from tests.support.lines import append, line, prepared
from tests.support.processes import eventually, run_json


def status(folder):
    return run_json("status", folder)[0]


def listed(folder):
    told = status(folder)
    return {row["issueId"] for row in told["traces"]}, told["totals"]["tokens"]


def test_every_sort_of_copy_is_one_run_and_the_next_takes_its_place(tmp_path, start_server):
    path = transcript(tmp_path / "p", turn(1))
    run_json("import", path, "--dir", tmp_path)
    hook_turn(tmp_path, 1)
    recording(tmp_path, "ACP-1", [A])
    packed = tmp_path / "z" / f"{path.name}.gz"
    packed.parent.mkdir()
    packed.write_bytes(gzip.compress(path.read_bytes()))
    assert status(tmp_path)["traces"][0]["copies"] == [f"{A}+", "ACP-1", f"claude-{A}", HOOKED]
    assert [it["count"] for it in run_json("compare", tmp_path, "--by", "agent")[0]["groups"]] == [
        1
    ]
    assert [it["issueId"] for it in run_json("recall", tmp_path)[0]["observations"]] == [A]
    assert run_json("recall", tmp_path, "--issue", HOOKED)[0]["count"] == 1
    assert len(run_json("prune", tmp_path, "--max-size", "1B")[0]["traces"]) == 3

    server = start_server("serve", tmp_path)

    def ids(route, key):
        return {it["issueId"] for it in server.get(f"/api/v1/{route}").json()[key]}

    eventually(lambda: ids("tickets", "tickets") == {A})
    assert ids("events/recent", "events") == ids("issues/search?q=ACP-1", "issues") == {A}
    assert server.get(f"/api/v1/tickets/{HOOKED}/stats").json()["totalTurns"] == 1
    for gone, left in (("p", A), ("z", f"claude-{A}"), (f"claude-{A}", "ACP-1"), ("ACP-1", HOOKED)):
        shutil.rmtree(tmp_path / gone)
        eventually(lambda left=left: ids("traces", "traces") == {left})


def test_an_import_that_holds_more_is_listed(tmp_path):
    path = transcript(tmp_path, [*turn(1), *turn(2)])
    run_json("import", path, "--dir", tmp_path, "--issue", "kept")
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:2]))
    assert listed(tmp_path) == ({"kept"}, 200)


def test_an_agents_output_is_listed_rather_than_its_import(tmp_path):
    records = [claude.system("init"), turn(1)[1], {"type": "result", "subtype": "success"}]
    path = tmp_path / "ci.jsonl"
    path.write_text("".join(json.dumps(it | {"session_id": A}) + "\n" for it in records))
    run_json("import", path, "--dir", tmp_path)
    assert listed(tmp_path) == ({A}, 100)


def test_a_hook_trace_is_listed_only_once_it_is_a_whole_turn_ahead(tmp_path):
    transcript(tmp_path, turn(1))
    hook_turn(tmp_path, 1)
    hook(tmp_path, "UserPromptSubmit", prompt="More")
    assert listed(tmp_path)[0] == {A}
    hook(tmp_path, "Stop", last_assistant_message="Done")
    assert listed(tmp_path)[0] == {HOOKED}


def test_import_takes_the_fullest_file_and_lists_the_title_of_status(tmp_path):
    whole = transcript(tmp_path / "a", [*turn(1), claude.user("x" * 3_000_000), *turn(2)])
    claude.write(whole, [{"type": "custom-title", "customTitle": "Named late"}])
    transcript(tmp_path / "b", turn(1))
    [row] = run_json("import", tmp_path, "--list")
    assert (row["path"], row["title"]) == (str(whole), "Named late")
    for flags in ([], ["--all"]):
        assert [it["source"] for it in run_json("import", tmp_path, *flags)] == [str(whole)]


def test_the_last_run_opens_from_its_transcript(private_home, start_server):
    projects = private_home / ".claude" / "projects" / "shop"
    os.utime(transcript(projects, turn(1), B), (0, 1))
    transcript(projects, turn(1))
    hook_turn(private_home / ".traceviz" / "issues", 1)
    run_json("import", "--all")
    assert start_server("view", "--last").link.endswith(f"#/trace/{A}")


def test_a_trace_of_several_sessions_stays_until_each_has_a_fuller_file(tmp_path):
    recording(tmp_path, "APP-1", [A, B])
    transcript(tmp_path, turn(1))
    assert listed(tmp_path) == ({"APP-1", A}, 170)
    notes = run_json("recall", tmp_path)[0]["observations"]
    assert sorted(it["issueId"] for it in notes) == [A, "APP-1"]
    transcript(tmp_path, turn(2), B)
    assert listed(tmp_path) == ({A, B}, 200)


def test_an_attempt_that_failed_to_start_is_not_hidden(tmp_path):
    path = recording(tmp_path, "APP-1", [A])
    transcript(tmp_path, turn(1))
    append(path, [prepared(), line("turn_failed", "The agent did not start", None)], "APP-1")
    assert listed(tmp_path) == ({"APP-1", A}, 100)


def test_a_short_id_alone_makes_no_copy(tmp_path):
    start = ago(60)
    for issue in "XY":
        recording(tmp_path, issue, ["s1"], start=start)
    run_json("import", transcript(tmp_path, turn(1), "s1"), "--dir", tmp_path)
    assert listed(tmp_path) == ({"X", "Y", "s1"}, 240)


def test_recordings_of_different_stretches_both_stay(tmp_path):
    recording(tmp_path, "first", [A], 1, ago(600))
    recording(tmp_path, "resumed", [A], 2)
    assert listed(tmp_path) == ({"first", "resumed"}, 140)


def test_a_wait_that_only_the_hook_saw_is_flagged_on_the_transcript(tmp_path):
    opening = [claude.user("Clean up"), claude.assistant(claude.use("t1", command="rm -r x"))]
    transcript(tmp_path, opening, start=ago(200))
    hook(tmp_path, "UserPromptSubmit", prompt="Clean up")
    tool = {"tool_name": "Bash", "tool_input": {"command": "rm -r x"}}
    hook(tmp_path, "PreToolUse", tool_use_id="t1", **tool)
    hook(tmp_path, "PermissionRequest", **tool)
    [row] = status(tmp_path)["traces"]
    need = row["attention"]
    assert (row["issueId"], need["kind"], need["eventId"]) == (A, "waiting", row["eventId"])
    assert need["reason"] == "Waiting on permission for `rm -r x`."
    # A refusal sends no hook event.
    transcript(tmp_path, [claude.outcome("t1", "No", is_error=True)], start=ago(-1))
    assert status(tmp_path)["totals"]["attention"] == 0


@pytest.mark.parametrize("ids", [(None, None), ("msg_01", "msg_02")])
def test_a_forks_history_counts_once_and_it_links_to_the_listed_parent(tmp_path, ids):
    history = [*turn(1, ids[0]), *turn(2, ids[1])]
    parent = transcript(tmp_path, [*history, *turn(3)])
    marked = [it | {"forkedFrom": {"sessionId": A}} for it in history]
    transcript(tmp_path, [*marked, *turn(4)], B)
    run_json("import", parent, "--dir", tmp_path)
    parent.unlink()
    told = status(tmp_path)
    rows = {it["issueId"]: (it["tokens"], it["forkedFrom"]) for it in told["traces"]}
    assert rows == {f"claude-{A}": (300, None), B: (300, f"claude-{A}")}
    assert told["totals"]["tokens"] == 400


def test_history_that_was_copied_from_the_middle_with_no_mark_counts_once(tmp_path):
    transcript(tmp_path, [*turn(1), *turn(2)])
    transcript(tmp_path, [*turn(2), *turn(3)], B)
    assert listed(tmp_path) == ({A, B}, 300)


def test_unrelated_requests_with_one_short_id_both_count(tmp_path):
    transcript(tmp_path, turn(1, "relay"))
    transcript(tmp_path, turn(2, "relay"), B)
    assert listed(tmp_path) == ({A, B}, 200)
