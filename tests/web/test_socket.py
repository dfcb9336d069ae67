import json
import re
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest
from starlette.testclient import TestClient
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.support.lines import append, call, done, encode, prompt, result, say, tokens, under
from tests.support.processes import PATIENCE_S, run_json
from traceviz import create_app
from traceviz.web import broadcast, lorenz
from traceviz.web.page_feeds import ROWS_PER_MESSAGE


class Client:
    """Keeps a list of events as Lorenz's own client does."""

    def __init__(self, connection):
        self.connection = connection
        self.events = None
        self.seen = []

    def send(self, kind, issue_id="A"):
        self.connection.send(json.dumps({"type": kind, "issueId": issue_id}))

    def receive(self):
        message = json.loads(self.connection.recv(PATIENCE_S))
        self.seen.append(message)
        if message["type"] == "events":
            self.events = message["events"]
        elif message["type"] == "events_append":
            assert message["fromIndex"] <= len(self.events)
            self.events[message["fromIndex"] :] = message["events"]
        return message

    def until(self, check):
        while not check(message := self.receive()):
            pass
        return message

    def until_it_has(self, events):
        if self.events != events:
            self.until(lambda _: self.events == events)


@pytest.fixture
def path(tmp_path):
    return append(tmp_path / "A" / "trace.jsonl", [prompt()], "A")


@pytest.fixture
def server(tmp_path, path, start_server):
    return start_server("serve", tmp_path)


@pytest.fixture
def new_client(server):
    with ExitStack() as stack:

        def new(query="", **options):
            connection = connect(server.socket_url + query, proxy=None, max_size=None, **options)
            return Client(stack.enter_context(connection))

        yield new


def test_a_client_s_list_stays_equal_to_a_fresh_parse(new_client, path):
    client = new_client()
    assert [ticket["status"] for ticket in client.receive()["tickets"]] == ["running"]
    client.send("subscribe")
    assert client.until(lambda message: message["type"] != "update")["type"] == "events"
    steps = [call("task"), say("Hel"), say("lo"), under("task", call("c")), result("c")]
    for update in [*steps, done(usage=tokens(5, 1)), result("task")]:
        append(path, [update], "A")
        client.until_it_has(run_json("events", path))
    appends = [message for message in client.seen if message["type"] == "events_append"]
    assert [message["fromIndex"] for message in appends[:5]] == [2, 3, 3, 2, 2]


def test_each_append_follows_an_update_that_already_tells_of_it(new_client, path):
    client = new_client()
    client.send("subscribe")
    client.until(lambda message: message["type"] == "events")
    for update, status, turns in [
        (say("Hello"), "running", 1),
        (done(), "completed", 1),
        (prompt("More"), "running", 2),
    ]:
        append(path, [update], "A")
        client.until(lambda message: message["type"] == "events_append")
        before = client.seen[-2]
        assert (before["type"], before["issueId"]) == ("update", "A")
        assert [(it["status"], it["turnCount"]) for it in before["tickets"]] == [(status, turns)]


def test_a_subscription_outlives_replacement_and_deletion(new_client, path):
    client = new_client()
    client.send("subscribe")
    client.until_it_has(run_json("events", path))
    path.write_bytes(encode([say("Anew")]))
    client.until_it_has(run_json("events", path))
    path.unlink()
    client.until_it_has([])
    client.until_it_has(run_json("events", append(path, [say("Back")])))


def test_a_stale_trace_that_wakes_is_resent_only_from_its_open_events(request, path):
    path.write_bytes(encode([prompt(), done(), prompt(), call("c")]))
    # The server starts only now: one that saw the file grow would not take it for stale.
    client = request.getfixturevalue("new_client")()
    client.send("subscribe")
    client.until_it_has(run_json("events", path))
    client.until_it_has(run_json("events", append(path, [say("Awake")])))
    assert client.seen[-1]["fromIndex"] == 3


def test_unsubscribing_and_malformed_messages(new_client, path):
    client = new_client()
    for junk in ["{", "[]", "null", '{"type": 1}', '{"type": "subscribe"}', "[" * 5000, b"\xff"]:
        client.connection.send(junk)
    client.send("subscribe")
    client.until(lambda message: message["type"] == "events")
    client.send("unsubscribe")
    client.send("subscribe", "nobody")
    assert client.until(lambda message: message["type"] == "events")["events"] == []
    for update, status in [(done(), "completed"), (prompt(), "running")]:
        append(path, [update], "A")
        client.until(lambda m, s=status: m["type"] == "update" and m["tickets"][0]["status"] == s)
    assert "events_append" not in [message["type"] for message in client.seen]


