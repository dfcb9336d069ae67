"""The sliding window: a long trace must scroll as if all of it were in the page."""

from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.browser.runs import long_run, ran, steps, turn
from tests.support.lines import say


@pytest.mark.parametrize("direction", [1, -1])
def test_the_wheel_moves_rows_by_exactly_its_distance(open_trace, direction):
    updates = []
    for n in range(300):
        updates += *ran(f"step {n}"), say(f"reply {n} " + "word " * (n % 3 * 20))
    viewer = open_trace(turn(*updates), view="event=300")
    expect(viewer.selected.locator(".footer")).to_be_visible()
    expect(viewer.rows.nth(120)).to_be_attached()
    screens = [viewer.on_screen(), *(viewer.wheel(400 * direction) for _ in range(9))]
    for before, after in pairwise(map(dict, screens)):
        moves = {before[text] - after[text] for text in before.keys() & after.keys()}
        assert moves
        assert all(abs(move - 400 * direction) <= 1 for move in moves)


def test_the_position_bar_reaches_both_ends_with_few_elements(open_trace):
    viewer = open_trace(long_run(10_000))
    bar = viewer.page.get_by_role("scrollbar")
    viewer.drag(bar, (0.5, 0.01), (0.5, 0.5))
    assert 4800 < int(viewer.on_screen()[0][0].split()[1]) < 5200
    expect(viewer.rows.nth(120)).to_be_attached()
    assert viewer.page.locator("*").count() < 5000
    viewer.drag(bar, (0.5, 0.5), (0.5, 1.1))
    expect(viewer.row("Turn completed")).to_be_in_viewport(ratio=0.9)
    assert viewer.on_screen() == viewer.wheel(300)
    assert viewer.wheel(-300)[-1][0].startswith("step 99")
    viewer.drag(bar, (0.5, 0.99), (0.5, -0.1))
    expect(viewer.row("Turn 1")).to_be_in_viewport(ratio=0.9)


def test_page_keys_go_on_after_the_focused_row_has_left_the_page(open_trace):
    viewer = open_trace(long_run(400))
    viewer.open("step 1")
    firsts = []
    for _ in range(7):
        viewer.press("PageDown")
        firsts.append(int(viewer.on_screen()[0][0].split()[1]))
    assert all(later > earlier for earlier, later in pairwise(firsts))
    expect(viewer.selected).to_have_count(0)
    viewer.press("g")
    expect(viewer.row("step 1").locator(".body")).to_contain_text("Output")


def test_closing_a_long_body_from_its_foot_returns_to_its_row(open_trace):
    viewer = open_trace(turn(*ran("seq", "line\n" * 79), *steps(0, 100)))
    viewer.open("seq")
    viewer.wheel(900)
    viewer.press("Enter")
    expect(viewer.page.locator(".body")).to_have_count(0)
    expect(viewer.row("seq")).to_be_in_viewport()


def test_a_long_body_keeps_its_row_in_sight(open_trace):
    viewer = open_trace(turn(*ran("seq", "line\n" * 79), *steps(0, 100)))
    viewer.open("seq")
    viewer.wheel(600)
    expect(viewer.row("seq").locator(".head")).to_be_in_viewport(ratio=1)
