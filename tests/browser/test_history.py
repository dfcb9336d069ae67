"""The questions about all runs: the overview's search and filters, Usage and Lessons."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.browser.chromium import PHONE
from tests.support.processes import Server, run
from tests.support.team_history import BLOG, CART, MARKUP, UNPRICED, write_history, write_session


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return write_history(tmp_path_factory.mktemp("history"))


@pytest.fixture(scope="module")
def url(browser, history, home):
    server = Server("serve", history, env=home)
    yield server.url
    server.stop()
    assert "Traceback" not in server.stderr


def assert_accessible_in_any_theme_and_size(page):
    assert serious_violations(page) == []
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE)
    assert serious_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def set_filter(page, name, text):
    field = page.get_by_role("combobox", name=name, exact=True)
    field.fill(text)
    field.press("Enter")


def test_the_box_finds_text_and_a_snippet_leads_to_its_event(visit, url):
    viewer = visit(url)
    page = viewer.page
    page.get_by_role("searchbox").fill("the till")
    expect(page.locator("td.title")).to_contain_text(["Count the till"])
    page.get_by_role("searchbox").fill("halfeven(")
    expect(page.locator("mark")).to_have_text(["HalfEven("])
    expect(page.locator("td.title")).to_have_count(0)
    expect(page.get_by_role("heading", level=2)).to_contain_text("1 of 3 traces")
    expect(page.locator(".matches code")).to_contain_text(f"🙂 {MARKUP}")
    assert_accessible_in_any_theme_and_size(page)
    viewer.press("ArrowDown", "j", "Enter")
    expect(page.locator(".item.selected")).to_contain_text("cat notes")
    assert CART in page.url
    page.go_back()
    expect(page.locator("mark")).to_have_text(["HalfEven("])
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("")
    expect(page.locator("mark")).to_have_count(0)


def test_filters_narrow_the_table_and_the_matches_and_follow_the_address(visit, url):
    viewer = visit(url)
    page, titles = viewer.page, viewer.page.locator("td.title")
    viewer.button("Filters").click()
    page.get_by_label("Project", exact=True).press_sequentially("j/x")  # These are keys elsewhere.
    expect(page.get_by_label("Project", exact=True)).to_have_value("j/x")
    expect(page.locator("#known-project option").first).to_have_attribute("value", "/work/shop")
    set_filter(page, "Project", "shop")
    expect(titles).to_contain_text(["Count the till", "Mend the cart"])
    set_filter(page, "Until", "2026-03-02")
    expect(titles).to_have_count(1)
    assert page.url.endswith("#/?until=2026-03-02&project=shop")
    page.go_back()
    expect(titles).to_have_count(2)
    expect(page.get_by_label("Until")).to_have_value("")
    page.go_forward()
    page.reload()
    expect(titles).to_contain_text(["Mend the cart"])
    page.get_by_role("searchbox").fill("roundhalf")
    expect(page.get_by_role("heading", level=3)).to_have_text(["Mend the cart"])
    viewer.button("Reset filters").click()
    expect(page.get_by_role("heading", level=3)).to_have_count(2)
    page.get_by_label("Status").select_option("Failed")
    expect(page.get_by_role("heading", level=2)).to_contain_text("none of 0 traces")


def test_the_table_has_dates_and_costs_and_sorts_by_cost(visit, url):
    viewer = visit(url)
    expect(viewer.page.locator("td.age")).to_contain_text(["03-17", "03-04", "2026-03-02"])
    viewer.button("Cost").click()
    expect(viewer.page.locator("td.cost")).to_have_text(["~$15.00", "~$15.00", ""])


def test_many_names_leave_the_matches_in_sight(visit, start_server, tmp_path):
    for number in range(40):
        write_session(tmp_path / "runs", f"{number:08}{CART[8:]}", 2, "shop", "Mend the cart")
    page = visit(f"{start_server('serve', tmp_path / 'runs').url}/#/?q=cart").page
    expect(page.locator("td.title")).to_have_count(40)
    expect(page.locator("mark").first).to_be_in_viewport()
    assert serious_violations(page) == []


def test_a_file_alone_lists_its_changes_and_more_can_be_shown(visit, url):
    viewer = visit(f"{url}/#/?file=src/b.py")
    page = viewer.page
    expect(page.locator(".matches")).to_contain_text("Asked: Count the till")
    page.goto(f"{url}/#/?q=roundhalf&limit=1")
    viewer.button("Show more").click()
    expect(page.locator("h3 a").nth(1)).to_be_focused()
    expect(viewer.button("Show more")).to_be_hidden()


def test_a_filtered_table_gains_a_new_run(visit, start_server, tmp_path):
    write_session(tmp_path / "runs", CART, 2, "shop", "Mend the cart")
    viewer = visit(f"{start_server('serve', tmp_path / 'runs').url}/#/?project=blog")
    expect(viewer.blank).to_contain_text("No trace matches")
    write_session(tmp_path / "runs", BLOG, 17, "blog", "Draft a post")
    expect(viewer.page.locator("td.title")).to_contain_text(["Draft a post"])


def test_the_wait_is_shown_and_a_late_answer_is_dropped(visit, url):
    page, held = visit(url).page, []

    def hold(route):
        if "askedAt=1.5" in route.request.url:
            held.append(route)
        else:
            route.fulfill(json={"indexing": {"progress": 0.5, "askedAt": 1.5}})

    page.route(re.compile(r"history/search\?q=cart"), hold)
    with page.expect_request(re.compile("askedAt")):
        page.get_by_role("searchbox").fill("cart")
    expect(page.get_by_role("progressbar", name="Indexing")).to_have_attribute("value", "0.5")
    expect(page.locator("td.title")).to_contain_text(["Mend the cart"])
    page.get_by_role("searchbox").fill("a post")
    expect(page.locator("mark")).to_have_text(["a post"])
    held[0].fulfill(json={"html": "<mark>late</mark>"})
    page.evaluate("fetch('health')")
    expect(page.get_by_role("progressbar")).to_be_hidden()
    expect(page.locator("mark")).to_have_text(["a post"])


def test_usage_has_a_chart_a_table_and_what_has_no_price(visit, url):
    page = visit(url).page
    page.get_by_role("link", name="Usage").click()
    expect(page).to_have_title("Usage · traceviz")
    expect(page.get_by_role("definition").first).to_have_text("~$30.00 + unpriced")
    expect(page.get_by_text("an estimate from list prices")).to_be_visible()
    expect(page.locator(".unpriced")).to_contain_text(f"{UNPRICED} (1,000,000 tokens)")
    bars = page.get_by_role("img", name="Estimated cost by day").locator(".bar")
    assert [round(it.bounding_box()["height"]) for it in bars.all()[:2]] == [190, 190]
    expect(page.get_by_role("row", name="2026-03-17")).to_contain_text("no price")
    page.get_by_label("Group by").select_option("Project")
    page.get_by_label("Chart").select_option("Tokens")
    page.reload()
    expect(page.get_by_role("img", name="Tokens by day")).to_be_visible()
    expect(page.get_by_role("rowheader")).to_have_text(["/work/shop", "/work/blog", "Total"])
    assert_accessible_in_any_theme_and_size(page)
    page.get_by_role("link", name="/work/blog").click()
    expect(page.locator("td.title")).to_contain_text(["Draft a post"])
    page.get_by_role("link", name="Usage").click()
    expect(page.get_by_role("definition").first).to_have_text("no price")
    expect(page.get_by_role("img", name="Tokens by day")).to_be_visible()


@pytest.mark.parametrize(
    ("by", "row", "runs"),
    [("day", "2026-03-04", 1), ("week", "2026-03-02", 2), ("month", "2026-03", 3)],
)
def test_a_period_leads_to_its_runs(visit, url, by, row, runs):
    page = visit(f"{url}/#/usage?by={by}").page
    page.get_by_role("link", name=row).click()
    expect(page.locator("td.title")).to_have_count(runs)


def test_a_lesson_has_its_dates_weeks_markdown_and_examples(visit, url, history, home):
    viewer = visit(f"{url}/#/lessons")
    page = viewer.page
    lesson = page.get_by_role("listitem").filter(has_text="has not been read").first
    expect(lesson).to_contain_text("3 times in 3 runs")
    expect(lesson).to_contain_text("First 2026-03-02, last 2026-03-17")
    expect(lesson.get_by_role("img")).to_have_accessible_name(re.compile("2026-03-02: 2, 0, 1$"))
    viewer.button("Copy all as Markdown").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    printed = run("lessons", "--markdown", "--dir", history, env=home).stdout.decode()
    assert page.evaluate("navigator.clipboard.readText()") == printed
    assert_accessible_in_any_theme_and_size(page)
    lesson.get_by_role("link").first.click()
    expect(page.locator(".item.selected")).to_contain_text("has not been read")
    assert BLOG in page.url
    page.goto(f"{url}/#/lessons?project=blog")
    expect(page.get_by_text("No mistake recurs")).to_be_visible()


@pytest.mark.parametrize("path", ["", "usage", "lessons"])
def test_a_bad_date_gets_its_line_until_it_is_mended(visit, url, path):
    page = visit(f"{url}/#/{path}?since=<b>soon").page
    expect(page.get_by_role("alert")).to_contain_text("since: '<b>soon' is not a date")
    expect(page.get_by_text("No trace matches")).to_be_hidden()
    set_filter(page, "Since", "2026-03")
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(page.locator("td.title, .usage, .lessons").first).to_be_visible()


def test_an_empty_history_says_where_it_looked(visit, start_server, tmp_path):
    viewer = visit(start_server("serve", tmp_path / "nothing").url)
    for name in ("Usage", "Lessons", "Traces"):
        viewer.page.get_by_role("link", name=name).click()
        expect(viewer.page.locator("[aria-current]")).to_have_text(name)
        expect(viewer.page.locator(".blank")).to_contain_text(str(tmp_path / "nothing"))