def test_an_oversized_message_closes_the_socket(new_client):
    client = new_client()
    client.connection.send("x" * 100_000)
    with pytest.raises(ConnectionClosed, match="1009"):
        client.until(lambda _: False)


def test_a_snapshot_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(lorenz, "MAX_SNAPSHOT_BYTES", 10)
    with (
        TestClient(create_app(path.parents[1])) as client,
        client.websocket_connect("ws://localhost/ws?client=page") as connection,
    ):
        connection.send_json({"type": "subscribe", "issueId": "A"})
        message = connection.receive_json()
    assert (message["type"], message["code"]) == ("error", "snapshot_too_large")


def test_the_page_gets_rows_in_windows_and_then_only_what_changes(new_client, path):
    append(path, [call(str(number)) for number in range(2 * ROWS_PER_MESSAGE)], "A")
    client = new_client("?client=page")
    client.send("watch")
    client.until(lambda message: message["about"]["loaded"])
    batches = [message["rows"] for message in client.seen]
    assert max(map(len, batches)) <= ROWS_PER_MESSAGE
    assert [row[0] for rows in batches for row in rows] == list(range(2 * ROWS_PER_MESSAGE + 2))
    append(path, [result("0")], "A")
    [row] = client.until(lambda message: message["rows"])["rows"]
    assert row[:5] == [2, "2", "tool_call", "Bash", "completed"]


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="reads memory from /proc")
def test_a_stalled_client_stalls_no_one_and_queues_nothing(server, new_client, path):
    def resident_mib():
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0]) / 1024

    def grow(rounds):
        for _ in range(rounds):
            append(path, [say("more")], "A")
            reader.until(lambda message: message.get("rows"))

    append(path, [say("x" * 2_000_000)], "A")
    stalled_socket = socket.create_connection(("127.0.0.1", server.port))
    new_client(sock=stalled_socket, max_queue=1, close_timeout=0).send("subscribe")
    reader = new_client("?client=page")
    reader.send("watch")
    grow(20)
    before = resident_mib()
    grow(50)  # Each resends the 2 MB message to a client that reads it.
    assert resident_mib() - before < 40


def test_the_table_follows_the_latest_request_and_the_files(new_client, path, tmp_path):
    def until_it_lists(*ids):
        return client.until(lambda it: tuple(re.findall('<tr data-id="(.*?)"', it["html"])) == ids)

    append(tmp_path / "B" / "trace.jsonl", [prompt(), done()], "B")
    client = new_client("?client=page")
    client.send("list")
    assert until_it_lists("A", "B")["total"] == 2
    for request in ({"sort": "bogus"}, {"status": "completed", "sort": "title", "offset": 10**30}):
        client.connection.send(json.dumps({"type": "list", **request}))
    assert until_it_lists("B")["offset"] == 0
    append(path, [done()], "A")
    assert until_it_lists("A", "B")["totals"]["completed"] == 2


def test_pages_with_one_view_share_its_rendering_and_get_only_changes(path, monkeypatch):
    # Each rendering is told from the others by its number.
    numbers = iter(range(10**9))
    monkeypatch.setattr(broadcast, "render_totals", lambda _: next(numbers))
    app = create_app(path.parents[1], silent_after_s=3600)
    with TestClient(app) as client, ExitStack() as stack:
        address = "ws://localhost/ws?client=page"
        first, second, counter = (
            stack.enter_context(client.websocket_connect(address)) for _ in range(3)
        )
        counter.send_json({"type": "attention"})
        assert counter.receive_json() == {"type": "attention", "count": 0}
        for page in (first, second):
            page.send_json({"type": "list"})
        seen = [set(), set()]
        while len(seen[0] & seen[1]) < 2:
            for page, own in zip((first, second), seen, strict=True):
                own.add(page.receive_json()["totalsHtml"])
            assert len(seen[0]) < 20
        counter.send_json({"type": "activity"})
        assert counter.receive_json()["type"] == "activity"
