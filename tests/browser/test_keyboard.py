from playwright.sync_api import expect

from tests.browser.runs import RETRIED, long_run


def test_keys_move_by_row_error_and_turn(open_trace):
    viewer = open_trace(RETRIED, "tab=log")
    for key, text in [
        *(("j", "Hook"), ("j", "Turn 1"), ("j", "Prompt"), ("k", "Turn 1")),
        *(("e", "99.99"), ("e", "overloaded"), ("E", "99.99")),
        *(("t", "Turn 2"), ("T", "Turn 1"), ("G", "Turn completed"), ("g", "Hook")),
    ]:
        viewer.press(key)
        expect(viewer.selected).to_contain_text(text)
        expect(viewer.selected.locator(".head")).to_be_focused()
        expect(viewer.selected).to_be_in_viewport()


def test_keys_open_fold_and_narrow(open_trace):
    viewer = open_trace(long_run(5))
    viewer.press("j", "j", "j", "j", "Enter")
    expect(viewer.selected).to_contain_text("Output")
    viewer.press("r")
    expect(viewer.selected).to_contain_text("rawInput")
    viewer.press("Enter", "[", "j", "]")
    expect(viewer.page.locator(".body")).to_have_count(0)
    expect(viewer.commands).to_have_text(["step 1", "step 2"])
    viewer.press("Escape", "ArrowLeft")
    expect(viewer.names).to_have_text(["Turn 1"])
    viewer.press("ArrowRight")
    expect(viewer.commands).to_have_count(5)


def test_a_row_opened_at_the_foot_of_the_screen_shows_its_body(open_trace):
    viewer = open_trace(long_run(100))
    viewer.press("k", "Enter")
    expect(viewer.selected.get_by_text("Output")).to_be_in_viewport()


def test_tab_enters_the_timeline_and_reaches_a_bodys_buttons(open_trace):
    viewer = open_trace(long_run(5))
    expect(viewer.timeline).to_have_css("outline-style", "none")
    viewer.press("Shift+Tab", "Tab")
    expect(viewer.timeline).to_be_focused()
    expect(viewer.timeline).to_have_css("outline-style", "solid")
    viewer.press("ArrowDown", "ArrowDown", "ArrowDown", " ")
    expect(viewer.selected).to_contain_text("Output")
    viewer.press("Tab", "Enter")
    expect(viewer.toast).to_have_text("Copied")
    assert viewer.clipboard() == "step 0"


def test_a_toolbar_button_can_be_pressed_again(open_trace):
    viewer = open_trace(long_run(400, failing=(100, 300)))
    viewer.button("Next error").focus()
    for expected in ("broken 100", "broken 300"):
        viewer.press("Enter")
        expect(viewer.selected.locator(".body")).to_contain_text(expected)
    expect(viewer.button("Next error")).to_be_focused()


def test_help_opens_and_closes(open_trace):
    viewer = open_trace(RETRIED, "tab=log")
    viewer.press("?", "j")
    expect(viewer.page.get_by_role("dialog")).to_contain_text("Next and previous error")
    expect(viewer.selected).to_have_count(0)
    viewer.press("Escape")
    expect(viewer.page.get_by_role("dialog")).to_be_hidden()


def test_a_body_that_comes_late_does_not_push_the_selection_away(serve_trace):
    viewer, held = serve_trace(RETRIED), []
    viewer.page.route("**/page/body*", lambda route: held.append(route))
    with viewer.page.expect_request("**/page/body*"):
        viewer.press("e")
    viewer.press("t")
    expect(viewer.selected).to_contain_text("Turn 2")
    held[0].continue_()
    expect(viewer.button("Copy link")).to_be_attached()
    viewer.on_screen()
    expect(viewer.selected).to_be_in_viewport()
