"""The Export button of a served page."""

import json
import zipfile

from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.browser.chromium import PHONE
from tests.browser.runs import RETRIED, ran, turn
from tests.redaction.planted import PASSWORD

LEAKY = turn(*ran("env", f"DB_PASSWORD={PASSWORD}\nProjekt Übermut, ticket 8841"))


def open_dialog(viewer):
    viewer.button("Export").click()
    return viewer.page.get_by_role("dialog", name="Export this trace")


def download(viewer):
    with viewer.page.expect_download() as started:
        viewer.button("Download").click()
    return started.value


def test_the_usual_choice_is_a_redacted_page(serve_trace, tmp_path):
    viewer = serve_trace(LEAKY)
    expect(viewer.page.get_by_role("note")).to_be_hidden()
    dialog = open_dialog(viewer)
    file = download(viewer)
    assert file.suggested_filename == "trace.html"
    expect(dialog.get_by_role("status")).to_contain_text("Redacted: ")
    assert serious_violations(viewer.page) == []
    file.save_as(tmp_path / "trace.html")
    with viewer.page.context.new_page() as tab:
        tab.goto(f"{(tmp_path / 'trace.html').as_uri()}#?event=2")
        expect(tab.locator(".body")).to_contain_text("DB_PASSWORD=")
        expect(tab.locator(".body")).not_to_contain_text(PASSWORD)


def test_more_can_be_redacted_and_typing_it_presses_no_shortcut(serve_trace):
    viewer = serve_trace(LEAKY)
    dialog = open_dialog(viewer)
    viewer.choose("Format", "Trace (.jsonl)")
    dialog.get_by_label("Also redact").press_sequentially("Projekt Übermut \n")
    dialog.get_by_label("And matches of").fill(r"ticket \d+")
    text = download(viewer).path().read_text("utf-8")
    assert "DB_PASSWORD" in text
    assert [each for each in (PASSWORD, "bermut", "ticket 8841") if each in text] == []
    viewer.press("Escape")
    expect(dialog).to_be_hidden()
    expect(viewer.selected).to_have_count(0)
    expect(viewer.button("Export")).to_be_focused()


def test_redaction_is_left_out_only_when_asked(serve_trace):
    viewer = serve_trace(LEAKY, viewport=PHONE)
    dialog = open_dialog(viewer)
    viewer.choose("Format", "Trace (.jsonl)")
    dialog.get_by_label("Do not redact").check()
    assert PASSWORD in download(viewer).path().read_text("utf-8")
    expect(dialog.get_by_role("status")).to_contain_text("Not redacted.")


def test_a_bad_slice_is_told_and_a_good_one_comes_zipped(serve_trace):
    viewer = serve_trace(RETRIED)
    dialog = open_dialog(viewer)
    viewer.choose("Format", "Trace (.jsonl)")
    viewer.choose("Part", "Some turns")
    dialog.get_by_label("Put it in a zip").check()
    dialog.get_by_label("Turn range").fill("soon")
    viewer.button("Download").click()
    expect(dialog.get_by_role("alert")).to_contain_text("Not exported: ")
    dialog.get_by_label("Turn range").fill("1:1")
    with zipfile.ZipFile(download(viewer).path()) as archive:
        lines = archive.read("trace.jsonl").splitlines()
    assert [json.loads(line)["type"] for line in lines].count("turn_started") == 1
    expect(dialog.get_by_role("status")).to_contain_text("This is a slice")
    expect(dialog.get_by_role("alert")).to_be_empty()


def test_it_shows_that_it_is_working_and_can_be_cancelled(serve_trace):
    viewer = serve_trace(LEAKY)
    viewer.page.route("**/page/export?*", lambda route: None)
    dialog = open_dialog(viewer)
    with viewer.page.expect_request("**/page/export?*"):
        viewer.button("Download").click()
    expect(dialog.get_by_role("progressbar")).to_be_visible()
    with viewer.page.expect_event("requestfailed"):
        viewer.button("Cancel").click()
    open_dialog(viewer)
    expect(dialog.get_by_role("progressbar")).to_be_hidden()
    expect(dialog.get_by_role("alert")).to_be_empty()
    expect(dialog.get_by_label("Format")).to_be_enabled()


def test_random_strings_are_listed_and_one_click_removes_them(serve_trace):
    random = "q7Zk2" + "Vw9XbT4mRc8LpY3nHd6JfG5sAe1"
    viewer = serve_trace(turn(*ran("cat notes", f"<b>for the job</b> {random}")))
    dialog = open_dialog(viewer)
    viewer.choose("Format", "Trace (.jsonl)")
    viewer.button("Review").click()
    expect(dialog.get_by_role("listitem")).to_contain_text(f"<b>for the job</b> {random}")
    assert serious_violations(viewer.page) == []
    with viewer.page.expect_download() as started:
        viewer.button("Remove them and download").click()
    assert random not in started.value.path().read_text("utf-8")
    expect(dialog.get_by_role("status")).to_contain_text("random (1)")
    expect(dialog.get_by_role("listitem")).to_be_hidden()


def test_the_last_result_goes_when_a_choice_changes(serve_trace):
    viewer = serve_trace(LEAKY)
    dialog = open_dialog(viewer)
    download(viewer)
    expect(dialog.get_by_role("status")).to_contain_text("Downloaded")
    dialog.get_by_label("Do not redact").check()
    expect(dialog.get_by_role("status")).to_be_empty()
