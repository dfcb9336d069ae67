"""What only a server can do: traces that grow, change or vanish, and lost connections."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.browser.runs import long_run, ran, steps, turn
from tests.support.lines import append, call, done, encode, prompt, result, say


def under_way(*updates):
    return encode([prompt(), *updates], start=datetime.now(UTC))


def selected_text(viewer):
    return viewer.page.evaluate("getSelection().toString()")


def test_rows_appear_and_change_in_place(serve_trace):
    viewer = serve_trace(under_way(call("a", "make")))
    expect(viewer.status).to_have_text("running")
    body = viewer.open("make")
    expect(body).to_contain_text("No output yet.")
    append(viewer.path, [result("a", "built"), say("All ")])
    expect(body).to_contain_text("built")
    append(viewer.path, [say("done"), done()])
    expect(viewer.row("Reply")).to_contain_text("All done")
    expect(viewer.status).to_have_text("completed")


@pytest.mark.parametrize(("view", "away"), [("", -1), ("newest=1", 1)])
def test_it_follows_until_the_reader_leaves_and_then_nothing_moves(serve_trace, view, away):
    viewer = serve_trace(under_way(*steps(0, 200)), view)
    expect(viewer.row("step 199")).to_be_in_viewport()
    append(viewer.path, steps(200, 205))
    expect(viewer.row("step 204")).to_be_in_viewport()
    viewer.wheel(600 * away)
    body = viewer.open("step 170")
    body.locator("pre").first.select_text()
    before = viewer.on_screen()
    append(viewer.path, steps(205, 305))
    expect(viewer.pill).to_contain_text("100 new updates")
    assert viewer.on_screen() == before
    assert selected_text(viewer) == "step 170"
    viewer.pill.click()
    expect(viewer.row("step 304")).to_be_in_viewport()
    expect(viewer.pill).to_be_hidden()
    append(viewer.path, steps(305, 306))
    expect(viewer.row("step 305")).to_be_in_viewport()


def test_selected_text_outlasts_a_change_to_its_own_row(serve_trace):
    viewer = serve_trace(under_way(say("First half")))
    body = viewer.open("Reply")
    body.locator(".prose p").select_text()
    append(viewer.path, [say(", second half"), done()])
    expect(viewer.row("Turn completed")).to_be_visible()
    assert selected_text(viewer).strip() == "First half"
    viewer.status.click()
    expect(body).to_contain_text("First half, second half")


def test_the_pill_and_the_search_count_only_what_passes(serve_trace):
    viewer = serve_trace(under_way(*steps(0, 100)), "kind=tool_call&q=needle")
    viewer.wheel(-600)
    append(viewer.path, [say("chat"), *ran("grep needle")])
    expect(viewer.pill).to_have_text("↓ 1 new update")
    expect(viewer.matches).to_have_text("1 match")


def test_a_torn_line_and_a_split_character_cost_no_good_line(serve_trace):
    data = encode([say("总价"), done()], start=datetime.now(UTC))
    cut = data.index("总".encode()) + 1
    viewer = serve_trace(under_way() + b'{"type":"turn_\n' + data[:cut])
    with viewer.path.open("ab") as file:
        file.write(data[cut:])
    expect(viewer.names).to_have_text(["Turn 1", "Prompt", "Reply", "Turn completed"])
    expect(viewer.row("Reply")).to_contain_text("总价")
    expect(viewer.losses).to_contain_text("1 unreadable line skipped, first at line 2")


def test_a_restarted_server_is_found_with_no_row_lost_or_doubled(visit, start_server, tmp_path):
    path = append(tmp_path / "T-1" / "trace.jsonl", [prompt(), *steps(0, 80)])
    first = start_server(path)
    viewer = visit(f"{first.link}?q=step&only=1").loaded()
    expect(viewer.matches).to_have_text("80 matches")
    viewer.on_screen()
    viewer.wheel(-600)
    first.process.kill()
    banner = viewer.page.get_by_text("Disconnected")
    expect(banner).to_be_visible()
    viewer.row("step 40").click()
    expect(viewer.selected).to_contain_text("could not be loaded")
    before = viewer.on_screen()[0]
    append(path, steps(80, 85))
    start_server(path, port=first.port)
    expect(banner).to_be_hidden()
    expect(viewer.selected).to_contain_text("Output")
    expect(viewer.commands).to_have_text([f"step {n}" for n in range(85)])
    expect(viewer.pill).to_contain_text("5 new updates")
    assert viewer.on_screen()[0] == before


def test_a_trace_that_is_replaced_deleted_and_written_again(serve_trace):
    viewer = serve_trace(long_run(300), "event=250")
    replacement = viewer.path.with_name("next")
    replacement.write_bytes(encode(turn(*ran("second"))))
    replacement.replace(viewer.path)
    expect(viewer.commands).to_have_text(["second"])
    viewer.path.unlink()
    expect(viewer.status).to_have_text("deleted")
    viewer.row("second").click()
    expect(viewer.selected).to_contain_text("The trace was deleted")
    append(viewer.path, turn(*ran("third", "its output")))
    expect(viewer.row("third")).to_contain_text("its output")
    expect(viewer.losses).to_be_hidden()


def test_a_trace_that_is_missing_then_empty_then_written(visit, server, folder):
    viewer = visit(f"{server.url}/#/trace/LATER")
    expect(viewer.blank).to_contain_text("No such trace")
    viewer.press("j", "e", "p")
    path = append(folder / "LATER" / "trace.jsonl", [])
    expect(viewer.blank).to_contain_text("No events yet")
    viewer.press("j", "e", "n", "G", "Enter")
    append(path, [prompt("Begin")])
    expect(viewer.row("Begin")).to_be_visible()


def test_a_file_that_is_no_trace_names_the_cause(serve_trace):
    viewer = serve_trace(b"\x00\x01\x02\xff\n" * 50)
    expect(viewer.status).to_have_text("unreadable")
    expect(viewer.blank).to_contain_text("This file cannot be shown")
    expect(viewer.blank).to_contain_text("binary")


def test_a_search_can_be_stopped_and_begun_again(serve_trace):
    viewer = serve_trace(long_run(5))
    held = []
    viewer.page.route("**/page/search*", lambda route: held.append(route), times=1)
    with viewer.page.expect_request("**/page/search*"):
        viewer.page.get_by_role("searchbox").fill("step")
    expect(viewer.matches).to_have_text("0 matches · searching")
    with viewer.page.expect_event("requestfailed"):
        viewer.button("Stop").click()
    expect(viewer.matches).to_have_text("0 matches · stopped")
    viewer.search("step")
    expect(viewer.matches).to_have_text("1 of 5")


def test_hits_show_while_the_search_goes_on(serve_trace):
    viewer = serve_trace(long_run(5))
    viewer.page.evaluate(
        """() => {
          const real = fetch;
          const unending = new ReadableStream({
            start: (stream) => stream.enqueue(new TextEncoder().encode('{"hits":[2,3]}\\n{"hi')),
          });
          window.fetch = async (url, ...rest) =>
            url.includes("search") ? new Response(unending) : real(url, ...rest);
        }"""
    )
    viewer.search("step")
    expect(viewer.matches).to_have_text("1 of 2 · searching")
    viewer.press("Escape")
    expect(viewer.matches).to_have_text("1 of 2 · stopped")
