"""Narrowing the timeline from the toolbar, the strip and the panels."""

from playwright.sync_api import expect

from tests.browser.runs import RETRIED, long_run


def test_filters_by_failure_tool_and_kind(open_trace):
    viewer = open_trace(RETRIED, "tab=log")
    viewer.button("Errors only").click()
    expect(viewer.names).to_have_text(["Turn 1", "Bash", "Turn failed", "Turn 2", "Bash"])
    viewer.choose("Tool", "Grep")
    expect(viewer.blank).to_contain_text("No events match")
    viewer.button("Errors only").click()
    expect(viewer.names).to_have_text(["Turn 1", "Task", "Grep"])
    expect(viewer.page.get_by_text("Showing 1 event")).to_be_visible()
    viewer.button("Clear filters").click()
    viewer.choose("Kind of event", "Prompts")
    expect(viewer.names).to_have_text(["Turn 1", "Prompt", "Turn 2", "Prompt"])


def test_a_click_on_the_strip_jumps_and_prefers_an_error(open_trace):
    viewer = open_trace(long_run(400, failing=(301,)))
    strip = viewer.page.locator(".strip")
    viewer.drag(strip, (0.5, 0.5), (0.5, 0.5))
    expect(viewer.row("step 200")).to_be_in_viewport()
    viewer.drag(strip, (0.751, 0.5), (0.751, 0.5))
    expect(viewer.selected).to_contain_text("broken 301")


def test_a_drag_on_the_strip_narrows_the_rows_and_the_panels(open_trace):
    viewer = open_trace(RETRIED, "tab=log")
    viewer.drag(viewer.page.locator(".strip"), (0.99, 0.5), (0.58, 0.5))
    expect(viewer.names.first).to_have_text("Turn 2")
    expect(viewer.page.locator(".narrowed")).to_contain_text("from 14:04:0")
    expect(viewer.panels).not_to_contain_text("Grep")
    viewer.press("Escape")
    expect(viewer.panels).to_contain_text("Grep")


def test_the_panels_lead_to_their_events(open_trace):
    viewer = open_trace(RETRIED, "tab=log")
    expect(viewer.panels).to_contain_text("Tokens spent: 119,977")
    expect(viewer.panels).to_contain_text("Peak context: 11,472 of 200,000 (6%)")
    viewer.panels.get_by_role("button", name="Bash 2 errors 5 calls · 17.6 s").click()
    expect(viewer.commands).to_have_count(5)
    viewer.panels.get_by_role("button", name="Find code that assumes").click()
    expect(viewer.selected).to_contain_text("Task")


def test_the_address_can_name_a_changed_file(open_trace):
    viewer = open_trace(RETRIED, "tab=log&file=shop/refunds.py")
    expect(viewer.names).to_have_text(["Turn 1", "Edit"])
    expect(viewer.open("Edit").locator(".diff")).to_contain_text("return [share] * parts")
