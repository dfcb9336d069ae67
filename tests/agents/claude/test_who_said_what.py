"""Every word that the user typed is shown once, as theirs, and nothing else is."""

import pytest

from tests.support.claude import assistant, outcome, system, use, user
from tests.support.stories import story

REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."
WORKING = user("Go"), assistant(use("a"))
QUESTION = {"question": "Which port?", "options": [{"label": "80"}, {"label": "8080"}]}


def queue(operation, content=None, **fields):
    given = {"content": content} if content else {}
    return {"type": "queue-operation", "operation": operation, **given, **fields}


def attached(text):
    attachment = {"type": "queued_command", "prompt": text, "commandMode": "prompt"}
    return {"type": "attachment", "attachment": attachment}


def task_ended(summary):
    return f"<task-notification><status>completed</status><summary>{summary}</summary>" + (
        "</task-notification>"
    )


@pytest.mark.parametrize(
    "delivery",
    [
        [queue("remove")],
        [queue("remove", "Use tabs", reason="absorbed_mid_turn")],
        [queue("remove"), attached("Use tabs")],
        [attached("Use tabs"), queue("remove")],
        [attached("Use tabs")],
    ],
)
def test_a_message_typed_during_a_turn_is_shown_once_where_it_was_delivered(chat, delivery):
    typed = queue("enqueue", "Use tabs")
    run = story(
        chat(*WORKING, typed, assistant(use("b")), outcome("a"), *delivery, assistant("Ok"))
    )
    told = [(it["kind"], it.get("text"), it.get("origin")) for it in run.events[3:]]
    assert told[1:] == [("message", "Use tabs", "queued"), ("message", "Ok", None)]
    assert (run.prompts, run.stats["totalTurns"]) == (["Go", "Use tabs"], 1)


def test_the_queue_is_followed_through_edits_notifications_and_repeats(chat):
    run = story(
        chat(
            *WORKING,
            *(queue("enqueue", "Tpyo"), queue("popAll", "Tpyo")),
            *(queue("enqueue", task_ended("Built")), queue("enqueue", "Hurry"), queue("remove")),
            *(queue("enqueue", "Hurry"), queue("enqueue", "/config"), queue("remove")),
            *(queue("remove"), outcome("a"), assistant("Done"), user(task_ended("Built"))),
            *(queue("enqueue", "Next"), queue("dequeue"), user("Next"), queue("remove")),
        )
    )
    assert run.prompts == ["Go", "Hurry", "Hurry", "Next"]
    assert run.notices == [("notice", "Built"), ("command", "/config")]


@pytest.mark.parametrize(
    ("said", "words"),
    [
        (" To tell you how to proceed, the user said:\nnot on main", ["not on main"]),
        (" The user said: stop\n<system-reminder>Be nice</system-reminder>", ["stop"]),
        (" STOP what you are doing.", []),
        (" The user said:\nThe user wants to clarify these questions.\nAsk them.", []),
    ],
)
def test_words_typed_into_a_refusal_are_the_user_s(chat, said, words):
    run = story(chat(*WORKING, outcome("a", REFUSAL + said, True)))
    assert (run.prompts[1:], run.calls[0]["refused"]) == (words, True)
    assert [it["origin"] for it in run.events[3:]] == ["refusal"] * len(words)


def test_answers_given_before_asking_to_talk_it_over_are_the_user_s(chat):
    said = " The user said:\nThe user wants to clarify these questions.\nQuestions asked:"
    asked = '\n- "Port?"\n  Answer: 80\n- "Host?"\n  (No answer provided)'
    run = story(chat(*WORKING, outcome("a", REFUSAL + said + asked, True)))
    assert (run.prompts[1:], run.events[-1]["origin"]) == (["80"], "answer")


def test_an_output_that_quotes_a_refusal_is_not_the_user_s(chat):
    quoted = f"{REFUSAL} The user said: no"
    assert story(chat(*WORKING, outcome("a", quoted))).prompts == ["Go"]


def test_a_question_has_its_answer_and_its_time_is_the_person_s(chat):
    answer = outcome("q", "User has answered", toolUseResult={"answers": {"Which port?": "8080"}})
    run = story(
        chat(user("Go"), assistant(use("q", "AskUserQuestion", questions=[QUESTION])), answer)
    )
    assert (run.events[-1]["text"], run.events[-1]["origin"]) == ("8080", "answer")
    assert (run.calls[0]["durationMs"], run.calls[0]["waitedMs"]) == (0, 1000)


@pytest.mark.parametrize(
    ("record", "notice"),
    [
        (user("Stop hook feedback:\nRun the tests", isMeta=True), ("hook", "Stop")),
        (user("<agent-notification><summary>Done</summary>"), ("notice", "Done")),
        (user("[SYSTEM NOTIFICATION]\nAuto.\n" + task_ended("Done")), ("notice", "Done")),
        (user('<teammate-message teammate_id="qa">Hi'), ("notice", "A message from qa")),
        (
            user("Another Claude session sent a message:\n<teammate-message>Hi"),
            ("notice", "A message from a teammate"),
        ),
        (user("Unknown skill: shipit"), ("notice", "Unknown skill: shipit")),
        (user("<ide_opened_file>a.py</ide_opened_file>"), ("notice", "From the editor: a.py")),
        (
            {"type": "attachment", "attachment": {"type": "hook_blocking_error", "hookName": "X"}},
            ("hook", "X"),
        ),
    ],
)
def test_what_others_sent_is_shown_as_what_it_is(chat, record, notice):
    run = story(chat(user("Go"), assistant("Ok"), record, assistant("Noted")))
    assert (run.prompts, run.notices, run.stats["totalTurns"]) == (["Go"], [notice], 1)


def test_a_prompt_that_a_hook_stops_is_cancelled(chat):
    run = story(chat(user("Go"), user("Operation stopped by hook: locked"), user("Try again")))
    assert (run.prompts, run.endings) == (["Go", "Try again"], ["cancelled"])
    assert run.notices == [("hook", "Operation stopped by hook: locked")]


def turn(name, **fields):
    return user(name, **fields), assistant("Ok"), system("turn_duration", uuid=f"after {name}")


@pytest.mark.parametrize(
    ("rewind", "undone"),
    [
        (turn("D", parentUuid="after B"), ["C"]),
        (turn("D", parentUuid="after A"), ["B", "C"]),
        (turn("D", parentUuid=None), ["A", "B", "C"]),
        ((system("informational", parentUuid="after B"), *turn("D")), ["C"]),
        ((*turn("D", parentUuid="after B"), *turn("E", parentUuid="after A")), ["B", "C", "D"]),
        (turn("D", parentUuid="missing"), []),
        ((system("compact_boundary", parentUuid=None), *turn("D")), []),
    ],
)
def test_a_rewound_branch_is_undone_and_its_tokens_count(chat, rewind, undone):
    run = story(chat(*turn("A"), *turn("B"), *turn("C"), *rewind))
    turns = zip(run.prompts, run.of_kind("turn_started"), strict=True)
    assert [name for name, start in turns if start.get("undone")] == undone
    assert run.tokens[1] == 5 * len(run.prompts)
    assert any("undid" in text for _, text in run.notices) == bool(undone)
