"""The list of a folder's traces, which only a server has."""

from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.browser.chromium import PHONE
from tests.browser.runs import ran, turn
from tests.support.lines import append, done, prompt


def test_the_list_fills_live_and_is_accessible(visit, start_server, tmp_path):
    viewer = visit(start_server("serve", tmp_path / "traces").url)
    page = viewer.page
    expect(viewer.blank).to_contain_text("No traces yet")
    path = tmp_path / "traces" / "A-1" / "trace.jsonl"
    append(path, [prompt("<img src=x> Mend"), *ran("ls")], "<b>A-1")
    row = page.get_by_role("row").last
    expect(row).to_contain_text("<b>A-1 <img src=x> Mend running")
    append(path, [done()], "<b>A-1")
    expect(row).to_contain_text("completed")
    assert serious_violations(page) == []
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE)
    assert serious_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_paging_finding_and_opening_by_keyboard(visit, start_server, tmp_path):
    for n in range(53):
        append(tmp_path / f"A-{n}" / "trace.jsonl", turn(), f"A-{n}")
    viewer = visit(start_server("serve", tmp_path).url)
    links = viewer.page.get_by_role("link")
    expect(links).to_have_count(50)
    viewer.button("Older").press("Enter")
    expect(viewer.page.get_by_text("51 to 53 of 53")).to_be_visible()
    viewer.press("/")
    viewer.page.keyboard.type("a-5")
    expect(links).to_have_count(4)
    second = links.nth(1).inner_text()
    viewer.press("ArrowDown", "j", "Enter")
    expect(viewer.page).to_have_title(f"{second} · traceviz")
    viewer.page.go_back()
    expect(viewer.page.get_by_role("searchbox")).to_have_value("a-5")
    expect(links).to_have_count(4)
