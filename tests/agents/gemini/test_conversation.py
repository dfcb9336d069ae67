"""Who said what, how turns end, and what a session spent."""

import pytest

from tests.agents.gemini.records import (
    RESTART,
    THANKS,
    TOUCH,
    call,
    context,
    copy,
    message,
    response,
    shell,
    user,
    versions,
)


def undone(story):
    return [bool(turn.get("undone")) for turn in story.of_kind("turn_started")]


def test_a_response_that_is_written_again_counts_once(tell):
    thoughts = [{"subject": "Plan", "description": "Run it."}]
    story = tell(user("Go"), *versions(response("Running", shell("make"), thoughts=thoughts)))
    assert [it["text"] for it in story.of_kind("thought")] == ["**Plan**\n\nRun it."]
    assert (story.replies, len(story.calls), story.tokens) == (["Running"], 1, (1000, 40))


def test_tokens_may_come_after_the_text(tell):
    done = response("Done")
    assert tell(user("Go"), done | {"tokens": None}, done).tokens == (1000, 40)


def test_what_the_program_wrote_is_no_prompt_or_reply(tell):
    cut_off = "[The previous response was interrupted before it completed.]"
    story = tell(
        context("/work/my shop"),
        user("Go"),
        response("Half"),
        user("System: Please continue."),
        user("Please continue."),
        response("Whole"),
        copy(cut_off) | {"thoughts": [], "tokens": None},
        user("Next"),
    )
    assert (story.prompts, story.replies) == (["Go", "Next"], ["Half", "Whole"])
    assert story.stats["project"] == "/work/my shop"


def test_a_person_can_ask_it_to_continue(tell):
    story = tell(user("Go"), response("Half"), *[TOUCH] * 9, user("Please continue."))
    assert story.prompts == ["Go", "Please continue."]


@pytest.mark.parametrize(
    "prompt",
    [
        user("Explain @a.py", "\n--- Content from referenced files ---", "x = 1"),
        user("A long template", displayContent=[{"text": "Explain @a.py"}]),
        user("Explain @a.py", "<hook_context>Be brief</hook_context>"),
        message("user", "Explain @a.py"),
        message("user", ["Explain @a.py"]),
    ],
)
def test_a_prompt_is_what_was_typed(tell, prompt):
    assert tell(prompt).prompts == ["Explain @a.py"]


def test_a_hint_steers_the_turn(tell):
    hint = user("User steering update:\n<user_input>\nUse tabs\n</user_input>\nRe-evaluate")
    story = tell(user("Go"), response("", shell("ls")), hint, response("Done"))
    assert [it.get("origin") for it in story.of_kind("message")] == [None, "queued", None]
    assert (story.prompts[1], story.stats["totalTurns"]) == ("Use tabs", 1)


def test_a_command_that_the_person_ran(tell):
    ran = "I ran the following shell command:\n```sh\nls\n```\n\n"
    story = tell(user(ran + "This produced the following result:\n```\na.py\n```"))
    assert (story.notices, story.calls, story.prompts) == ([("command", "! ls")], [], [])


def test_only_an_api_error_fails_the_turn(tell):
    story = tell(
        *(user("One"), message("error", "[API Error: no quota]")),
        message("info", "This request failed. Press F12 for diagnostics"),
        *(user("Two"), response("Done"), message("error", "Unknown command: /x"), user("Three")),
    )
    assert story.endings == ["failed", "completed"]
    assert story.of_kind("turn_failed")[0]["text"] == "[API Error: no quota]"
    assert story.notices == [("notice", "Unknown command: /x")]


def test_a_call_that_is_written_after_the_interrupt_leaves_the_turn_cancelled(tell):
    stopped = call("run_shell_command", {"command": "sleep 99"}, "Cancelled", "cancelled")
    late = response("", stopped, tokens=None)
    story = tell(user("Go"), response("Waiting"), message("info", "Request cancelled."), late)
    assert (story.stats["outcome"], story.stats["failedToolCalls"]) == ("cancelled", 1)


def test_rewound_turns_are_marked_and_still_count(tell):
    second, done = user("Two"), [response("Done") for _ in range(3)]
    story = tell(
        user("One"), done[0], second, done[1], user("Three"), done[2], {"$rewindTo": second["id"]}
    )
    assert (undone(story), story.tokens) == ([False, True, True], (3000, 120))


def test_the_program_s_own_rewind_undoes_nothing(tell):
    failed = user("One")
    story = tell(failed, message("error", "[API Error: no]"), {"$rewindTo": failed["id"]})
    assert (undone(story), story.notices) == ([False], [])


@pytest.mark.parametrize("in_one_line", [False, True])
def test_a_compression_s_copies_do_not_count(tell, in_one_line):
    again = user("One")
    kept = [user("So far: nothing"), copy(THANKS), again, copy("Done")]
    memory = [{"$set": {"messages": kept}}] if in_one_line else kept
    resumed = RESTART, {"$set": {"messages": kept}}, user("Two"), TOUCH, response("Again")
    story = tell(
        *(user("One"), response("Done"), RESTART, *memory, TOUCH, message("info", ""), *resumed),
        {"$rewindTo": again["id"]},
    )
    assert (story.prompts, story.replies) == (["One", "Two"], ["Done", "Again"])
    [compaction] = [it for it in story.of_kind("notification") if it["sort"] == "compaction"]
    assert "So far: nothing" in compaction.values()
    assert undone(story) == [True, True]


def test_an_unexpected_record_or_value_costs_nothing_else(tell):
    odd = response("Done", shell("make", "no", 2) | {"resultDisplay": 7, "agentId": []})
    odd |= {"thoughts": "none", "timestamp": "soon", "tokens": odd["tokens"] | {"tool": None}}
    story = tell(user("Go"), {"$merge": 1}, message("memo", {"a": 1}), {"$set": 3}, odd)
    assert (story.problems, story.replies, story.tokens) == ([], ["Done"], (1000, 40))
    assert story.calls[0]["exitCode"] == 2
