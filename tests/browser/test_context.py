"""The Context tab."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.browser.chromium import LAPTOP, PHONE
from tests.browser.runs import ran, turn
from tests.support.context import MARKUP, compacted_session
from tests.support.lines import append, encode, notify, prompt


def report_of(viewer):
    return viewer.page.locator(".context-report")


def entries(viewer, title):
    return viewer.page.get_by_role("list", name=title).get_by_role("listitem")


def used(tokens):
    return notify("usage_update", used=tokens, size=200_000)


def test_it_gives_the_sizes_the_compactions_and_the_largest(open_trace):
    viewer = open_trace(compacted_session())
    viewer.button("Context").click()
    report = report_of(viewer)
    expect(report).to_contain_text("peaked at 45,000 tokens in request 5 of 7")
    expect(report.locator(".bar")).to_have_count(7)
    expect(report.locator(".compaction")).to_have_count(1)
    expect(entries(viewer, "Compactions")).to_contain_text("from 45,000 to 13,000 tokens")
    expect(report).to_contain_text("These tokens are estimates")
    expect(entries(viewer, "Largest outputs").first).to_contain_text(
        f"~20,000 Bash cat build.log {MARKUP}"
    )
    expect(entries(viewer, "Largest files")).to_have_text(["~14,000 cart.py 2 reads"])
    expect(entries(viewer, "Largest prompts").first).to_contain_text("~2,000 Here is the report")
    expect(report).not_to_contain_text("cat everything")


def test_a_link_or_a_bar_leads_to_its_event_and_back(open_trace):
    viewer = open_trace(compacted_session(), view="tab=context")
    report = report_of(viewer)
    report.get_by_role("link", name="cat build.log").first.press("Enter")
    expect(viewer.selected).to_contain_text("cat build.log")
    expect(viewer.selected).to_be_in_viewport()
    viewer.page.go_back()
    report.locator(".bar").nth(5).click()
    expect(viewer.selected).to_contain_text("git diff")
    viewer.page.go_back()
    report.get_by_role("link", name="Compaction 1").click()
    expect(viewer.selected).to_contain_text("Context compacted")


def test_a_stretch_has_only_what_filled_it(open_trace):
    viewer = open_trace(compacted_session(), view="tab=context")
    viewer.choose("Stretch of the run", "After compaction 1")
    expect(report_of(viewer)).to_contain_text("peaked at 13,400 tokens")
    expect(entries(viewer, "Largest outputs")).to_have_text([re.compile("~300 Bash git diff")])


def test_a_run_with_no_sizes_says_so_and_still_has_estimates(open_trace):
    viewer = open_trace(turn(*ran("seq", "x" * 3000)), view="tab=context")
    expect(report_of(viewer)).to_contain_text("This run does not record the size of its context.")
    expect(entries(viewer, "Largest outputs")).to_contain_text("~1,000 Bash seq")


def test_the_window_is_drawn_and_a_live_run_is_followed(serve_trace):
    viewer = serve_trace(encode([prompt(), used(100_000)], "GROWS"), "tab=context", issue="GROWS")
    expect(report_of(viewer)).to_contain_text("50% of a window of 200,000")
    expect(report_of(viewer).get_by_text("Window", exact=True)).to_be_visible()
    append(viewer.path, [used(180_000)], "GROWS")
    expect(report_of(viewer)).to_contain_text("90% of a window of 200,000")


@pytest.mark.parametrize(("theme", "viewport"), [("light", LAPTOP), ("dark", PHONE)])
def test_it_is_accessible_and_fits(serve_trace, theme, viewport):
    viewer = serve_trace(compacted_session(), "tab=context", color_scheme=theme, viewport=viewport)
    expect(report_of(viewer)).to_be_visible()
    assert serious_violations(viewer.page) == []
    frame = viewer.page.locator(".run-report")
    assert frame.evaluate("it => it.scrollWidth - it.clientWidth") == 0
