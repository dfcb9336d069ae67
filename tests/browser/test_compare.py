"""The page that sets two traces side by side."""

from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.browser.chromium import PHONE
from tests.support.lines import append, call, done, prompt, result

HOSTILE = "<img src=x onerror=alert(1)>" + "w" * 200


def two_runs(folder):
    fine = [call("1", "ls"), result("1"), call("2", "make"), result("2")]
    loop = fine[:2]
    for number in range(3, 12):
        loop += [call(f"{number}", HOSTILE), result(f"{number}", HOSTILE, "failed")]
    return (
        append(folder / "fine" / "trace.jsonl", [prompt(), *fine, done()], "fine"),
        append(folder / "a%26b%20%2B" / "trace.jsonl", [prompt(HOSTILE), *loop, done()], "a&b +"),
    )


def test_from_the_list_to_the_comparison_to_an_event(visit, start_server, tmp_path):
    two_runs(tmp_path)
    page = visit(start_server("serve", tmp_path).url).page
    page.get_by_label("Compare fine").check()
    page.get_by_label("Compare a&b +").check()
    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_role("row", name="Tool calls")).to_have_text("Tool calls 2 10 +8")
    expect(page.get_by_role("region", name="Only in B")).to_contain_text("Critical: loop")
    page.get_by_role("link", name="Swap A and B").click()
    expect(page.get_by_role("region", name="Only in A")).to_contain_text("<img src=x")
    parting = page.get_by_role("region", name="Where they part")
    expect(parting).to_contain_text("at action 2")
    parting.get_by_role("link").first.click()
    expect(page).to_have_title("a&b + · traceviz")
    assert page.url.endswith("#/trace/a%26b%20%2B?event=3")


def test_behind_a_token_in_both_themes_and_on_a_phone(visit, start_server, tmp_path):
    server = start_server("compare", *two_runs(tmp_path), "--view", "--token", "secret")
    page = visit(server.link).page
    expect(page).to_have_title("fine and a&b + · traceviz")
    page.wait_for_load_state()
    assert "secret" not in page.url
    assert serious_violations(page) == []
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE)
    assert serious_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
