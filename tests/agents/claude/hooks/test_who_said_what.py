"""A hook's trace tells what a transcript does: who said what, and how calls and turns ended."""

from datetime import UTC, datetime, timedelta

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
from traceviz.run import Run
from traceviz.timeline.diffs import patch_of

REFUSED = "The user doesn't want to proceed with this tool use. "
BUILD = call(command="make")
IN_BACKGROUND = start(BUILD), result(BUILD, printed("", backgroundTaskId="b1"))


def notification(ids, status="failed"):
    told = f"<status>{status}</status><summary>make ended (exit code 2)</summary>"
    return prompt(f"<task-notification>{ids}{told}</task-notification>")


def opened(folder):
    return Run.open(folder / "T-1" / "trace.jsonl")


def typed(folder):
    return [(row.origin, row.preview) for row in opened(folder).timeline.rows.all if row.is_typed]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (notification("<task-id>b9</task-id>")["prompt"], "make ended (exit code 2)"),
        ('<teammate-message teammate_id="ana">Done</teammate-message>', "A message from ana"),
        ("<ide_opened_file>till.py</ide_opened_file>", "From the editor: till.py"),
    ],
)
def test_what_nobody_typed_is_a_notice_and_the_work_after_it_shows(tmp_path, text, shown):
    working = timeline(tmp_path, prompt(), stop(), prompt(text), start(BUILD))
    assert (working.prompts, working.notices) == (["Mend the till."], [("notice", shown)])
    assert working.stats["status"] == "running"
    trace = timeline(tmp_path, result(BUILD, printed("ok")), stop("Built."))
    assert trace.replies == ["Mended.", "Built."]
    assert (trace.stats["status"], trace.stats["totalTurns"]) == ("completed", 1)


def test_an_editors_context_is_parted_from_the_prompt(tmp_path):
    trace = timeline(tmp_path, prompt("<ide_selection>x = 1</ide_selection>Why?"))
    assert (trace.prompts, trace.notices) == (["Why?"], [("notice", "From the editor: x = 1")])


def test_a_plan_carried_into_a_session_was_not_typed(tmp_path):
    assert timeline(tmp_path, prompt("Implement the following plan: rest")).prompts
    assert typed(tmp_path) == []


@pytest.mark.parametrize(
    "news",
    [
        notification("<task-id>b1</task-id><tool-use-id>c1</tool-use-id>"),
        notification("<task-id>b1</task-id>"),
        result(
            call("c2", "TaskOutput", task_id="b1"),
            {"task": {"task_id": "b1", "status": "completed", "exitCode": 2, "output": "ended"}},
        ),
    ],
)
def test_a_background_commands_failure_reaches_its_call(tmp_path, news):
    timeline(tmp_path, prompt(), *IN_BACKGROUND)
    assert opened(tmp_path).timeline.calls.all[0].background
    trace = timeline(tmp_path, news, stop())
    build = trace.calls[0]
    assert (build["status"], build["exitCode"], trace.stats["failedToolCalls"]) == ("failed", 2, 1)
    assert "ended" in build["output"]
    assert not opened(tmp_path).timeline.calls.all[0].background


def test_a_background_command_that_the_agent_stops_is_cancelled(tmp_path):
    stopped = result(call("c2", "TaskStop", task_id="b1"), {"message": "Stopped"})
    assert timeline(tmp_path, prompt(), *IN_BACKGROUND, stopped).calls[0]["status"] == "cancelled"


def test_a_background_agents_failure_reaches_its_call(tmp_path):
    task = call(tool="Agent", prompt="Look")
    launched = result(task, {"status": "async_launched", "agentId": "a1"})
    news = notification("<task-id>a1</task-id>")
    trace = timeline(tmp_path, prompt(), start(task), launched, stop(), news, stop())
    assert [each["status"] for each in trace.calls] == ["failed"]


def test_words_in_a_refusal_and_answers_are_the_users(tmp_path):
    ask = call("c2", "AskUserQuestion", questions=[{"question": "Which?"}])
    refusal = batch(BUILD, REFUSED + "To tell you how to proceed, the user said:\nUse ninja")
    waiting = timeline(tmp_path, prompt(), start(BUILD), refusal, start(ask))
    assert (waiting.stats["waitingFor"], waiting.endings) == ("question", [])
    timeline(tmp_path, result(ask, {"answers": {"Which?": "Both"}}), batch(ask, "Answered"))
    assert typed(tmp_path)[1:] == [("refusal", "Use ninja"), ("answer", "Both")]


def test_an_interrupt_cancels_the_turn_once(tmp_path):
    aborted = payload("PostToolUseFailure", **BUILD, error="Aborted", is_interrupt=True)
    told = batch(BUILD, "[Request interrupted by user for tool use]")
    trace = timeline(tmp_path, prompt(), start(BUILD), aborted, told)
    assert (trace.stats["status"], trace.stats["outcome"]) == ("idle", "cancelled")
    assert timeline(tmp_path, prompt("Again"), stop()).endings == ["cancelled", "completed"]


def test_a_turn_whose_process_died_was_not_cancelled(tmp_path):
    resumed = payload("SessionStart", source="resume")
    assert timeline(tmp_path, prompt(), start(BUILD), resumed, prompt()).endings == ["interrupted"]


def test_a_call_whose_sibling_failed_is_cancelled(tmp_path):
    told = batch(BUILD, "<tool_use_error>Sibling tool call errored</tool_use_error>")
    trace = timeline(tmp_path, prompt(), start(BUILD), told)
    assert (trace.calls[0]["status"], trace.stats["status"]) == ("cancelled", "running")


def test_recorded_hunks_are_kept(tmp_path):
    edit = call(tool="Edit", file_path="/shop/a.py", old_string="b", new_string="B")
    hunks = [{"oldStart": 7, "newStart": 7, "lines": [" a", "-b", "+B"]}, {"lines": None}]
    response = {"filePath": "/shop/a.py", "structuredPatch": hunks}
    timeline(tmp_path, prompt(), start(edit), result(edit, response), batch(edit, "Updated"))
    run = opened(tmp_path)
    [diff] = run.bodies.of(run.timeline.calls.all[0]).diffs
    assert patch_of(diff).lines == ["@@ -7,2 +7,2 @@", " a", "-b", "+B"]


def test_a_permission_request_is_a_wait_of_the_call_that_asked(tmp_path):
    subagents = start(call("c2", command="ls"), agent_id="a1")
    asked = payload("PermissionRequest", tool_name="Bash")
    trace = timeline(tmp_path, prompt(), start(BUILD), subagents, asked)
    assert trace.stats["waitingFor"] == "permission"
    assert [each.key for each in opened(tmp_path).timeline.calls.waiting] == ["c1"]


def test_the_wait_for_permission_is_not_the_calls_time(tmp_path):
    timeline(tmp_path, prompt(), start(BUILD), payload("PermissionRequest", tool_name="Bash"))
    path = tmp_path / "T-1" / "trace.jsonl"
    earlier = f'"timestamp":"{(datetime.now(UTC) - timedelta(hours=1)).isoformat()}","was":'
    path.write_text(path.read_text().replace('"timestamp":', earlier))
    trace = timeline(tmp_path, result(BUILD, printed("ok"), duration_ms=250))
    assert (trace.calls[0]["durationMs"], trace.stats["waitingFor"]) == (250, None)
