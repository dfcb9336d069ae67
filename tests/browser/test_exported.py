"""What is particular to an exported page. Tests that use `open_trace` open one too."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.browser.runs import RETRIED, ran, turn
from tests.redaction.planted import PASSWORD
from tests.support.corpus import in_corpus, in_fixtures
from tests.support.lines import call, edit, encode, prompt, say
from tests.support.processes import eventually, run, run_json
from traceviz.export.page import blocks, document

BREAKOUT = "</script><!--<script>alert(1)</script><img src=x onerror=alert(1)>"
FILLER = "".join(f"filler {n}\n" for n in range(1000))


def export(source, out, *options):
    finished = run("export", source, "-o", out, *options)
    assert finished.returncode == 0, finished.stderr
    return out


def saved_trace(viewer):
    with viewer.page.expect_download() as download:
        viewer.button("Save trace.jsonl").click()
    assert download.value.suggested_filename == "trace.jsonl"
    return download.value.path().read_bytes()


def test_the_command_makes_a_redacted_page_that_says_so(tmp_path, visit):
    source = tmp_path / "trace.jsonl"
    source.write_bytes(encode(turn(*ran("env", f"DB_PASSWORD={PASSWORD}"))))
    viewer = visit(export(source, tmp_path / "run.html").as_uri()).loaded()
    expect(viewer.page.get_by_role("note")).to_contain_text("Redacted: ")
    expect(viewer.open("env")).to_contain_text("DB_PASSWORD=")
    expect(viewer.page.locator("body")).not_to_contain_text(PASSWORD)
    expect(viewer.button("Export")).to_have_count(0)
    expect(viewer.page.get_by_role("link", name="All traces")).to_have_count(0)
    assert saved_trace(viewer) == export(source, tmp_path / "run.jsonl").read_bytes()
    assert serious_violations(viewer.page) == []


def test_an_export_says_what_it_lacks_wherever_it_is_opened(tmp_path, open_trace):
    viewer = open_trace(export(RETRIED, tmp_path / "part.jsonl", "--turns", "1:1", "--shape-only"))
    for text in ("This is a slice", "Shape only", "Redacted: "):
        expect(viewer.page.get_by_role("note")).to_contain_text(text)


def test_lines_and_texts_are_whole_across_blocks(embed_trace, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 301)
    output = "日本語 🙂 " * 400
    viewer = embed_trace(turn(*ran("first"), *ran("cat", output), *ran("last")))
    assert saved_trace(viewer) == viewer.path.read_bytes()
    body = viewer.open("cat")
    body.get_by_role("button", name="Copy", exact=True).last.click()
    expect(viewer.toast).to_have_text("Copied")
    assert viewer.clipboard() == output
    body.get_by_role("button", name="Raw lines").click()
    lines = viewer.path.read_text("utf-8").splitlines()
    expect(body.locator("pre")).to_have_text(["\n".join(lines[3:5])])


def test_markup_stays_text_in_every_form(embed_trace):
    output = f"{FILLER}{BREAKOUT}\n{FILLER}"
    viewer = embed_trace(turn(*ran("cat", output)), issue=BREAKOUT)
    expect(viewer.page.get_by_role("heading", level=1)).to_contain_text(BREAKOUT)
    viewer.search("onerror")
    body = viewer.selected.locator(".body")
    expect(body).to_contain_text(BREAKOUT)
    body.get_by_role("button", name="Show all").first.click()
    expect(body).to_contain_text("filler 500")
    body.get_by_role("button", name="Raw lines").click()
    expect(body).to_contain_text(f'"issueId":"{BREAKOUT}"')
    expect(viewer.page.locator("img")).to_have_count(0)


def test_plain_text_that_the_browser_draws_reads_as_the_server_s(open_trace, monkeypatch):
    monkeypatch.setattr(document, "MAX_COLOURED_CHARS", 0)
    output = f"\n10%\r100% <b>\u202e\n{FILLER}"
    viewer = open_trace(turn(*ran("if make", output), edit("e", "a", None, "one\n\n<two>\n")))
    body = viewer.open("if make")
    expect(body.locator("pre")).to_have_count(3)
    command, start, end = body.locator("pre").all_text_contents()
    assert (command, start[:19], end[-10:]) == ("if make", "\n100% <b>\nfiller 0\n", "filler 999")
    expect(body.locator(".cut")).to_contain_text("942 lines not shown")
    expect(viewer.open("Edit").locator("pre ins")).to_have_text(["+one", "+", "+<two>"])


def test_a_long_message_and_a_long_diff_keep_their_form_when_shown_whole(open_trace):
    viewer = open_trace(turn(say(f"{FILLER}\n**middle**\n\n{FILLER}"), edit("e", "a", "", FILLER)))
    body = viewer.open("Edit")
    body.get_by_role("button", name="Show all").click()
    expect(body.locator("pre ins")).to_have_count(1000)
    viewer.search("middle")
    expect(viewer.selected.locator(".body strong mark")).to_have_text("middle")


def test_a_running_call_does_not_count_on(embed_trace):
    began = datetime.now(UTC) - timedelta(minutes=20)
    viewer = embed_trace(encode([prompt(), call("a", "sleep")], start=began))
    took = viewer.row("sleep").locator(".took")
    expect(took).to_contain_text("min")
    before = took.inner_text()
    viewer.page.evaluate("() => { const later = Date.now() + 864e5; Date.now = () => later }")
    viewer.open("sleep")
    expect(took).to_have_text(before)


def test_a_file_that_is_cut_off_says_so(tmp_path, visit):
    page = export(RETRIED, tmp_path / "run.html")
    page.write_bytes(page.read_bytes()[:-3000])
    expect(visit(page.as_uri()).page.get_by_text("damaged or cut off")).to_be_visible()


@pytest.mark.parametrize(
    "source",
    [
        in_fixtures("claude-code/subagent-folder.jsonl"),
        in_corpus("claude-code/v2.1.119-parallel-subagents.jsonl"),
        in_corpus("claude-code/v2.1.132-many-failures.jsonl"),
    ],
)
def test_a_run_has_the_same_figures_and_matches_as_from_a_server(
    source, tmp_path, visit, start_server
):
    viewer = visit(export(source, tmp_path / "run.html").as_uri()).loaded()
    [stats] = run_json("stats", source)
    expect(viewer.figure("Tool calls")).to_have_text(str(stats["toolCalls"]))
    (tmp_path / "saved.jsonl").write_bytes(saved_trace(viewer))
    server = start_server(tmp_path / "saved.jsonl")
    [ticket] = server.get("/api/v1/tickets").json()["tickets"]
    server.get(f"/api/v1/tickets/{ticket['issueId']}/events").raise_for_status()
    for text in ("the", "Bash", "error", '"', "~/"):
        answer = server.get("/page/search", params={"trace": ticket["issueId"], "q": text})
        count = sum(len(json.loads(line)["hits"]) for line in answer.text.splitlines())
        viewer.page.get_by_role("searchbox").fill(text)
        eventually(lambda count=count: counted(viewer) == count)


def counted(viewer):
    """The matches that show and those that are hidden."""
    return sum(map(int, re.findall(r"\d+", viewer.matches.text_content())))
