"""The front page's table: finding, sorting, paging and picking."""

from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.browser.chromium import PHONE
from tests.browser.runs import ran, turn
from tests.support.lines import append, done, prompt, tokens


def test_the_list_fills_live_and_is_accessible(visit, start_server, tmp_path):
    viewer = visit(start_server("serve", tmp_path / "traces").url)
    page = viewer.page
    expect(viewer.blank).to_contain_text("No traces yet")
    path = tmp_path / "traces" / "A-1" / "trace.jsonl"
    append(path, [prompt("<img src=x> Mend"), *ran("ls")], "<b>A-1")
    row = page.get_by_role("row").last
    expect(row).to_contain_text("<img src=x> Mend <b>A-1")
    expect(row.locator(".status")).to_have_text("running")
    append(path, [done()], "<b>A-1")
    expect(row.locator(".status")).to_have_text("completed")
    assert serious_violations(page) == []
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE)
    assert serious_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_paging_finding_and_opening_by_keyboard(visit, start_server, tmp_path):
    for n in range(103):
        append(tmp_path / f"A-{n}" / "trace.jsonl", turn(), f"A-{n}")
    viewer = visit(start_server("serve", tmp_path).url)
    links = viewer.page.locator("td .identifier")
    expect(links).to_have_count(100)
    viewer.button("Next").press("Enter")
    expect(viewer.page.get_by_text("101 to 103 of 103")).to_be_visible()
    viewer.page.reload()
    expect(links).to_have_count(3)
    viewer.press("/")
    viewer.page.keyboard.insert_text("a-10")
    expect(links).to_have_count(4)
    expect(viewer.page.get_by_text("Still reading")).to_be_hidden()
    second = links.nth(1).inner_text()
    viewer.press("ArrowDown", "j", "Enter")
    expect(viewer.page).to_have_title(f"{second} · traceviz")
    viewer.page.go_back()
    expect(viewer.page.get_by_role("searchbox")).to_have_value("a-10")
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


def test_sorting_and_filtering_live_in_the_address(visit, start_server, tmp_path):
    for name, spent in (("few", tokens(5, 1)), ("many", tokens(5000, 1)), ("none", None)):
        append(tmp_path / name / "trace.jsonl", [prompt(name), done(usage=spent)], name)
    append(tmp_path / "open" / "trace.jsonl", [prompt("open")], "open")
    server = start_server("serve", tmp_path, "--silent-after", "1h")
    viewer = visit(f"{server.url}/#/?status=bogus&sort=title&page=9")
    page = viewer.page
    names = page.locator("td .identifier")
    expect(names).to_have_text(["few", "many", "none", "open"])
    page.get_by_label("Status").select_option("Completed")
    viewer.button("Tokens").click()
    expect(page.locator("td.tokens")).to_have_text(["5,001", "6", "not recorded"])
    assert page.url.endswith("#/?status=completed&sort=tokens&order=desc")
    page.reload()
    expect(names).to_have_text(["many", "few", "none"])
    viewer.button("Tokens").click()
    expect(names).to_have_text(["few", "many", "none"])
    heading = page.get_by_role("columnheader", name="Tokens")
    expect(heading).to_have_attribute("aria-sort", "ascending")
    page.get_by_label("Status").select_option("Needing attention")
    expect(viewer.blank).to_contain_text("No trace matches")


def test_focus_and_a_selection_outlast_a_move_and_a_row_is_a_link(visit, start_server, tmp_path):
    paths = {name: tmp_path / name / "trace.jsonl" for name in ("a", "b", "c")}
    for turns, (name, path) in enumerate(paths.items(), 1):
        append(path, [prompt(f"Task {name}"), done()] * turns, name)
    page = visit(f"{start_server('serve', tmp_path).url}/#/?sort=turns").page
    names = page.locator("td .name")
    expect(page.locator("td.turns")).to_have_text(["1", "2", "3"])
    page.get_by_text("Task c", exact=True).select_text()
    append(paths["a"], [prompt(), done()] * 3, "a")
    append(paths["b"], [prompt(), done()] * 3, "b")
    expect(names).to_have_text(["Task c c", "Task a a", "Task b b"])
    assert page.evaluate("getSelection().toString()") == "Task c"
    names.last.focus()
    append(paths["a"], [prompt(), done()] * 3, "a")
    expect(names).to_have_text(["Task c c", "Task b b", "Task a a"])
    expect(names.nth(1)).to_be_focused()
    page.locator("td.turns").last.click()
    expect(page).to_have_title("a · traceviz")
