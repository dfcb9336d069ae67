import pytest

from tests.support.copilot import (
    call,
    exited,
    failure,
    of_agent,
    permission,
    prompt,
    record,
    reply,
    result,
    unified,
)
from traceviz.model.changes import Hunk
from traceviz.run import Run

ASK = prompt("Mend the label")
BUILD = call("c1", "bash", {"command": "make"})
LEFT_RUNNING = result(
    "c1", "cc\n<command with shellId: 7 is still running after 30 seconds. Wait.>"
)
REJECTED = failure("c1", "The user rejected this tool call. User feedback: Use ninja", "rejected")


def outcomes(told):
    return [(it["status"], it.get("exitCode")) for it in told.calls]


def changes_in(path):
    return [(it.path, it.hunks) for it in Run.open(path).timeline.changes.made()]


@pytest.mark.parametrize(
    "ending",
    [
        result("c1", exited("no rule", 2)),
        result("c1", "no rule\n<exited with exit code 2>"),
        result("c1", "no rule", shellExecution={"exitCode": 2}),
    ],
)
def test_a_command_that_exits_nonzero_has_failed(tell, ending):
    told = tell(ASK, BUILD, ending)
    assert (outcomes(told), told.calls[0]["output"]) == ([("failed", 2)], "no rule")


def test_a_file_that_ends_like_a_failed_command_is_only_read(tell):
    told = tell(ASK, call("c1", "view", {"path": "log"}), result("c1", exited("x", 1)))
    assert outcomes(told) == [("completed", None)]


def test_a_call_that_ends_without_starting_keeps_its_input(tell):
    [ended] = tell(ASK, BUILD[:1], failure("c1", "Invalid arguments")).calls
    assert (ended["toolName"], ended["input"]) == ("bash", {"command": "make"})
    assert ended["status"] == "failed"


@pytest.mark.parametrize(
    "asked", [[], permission("c1", "denied-interactively-by-user", feedback="Use ninja")]
)
def test_a_refusal_gives_the_user_s_words_once(tell, asked):
    told = tell(ASK, BUILD, asked, REJECTED)
    assert (told.calls[0]["refused"], told.prompts) == (True, ["Mend the label", "Use ninja"])


def test_a_dismissed_request_is_refused_and_has_not_failed(tell):
    asked, dismissed = permission("c1", "cancelled")
    told = tell(ASK, BUILD, [asked], record("abort"), [dismissed])
    assert (outcomes(told), told.calls[0]["refused"]) == ([("cancelled", None)], True)


def test_a_call_waits_for_permission_until_it_is_answered(tell):
    assert tell(ASK, BUILD, permission("c1")).stats["waitingFor"] == "permission"
    assert tell(ASK, BUILD, permission("c1", "approved")).stats["waitingFor"] is None


def test_a_question_waits_and_its_answer_is_the_user_s(tell):
    question = call("c1", "ask_user", {"question": "Which label?"})
    assert tell(ASK, question).stats["waitingFor"] == "question"
    assert tell(ASK, question, result("c1", "User selected: Plum")).prompts[1:] == ["Plum"]


def test_a_checklist_is_a_plan(tell):
    todos = call("c1", "update_todo", {"todos": "- [x] Peel\n- [ ] Print"})
    assert tell(ASK, todos).notices == [("plan", "1 of 2 done · Print")]


def test_edits_take_their_line_numbers_from_the_result(tell, path):
    hunk = "@@ -8,3 +8,3 @@\n jar\n-pear\n+plum\n \n"
    patch = "*** Begin Patch\n*** Update File: b\n@@\n-pear\n+plum\n*** Add File: c\n+x\n"
    tell(
        ASK,
        call("c1", "edit", {"path": "/work/a", "old_str": "pear", "new_str": "plum"}),
        result("c1", "Updated", unified("/work/a", hunk)),
        call("c2", "apply_patch", patch + "*** End Patch"),
        result(
            "c2", "Updated", unified("/work/b", hunk) + unified("/work/c", "@@ -1,0 +1,1 @@\n+x")
        ),
        call("c3", "create", {"path": "/work/d", "file_text": "x\ny\n"}),
        result("c3", "Created"),
        call("c4", "view", {"path": "/work/a"}),
        result("c4", "jar", unified("/work/a", "@@ -1,1 +1,1 @@\n jar\n")),
    )
    edited, patched, *created = changes_in(path)
    assert [edited, patched] == [("/work/a", (Hunk(1, 1, 8, 8),)), ("b", (Hunk(1, 1, 8, 8),))]
    assert [(name, hunks[0].added) for name, hunks in created] == [("c", 1), ("/work/d", 2)]


def test_a_failure_that_a_poll_sees_is_the_command_s(tell):
    poll = call("c2", "read_bash", {"shellId": "7"}) + result("c2", exited("no rule", 2, "7"))
    told = tell(ASK, BUILD, LEFT_RUNNING, poll)
    assert outcomes(told) == [("failed", 2), ("completed", None)]
    assert told.calls[0]["output"] == "no rule"


def test_a_notification_ends_a_command_unless_it_was_stopped(tell):
    about = {"type": "shell_completed", "shellId": "7", "exitCode": 143}
    news = record("system.notification", kind=about)
    assert outcomes(tell(ASK, BUILD, LEFT_RUNNING, news)) == [("failed", 143)]
    stop = call("c2", "stop_bash", {"shellId": "7"}) + result("c2", "Stopped")
    assert outcomes(tell(ASK, BUILD, LEFT_RUNNING, stop, news))[0] == ("cancelled", None)


def test_a_background_subagent_works_on_after_the_turn_and_ends_its_call(tell):
    told = tell(
        ASK,
        call("c1", "task", {"prompt": "Print it", "mode": "background"}),
        result("c1", "Agent started in background with agent_id: printer."),
        of_agent("a1", record("subagent.started", toolCallId="c1")),
        reply("It is printing"),
        of_agent("a1", reply("No ink"), record("subagent.failed", toolCallId="c1", error="Dry")),
    )
    [task] = told.calls
    assert (task["status"], task["nestedEvents"][0]["text"]) == ("failed", "No ink")
    assert told.stats["status"] == "completed"
