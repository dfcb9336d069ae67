"""A loop's rows fold into one, and come back whenever the reader needs them."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.browser.runs import REFUSED, TESTS, ran, rounds, stuck, turn
from tests.support.lines import append, call, done, encode, prompt, result, under

AROUND = ["git status", "config/test.ini", "tests/test_checkout.py", TESTS]


@pytest.mark.parametrize("view", ["", "newest=1"])
def test_it_is_one_row_that_opens(open_trace, view):
    viewer = open_trace(stuck(), view)
    around = AROUND[::-1] if view else AROUND
    expect(viewer.loops).to_contain_text(f"Loop 40 rounds, 75 min {TESTS}")
    expect(viewer.commands).to_have_text(around)
    viewer.loops.click()
    expect(viewer.row("src/try39.py" if view else "src/try1.py")).to_be_in_viewport()
    viewer.press("Enter")
    expect(viewer.commands).to_have_text(around)


def test_keys_step_over_it_and_open_and_fold_it(open_trace):
    viewer = open_trace(stuck(), "event=3")
    viewer.press("j")
    expect(viewer.selected).to_contain_text("40 rounds")
    viewer.press("j")
    expect(viewer.selected).to_contain_text("Edit tests/test_checkout.py")
    viewer.press("k", "ArrowRight", "j")
    expect(viewer.selected).to_contain_text("src/try1.py")
    viewer.press("ArrowLeft")
    expect(viewer.commands).to_have_text(AROUND)
    expect(viewer.loops).to_be_focused()


def test_an_address_inside_it_leaves_it_open(open_trace):
    viewer = open_trace(stuck(), "event=43")
    expect(viewer.selected).to_contain_text("src/try20.py")
    expect(viewer.selected).to_be_in_viewport()


def test_an_error_or_a_match_inside_it_opens_it(open_trace):
    viewer = open_trace(stuck())
    viewer.press("e")
    expect(viewer.selected.locator(".body")).to_contain_text(REFUSED)
    viewer.loops.click()
    expect(viewer.commands).to_have_text(AROUND)
    viewer.search("try33")
    expect(viewer.selected).to_contain_text("src/try33.py")
    expect(viewer.selected).to_be_in_viewport()


def test_filters_and_replay_show_every_round(open_trace):
    viewer = open_trace(turn(*rounds(0, 5)))
    expect(viewer.commands).to_have_count(1)
    viewer.button("Errors only").click()
    expect(viewer.commands).to_have_text([TESTS] * 5)
    viewer.button("Errors only").click()
    expect(viewer.commands).to_have_count(1)
    viewer.button("Replay").click()
    viewer.press(*"......")
    expect(viewer.row("src/try1.py")).to_be_visible()
    expect(viewer.loops).to_have_count(0)
    viewer.press("Escape")
    viewer.button("Errors only").click()
    viewer.commands.nth(3).click()
    viewer.button("Clear filters").click()
    expect(viewer.commands).to_have_count(10)


def test_it_spans_turns_and_leaves_another_session_alone(open_trace):
    other = [prompt("Other", "s2"), call("o", "ls", "s2"), result("o", session="s2"), done("s2")]
    viewer = open_trace(
        [*turn(*rounds(0, 2)), *turn(*rounds(2, 4)), *other, *turn(*rounds(4, 6), *ran("pwd"))],
        "tab=log",
    )
    expect(viewer.loops).to_contain_text("6 rounds")
    expect(viewer.commands).to_have_text(["src/try0.py", "ls", "pwd"])
    expect(viewer.row("Turn 2")).to_have_count(0)
    viewer.press("c")
    expect(viewer.names).to_have_text(["Turn 1", "Turn 2", "Turn 3", "Turn 4"])


def test_a_subagents_loop_leaves_its_parent_alone(open_trace):
    own = [under("task", update) for update in rounds(0, 5) if isinstance(update, dict)]
    viewer = open_trace(
        turn(call("task", "delegate"), *own[:6], *ran("ls"), *own[6:], result("task"))
    )
    expect(viewer.loops).to_contain_text("5 rounds")
    expect(viewer.commands).to_have_text(["delegate", "src/try0.py", "ls"])


def test_one_that_forms_under_the_reader_stays_open(serve_trace):
    viewer = serve_trace(encode([prompt(), *rounds(0, 2)], start=datetime.now(UTC)))
    append(viewer.path, rounds(2, 5))
    expect(viewer.loops).to_contain_text("5 rounds")
    expect(viewer.commands).to_have_count(10)


def test_a_folded_one_does_not_swallow_the_rounds_being_watched(serve_trace):
    viewer = serve_trace(encode([prompt(), *rounds(0, 5)], start=datetime.now(UTC)))
    expect(viewer.commands).to_have_text(["src/try0.py"])
    change, *failure = rounds(5, 6)
    append(viewer.path, [change])
    expect(viewer.row("src/try5.py")).to_be_visible()
    append(viewer.path, failure)
    expect(viewer.loops).to_contain_text("6 rounds")
    expect(viewer.commands).to_have_text(["src/try0.py", "src/try5.py", TESTS])
