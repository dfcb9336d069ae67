"""An open page whose server, which asks for a token, is restarted."""

import pytest
from playwright.sync_api import expect

from tests.support.lines import append, done, prompt


@pytest.fixture
def trace(private_home):
    return append(private_home / ".traceviz/issues/A/trace.jsonl", [prompt("First"), done()], "A")


@pytest.mark.parametrize("command", [["serve"], ["view", "--last"]])
def test_the_page_carries_on(visit, start_server, trace, command):
    server = start_server(*command)
    page = visit(server.link.partition("#")[0] + "#/trace/A").loaded().page
    server.stop()
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    append(trace, [prompt("Written meanwhile")], "A")
    again = start_server(*command, port=server.port)
    expect(page.get_by_text("Written meanwhile").first).to_be_visible()
    expect(page.get_by_text("Reconnecting")).to_be_hidden()
    assert again.get("/api/v1/tickets").status_code == 401


def test_a_page_whose_token_is_no_longer_valid_says_so(visit, start_server, trace):
    server = start_server("serve")
    page = visit(server.link).page
    expect(page.get_by_role("link", name="First")).to_be_visible()
    server.stop()
    again = start_server("serve", "--token", "another", port=server.port)
    banner = page.locator("#connection")
    expect(banner).to_contain_text("token is no longer valid")
    other_tab = page.context.new_page()
    other_tab.goto(again.link)
    other_tab.close()
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(banner).to_be_hidden()
