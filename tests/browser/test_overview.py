"""The front page's totals, its call for attention, and its feed."""

import os
import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.browser.chromium import PHONE
from tests.support import claude
from tests.support.lines import append, call, done, prompt, result, say, tokens, under
from tests.support.runs import sh, stuck_rounds, turn

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def write(folder, name, updates):
    start = datetime.now(UTC) - timedelta(minutes=30)
    return append(folder / name / "trace.jsonl", updates, name, start)


def test_attention_comes_first_with_its_reason_in_any_theme_and_size(visit, start_server, tmp_path):
    write(tmp_path, "loop", [prompt(), *stuck_rounds(8, took=1)])
    write(tmp_path, "quiet", [prompt(), call("1", "make <b>all</b>")])
    write(tmp_path, "fine", [prompt(), done(usage=tokens(1200, 34))])
    page = visit(start_server("serve", tmp_path).url).page
    expect(page.locator("td .status")).to_have_text(["looping", "silent", "completed"])
    expect(page).to_have_title("(2) traceviz")
    expect(page.get_by_role("definition")).to_have_text(["2", "2", "0", "1", "1,234", "0"])
    expect(page.get_by_role("row", name="looping")).to_contain_text("failed 8 times")
    reason = page.get_by_role("link", name="waiting on make <b>all</b>")
    expect(page.get_by_role("tabpanel")).to_contain_text("connection refused")
    assert serious_violations(page) == []
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE)
    assert serious_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    reason.click()
    expect(page.locator(".item.selected")).to_contain_text("make <b>all</b>")
    expect(page).to_have_title("(2) quiet · traceviz")
    append(tmp_path / "quiet" / "trace.jsonl", [result("1"), done()], "quiet")
    expect(page).to_have_title("(1) quiet · traceviz")


def test_a_row_has_its_branch_its_parent_and_its_wait(visit, start_server, tmp_path):
    fork, now = claude.SESSION.replace("0a1b", "ffff"), datetime.now(UTC)
    stopped = [claude.user("Mend the cart"), claude.user("[Request interrupted by user]")]
    claude.write(tmp_path / f"{claude.SESSION}.jsonl", stopped)
    facts = {"gitBranch": "drip-lines", "forkedFrom": {"sessionId": claude.SESSION}}
    asks = [claude.user("Plan it", **facts), claude.assistant(claude.use("t", "ExitPlanMode"))]
    claude.write(tmp_path / f"{fork}.jsonl", asks, session=fork, start=now)
    page = visit(start_server("serve", tmp_path).url).page
    expect(page.locator("td .status")).to_have_text(["waiting", "cancelled"])
    assert serious_violations(page) == []
    page.get_by_role("searchbox").fill("drip-li")
    expect(page.locator("td.project")).to_have_text(["shop drip-lines"])
    page.get_by_role("link", name="parent", exact=True).click()
    expect(page).to_have_url(re.compile(f"#/trace/{claude.SESSION}"))


def test_time_passes_with_no_line_written(visit, start_server, tmp_path):
    viewer = visit(start_server("serve", tmp_path, "--silent-after", "2s").url)
    page = viewer.page
    expect(viewer.blank).to_contain_text("No traces yet")
    append(tmp_path / "A" / "trace.jsonl", [prompt(), call("1")], "A")
    expect(page).to_have_title("(1) traceviz")
    expect(page.get_by_role("definition").last).to_have_text("not recorded")
    expect(page.locator("td .status")).to_have_text("silent")
    age = page.locator("td.age")
    expect(age).not_to_have_text(age.text_content())


def test_the_feed_its_tabs_and_its_links(visit, start_server, tmp_path):
    task = call("task", name="Task", kind="other", rawInput={"description": "Find callers"})
    many = (sh(f"echo {n}") for n in range(210))
    subagent = [task, under("task", say("Two")), 3, result("task")]
    write(tmp_path, "A", turn(*many, sh("make", "<i>No rule</i>", 2), subagent))
    page = visit(start_server("serve", tmp_path).url).page
    page.get_by_role("button", name="Activity").click()
    entries = page.get_by_role("tabpanel").get_by_role("listitem")
    expect(entries).to_have_count(200)
    expect(entries.first).to_contain_text("Turn 1 completed")
    page.get_by_role("tab", name="Subagents").click()
    expect(entries).to_contain_text(["stopped: Find callers 5.0 s", "started: Find callers"])
    assert page.url.endswith("#/?tab=subagents&feed=1")
    page.keyboard.press("ArrowLeft")
    expect(entries).to_contain_text(["A make: <i>No rule</i> failed"])
    entries.first.click()
    expect(page.locator(".item.selected")).to_contain_text("make")
    page.go_back()
    expect(page.get_by_role("tab", selected=True)).to_have_text("Tool failures")


