"""Reading a run while it grows: nothing moves, and nothing arrives unseen."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.browser.runs import ran, rounds, steps, turn
from tests.support.lines import append, call, done, encode, prompt, say, under
from tests.support.processes import eventually

TOPS = """(scroller) => [...scroller.querySelectorAll(".line, .work-line")]
  .map((it) => Math.round(it.getBoundingClientRect().top))
  .filter((top) => top > 0 && top < innerHeight)"""
ESSAY = "\n\n".join(f"Paragraph {n}" for n in range(60))


def live(*updates):
    return encode(updates, start=datetime.now(UTC))


def tops(viewer):
    """Where each row is in the window, once all is still."""
    viewer.on_screen()
    return viewer.timeline.evaluate(TOPS)


def test_a_conversation_follows_the_turn_under_way(serve_trace):
    viewer = serve_trace(live(*turn(say(ESSAY)), prompt("Next"), say("Looking"), call("a", "ls")))
    expect(viewer.row("Turn 2").get_by_text("running")).to_be_visible()
    expect(viewer.work).to_contain_text("1 call running")
    append(viewer.path, [*ran("pwd"), *ran("date")])
    expect(viewer.commands).to_have_text(["date"])
    append(viewer.path, [say("All done"), done()])
    expect(viewer.work).to_have_text([re.compile("^2 commands, 1 unfinished call")])
    expect(viewer.messages.last).to_have_text("All done")
    expect(viewer.messages.last).to_be_in_viewport()
    expect(viewer.messages).to_have_count(4)


def test_a_message_that_is_being_read_is_not_folded_away(serve_trace):
    viewer = serve_trace(live(*turn(), prompt(), say(ESSAY)))
    expect(viewer.page.get_by_text("Paragraph 59")).to_be_in_viewport()
    viewer.wheel(-500)
    paragraph = viewer.page.get_by_text("Paragraph 30")
    before = paragraph.bounding_box()
    append(viewer.path, [*ran("ls"), say("Done"), done()])
    expect(viewer.pill).to_contain_text("3 new updates")
    assert paragraph.bounding_box() == before


def test_a_second_turn_leaves_the_reader_in_the_log(serve_trace):
    viewer = serve_trace(live(*turn(*ran("ls"))))
    append(viewer.path, turn(*ran("pwd")))
    expect(viewer.commands).to_have_text(["ls", "pwd"])


@pytest.mark.parametrize("shown", ["log", "conversation"])
def test_the_events_of_an_earlier_subagent_are_counted(serve_trace, shown):
    second = [under("b", update) for update in steps(0, 100)]
    viewer = serve_trace(
        live(prompt(), call("a", "one"), call("b", "two"), *second), f"tab={shown}"
    )
    if shown == "conversation":
        viewer.work.click()
        viewer.press("G")
    expect(viewer.row("step 99")).to_be_in_viewport()
    append(viewer.path, [*(under("a", it) for it in steps(200, 203)), under("b", call("z", "z9"))])
    expect(viewer.row("z9")).to_be_in_viewport()
    expect(viewer.pill).to_have_text("↑ 3 new updates")
    viewer.pill.click()
    expect(viewer.row("step 200")).to_be_in_viewport()
    expect(viewer.pill).to_be_hidden()


def test_a_finding_does_not_make_the_open_list_taller(serve_trace):
    viewer = serve_trace(live(prompt(), *rounds(0, 6), *steps(0, 100)))
    expect(viewer.findings.first).to_be_visible()
    count = viewer.findings.count()
    viewer.wheel(-600)
    before = tops(viewer)
    append(viewer.path, ran("git push --force origin main"))
    expect(viewer.findings).to_have_count(count + 1)
    assert tops(viewer) == before


@pytest.mark.parametrize("shown", ["log", "conversation"])
def test_a_finding_for_rows_on_the_screen_waits_until_the_reader_moves_on(serve_trace, shown):
    said = say(ESSAY, kind="user_message_chunk") | {"traceviz": {"origin": "queued"}}
    others = [update for n in range(30) for update in (prompt("Hi", "s2"), done("s2"))]
    viewer = serve_trace(live(prompt(), said, *rounds(0, 2), *others), f"tab={shown}")
    viewer.press("g")
    if shown == "conversation":
        viewer.work.scroll_into_view_if_needed()
        viewer.wheel(200)
    before = tops(viewer)
    append(viewer.path, rounds(2, 6))
    expect(viewer.headline).to_contain_text("warning")
    marks = viewer.loops if shown == "log" else viewer.placed_findings
    expect(marks).to_have_count(0)
    if shown == "conversation":
        assert tops(viewer) == before

    def shows_after_leaving():
        for key in "Gg":  # It is placed at the first drawing while the reader is away.
            viewer.press(key)
            viewer.on_screen()
        return marks.count()

    eventually(shows_after_leaving)
    expect(marks.first).to_contain_text("Loop")
