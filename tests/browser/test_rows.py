"""What a row says, and finding it as it reads."""

import pytest
from playwright.sync_api import expect

from tests.browser.runs import ran, turn
from tests.support.lines import call, done, prompt, result, say, think

REPLY = (
    "The **cart total** uses `round()` as [the guide](https://example.org/money) says,\n"
    "twice.\n\n- one cent\n- is lost in the Straße"
)
DIFF = "@@ -1,2 +1,2 @@\n def __total__(items):\n-    return <a>\n+    return *b*"


@pytest.mark.parametrize("filler", ["", "Some words.\n\n" * 400], ids=["short", "cut"])
def test_a_phrase_is_found_and_marked_as_it_reads(open_trace, filler):
    viewer = open_trace(turn(*ran("ls"), say(f"{filler}{REPLY}\n\n{filler}")))
    for phrase, marked in [
        ("the cart total uses round()", "The cart total uses round()"),
        ("as the guide says, twice. one cent", "as the guide says, twice. one cent"),
        ("**cart total** uses", "cart total uses"),
        ("THE STRASSE", "the Straße"),
    ]:
        viewer.search(phrase)
        expect(viewer.matches).to_have_text("1 of 1")
        marks = viewer.page.locator(".body mark")
        expect(marks.first).to_contain_text(marked[:3])
        expect(marks.first).to_be_in_viewport()
        assert "".join("".join(marks.all_text_contents()).split()) == marked.replace(" ", "")
    viewer.search("carttotal")
    expect(viewer.toast).to_have_text("No matches")


def test_a_pasted_diff_reads_as_typed(open_trace):
    viewer = open_trace([prompt(f"Undo **this** change:\n{DIFF}"), *ran("ls"), done()])
    assert viewer.row("Undo").locator(".what").inner_text() == f"Undo this change:\n{DIFF}"
    body = viewer.open("Undo")
    assert body.locator("pre").inner_text().rstrip() == DIFF
    expect(body.locator("strong")).to_have_text("this")


def test_a_failed_call_says_why(open_trace):
    failed = "Exit code 1\n--- FAIL: TestCart (0s)\n    cart_test.go:9: want 20\nFAIL"
    calls = call("a", "go test"), call("b", "./check")
    ends = result("a", failed, "failed"), result("b", "Exit code 1", "failed")
    viewer = open_trace(turn(*calls, *ends))
    reasons = viewer.page.locator(".head .error")
    expect(reasons).to_have_text(["want 20 (TestCart)", "It gave no output"])


def test_an_empty_reply_has_no_row(open_trace):
    viewer = open_trace(turn(say("\n\n"), think(" "), *ran("ls"), say("Done")))
    expect(viewer.names.filter(has_text="Reply")).to_have_count(1)
    expect(viewer.names.filter(has_text="Thinking")).to_have_count(0)


def test_a_link_to_an_empty_reply_still_leads_to_it(open_trace):
    viewer = open_trace(turn(say("\n\n"), *ran("ls")), "event=2")
    expect(viewer.selected).to_contain_text("Reply")


def test_an_mcp_tool_is_named_before_its_server(open_trace):
    name = "mcp__company-issue-tracker__list_issue_labels"
    viewer = open_trace(turn(call("a", "open", name=name), result("a")))
    label = viewer.row("open").locator(".name")
    expect(label).to_have_text("list_issue_labels")
    assert label.evaluate("(name) => name.scrollWidth <= name.clientWidth")
    expect(viewer.row("open").locator(".server")).to_have_text("company-issue-tracker")
    expect(viewer.panels).to_contain_text("list_issue_labels (company-issue-tracker)")
    viewer.choose("Tool", "list_issue_labels (company-issue-tracker)")
    expect(viewer.commands).to_have_text(["open"])


def test_collapsed_turns_say_what_was_asked(open_trace):
    first, second = prompt("Fix the **cart**"), prompt("Now <b>ship</b> it")
    viewer = open_trace([first, *ran("ls"), done(), 600, second, say("Done"), done()])
    viewer.press("c")
    expect(viewer.rows.locator(".what")).to_have_text(["Fix the cart", "Now <b>ship</b> it"])
    expect(viewer.page.locator(".item .gap")).to_have_count(0)
    viewer.press("c")
    expect(viewer.row("Turn 1").locator(".what")).to_be_empty()
