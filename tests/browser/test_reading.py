"""The header and the collapsed rows."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import PHONE
from tests.browser.runs import RETRIED, long_run, ran, turn
from tests.support.corpus import RUNS, in_fixtures, in_folders
from tests.support.lines import call, done, exited, line, prompt, result, say, started
from tests.support.processes import run_json


def test_the_header_and_rows_tell_the_story_unopened(open_trace):
    viewer = open_trace(RETRIED, "tab=log")
    expect(viewer.page.get_by_role("heading", level=1)).to_contain_text("Partial refunds lose")
    expect(viewer.status).to_have_text("completed")
    figures = {"Duration": "1 min 59 s", "Turns": "2", "Tokens": "119,977", "Tool calls": "12"}
    for label, value in figures.items():
        expect(viewer.figure(label)).to_have_text(value)
    expect(viewer.page.get_by_text("2 failed calls · 1 failed turn")).to_be_visible()
    for text in ("pytest -q tests/test_refunds.py", "exit 1", "failed", "1.4 s", "14:02:51"):
        expect(viewer.row("AssertionError")).to_contain_text(text)
    expect(viewer.row("Edit")).to_contain_text("+2 −2")
    expect(viewer.row("Turn 1")).to_contain_text("68,562 tokens · 8 calls · 2 errors")
    expect(viewer.row("Turn 2")).to_contain_text("Session 2 (retry 1)")
    expect(viewer.row("Prompt")).to_contain_text("lose a cent Refunding")
    expect(viewer.row("Reproduced").locator(".name")).to_have_text("Reply")
    expect(viewer.timeline.get_by_text("43.8 s with no activity")).to_be_visible()


def test_a_laptop_screen_holds_25_rows(open_trace):
    assert len(open_trace(long_run(60)).on_screen()) >= 25


def test_turns_and_subagents_collapse(open_trace):
    viewer = open_trace(RETRIED, "tab=log")
    task, child = viewer.row("Task"), viewer.row("Grep")
    expect(task).to_contain_text("5,465 tokens · 2 calls")
    assert child.locator(".name").bounding_box()["x"] > task.locator(".name").bounding_box()["x"]
    task.get_by_role("button", name="The subagent's events").click()
    expect(child).to_have_count(0)
    viewer.row("Turn 1").click()
    expect(task).to_have_count(0)
    viewer.button("Expand turns").click()
    expect(task).to_be_visible()
    viewer.button("Collapse turns").click()
    expect(viewer.names).to_have_text(["Hook", "Turn 1", "Hook", "Turn 2"])


def test_a_hung_call_stands_out_and_its_stderr_can_be_shown(open_trace):
    crash = line("stderr", "out of memory")
    viewer = open_trace([started(), prompt(), call("a", "make all"), 60, crash, exited()])
    expect(viewer.status).to_have_text("interrupted")
    expect(viewer.row("make all")).to_contain_text("unfinished ≥ 1 min 2 s")
    expect(viewer.row("out of memory")).to_have_count(0)
    viewer.button("Runtime lines").click()
    expect(viewer.row("out of memory")).to_contain_text("with no activity")
    expect(viewer.open("out of memory")).to_contain_text("Runtime line")
    assert viewer.row("out of memory").bounding_box()["y"] > viewer.row("make").bounding_box()["y"]


def test_order_and_clock_can_be_switched(open_trace):
    viewer = open_trace(long_run(3))
    expect(viewer.row("step 1").locator("time")).to_have_text("09:00:03")
    viewer.button("Elapsed time").click()
    expect(viewer.row("step 1").locator("time")).to_have_text("+0:00:03")
    viewer.button("Newest first").click()
    expect(viewer.commands).to_have_text(["step 2", "step 1", "step 0"])
    expect(viewer.names.first).to_have_text("Turn 1")


def test_one_exit_does_not_end_a_parallel_session(open_trace):
    viewer = open_trace(
        [
            *(started("a"), started("b"), prompt("Left", "a"), prompt("Right", "b")),
            *(call("c", "slow", "b"), say("Left done", "a"), done("a"), exited()),
            *(result("c", session="b"), done("b")),
        ],
        "tab=log",
    )
    expect(viewer.row("Turn 1")).to_contain_text("Session 1 (parallel)")
    expect(viewer.row("slow")).to_contain_text("completed")
    viewer.choose("Session", "Session 2 (parallel)")
    expect(viewer.names).to_have_text(["Turn 2", "Prompt", "Bash", "Turn completed"])


def test_what_was_not_recorded_is_not_zero(open_trace):
    viewer = open_trace([{**update, "timestamp": None} for update in turn(*ran("ls"))])
    expect(viewer.figure("Duration")).to_have_text("not recorded")
    expect(viewer.figure("Tokens")).to_have_text("not recorded")
    expect(viewer.row("ls").locator("time")).to_have_text("—")
    expect(viewer.row("ls").locator(".took")).to_be_empty()


def test_the_theme_follows_the_system(open_trace):
    page = open_trace(RETRIED, color_scheme="dark").page
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 22, 29)")
    page.emulate_media(color_scheme="light")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_everything_is_in_reach_at_400_pixels(open_trace):
    viewer = open_trace(RETRIED, "tab=log", viewport=PHONE)
    viewer.open("AssertionError")
    viewer.button("Filters").click()
    viewer.choose("Tool", "Bash")
    viewer.button("Replay").click()
    for part in ("html", ".scroller", "header"):
        assert viewer.page.locator(part).evaluate("it => it.scrollWidth - it.clientWidth") == 0
    viewer.button("Replay").click()
    viewer.button("Panels").click()
    viewer.panels.get_by_role("button", name="shop/ledger.py").click()
    expect(viewer.panels).to_be_hidden()
    expect(viewer.page.locator(".run-report")).to_be_in_viewport()


@pytest.mark.parametrize(
    "path", [in_fixtures("trace/retried/trace.jsonl"), *in_folders(RUNS, "lorenz")]
)
def test_a_trace_has_the_figures_of_the_stats_command(open_trace, path):
    [stats] = run_json("stats", path)
    viewer = open_trace(path)
    expect(viewer.figure("Tokens")).to_have_text(f"{stats['tokenUsage']['totalTokens']:,}")
    expect(viewer.figure("Turns")).to_have_text(str(stats["totalTurns"]))
    expect(viewer.figure("Tool calls")).to_have_text(str(stats["toolCalls"]))
    expect(viewer.panels.get_by_text("Peak context")).not_to_contain_text("(0%)")
