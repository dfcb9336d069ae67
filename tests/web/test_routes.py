import os
from urllib.parse import quote

import pytest
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

from tests.support.lines import append, call, done, line, prompt, result, say
from tests.support.places import SAMPLES
from tests.support.processes import run_json
from traceviz import TraceEmitter, create_app

TICKETS = "/api/v1/tickets"


@pytest.fixture
def samples(start_server):
    return start_server("serve", SAMPLES)


def test_the_routes_agree_with_the_commands(samples):
    assert samples.get("/health").json() == {"status": "ok"}
    tickets = {each["issueId"]: each for each in samples.get(TICKETS).json()["tickets"]}
    assert tickets["SHOP-219"] == {
        "issueId": "SHOP-219",
        "identifier": "SHOP-219",
        "turnCount": 1,
        "status": "failed",
        "startedAt": "2026-03-04T22:31:10.110Z",
        "title": "Order history is slow for large accounts",
    }
    assert [samples.get(f"{TICKETS}/SHOP-212/stats").json()] == run_json(
        "stats", SAMPLES / "SHOP-212"
    )
    events = run_json("events", SAMPLES / "SHOP-212")
    answer = samples.get(f"{TICKETS}/SHOP-212/events").json()
    assert (answer["issueId"], answer["identifier"], answer["events"]) == (
        "SHOP-212",
        "SHOP-212",
        events,
    )
    for query, expected in [("offset=3&limit=2", events[3:5]), ("offset=999", []), ("limit=0", [])]:
        assert samples.get(f"{TICKETS}/SHOP-212/events?{query}").json()["events"] == expected


def test_refusals(samples):
    for route in ("events", "stats"):
        answer = samples.get(f"{TICKETS}/..%2Fsample_traces%2FSHOP-212/{route}")
        assert (answer.status_code, answer.json()) == (404, {"error": "Ticket not found"})
    assert samples.get(f"{TICKETS}/nobody/exists").json() == {"exists": False}
    for bad in ("%E0%A4%A", "%zz", "%FF"):
        answer = samples.get(f"{TICKETS}/{bad}/events")
        assert (answer.status_code, answer.json()["error"]["code"]) == (
            400,
            "invalid_path_parameter",
        )
    assert samples.get(f"{TICKETS}/SHOP-212/events?limit=-1").status_code == 400
    assert samples.get("/page/rows?trace=SHOP-212&rows=9999").status_code == 404
    for method in ("POST", "PUT", "DELETE", "PATCH"):
        assert samples.request(method, f"{TICKETS}/SHOP-212/events").status_code == 405


def test_odd_ids(tmp_path, start_server):
    ids = ["ENG/1", "ENG_1", "ENG%2F1", "100%", "a b+c", "課題-7", "a/events", "<b>?#", "a\nb"]
    server = start_server("serve", tmp_path)
    with TraceEmitter(tmp_path) as emitter:
        for issue_id in ids:
            emitter.emit(issue_id, "X", prompt(issue_id))
    for issue_id in ids:
        route = f"{TICKETS}/{quote(issue_id, safe='')}"
        assert server.get(f"{route}/exists").json() == {"exists": True}
        assert server.get(f"{route}/events").json()["events"][1]["text"] == issue_id


def test_recent_and_search(tmp_path, start_server):
    for number in range(110):
        about = {
            "version": 1,
            "title": f"Task Über {number}",
            "url": f"https://example.com/{number}",
        }
        path = append(
            tmp_path / f"I-{number}" / "trace.jsonl", [prompt(traceviz=about)], f"I-{number}"
        )
        os.utime(path, (0, 1_000_000 + number))
    server = start_server("serve", tmp_path)

    def found(query):
        return server.get(f"/api/v1/issues/{query}").json()["issues"]

    assert found("recent")[0] == {
        "issueId": "I-109",
        "issueIdentifier": "I-109",
        "title": "Task Über 109",
        "url": "https://example.com/109",
        "updatedAt": 1_000_109_000,
    }
    assert [len(found(q)) for q in ("recent", "recent?limit=500", "search?q=task")] == [5, 100, 20]
    assert [each["issueId"] for each in found("search?q=über 10&limit=2")] == ["I-109", "I-108"]


def test_a_lone_surrogate_breaks_no_route(tmp_path, start_server):
    half = "a\ud83d"
    updates = [
        prompt(half, half),
        call(half, half, half, name=half),
        result(half, half, "failed", half),
    ]
    append(
        tmp_path / "A" / "trace.jsonl",
        [*updates, line(half, {half: half}), say(half), done()],
        half,
    )
    server = start_server("serve", tmp_path)
    routes = [
        TICKETS,
        f"{TICKETS}/A/events",
        f"{TICKETS}/A/stats",
        "/page/rows?trace=A&rows=0,1,2,3,4",
    ]
    routes += [f"/page/body?trace=A&row={row}" for row in range(1, 5)]
    for route in routes:
        assert "a\ufffd" in server.get(route).text


def test_mounted_under_a_prefix_in_an_app_that_gives_it_no_lifespan(tmp_path):
    daemon = Starlette(routes=[Mount("/ops/traces", create_app(tmp_path / "later"))])
    with TestClient(daemon, base_url="http://localhost") as client:
        assert 'src="static/js/main.js"' in client.get("/ops/traces").text
        assert client.get("/ops/traces/static/js/main.js").status_code == 200
        with client.websocket_connect("ws://localhost/ops/traces/ws") as socket:
            assert socket.receive_json() == {"type": "init", "tickets": []}
            append(tmp_path / "later" / "A" / "trace.jsonl", [prompt()])
            assert socket.receive_json()["tickets"][0]["status"] == "running"
        assert client.get(f"/ops/traces{TICKETS}/A/stats").json()["totalTurns"] == 1
