"""Opened rows."""

from playwright.sync_api import expect

from tests.browser.runs import PIXEL, RETRIED, ran, turn
from tests.support.lines import call, notify, result, say

LONG = "\n".join(f"line {n}" for n in range(500))


def test_a_message_is_markdown_with_highlighted_code(open_trace):
    text = "## Plan\n\n- **one**\n\n```python\ndef f(): pass\n```\n\n[docs](https://example.org)"
    body = open_trace(turn(say(text))).open("Reply")
    expect(body.get_by_role("heading")).to_have_text("Plan")
    expect(body.locator("li strong")).to_have_text("one")
    expect(body.locator(".keyword")).to_have_text(["def", "pass"])
    expect(body.get_by_role("link")).to_have_attribute("href", "https://example.org")


def test_edits_commands_and_plans_have_their_own_forms(open_trace):
    viewer = open_trace(RETRIED, "tab=log")
    diff = viewer.open("Edit").locator(".diff pre")
    expect(diff.locator("del").last).to_contain_text("return [share] * parts")
    expect(diff.locator("ins")).to_have_count(2)
    expect(viewer.open("AssertionError")).to_contain_text("Output, exit code 1")
    plan = viewer.open("1 of 4 done")
    expect(plan.get_by_role("listitem")).to_have_count(4)
    expect(plan.get_by_role("img", name="to do")).to_have_count(2)


def test_small_input_is_a_line_and_nested_input_is_json(open_trace):
    small = ran("ls", rawInput={"command": "ls", "description": "List files"})
    nested = ran("b", name="Lookup", rawInput={"where": {"ids": [1]}})
    viewer = open_trace(turn(*small, *nested))
    body = viewer.open("Bash")
    expect(body.get_by_role("definition")).to_have_text("List files")
    expect(body.locator("section")).to_have_count(2)
    assert '\n    "ids": [\n' in viewer.open("Lookup").locator("pre").first.inner_text()


def test_an_embedded_image_is_shown(open_trace):
    image = {"type": "image", "mimeType": "image/png", "data": PIXEL}
    body = open_trace(turn(notify("agent_message_chunk", content=image))).open("Reply")
    expect(body.get_by_role("img")).to_have_js_property("naturalWidth", 1)


def test_a_long_output_shows_its_ends_and_all_of_it_can_be_had(open_trace):
    viewer = open_trace(turn(*ran("seq", LONG)))
    body = viewer.open("seq")
    for text in ("line 0", "440 lines not shown", "line 499"):
        expect(body).to_contain_text(text)
    expect(body).not_to_contain_text("line 250")
    body.get_by_role("button", name="Copy", exact=True).last.click()
    expect(viewer.toast).to_have_text("Copied")
    assert viewer.clipboard() == LONG
    body.locator("pre").last.select_text()
    body.get_by_role("button", name="Show all").click()
    expect(body).to_contain_text("line 250")


def test_a_30_mb_output_opens_in_part_and_can_be_saved(open_trace):
    output = "first\n" + ("x" * 99 + "\n") * 300_000 + "last"
    viewer = open_trace(turn(call("a", "dump"), result("a", output)))
    body = viewer.open("dump")
    expect(body).to_contain_text("299,942 lines not shown")
    expect(body.get_by_role("button", name="Show more")).to_be_visible()
    with viewer.page.expect_download() as download:
        body.get_by_role("button", name="Save as a file").click()
    is_whole = download.value.path().read_text() == output
    assert is_whole


def test_any_event_shows_its_raw_lines(open_trace):
    viewer = open_trace(turn(*ran("ls")))
    body = viewer.open("ls")
    body.get_by_role("button", name="Raw lines").click()
    expect(body).to_contain_text('"sessionUpdate":"tool_call_update"')
    body.get_by_role("button", name="Raw lines").click()
    expect(body).not_to_contain_text("sessionUpdate")
    viewer.button("Raw lines of turn 1").click()
    expect(viewer.row("Turn 1")).to_contain_text('"type":"turn_started"')


def test_a_refused_copy_leaves_the_readers_next_copy_alone(serve_trace):
    viewer = serve_trace(turn(*ran("make", "what the button copies")))
    body = viewer.open("make")
    # As on a plain HTTP page beyond loopback, in a browser that refuses the older way too.
    viewer.page.evaluate("""() => {
      Object.defineProperty(navigator, "clipboard", { value: undefined, configurable: true });
      document.execCommand = () => false;
      new MutationObserver(() => (document.body.dataset.told ||= toast.textContent))
        .observe((window.toast = document.querySelector(".toast")), { childList: true });
    }""")
    body.get_by_role("button", name="Copy", exact=True).last.click()
    told = "That did not work: the browser refused the clipboard"
    expect(viewer.page.locator("body")).to_have_attribute("data-told", told)
    viewer.page.evaluate("delete navigator.clipboard")
    viewer.page.locator('[data-part="identifier"]').select_text()
    viewer.press("ControlOrMeta+c")
    assert viewer.clipboard() == viewer.path.parent.name
