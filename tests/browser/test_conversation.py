"""A run of several turns as a conversation, served and exported."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.browser.runs import ran, read, rounds, said, steps, turn
from tests.support.lines import call, done, edit, line, prompt, result, say, think, under
from tests.support.places import SAMPLES

REPLY = "## Fixed\n\n" + "".join(f"- point {n}\n" for n in range(12)) + "\nThe **last** line"


def run_tests(number, passes, command="pytest -q"):
    output = ("3 passed", "completed") if passes else (f"{number + 1} failed", "failed")
    return call(f"t{number}", command), result(f"t{number}", *output)


def two_turns():
    """`cart.py` is read in event 4, and the second turn changes nothing."""
    return [
        prompt("Fix the `total`"),
        think("Where is it?"),
        say("Let me look"),
        *read("cart.py", "def haystack(): ..."),
        *read("till.py"),
        *run_tests(0, False),
        edit("e1", "cart.py", "a\n", "b\n"),
        *run_tests(1, False),
        edit("e2", "till.py", "a\n", "b\n"),
        225,
        *run_tests(2, True),
        say(REPLY),
        done(),
        prompt("Commit it"),
        *ran("git commit"),
        say("Committed"),
        done(),
    ]


def test_each_turn_is_its_prompt_one_line_of_work_and_its_reply(open_trace):
    viewer = open_trace(two_turns())
    expect(viewer.button("Conversation")).to_have_attribute("aria-pressed", "true")
    expect(viewer.names).to_have_text(["Turn 1", "Prompt", "Reply", "Turn 2", "Prompt", "Reply"])
    expect(viewer.work).to_have_text(
        ["2 reads, 2 edits, tests failed twice and then passed; 4 min", "1 command; 4 s"]
    )
    expect(viewer.messages.first.locator("code")).to_have_text("total")
    expect(viewer.messages.nth(1).get_by_role("heading")).to_have_text("Fixed")
    expect(viewer.messages.nth(1).locator("strong")).to_be_visible()
    viewer.work.first.click()
    expect(viewer.commands).to_have_count(7)
    expect(viewer.row("Let me look")).to_be_visible()
    expect(viewer.open("cart.py")).to_contain_text("def haystack")
    viewer.work.first.click()
    expect(viewer.commands).to_have_count(0)


def test_one_turn_opens_as_the_log_and_a_key_goes_between_them(open_trace):
    viewer = open_trace(turn(*ran("make"), say("Built")))
    expect(viewer.button("Log")).to_have_attribute("aria-pressed", "true")
    viewer.press("l")
    expect(viewer.work).to_contain_text("1 command")
    viewer.press("l")
    expect(viewer.commands).to_have_text(["make"])
    viewer.page.go_back()
    expect(viewer.work).to_contain_text("1 command")


def test_the_line_is_true_to_the_calls(serve_trace):
    refused = result("no", "Refused", "failed") | {"traceviz": {"refused": True}}
    inner = [under("task", update) for update in (*read("a.py"), *ran("ls x", "none", "failed"))]
    hidden = call("t0", "pytest | tail -3"), result("t0", "2 failed, 1 passed")
    cases = {
        "tests passed twice": [*run_tests(0, True), *run_tests(1, True)],
        "tests passed once and then failed": [*run_tests(0, True), *run_tests(1, False)],
        "tests failed twice and in the end passed": [
            update for n in range(4) for update in run_tests(n, n % 2)
        ],
        "tests failed": hidden,
        "checks failed": run_tests(0, False, "ruff check && pytest"),
        "1 command": ran("cat tests/test_a.py"),
        "1 read, 1 command, 1 failed call": [call("task", "go"), *inner, result("task")],
        "1 command, 1 refused call": [*ran("ls"), call("no", "rm x"), refused],
        "1 unfinished call": [call("open", "pytest")],
    }
    viewer = serve_trace([update for work in cases.values() for update in turn(*work)])
    expect(viewer.work).to_have_text([re.compile(f"^{words};") for words in cases])


def test_what_the_user_typed_shows_with_no_click_even_in_a_subagent(open_trace):
    refused = result("no", "Refused", "failed") | {"traceviz": {"refused": True}}
    inner = say("Its task", kind="user_message_chunk"), call("no", "rm -r build"), refused
    viewer = open_trace(
        turn(
            *ran("ls"),
            said("Mind the cache", "queued"),
            call("task", "delegate"),
            *(under("task", update) for update in (*inner, said("Keep it", "refusal"))),
            result("task"),
            said("SQLite", "answer"),
        )
        + turn()
    )
    expect(viewer.messages).to_have_text(
        ["Fix it", "Mind the cache", "Keep it", "SQLite", "Fix it"]
    )
    expect(viewer.commands).to_have_text(["rm -r build"])
    expect(viewer.work).to_have_count(2)


def test_a_finding_in_a_subagent_shows_in_place_and_opens_its_work(open_trace):
    own = [under("task", update) for update in rounds(0, 6) if isinstance(update, dict)]
    viewer = open_trace([*turn(), *turn(call("task", "delegate"), *own, result("task"))])
    loop = viewer.placed_findings.filter(has_text="Loop")
    expect(loop).to_contain_text("pytest tests/test_checkout.py")
    expect(loop).to_be_in_viewport()
    expect(viewer.findings.first).to_be_hidden()
    loop.get_by_role("link").click()
    expect(viewer.selected.locator(".body")).to_contain_text("connection refused")


def test_a_correction_shows_under_the_words_that_make_it(open_trace):
    viewer = open_trace(SAMPLES / "SHOP-231/trace.jsonl")
    item = viewer.page.locator(".item").filter(has_text="The user corrected the agent")
    expect(item).to_have_attribute("data-id", "16")


def test_a_link_a_match_and_an_error_open_the_work(open_trace):
    viewer = open_trace(two_turns(), "event=4")
    expect(viewer.selected).to_contain_text("def haystack")
    viewer.work.first.click()
    viewer.page.get_by_role("searchbox").fill("haystack")
    expect(viewer.page.locator(".work-line").first).to_contain_text("1 match")
    viewer.search("haystack")
    expect(viewer.selected.locator("mark")).to_have_text("haystack")
    viewer.work.first.click()
    viewer.press("e")
    expect(viewer.selected).to_contain_text("1 failed")


def test_a_filter_shows_its_rows(open_trace):
    viewer = open_trace(two_turns())
    viewer.button("Errors only").click()
    expect(viewer.commands).to_have_text(["pytest -q"] * 2)
    viewer.commands.last.click()
    viewer.button("Clear filters").click()
    expect(viewer.selected).to_contain_text("2 failed")
    expect(viewer.work).to_have_count(2)


def test_a_replay_counts_only_what_has_happened(open_trace):
    viewer = open_trace(two_turns())
    viewer.button("Replay").click()
    viewer.press(*".....")
    expect(viewer.work).to_have_text([re.compile("^1 read, 1 call running;")])
    expect(viewer.messages).to_have_count(1)
    expect(viewer.page.get_by_role("link", name="files changed")).to_have_count(0)


def test_a_turn_that_changed_files_links_to_its_changes(open_trace):
    viewer = open_trace(two_turns())
    expect(viewer.timeline.get_by_role("link")).to_have_text(["2 files changed"])
    viewer.timeline.get_by_role("link").click()
    expect(viewer.page).to_have_url(re.compile(r"tab=changes&part=turn(:|%3A)1"))
    viewer.press("d")
    expect(viewer.work.first).to_be_visible()


def test_only_a_very_long_message_is_cut(open_trace):
    viewer = open_trace([*turn(say("\n\n".join(f"Line {n}." for n in range(400)))), *turn()])
    expect(viewer.timeline).not_to_contain_text("Line 200.")
    viewer.button("Show all").click()
    expect(viewer.timeline).to_contain_text("Line 200.")


def test_a_turn_that_did_not_simply_end_says_so(serve_trace):
    undo = line("runtime", {"label": "undo"}, traceviz={"undo": 1})
    failed = prompt(), line("turn_failed", "Out of quota")
    viewer = serve_trace([*turn(), undo, *failed, prompt(), call("a"), *turn()])
    for number, word in enumerate(("undone", "failed", "interrupted"), 1):
        expect(viewer.row(f"Turn {number}").get_by_text(word)).to_be_visible()
    expect(viewer.row("Out of quota")).to_be_visible()


def test_the_keys_open_and_fold_work(serve_trace):
    viewer = serve_trace(two_turns())
    viewer.press("j", "j", "j")
    expect(viewer.page.locator(".work-line .head").first).to_be_focused()
    for opens, folds in (("Enter", "Enter"), ("ArrowRight", "ArrowLeft")):
        viewer.press(opens)
        expect(viewer.commands).to_have_count(7)
        viewer.press(folds)
        expect(viewer.commands).to_have_count(0)
    viewer.press("Enter", "j", "j", "ArrowLeft", "j")
    expect(viewer.selected).to_contain_text("Fixed")


def test_the_keys_reach_each_report_and_scroll_it(serve_trace):
    edits = [edit(f"e{n}", f"file{n}.py", "a\n", "b\n") for n in range(60)]
    viewer = serve_trace([*turn(*edits), *turn()], "tab=log")
    report = viewer.page.locator(".run-report")
    viewer.press("x")
    expect(viewer.button("Context")).to_have_attribute("aria-pressed", "true")
    viewer.press("d")
    expect(report).to_contain_text("file59.py")
    viewer.press("j")
    expect(report).not_to_have_js_property("scrollTop", 0)
    viewer.press("g")
    expect(report).to_have_js_property("scrollTop", 0)
    viewer.press("Escape")
    expect(viewer.button("Log")).to_have_attribute("aria-pressed", "true")
    expect(viewer.selected).to_have_count(0)


def test_a_long_run_keeps_few_rows_in_the_page_and_a_link_finds_its_event(serve_trace):
    turns = [update for n in range(400) for update in turn(*steps(3 * n, 3 * n + 3), say(f"R{n}"))]
    viewer = serve_trace([*turn(*steps(5000, 5600)), *turns], "event=300")
    expect(viewer.selected).to_contain_text("step 5298")
    expect(viewer.selected).to_be_in_viewport()
    viewer.press("G")
    expect(viewer.messages.last).to_have_text("R399")
    expect(viewer.messages.last).to_be_in_viewport()
    assert viewer.rows.count() < 200


@pytest.mark.parametrize(("theme", "width"), [("light", 1400), ("dark", 390)])
def test_it_is_accessible_and_fits(serve_trace, theme, width):
    trace = [*turn(*rounds(0, 6)), *two_turns()]
    viewer = serve_trace(trace, color_scheme=theme, viewport={"width": width, "height": 900})
    viewer.placed_findings.first.locator("summary").click()
    assert serious_violations(viewer.page) == []
    assert viewer.timeline.evaluate("(it) => it.scrollWidth <= it.clientWidth")


@pytest.mark.parametrize("shown", ["conversation", "log"])
def test_the_date_shows_where_the_day_changes(open_trace, shown):
    viewer = open_trace([*turn(), *turn(), 86_400, *turn()], f"tab={shown}")
    expect(viewer.page.locator(".gap")).to_have_text(
        ["Monday, March 2, 2026", re.compile("^Tuesday, March 3, 2026 · 24 h")]
    )


def test_a_link_copied_during_a_search_keeps_it(open_trace):
    viewer = open_trace(two_turns())
    viewer.search("haystack")
    viewer.button("Copy link").click()
    expect(viewer.toast).to_have_text("Link copied")
    assert viewer.clipboard().endswith("?event=4&q=haystack")
