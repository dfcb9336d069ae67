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


def test_picks_outlast_a_search_and_a_third_replaces_the_second(visit, start_server, tmp_path):
    for name in ("one", "two", "three"):
        append(tmp_path / name / "trace.jsonl", turn(), name)
    viewer = visit(start_server("serve", tmp_path).url)
    page = viewer.page
    link = page.get_by_role("link", name="Compare")
    page.get_by_role("link", name="one").press("x")
    expect(page.get_by_text("Pick one more")).to_be_visible()
    page.get_by_role("searchbox").fill("two")
    expect(page.get_by_role("checkbox")).to_have_count(1)
    page.get_by_label("Compare two").check()
    expect(link).to_have_attribute("href", "compare?a=one&b=two")
    page.get_by_role("searchbox").fill("")
    expect(page.get_by_label("Compare one")).to_be_checked()
    page.get_by_label("Compare three").check()
    expect(link).to_have_attribute("href", "compare?a=one&b=three")
    expect(page.get_by_label("Compare two")).not_to_be_checked()
    assert serious_violations(page) == []
    viewer.button("Clear").click()
    expect(link).to_be_hidden()
    expect(page.get_by_label("Compare one")).not_to_be_checked()
