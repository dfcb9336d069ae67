from playwright.sync_api import expect

from tests.browser.runs import RETRIED, long_run, ran, turn
from tests.support.lines import call, result


def test_each_step_shows_the_run_as_it_was(open_trace):
    viewer = open_trace(turn(call("a", "make"), 9, result("a", "boom", "failed"), *ran("ls")))
    viewer.button("Replay").click()
    expect(viewer.figure("Tool calls")).to_have_text("0")
    viewer.press(".")
    expect(viewer.row("make")).to_contain_text("running")
    body = viewer.open("make")
    expect(body.get_by_text("Still running at this moment.")).to_be_visible()
    expect(viewer.timeline.get_by_text("boom").filter(visible=True)).to_have_count(0)
    expect(viewer.figure("Errors")).to_have_text("0")
    viewer.press(".")
    expect(body.get_by_text("boom")).to_be_visible()
    expect(viewer.figure("Errors")).to_have_text("1")
    expect(viewer.figure("Duration")).to_have_text("11.0 s")
    viewer.press(",")
    expect(viewer.row("make")).to_contain_text("running")
    viewer.press("Escape")
    expect(viewer.commands).to_have_text(["make", "ls"])


def test_scrubbing_sets_the_moment_and_the_totals(open_trace):
    viewer = open_trace(RETRIED, "tab=log")
    viewer.button("Replay").click()
    slider = viewer.page.get_by_role("slider")
    slider.fill("5100")  # Between the two turns.
    expect(viewer.figure("Turns")).to_have_text("1")
    expect(viewer.figure("Tokens")).to_have_text("68,562")
    expect(viewer.names.last).to_have_text("Turn failed")
    slider.press("ArrowRight")
    expect(viewer.names.last).to_have_text("Hook")


def test_playing_skips_idle_time_and_stops_at_the_end(open_trace):
    viewer = open_trace(turn(*ran("before"), 86_400, *ran("after")))
    viewer.button("Replay").click()
    viewer.choose("Replay speed", "64×")
    viewer.button("Play").click()
    expect(viewer.row("Turn completed")).to_be_visible()
    expect(viewer.button("Play")).to_be_visible()


def test_a_replay_begins_at_the_selection_and_leaving_keeps_the_place(open_trace):
    viewer = open_trace(long_run(400), view="event=202")
    expect(viewer.selected).to_contain_text("step 200")
    viewer.press("p")
    expect(viewer.button("Pause")).to_be_visible()
    viewer.press("p")
    expect(viewer.button("Play")).to_be_visible()
    expect(viewer.row("step 230")).to_have_count(0)
    viewer.button("Replay").click()
    expect(viewer.figure("Tool calls")).to_have_text("400")
    expect(viewer.row("step 200")).to_be_in_viewport()