def test_the_feed_holds_still_while_it_is_in_use(visit, start_server, tmp_path):
    path = write(tmp_path, "A", turn())
    page = visit(f"{start_server('serve', tmp_path).url}/#/?feed=1").page
    entries = page.get_by_role("tabpanel").get_by_role("link")
    expect(entries.first).to_contain_text("Turn 1 completed")
    page.get_by_role("tab", name="All").press("Tab")
    entries.first.focus()
    append(path, turn(), "A")
    expect(page.get_by_text("Paused")).to_be_visible()
    expect(entries.first).to_contain_text("Turn 1 completed")
    page.keyboard.press("/")
    expect(entries.first).to_contain_text("Turn 2 completed")
    expect(page.get_by_text("Paused")).to_be_hidden()


def test_the_feed_takes_room_only_while_something_is_running(visit, start_server, tmp_path):
    path = write(tmp_path, "A", turn())
    page = visit(start_server("serve", tmp_path).url).page
    feed = page.get_by_role("region", name="Activity")
    expect(page.locator("td .status")).to_have_text("completed")
    expect(feed).to_be_hidden()
    append(path, [prompt(), call("1")], "A")
    expect(feed).to_be_visible()
    page.mouse.move(0, 0)
    append(path, [result("1"), done()], "A")
    expect(feed).to_be_hidden()


def test_the_feed_gives_a_call_s_outcome_even_while_paused(visit, start_server, tmp_path):
    append(tmp_path / "old" / "trace.jsonl", [prompt(), call("1", "make old")], "old", LONG_AGO)
    os.utime(tmp_path / "old" / "trace.jsonl", (0, LONG_AGO.timestamp()))
    path = write(tmp_path, "A", [prompt(), call("1", "make one"), call("2", "make two")])
    page = visit(start_server("serve", tmp_path).url).page
    entries = page.get_by_role("tabpanel").get_by_role("link")
    expect(entries.filter(has_text="make one")).to_contain_text("running")
    append(path, [result("1")], "A")
    expect(entries.filter(has_text="make one")).not_to_contain_text("running")
    page.get_by_role("tab", name="All").press("Tab")
    entries.first.focus()
    append(path, [result("2", "no rule", "failed"), done()], "A")
    expect(entries.filter(has_text="make two")).to_contain_text("failed")
    expect(page.get_by_text("Paused")).to_be_visible()
    expect(entries.first).to_contain_text("make one")
    expect(entries.filter(has_text="make old")).to_contain_text("unfinished")


def test_a_silent_run_s_page_says_since_when_and_on_which_call(visit, start_server, tmp_path):
    path = write(tmp_path, "quiet", [prompt(), call("1", "make <b>all</b>")])
    server = start_server("serve", tmp_path)
    viewer = visit(server.url, viewport=PHONE)
    page = viewer.page
    page.locator("td .name").click()
    since = server.get("/api/v1/overview").json()["attention"][0]["attention"]["since"]
    notice = page.locator(".silence")
    expect(notice).to_have_text(re.compile(f"Silent since .*{since[11:16]}.*make <b>all</b>"))
    expect(viewer.status).to_have_text("silent")
    assert serious_violations(page) == []
    header = page.locator(".summary").bounding_box()
    notice.get_by_role("link").click()
    expect(page.locator(".item.selected")).to_contain_text("make <b>all</b>")
    append(path, [say("Still here")], "quiet")
    expect(notice).to_be_hidden()
    expect(viewer.status).to_have_text("running")
    assert page.locator(".summary").bounding_box() == header


@pytest.mark.parametrize("address", ["#/", "#/usage?by=run", "#/lessons", "compare?a=A&b=B"])
def test_a_phone_shows_every_page_whole(visit, start_server, tmp_path, address):
    for name in "AB":
        write(tmp_path, name, turn(stuck_rounds(8, took=1), asked="Mend_" + "the_cart_" * 12))
    page = visit(f"{start_server('serve', tmp_path).url}/{address}", viewport=PHONE).page
    expect(page.locator("td, .answer > *").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_phone_has_room_for_a_run_s_title(open_trace):
    page = open_trace(turn(asked="Mend the checkout tests"), viewport=PHONE).page
    title = page.get_by_role("heading", level=1).get_by_text("Mend the checkout tests")
    assert title.evaluate("it => it.clientWidth > 0 && it.scrollWidth === it.clientWidth")
