"""Search, usage and lessons over HTTP."""

import asyncio
import threading
import time

import pytest

from tests.support.processes import eventually, run_json
from tests.support.team_history import BLOG, CART, TILL, write_history, write_session
from traceviz import create_app
from traceviz.history.history import History
from traceviz.live.catalogs import FolderCatalog
from traceviz.live.library import Library
from traceviz.web.served_history import ServedHistory


@pytest.fixture
def history(tmp_path):
    return write_history(tmp_path / "history")


def found(server, **parameters):
    return {
        run["issueId"] for run in server.get("/api/v1/search", params=parameters).json()["runs"]
    }


def test_the_routes_answer_as_the_commands_do(start_server, history):
    server = start_server("serve", history)
    for path, command in {
        "search?q=halfeven&since=2026-03-10": "search halfeven --since 2026-03-10",
        "usage?by=branch&project=sho": "usage --by branch --project sho",
        "lessons?project=sho": "lessons --project sho",
    }.items():
        [printed] = run_json(*command.split(), "--dir", history)
        assert printed.get("rows") or printed.get("lessons") or printed["runs"][0]
        assert server.get(f"/api/v1/{path}").json() == printed


def test_every_route_of_the_history_needs_the_token(start_server, history):
    server = start_server("serve", history, "--token", "open-sesame")
    paths = [it.path for it in create_app(history).routes if it.name == "endpoint"]
    assert len(paths) == 7
    for path in paths:
        assert server.get(path).status_code == 401
        assert server.get(path, params={"token": "open-sesame"}).status_code == 200
        server._client.cookies.clear()


def test_a_bad_parameter_is_named_in_one_line(start_server, history):
    server = start_server("serve", history)
    for path, start in {
        "search?since=soon": "since: 'soon' is not a date",
        "usage?since=2026-04&until=2026-03": "since 2026-04 is not before until 2026-03",
        "usage?by=mood": "by must be one of day",
        "lessons?finding=--since": "finding: '--since' is not a kind of finding",
        "lessons?limit=-1": "limit must be a whole number",
    }.items():
        answer = server.get(f"/api/v1/{path}")
        assert answer.status_code == 400
        assert answer.json()["error"]["message"].startswith(start)
        assert server.get(f"/page/history/{path}").json()["error"].startswith(start)


def test_an_answer_has_what_was_written_before_it_was_asked(start_server, tmp_path):
    server = start_server("serve", tmp_path / "later")
    assert found(server) == set()
    path = write_session(tmp_path / "later", CART, 2, "shop", "Mend the cart")
    assert found(server, q="the CART") == {CART}
    path.unlink()
    assert found(server, q="the CART") == set()


def test_only_what_is_served_is_answered_for(start_server, history, tmp_path):
    assert len(run_json("search", "--dir", history)[0]["runs"]) == 3  # Now they are in the index.
    write_session(tmp_path / "other", TILL, 4, "shop", "Count the till")
    assert found(start_server("serve", tmp_path / "other")) == {TILL}
    one_file = start_server("view", history / f"{BLOG}.jsonl")
    assert found(one_file, q="roundHalfEven") == {BLOG}
    assert one_file.get("/api/v1/usage").json()["totals"]["totalTokens"] == 1_000_000
    write_session(history, BLOG, 17, "blog", "Draft another post, at more length")
    assert found(one_file, q="another post") == {BLOG}


def test_a_page_names_the_files_that_it_leaves_out(start_server, history):
    (history / "A-1").mkdir()
    (history / "A-1" / "trace.jsonl").write_bytes(b"no JSON\n" * 5000)
    server = start_server("serve", history)
    for path in ("search?q=cart", "usage", "lessons"):
        html = eventually(lambda path=path: server.get(f"/page/history/{path}").json().get("html"))
        assert "leaves out 1 file" in html
        assert str(history / "A-1" / "trace.jsonl") in html


def test_a_piped_trace_is_searched_under_its_own_id(start_server, history):
    with (history / f"{CART}.jsonl").open("rb") as file:
        server = start_server("view", "-", stdin=file)
    [ticket] = server.get("/api/v1/tickets").json()["tickets"]
    assert found(server, q="roundHalfEven") == {ticket["issueId"]}


def test_those_who_wait_share_a_refresh_that_blocks_nothing(history, monkeypatch):
    may_go_on, opened, real_open = threading.Event(), [], History.open

    def held_open(folders, progress):
        opened.append(folders)
        progress(0.25)
        may_go_on.wait()
        return real_open(folders, progress)

    monkeypatch.setattr(History, "open", held_open)

    async def ask():
        library = Library(FolderCatalog(history))
        served = ServedHistory(library)
        async with library.running():
            asked_at = time.monotonic()
            try:
                while served.progress != 0.25:
                    assert not await served.catch_up(asked_at, 0.01)
                waiting = [asyncio.create_task(served.catch_up(asked_at)) for _ in range(5)]
                assert not await served.catch_up(asked_at, 0.01)
            finally:
                may_go_on.set()
            assert all(await asyncio.gather(*waiting))
            return await served.ask(History.runs)

    assert len(asyncio.run(ask())) == 3
    assert len(opened) == 1
