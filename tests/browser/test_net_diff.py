"""The Changes tab."""

from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.support import claude
from tests.support.edits import edit, numbered, session, shell, write

TEXT = numbered(30)
MARKUP = "<img src=x onerror=alert(1)>"


def two_turns(folder):
    return session(
        folder,
        "Shorten it",
        edit("a.go", TEXT, "line 2;", "draft"),
        shell("sed -i s/a/b/ b.go"),
        f"Finish {MARKUP}",
        edit("a.go", TEXT.replace("line 2;", "draft"), "draft", "final"),
        write(f"{MARKUP}.md", MARKUP),
    )


def test_the_run_and_a_turn_each_have_their_net_diff(open_trace, tmp_path):
    page = open_trace(two_turns(tmp_path), "tab=changes").page
    file = page.locator(".changed-file", has_text="a.go")
    expect(file.locator("del, ins")).to_have_text(["-\tline 2;", "+\tfinal"])
    expect(page.locator(".changed-file", has_text="b.go")).to_contain_text("A shell command")
    expect(page.locator(".changes img")).to_have_count(0)
    assert serious_violations(page) == []
    page.get_by_label("Changes of").select_option("turn:2")
    expect(file.locator("del, ins")).to_have_text(["-\tdraft", "+\tfinal"])
    expect(page.locator(".turn-prompt")).to_have_text(f"Finish {MARKUP}")


def test_a_hunk_leads_to_its_edit_and_its_prompt_by_keyboard(open_trace, tmp_path):
    page = open_trace(two_turns(tmp_path), "tab=changes").page
    origin = page.locator(".changed-file", has_text="a.go").locator(".hunk-origin")
    for name, shown in (("Edit #2", "a.go"), ("Turn 1 Shorten it", "Shorten it")):
        origin.get_by_role("button", name=name).press("Enter")
        expect(page.locator(".changes")).to_be_hidden()
        expect(page.locator(".selected").first).to_contain_text(shown)
        page.go_back()


def test_the_last_of_many_files_can_be_read_on_a_phone(open_trace, tmp_path):
    files = (write(f"{'deep/' * 20}f{n:03}.txt", f"{'x' * 200}{n}\n" * 9) for n in range(250))
    page = open_trace(session(tmp_path, *files), "tab=changes").page
    expect(page.locator(".changes h2")).to_contain_text("250 files changed")
    last = page.locator(".changed-file").last
    expect(last.locator("ins")).to_have_count(0)
    page.locator(".file-list summary").click()
    page.locator(".file-list button").last.press("Enter")
    expect(last.locator("ins").last).to_be_in_viewport()
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    expect(page.locator(".changes h2")).to_be_visible()
    assert page.locator(".run-report").evaluate("it => it.scrollWidth <= it.clientWidth")


def test_it_follows_a_run_that_grows(serve_trace, tmp_path):
    viewer = serve_trace(two_turns(tmp_path), "tab=changes")
    expect(viewer.page.locator(".changes h2")).to_contain_text("3 files changed")
    claude.write(viewer.path, write("later.txt", "later\n"))
    expect(viewer.page.locator(".changes ins").last).to_have_text("+later")
