"""Recorded hunks, moves, and the files that shell commands changed."""

from playwright.sync_api import expect

from tests.browser.runs import ran, turn
from tests.support.lines import edit

NUMBERS = "lines => lines.map(it => `${it.dataset.old}/${it.dataset.new}`)"


def with_hunk(update, signs, **fields):
    hunks = [{"signs": signs, "oldStart": 40, "newStart": 50}]
    return update | {"traceviz": {"diffs": [{"hunks": hunks, **fields}]}}


def test_a_recorded_hunk_has_its_line_numbers_and_a_move_both_names(open_trace):
    moved = with_hunk(edit("e", "new.py", "a\nb\nc", "a\nB\nc"), " -+ ", oldPath="old.py")
    viewer = open_trace(turn(moved))
    body = viewer.open("old.py → new.py")
    expect(body.locator(".caption")).to_contain_text("old.py → new.py (moved)")
    assert body.locator("[data-old]").evaluate_all(NUMBERS) == ["40/50", "41/", "/51", "42/52"]


def test_a_long_hunk_is_numbered_to_its_end_whether_cut_or_whole(open_trace):
    added = "".join(f"line {n}\n" for n in range(300))
    viewer = open_trace(turn(with_hunk(edit("e", "a.py", "x", f"x\n{added}"), " " + "+" * 300)))
    lines = viewer.open("a.py").locator("ins[data-new]")
    expect(lines.last).to_have_attribute("data-new", "350")
    viewer.button("Show all").click()
    expect(lines).to_have_count(300)
    expect(lines.last).to_have_attribute("data-new", "350")


def test_the_files_panel_follows_moves_and_lists_what_commands_changed(open_trace):
    commands = "git mv /a.py /b.py", "mv /b.py /c.py", "sed -i s/x/y/ /d.py", "make"
    failed = ran("rm /kept.py", "denied", "failed")
    updates = [update for command in commands for update in ran(command)]
    viewer = open_trace(turn(edit("e", "/a.py", "x", "y"), *updates, *failed))
    files = viewer.page.locator('[data-part="files"]').get_by_role("button")
    expect(files).to_have_text(
        ["/c.py+1 −1moved from /a.py · 2 by shell command", "/d.py1 changeby shell command"]
    )
    expect(viewer.panels.get_by_text("may be incomplete")).to_be_visible()
    viewer.page.evaluate("location.hash += '?file=/c.py'")
    expect(viewer.commands).to_have_text(["/a.py", *commands[:2]])


def test_the_list_is_not_doubted_where_no_program_ran(open_trace):
    viewer = open_trace(turn(edit("e", "/a.py", "x", "y"), *ran("ls")))
    expect(viewer.panels).to_contain_text("/a.py")
    expect(viewer.panels.get_by_text("may be incomplete")).to_be_hidden()
