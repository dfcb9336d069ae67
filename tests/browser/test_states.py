"""Waits, background work, cancellations, a script's steps, and where a run came from."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.browser.runs import turn
from tests.support import claude
from tests.support.lines import START, call, encode, line, prompt, result, say


def marked(update, **extension):
    return update | {"traceviz": extension}


def wait(call_id, **fields):
    return line("runtime", {"label": "wait"}, traceviz={"wait": {"callId": call_id, **fields}})


def just_now(*updates):
    return encode(updates, start=datetime.now(UTC) - timedelta(seconds=len(updates)))


def test_a_cancelled_run_and_call_are_no_errors(open_trace):
    viewer = open_trace([prompt(), call("a"), result("a", "", "cancelled"), line("turn_cancelled")])
    expect(viewer.status).to_have_text("cancelled")
    expect(viewer.row("make").locator(".state")).to_have_text("cancelled")
    expect(viewer.figure("Errors")).to_have_text("0")
    quiet = viewer.row("make").locator("time").evaluate("it => getComputedStyle(it).color")
    for element in (viewer.status, viewer.row("make").locator(".state"), viewer.names.last):
        expect(element).to_have_css("color", quiet)


def test_a_run_that_waits_for_a_person_says_so(open_trace):
    viewer = open_trace(just_now(prompt(), call("a"), wait("a", reason="permission")))
    expect(viewer.status).to_have_text("waiting for your permission")
    expect(viewer.row("make").locator(".state")).to_have_text("waiting for you")


def test_a_wait_is_not_the_calls_time(open_trace):
    viewer = open_trace(turn(call("a"), wait("a", reason="permission"), 88, wait("a"), result("a")))
    expect(viewer.row("make").locator(".took")).to_have_text("1.0 s")
    expect(viewer.row("make").locator(".waited")).to_have_text("waited 1 min 30 s for you")
    expect(viewer.panels.get_by_role("button", name="Bash")).to_contain_text("1 call · 1.0 s")


def test_calls_with_no_known_end_have_no_time(open_trace):
    compacted = line("notice", {"sort": "compaction", "text": "Compacted"})
    serving = call("a", "serve"), marked(result("a"), background=True)
    viewer = open_trace(turn(*serving, call("b", "lint"), compacted, 600))
    states = {"serve": "still in the background", "lint": "result lost at a compaction"}
    for command, state in states.items():
        expect(viewer.row(command).locator(".state")).to_have_text(state)
        expect(viewer.row(command).locator(".took")).to_be_empty()
    expect(viewer.panels).to_contain_text("No timed calls")


def test_the_last_turn_runs_for_as_long_as_the_run_does(serve_trace):
    viewer = serve_trace(just_now(marked(prompt(), openEnded=True), say("First I will look.")))
    expect(viewer.status).to_have_text("running")
    expect(viewer.row("Turn 1").locator(".state")).to_have_text("running")


def test_a_scripts_steps_are_inside_it_and_are_not_calls(open_trace):
    steps = [
        marked(call(name, name, status="completed"), step=True, parentCallId="s")
        for name in ("lint", "test")
    ]
    viewer = open_trace(turn(call("s", "script", name="exec"), *steps, result("s", "# raw")))
    expect(viewer.row("script").locator(".totals")).to_have_text("2 steps")
    expect(viewer.figure("Tool calls")).to_have_text("1")
    expect(viewer.panels.get_by_role("button", name="Bash")).to_have_count(0)
    expect(viewer.open("script")).to_contain_text("# raw")
    viewer.button("The script's steps").click()
    expect(viewer.commands).to_have_text(["script"])


def forked(earlier):
    facts = {"project": "/work/shop/.worktrees/3", "branch": "till", "forkedFrom": earlier}
    return [marked(prompt(), **facts)]


def test_the_header_has_the_repository_the_branch_and_a_link_to_the_earlier_run(
    serve_trace, folder
):
    (folder / "BEFORE%231").mkdir()
    (folder / "BEFORE%231" / "trace.jsonl").write_bytes(encode([prompt("At first")], "BEFORE#1"))
    viewer = serve_trace(forked("BEFORE#1"))
    expect(viewer.page.locator("[data-part=origin]")).to_have_text(
        f"{START:%Y-%m-%d} · shop · branch till"
    )
    viewer.page.get_by_role("link", name="Continues BEFORE#1").click()
    expect(viewer.row("At first")).to_be_visible()


def test_an_export_names_the_earlier_run_without_a_link(embed_trace):
    viewer = embed_trace(forked("BEFORE"))
    expect(viewer.page.get_by_text("Continues BEFORE")).to_be_visible()
    expect(viewer.page.get_by_role("link", name="Continues")).to_have_count(0)


def test_the_header_shows_and_copies_the_command_that_resumes_a_session(
    start_server, visit, tmp_path
):
    path = claude.write(tmp_path / "session.jsonl", [claude.user("Go")], cwd="/work/my shop")
    page = visit(start_server("view", path).link).page
    page.get_by_role("button", name=f"claude --resume {claude.SESSION}").click()
    expect(page.get_by_text("Command copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == f"cd '/work/my shop' && claude --resume {claude.SESSION}"
