"""The server is killed under an open page, again and again, while the traces go on growing."""

import random

import pytest
from playwright.sync_api import expect

from tests.browser.runs import steps
from tests.faults.effort import seeds
from tests.support.lines import append, call, done, prompt, result

KILLS = 2


def restart(server, start_server, folder, page, while_down):
    server.process.kill()
    server.process.wait()
    expect(page.get_by_text("Disconnected")).to_be_visible()
    while_down()
    return start_server("serve", folder, port=server.port)


@pytest.mark.parametrize("seed", seeds())
def test_a_trace_s_page_ends_with_every_row_once(visit, start_server, tmp_path, seed):
    chance, count = random.Random(seed), 0
    path = append(tmp_path / "T-1" / "trace.jsonl", [prompt(), call("slow", "slow")])

    def grow():
        nonlocal count
        more = chance.randint(1, 4)
        append(path, steps(count, count + more))
        count += more

    server = start_server("serve", tmp_path)
    viewer = visit(f"{server.url}/#/trace/T-1").loaded()
    for _ in range(KILLS):
        grow()  # The kill may come before, during or after the sending of these.
        server = restart(server, start_server, tmp_path, viewer.page, grow)
        grow()
        expect(viewer.commands).to_have_text(["slow", *(f"step {n}" for n in range(count))])
        expect(viewer.page.get_by_text("Disconnected")).to_be_hidden()
    ending = [result("slow", "ended unseen", "failed"), done()]
    restart(server, start_server, tmp_path, viewer.page, lambda: append(path, ending))
    expect(viewer.row("slow")).to_contain_text("ended unseen")
    expect(viewer.status).to_have_text("completed")
    expect(viewer.rows).to_have_count(count + 4)


def test_the_overview_ends_with_every_trace_and_entry_once(visit, start_server, tmp_path):
    def fail_a_call(name):
        updates = [prompt(), call("c", f"make {name}"), result("c", "no", "failed"), done()]
        append(tmp_path / name / "trace.jsonl", updates, name)

    def while_down():
        (tmp_path / "gone" / "trace.jsonl").unlink()
        fail_a_call("grown")
        fail_a_call("new")

    fail_a_call("same")
    fail_a_call("gone")
    append(tmp_path / "grown" / "trace.jsonl", [prompt()], "grown")
    server = start_server("serve", tmp_path)
    page = visit(f"{server.url}/#/?feed=1").page
    statuses, feed = page.locator("td .status"), page.get_by_role("tabpanel")
    expect(statuses).to_have_count(3)
    expect(statuses.filter(has_text="completed")).to_have_count(2)
    restart(server, start_server, tmp_path, page, while_down)
    expect(statuses).to_have_text(["completed"] * 3)
    for name, count in {"same": 1, "gone": 0, "grown": 1, "new": 1}.items():
        expect(page.get_by_role("table").get_by_role("link", name=name)).to_have_count(count)
        expect(feed.get_by_text(f"make {name}")).to_have_count(count)
    expect(page.get_by_text("Disconnected")).to_be_hidden()
