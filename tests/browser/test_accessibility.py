import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.browser.chromium import PHONE
from tests.browser.runs import RETRIED, ran, turn
from tests.support.lines import say

TALL = {"width": 1366, "height": 2400}


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_open_rows_a_search_and_the_help(open_trace, theme):
    viewer = open_trace(RETRIED, view="tab=log&q=cent&runtime=1", color_scheme=theme, viewport=TALL)
    for text in ("Prompt", "Read", "Edit", "1 of 4 done", "-0.02"):
        viewer.open(text)
    assert serious_violations(viewer.page) == []
    viewer.press("?")
    assert serious_violations(viewer.page) == []


def test_a_phone_with_filters_a_replay_and_wide_content(open_trace):
    table = "| a | b |\n|---|--:|\n| [link](https://example.org) | " + "wide" * 60 + " |"
    updates = turn(say(table), *ran("seq", "line\n" * 200, "failed"))
    viewer = open_trace(updates, view="from=0&event=2", viewport=PHONE)
    expect(viewer.page.get_by_role("table")).to_be_visible()
    viewer.open("seq")
    viewer.button("Filters").click()
    viewer.button("Replay").click()
    assert serious_violations(viewer.page) == []
