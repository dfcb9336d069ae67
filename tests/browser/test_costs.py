from playwright.sync_api import expect

from tests.support.lines import call, done, prompt, result
from tests.support.spending import charged, request


def test_the_header_each_turn_and_a_finding_show_their_cost(open_trace):
    rounds = [(call(f"c{it}"), request(), result(f"c{it}", "No", "failed")) for it in range(6)]
    second = prompt(), request(), request(5, "odd"), done()
    viewer = open_trace([prompt(), *sum(rounds, ()), done(), *second], "tab=log")
    figure = viewer.page.locator('[data-figure="cost"]')
    expect(figure).to_contain_text("~$0.70+")
    assert "No price for 5 tokens" in figure.get_attribute("title")
    expect(viewer.page.locator(".totals", has_text="600,000 tokens")).to_contain_text("~$0.60")
    expect(viewer.page.locator(".totals", has_text="100,005 tokens")).to_contain_text("~$0.10+")
    expect(viewer.findings.first).to_contain_text("(~$0.60) lost")
    viewer.press("l")
    expect(viewer.work).to_contain_text(", ~$0.60")
    expect(viewer.row("Turn 2")).to_contain_text("~$0.10+")


def test_a_recorded_cost_is_not_marked_as_an_estimate(open_trace):
    viewer = open_trace([prompt(), request(), charged(2), done()])
    expect(viewer.page.locator('[data-figure="cost"] b')).to_have_text("2.00 USD")
    expect(viewer.page.locator(".totals")).to_contain_text("tokens · $2.00")
