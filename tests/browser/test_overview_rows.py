"""What the overview leads with, at every width, and what it keeps while a run is open."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.browser.chromium import LAPTOP
from tests.support import claude
from tests.support.lines import append, done, prompt
from tests.support.runs import sh, stuck_rounds, turn

IS_WHOLE = """(element) => {
  const range = new Range();
  range.selectNodeContents(element);
  const [text, cell] = [range, element.closest("td")].map((it) => it.getBoundingClientRect());
  return text.width > 0 && text.left >= cell.left - 1 && text.right <= cell.right + 1
    && cell.right <= innerWidth;
}"""


def test_a_row_leads_with_the_same_facts_at_every_width(visit, start_server, tmp_path):
    asked = claude.user("Mend the cart", gitBranch="drip-lines")
    records = [asked]
    for n in range(8):
        records += [claude.assistant(claude.use(f"t{n}", command="pytest"))]
        records += [claude.outcome(f"t{n}", "Exit code 1\nconnection refused", is_error=True)]
    usage = (1_000_000, 0, 0, 0)
    records += [claude.assistant("Stuck", stop="end_turn", usage=usage, model="claude-haiku-4-5")]
    claude.write(tmp_path / f"{claude.SESSION}.jsonl", records)
    server = start_server("serve", tmp_path)
    count = len(server.get(f"/api/v1/tickets/{claude.SESSION}/diagnosis").json()["findings"])
    page = visit(server.url).page
    row = page.get_by_role("row").last
    expect(row.locator(".finding-count")).to_contain_text("loop")
    day = f"{claude.START:%Y-%m}"
    for width in (1800, LAPTOP["width"], 1000, 700, 390):
        page.set_viewport_size({"width": width, "height": 800})
        for fact in ("Mend the cart", "shop", "drip-lines", day, "~$1.00", f"{count} finding"):
            assert row.get_by_text(fact).evaluate(IS_WHOLE), (width, fact)
        assert page.evaluate("document.documentElement.scrollWidth") == width
    assert serious_violations(page) == []


def test_sorting_by_title_and_by_findings(visit, start_server, tmp_path):
    append(tmp_path / "A" / "trace.jsonl", turn(asked="Zip the logs"), "A")
    append(tmp_path / "B" / "trace.jsonl", turn(stuck_rounds(8), asked="Mend the cart"), "B")
    append(tmp_path / "C" / "trace.jsonl", turn(asked="add a flag"), "C")
    viewer = visit(start_server("serve", tmp_path).url)
    ids = viewer.page.locator("td .identifier")
    viewer.button("Title").click()
    expect(ids).to_have_text(["C", "B", "A"])
    viewer.button("Title").click()
    expect(ids).to_have_text(["A", "B", "C"])
    viewer.button("Findings").click()
    expect(ids.first).to_have_text("B")


@pytest.mark.parametrize("way_back", ["Back", "the arrow", "Back from the comparison"])
def test_the_place_and_the_picks_are_kept(visit, start_server, tmp_path, way_back):
    for n in range(60):
        append(tmp_path / f"R{n}" / "trace.jsonl", [prompt(f"Task {n:02}"), done()], f"R{n}")
    page = visit(f"{start_server('serve', tmp_path).url}/#/?sort=title").page
    expect(page.locator("td .identifier")).to_have_count(60)
    for name in ("R40", "R42"):
        page.get_by_label(f"Compare {name}").check()
    link = page.get_by_role("link", name="Task 41")
    place = link.bounding_box()
    if way_back == "Back from the comparison":
        page.get_by_role("link", name="Compare").click()
        expect(page.get_by_role("heading", name="Compare")).to_be_visible()
    else:
        link.click()
        expect(page).to_have_title("R41 · traceviz")
    if way_back == "the arrow":
        page.get_by_role("link", name="All traces").click()
    else:
        page.go_back()
    expect(page.get_by_text("A: R40 · B: R42")).to_be_visible()
    expect(page.get_by_label("Compare R42")).to_be_checked()
    assert link.bounding_box() == place
    if way_back != "Back from the comparison":
        expect(link).to_be_focused()


def test_a_search_shows_a_snippet_once_and_keeps_its_place(visit, start_server, tmp_path):
    for n in range(15):
        steps = [*(sh("make lint") for _ in range(6)), sh("make lint-docs")]
        append(tmp_path / f"R{n}" / "trace.jsonl", turn(*steps), f"R{n}")
    server = start_server("serve", tmp_path)
    page = visit(f"{server.url}/#/?q=make+lint").page
    snippets = page.locator(".matches > ol > li").last.locator("code")
    expect(snippets).to_have_text(["make lint", "make lint-docs"])
    every = server.get("/api/v1/search?q=make+lint&matches=0").json()["runs"][0]
    assert len(every["matches"]) == every["hits"] == 7
    snippets.last.scroll_into_view_if_needed()
    place = snippets.last.bounding_box()
    snippets.last.click()
    expect(page.locator(".run-page")).to_be_visible()
    page.go_back()
    expect(snippets.last).to_be_in_viewport()
    assert snippets.last.bounding_box() == place
