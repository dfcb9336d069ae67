"""Links, reloads and Back."""

from playwright.sync_api import expect

from tests.browser.runs import RETRIED, long_run


def follow(viewer, view):
    viewer.page.goto(f"{viewer.page.url.partition('?')[0]}?{view}")


def test_a_reload_restores_the_selection_filters_and_search(open_trace):
    viewer = open_trace(RETRIED)
    viewer.choose("Tool", "Bash")
    viewer.search("AssertionError")
    expect(viewer.matches).to_have_text("1 of 2")
    viewer.press("n")
    viewer.button("Only matches").click()
    viewer.page.reload()
    expect(viewer.matches).to_have_text("2 of 2")
    expect(viewer.commands).to_have_count(2)
    expect(viewer.page.get_by_label("Tool", exact=True)).to_have_value("Bash")
    expect(viewer.selected.locator(".body mark").first).to_be_in_viewport()


def test_a_copied_link_opens_an_event_inside_a_folded_subagent(open_trace):
    viewer = open_trace(RETRIED, "tab=log")
    viewer.open("Grep").get_by_role("button", name="Copy link").click()
    expect(viewer.toast).to_have_text("Link copied")
    link = viewer.clipboard()
    viewer.press("ArrowLeft", "c")
    expect(viewer.row("Grep")).to_have_count(0)
    viewer.page.goto(link)
    expect(viewer.selected.locator(".name")).to_have_text("Grep")
    viewer.page.reload()
    expect(viewer.selected.locator(".body")).to_contain_text("split_refund")


def test_back_undoes_jumps_and_filters_and_returns_to_the_place(open_trace):
    viewer = open_trace(long_run(600, failing=(300, 500)))
    before = viewer.wheel(500)
    viewer.press("e", "e")
    viewer.button("Errors only").click()
    expect(viewer.commands).to_have_count(2)
    viewer.page.go_back()
    expect(viewer.row("step 499")).to_be_in_viewport()
    viewer.page.go_back()
    expect(viewer.selected.locator(".body")).to_contain_text("broken 300")
    expect(viewer.selected).to_be_in_viewport()
    viewer.page.go_back()
    expect(viewer.selected).to_have_count(0)
    assert viewer.on_screen() == before
    viewer.page.go_forward()
    expect(viewer.selected).to_be_in_viewport()


def test_a_link_goes_far_into_a_trace_and_says_when_it_cannot(open_trace):
    viewer = open_trace(long_run(5000), view="event=4802")
    expect(viewer.selected).to_contain_text("step 4800")
    expect(viewer.selected.locator(".footer")).to_be_in_viewport()
    follow(viewer, "event=99999&from=x&__proto__=1")
    expect(viewer.toast).to_have_text("This trace has no event 99999")
    follow(viewer, "event=7&tool=Nothing")
    expect(viewer.toast).to_have_text("The filters hide the selected event")
    expect(viewer.page.get_by_label("Tool", exact=True)).to_have_value("Nothing")


def test_a_run_that_is_being_left_does_not_write_over_the_next_address(open_trace):
    viewer = open_trace(RETRIED)
    # As just after Back: the address has changed, and the page has yet to hear of it.
    viewer.page.evaluate("history.pushState({kept: true}, '', '#/?q=lint')")
    viewer.press("j")
    expect(viewer.selected).to_have_count(1)
    assert viewer.page.evaluate("[location.hash, history.state]") == ["#/?q=lint", {"kept": True}]
