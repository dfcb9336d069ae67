"""Messages by their origin, questions, plans, and turns that were taken back."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.browser.runs import ran, said, turn
from tests.support.lines import call, done, line, prompt, result, say, under

QUESTION = {
    "question": "Which <b>store</b>?",
    "options": [{"label": "Redis", "description": "Fast"}, {"label": "SQLite"}],
}


def asked():
    return (
        call("q", name="AskUserQuestion", kind="other", rawInput={"questions": [QUESTION]}),
        60,
        result("q", 'User has answered: "Which <b>store</b>?"="SQLite". You can now continue.'),
    )


def rewound():
    undo = line("runtime", {"label": "undo"}, traceviz={"undo": 1})
    first = prompt("Try this"), *ran("make", "broken", "failed"), say("Tried"), done()
    return [*first, undo, prompt("No, this"), *asked(), said("SQLite", "answer"), done()]


def test_only_a_prompt_is_called_a_prompt(open_trace):
    viewer = open_trace(
        [
            prompt("Carry out the plan", traceviz={"origin": "generated"}),
            *(said(f"By {origin}", origin) for origin in ("queued", "refusal", "answer")),
            call("t", name="Task", rawInput={"description": "Look"}),
            under("t", say("Find the till", kind="user_message_chunk")),
            result("t"),
            done(),
            prompt("Thanks"),
        ],
        "tab=log",
    )
    expect(viewer.page.locator('[data-kind="message"] .name')).to_have_text(
        ["Generated", "Message", "Refusal", "Answer", "Task", "Prompt"]
    )
    expect(viewer.row("Carry out")).to_contain_text("written by the agent's program")
    expect(viewer.row("By queued")).to_contain_text("typed during the turn")
    expect(viewer.row("By refusal")).to_contain_text("said in refusing a call")
    viewer.choose("Kind of event", "Prompts")
    expect(viewer.page.locator('[data-kind="message"]')).to_have_count(5)


def test_a_question_shows_its_choices_and_the_answer_once_given(open_trace):
    viewer = open_trace(turn(*asked()))
    body = viewer.open("Which <b>store</b>?")
    expect(body.get_by_role("listitem")).to_have_text(["Redis Fast", "SQLite chosen"])
    expect(body.locator(".answer")).to_have_text("Answer: SQLite")
    viewer.button("Replay").click()
    expect(viewer.row("store").locator(".state")).to_have_text("waiting for you")
    expect(body.get_by_text("chosen", exact=True)).to_be_hidden()
    expect(body.locator(".answer")).to_be_hidden()


def test_a_plan_is_markdown(open_trace):
    plan = {"plan": "# Mend the till\n\n1. Find **it**"}
    viewer = open_trace(turn(call("p", name="ExitPlanMode", kind="switch_mode", rawInput=plan)))
    expect(viewer.commands).to_have_text("Mend the till")
    expect(viewer.open("ExitPlanMode").get_by_role("heading")).to_have_text("Mend the till")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_an_undone_turn_is_marked_and_dimmed_but_legible(serve_trace, theme):
    viewer = serve_trace(rewound(), "tab=log", color_scheme=theme)
    expect(viewer.row("Turn 1")).to_contain_text("undone")
    expect(viewer.row("Turn 2")).not_to_contain_text("undone")
    quiet = viewer.row("Turn 2").locator("time").evaluate("it => getComputedStyle(it).color")
    expect(viewer.row("Try this").locator(".what")).to_have_css("color", quiet)
    expect(viewer.row("No, this").locator(".what")).not_to_have_css("color", quiet)
    viewer.open("store")
    assert serious_violations(viewer.page) == []
