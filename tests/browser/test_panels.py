"""The side panel: its order, and where its findings, files and turns lead."""

import re

from playwright.sync_api import expect

from tests.browser.chromium import PHONE
from tests.browser.runs import stuck, turn
from tests.support.lines import done, edit, prompt
from tests.support.places import SAMPLES
from tests.support.spending import request


def test_findings_lead_and_scores_come_last(open_trace):
    viewer = open_trace(stuck())
    headings = viewer.panels.get_by_role("heading").all_text_contents()
    assert (headings[:3], headings[-1]) == (["Findings", "Changes", "Cost"], "Overall scores")
    viewer.panels.get_by_role("button", name=re.compile("^Weakened check")).press("Enter")
    expect(viewer.selected).to_contain_text("tests/test_checkout.py")


def test_every_file_has_its_lines_and_leads_to_the_changes(open_trace):
    edits = [edit(f"e{n}", f"src/f{n}.py", "a\n", "b\n") for n in range(250)]
    viewer = open_trace(turn(*edits, edit("again", "src/f7.py", "b\n", "c\nd\n")))
    files = viewer.page.locator('[data-part="files"]').get_by_role("button")
    expect(viewer.panels.get_by_role("button", name="250 files")).to_contain_text("+252 −251")
    expect(files.first).to_have_text("src/f7.py+3 −2")
    files.get_by_text("244 more").click()
    expect(files).to_have_count(250)
    files.last.click()
    expect(viewer.button("Changes")).to_have_attribute("aria-pressed", "true")
    expect(viewer.page.locator('[data-path="src/f249.py"] summary')).to_be_in_viewport()


def test_the_cost_names_the_costliest_turns(open_trace):
    cheap, dear = (prompt("Look"), request()), (prompt("Rewrite it"), request(), request())
    viewer = open_trace([*cheap, done(), *dear, done()])
    expect(viewer.page.locator('[data-part="cost"]')).to_have_text("~$0.30 estimated")
    turns = viewer.panels.get_by_role("list", name="Costliest turns").get_by_role("button")
    expect(turns).to_have_text(["Turn 2 · Rewrite it~$0.20", "Turn 1 · Look~$0.10"])
    turns.first.click()
    expect(viewer.selected).to_contain_text("Turn 2")
    viewer.button("What filled the context").click()
    expect(viewer.page.get_by_role("heading", name="Size of the context")).to_be_visible()


def test_a_correction_leads_to_the_words_that_it_quotes(open_trace):
    viewer = open_trace(SAMPLES / "SHOP-231/trace.jsonl")
    entry = viewer.panels.get_by_role("button", name=re.compile("^Correction"))
    expect(entry).to_contain_text("turn 2")
    entry.click()
    expect(viewer.selected).to_have_attribute("data-id", "16")
    expect(viewer.selected).to_contain_text("The user corrected the agent")


def test_it_gives_way_when_the_window_becomes_narrow(serve_trace):
    viewer = serve_trace(stuck())
    expect(viewer.panels).to_be_visible()
    viewer.page.set_viewport_size(PHONE)
    expect(viewer.panels).to_be_hidden()
