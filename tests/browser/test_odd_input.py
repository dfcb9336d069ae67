"""Text that is hostile, broken or merely not English."""

import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.browser.runs import ran, turn
from tests.support.lines import START, done, edit, encode, line, notify, prompt, say, think

MARKUP = "<img src=x onerror=alert(1)></script><!--<script>"


def test_markup_in_any_field_stays_text(open_trace):
    links = "\n\n[a](javascript:alert(1)) ![b](https://example.org/b.png)"
    viewer = open_trace(
        [
            prompt(MARKUP, traceviz={"version": 1, "title": MARKUP, "model": MARKUP}),
            say(MARKUP + links),
            think(MARKUP),
            *ran(MARKUP, MARKUP, "failed", name=MARKUP, rawInput={MARKUP: MARKUP}),
            edit("e", MARKUP, MARKUP, MARKUP + "!"),
            notify("plan", entries=[{"content": MARKUP, "status": "pending"}]),
            line(MARKUP, MARKUP),
            line("stderr", MARKUP),
            done(),
        ],
        view=f"runtime=1&q={quote(MARKUP)}",
        issue=MARKUP,
    )
    names = f"{MARKUP} {MARKUP} {START:%Y-%m-%d} · {MARKUP}"
    expect(viewer.page.locator(".names")).to_have_text(names)
    rows = viewer.rows.filter(has_text=MARKUP)
    expect(rows).to_have_count(8)
    for row in rows.all():
        row.locator(".head").click()
        expect(row.locator(".body")).to_contain_text(MARKUP)
    expect(viewer.panels).to_contain_text(MARKUP)
    expect(viewer.page.locator("#app :is(img, script, [href^=javascript])")).to_have_count(0)


@pytest.mark.parametrize("issue", ["ENG/1 100%?#", "задача-七"])
def test_any_id_opens(open_trace, issue):
    viewer = open_trace(turn(*ran("ls", "listed")), issue=issue)
    # Another test's run may have gone silent by now, and then the title begins with a count.
    expect(viewer.page).to_have_title(re.compile(rf"^(\(\d+\) )?{re.escape(issue)} · traceviz$"))
    expect(viewer.open("ls")).to_contain_text("listed")


def test_terminal_colours_show_and_other_codes_do_not(open_trace):
    viewer = open_trace(turn(*ran("make", "10%\r100%\n\x1b[2K\x1b[1A\x1b[31mred\x1b[0m\0 plain")))
    output = viewer.open("make").locator(".terminal")
    assert output.locator("pre").text_content() == "100%\nred plain"
    expect(output.get_by_text("red", exact=True)).to_have_css("color", "rgb(189, 37, 37)")
    output.get_by_role("button", name="Copy").click()
    expect(viewer.toast).to_have_text("Copied")
    assert viewer.clipboard() == "100%\nred plain"


def test_split_emoji_rejoin_and_a_line_separator_ends_no_line(open_trace):
    viewer = open_trace(turn(say("a \ud83d"), say("\ude00 b\u2028c \ud83d")))
    expect(viewer.row("Reply")).to_contain_text("a 😀 b c \ufffd")
    expect(viewer.open("Reply")).to_contain_text("a 😀 b c \ufffd")
    expect(viewer.losses).to_be_hidden()


def test_chinese_and_hebrew_are_found_and_run_the_right_way(open_trace):
    viewer = open_trace(
        turn(think("我们需要修复购物车总价的错误"), say("הפונקציה cart_total שבורה"))
    )
    viewer.search("购物车")
    expect(viewer.selected.locator(".body mark")).to_have_text("购物车")
    expect(viewer.row("cart_total").locator(".what")).to_have_css("direction", "rtl")
    viewer.search("הפונקציה cart")
    mark = viewer.selected.locator(".body mark")
    expect(mark).to_have_text("הפונקציה cart")
    first, paragraph = mark.bounding_box(), viewer.selected.locator(".prose p").bounding_box()
    assert first["x"] > paragraph["x"] + paragraph["width"] / 2


def test_an_unknown_line_shows_and_harms_nothing(open_trace):
    viewer = open_trace(turn(line("telemetry", {"cpu": 3}), *ran("ls", novel=True)))
    expect(viewer.names).to_have_text(["Turn 1", "Prompt", "Unknown", "Bash", "Turn completed"])
    expect(viewer.open("telemetry")).to_contain_text('"cpu": 3')


def test_bad_lines_are_counted_and_named(open_trace):
    viewer = open_trace(encode([prompt()]) + b'{"type":\nnonsense\n' + encode([say("Hi"), done()]))
    expect(viewer.losses).to_contain_text("2 unreadable lines skipped, first at line 2")
    viewer.losses.locator("summary").click()
    expect(viewer.losses.get_by_role("listitem").last).to_contain_text("line 3")
    expect(viewer.row("Hi")).to_be_visible()
