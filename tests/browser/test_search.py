from playwright.sync_api import expect

from tests.browser.runs import long_run, ran, turn
from tests.support.lines import edit, line, say


def test_input_output_and_chunks_are_searched_and_stepped_through(open_trace):
    chunks = say("a nee"), say("dle here")
    viewer = open_trace(turn(*chunks, *ran("grep NEEDLE"), *ran("ls"), *ran("cat", "needles")))
    viewer.press("/")
    viewer.page.keyboard.type("needle")
    expect(viewer.matches).to_have_text("3 matches")
    for key, place, marked in [("Enter", 1, "needle"), ("n", 2, "NEEDLE"), ("n", 3, "needle")]:
        viewer.press(key)
        expect(viewer.matches).to_have_text(f"{place} of 3")
        expect(viewer.selected.locator(".body mark")).to_have_text(marked)
    expect(viewer.page.locator(".body")).to_have_count(1)
    viewer.press("n")
    expect(viewer.toast).to_have_text("Wrapped around")
    viewer.press("N")
    expect(viewer.matches).to_have_text("3 of 3")
    viewer.button("Only matches").click()
    expect(viewer.commands).to_have_text(["grep NEEDLE", "cat"])
    viewer.press("Escape")
    expect(viewer.commands).to_have_count(3)
    expect(viewer.page.locator("mark")).to_have_count(0)


def test_a_hit_in_the_hidden_middle_is_shown_even_across_colours(open_trace):
    filler = "filler\n" * 2000
    viewer = open_trace(turn(*ran("make", f"{filler}\x1b[31mlost\x1b[0m cent\n{filler}")))
    viewer.search("lost cent")
    expect(viewer.page.locator("mark").first).to_be_in_viewport()
    assert "".join(viewer.page.locator("mark").all_text_contents()) == "lost cent"
    expect(viewer.page.get_by_text("only the raw lines show")).to_be_hidden()


def test_a_hit_that_the_body_leaves_out_is_explained(open_trace):
    same = "needle\n" + "same\n" * 10
    viewer = open_trace(turn(edit("e", "a.py", same + "old", same + "new")))
    viewer.search("needle")
    expect(viewer.page.get_by_text("only the raw lines show")).to_be_visible()
    viewer.press("r")
    expect(viewer.page.locator("mark").first).to_be_in_viewport()


def test_hidden_matches_and_no_matches_are_told(open_trace):
    viewer = open_trace(turn(line("stderr", "needle"), say("needle")))
    viewer.search("needle")
    expect(viewer.matches).to_have_text("1 of 1 · 1 hidden")
    viewer.search("(.*")
    expect(viewer.toast).to_have_text("No matches")
    viewer.button("Only matches").click()
    expect(viewer.blank).to_contain_text("No events match")


def test_next_counts_from_the_screen_once_the_selection_has_left_it(open_trace):
    viewer = open_trace(long_run(600, failing=(5, 100, 200, 400, 550)))
    bar = viewer.page.get_by_role("scrollbar")
    viewer.search("broken")
    expect(viewer.selected).to_contain_text("broken 5")
    for key, expected in [("n", 400), ("N", 200), ("e", 400), ("E", 200)]:
        viewer.on_screen()
        bar.click()
        viewer.press(key)
        expect(viewer.selected.locator(".what")).to_have_text(f"step {expected}")
        expect(viewer.selected.locator(".body mark")).to_be_in_viewport()


def test_hits_and_errors_are_marked_on_the_position_bar(open_trace):
    viewer = open_trace(long_run(200, failing=(50,)), view="q=step+150")
    expect(viewer.matches).to_have_text("1 match")
    painted = """(canvas, x) => {
      const { data } = canvas.getContext("2d").getImageData(x, 0, 1, canvas.height);
      return (data.findIndex((value) => value > 0) / data.length).toFixed(2);
    }"""
    canvas = viewer.page.get_by_role("scrollbar").locator("canvas")
    assert 0.24 <= float(canvas.evaluate(painted, 3)) <= 0.27
    assert 0.73 <= float(canvas.evaluate(painted, 10)) <= 0.76
