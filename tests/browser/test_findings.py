import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.browser.chromium import PHONE
from tests.browser.runs import REFUSED, TESTS, long_run, ran, rounds, stuck, turn
from tests.support.lines import append, call, encode, prompt
from traceviz.render.page_data import MAX_FINDINGS


def test_a_finding_says_what_happened_and_leads_there(open_trace):
    viewer = open_trace(stuck())
    expect(viewer.headline).to_contain_text("2 findings 1 critical 1 warning")
    loop, skip = viewer.findings.all()
    expect(loop).to_contain_text(f"Critical Loop {TESTS} failed 40 times")
    expect(skip).to_contain_text("Warning Weakened check")
    expect(loop.get_by_text("Try:")).to_be_hidden()
    loop.get_by_text("Critical").click()
    expect(loop.get_by_text("Try:")).to_be_visible()
    expect(loop.locator("pre")).to_contain_text(REFUSED)
    loop.get_by_role("link", name="Last change").click()
    expect(viewer.selected).to_contain_text("port = 5433")
    loop.get_by_role("link", name="to 82").click()
    expect(viewer.selected).to_contain_text("Event 82")
    viewer.page.go_back()
    expect(viewer.selected).to_contain_text("config/test.ini")


def test_keys_and_the_strip_lead_to_findings(open_trace):
    viewer = open_trace(stuck())
    viewer.press("f")
    expect(viewer.selected).to_contain_text(REFUSED)
    viewer.press("f")
    expect(viewer.selected).to_contain_text("@pytest.mark.skip")
    viewer.press("F")
    expect(viewer.selected).to_contain_text(REFUSED)
    viewer.page.get_by_title("Weakened check (warning)").click()
    expect(viewer.selected).to_contain_text("@pytest.mark.skip")


def test_scores_come_with_their_reasons(open_trace):
    panels = open_trace(stuck()).panels
    health = panels.locator("details", has_text=re.compile(r"Health \d+"))
    expect(health).to_contain_text("4 of 5 measured")
    health.locator("summary").click()
    expect(health.get_by_text("43 of 83 actions succeeded")).to_be_visible()
    expect(health).to_contain_text(re.compile(r"Context headroom\s+not measured\s+the trace does"))
    expect(panels).to_contain_text(re.compile(r"Trend \d+, stuck"))
    expect(panels).to_contain_text(re.compile(r"Health over time: \d+ to \d+, lowest \d+"))
    expect(panels).to_contain_text(re.compile(r"Changes\s*41 files"))
    expect(panels).to_contain_text(re.compile(r"Cost\s*Not recorded"))


def test_a_short_run_is_not_judged(open_trace):
    viewer = open_trace(turn(*ran("ls")))
    expect(viewer.headline).to_have_text("No findings Too little to judge")
    expect(viewer.panels).to_contain_text("Too little to judge")
    viewer.press("f")
    expect(viewer.toast).to_have_text("No findings")


def test_a_healthy_run_keeps_the_screen_for_its_rows(open_trace):
    viewer = open_trace(long_run(100))
    expect(viewer.headline).to_contain_text("No findings")
    expect(viewer.page.get_by_text("Simulated", exact=True)).to_be_hidden()
    assert len(viewer.on_screen()) >= 25


def test_a_simulated_run_says_so(open_trace):
    viewer = open_trace(long_run(3), issue="simulated-stable")
    expect(viewer.page.get_by_role("banner").get_by_text("Simulated", exact=True)).to_be_visible()


def test_markup_in_a_finding_stays_text(open_trace):
    markup = "<img src=x onerror=alert(1)>"
    viewer = open_trace(turn(*rounds(0, 5, f"make '{markup}' `id`", f"Error: {markup}")))
    expect(viewer.findings.first.locator("code").first).to_have_text(f"make '{markup}' 'id'")
    viewer.findings.first.locator("summary").press("Enter")
    expect(viewer.findings.first.locator("pre")).to_contain_text(f"Error: {markup}")
    expect(viewer.loops).to_contain_text(markup)
    expect(viewer.page.locator("img")).to_have_count(0)


def test_hundreds_of_findings_are_bounded(open_trace):
    loops = (
        update
        for n in range(MAX_FINDINGS + 30)
        for update in rounds(4 * n, 4 * n + 4, f"./job-{chr(0x4E00 + n)}")
    )
    viewer = open_trace(turn(*loops))
    expect(viewer.findings).to_have_count(MAX_FINDINGS + 1)
    expect(viewer.findings.last).to_contain_text(re.compile(r"And \d+ more"))
    assert len(viewer.on_screen()) >= 15
    expect(viewer.findings.locator("pre, p")).to_have_count(0)
    total = int(viewer.headline.locator("b").inner_text().split()[0])
    viewer.panels.get_by_role("button", name=f"{total - 3} more").click()
    expect(viewer.panels).to_contain_text(f"And {total - MAX_FINDINGS} more")


def test_findings_update_as_lines_arrive_and_stay_open(serve_trace):
    viewer = serve_trace(encode([prompt(), *rounds(0, 1)], start=datetime.now(UTC)))
    expect(viewer.headline).to_contain_text("No findings")
    top = viewer.timeline.bounding_box()["y"]
    append(viewer.path, rounds(1, 5))
    expect(viewer.headline).to_contain_text("failed 5 times")
    assert viewer.timeline.bounding_box()["y"] == top
    viewer.headline.click()
    viewer.findings.get_by_text("Warning").click()
    append(viewer.path, rounds(5, 9))
    expect(viewer.findings).to_contain_text(f"Critical Loop {TESTS} failed 9 times")
    expect(viewer.findings.get_by_text("Try:")).to_be_visible()
    expect(viewer.findings.locator("summary")).to_be_focused()
    viewer.path.write_bytes(encode(long_run(6)))
    expect(viewer.headline).to_contain_text("No findings")
    expect(viewer.loops).to_have_count(0)


def test_a_call_that_is_still_running_can_be_a_hang(serve_trace):
    start = datetime.now(UTC) - timedelta(minutes=30)
    viewer = serve_trace(encode([prompt(), call("a", "npm install")], start=start))
    expect(viewer.findings).to_contain_text("npm install has not returned")


@pytest.mark.parametrize(
    "options", [{"color_scheme": "light"}, {"color_scheme": "dark"}, {"viewport": PHONE}]
)
def test_it_is_accessible(open_trace, options):
    viewer = open_trace(stuck(), issue=f"simulated-{[*options.values()]}", **options)
    assert serious_violations(viewer.page) == []
    for summary in viewer.page.locator(":is(li, .scores) summary:visible").all():
        summary.click()
    viewer.press("f")
    expect(viewer.selected).to_contain_text("Copy link")
    assert serious_violations(viewer.page) == []
    assert viewer.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
