import asyncio
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from starlette.testclient import TestClient

from tests.support.lines import START, append, call, done, encode, prompt, result
from tests.support.places import SAMPLES
from tests.support.processes import run_json
from traceviz import create_app
from traceviz.analysis.analysis import Analysis
from traceviz.live.catalogs import FolderCatalog
from traceviz.live.library import Library
from traceviz.web import page_feeds

TICKETS = "/api/v1/tickets"


def failures(start, stop):
    for n in range(start, stop):
        yield from (call(f"c{n}", "pytest"), result(f"c{n}", "Error: refused", "failed"))


def test_the_route_agrees_with_the_command(start_server):
    server = start_server("serve", SAMPLES)
    for issue in ("SHOP-212", "SHOP-219"):
        answer = server.get(f"{TICKETS}/{issue}/diagnosis").json()
        assert [answer] == run_json("diagnose", SAMPLES / issue)
    assert server.get(f"{TICKETS}/SHOP-0/diagnosis").status_code == 404


def test_it_follows_a_file_that_grows_and_is_replaced(start_server, tmp_path):
    path = append(tmp_path / "traces" / "T-1" / "trace.jsonl", [])
    server = start_server("serve", tmp_path / "traces")

    def loops():
        findings = server.get(f"{TICKETS}/T-1/diagnosis").json()["findings"]
        return [finding["rounds"] for finding in findings if finding["kind"] == "loop"]

    assert loops() == []
    append(path, [prompt(), *failures(0, 5)], start=START)
    assert loops() == [5]
    append(path, [60, *failures(5, 9), done()], start=START)
    assert loops() == [9]
    assert [server.get(f"{TICKETS}/T-1/diagnosis").json()] == run_json("diagnose", path)
    path.write_bytes(encode([prompt("Again"), *failures(0, 6), done()]))
    assert loops() == [6]


def test_callers_that_overlap_or_leave_count_each_event_once(tmp_path):
    append(tmp_path / "T-1" / "trace.jsonl", [prompt(), *failures(0, 3000), done()])

    async def diagnose():
        library = Library(FolderCatalog(tmp_path), poll=True)
        library.start()
        trace = await library.find("T-1")
        with library.viewing("T-1"):
            await trace.catch_up()
            leaver = asyncio.create_task(trace.diagnosis())
            await asyncio.sleep(0)
            leaver.cancel()
            answers = await asyncio.gather(trace.diagnosis(), trace.diagnosis())
        await library.stop()
        return answers

    assert [answer.work.actions for answer in asyncio.run(diagnose())] == [3000, 3000]


@contextmanager
def diagnoses(folder):
    """Those that a page which shows T-1 is sent."""
    with (
        TestClient(create_app(folder)) as client,
        client.websocket_connect("ws://localhost/ws?client=page") as socket,
    ):
        socket.send_json({"type": "watch", "issueId": "T-1", "diagnosis": True})
        yield (each for each in iter(socket.receive_json, None) if each["type"] == "diagnosis")


def test_a_silent_call_becomes_a_hang_with_no_new_line(tmp_path, monkeypatch):
    monkeypatch.setattr(page_feeds, "_WHILE_RUNNING_S", 0.1)
    start = datetime.now(UTC) - timedelta(minutes=9)
    append(tmp_path / "T-1" / "trace.jsonl", [prompt(), call("a")], start=start)
    with diagnoses(tmp_path) as sent:
        assert next(sent)["findings"] == []
        monkeypatch.setattr("traceviz.analysis.rules.hang.STILL_RUNNING_MS", 60_000)
        assert next(sent)["level"] == "warning"


def test_a_failed_diagnosis_is_said_and_tried_again(tmp_path, monkeypatch, caplog):
    path = append(tmp_path / "T-1" / "trace.jsonl", [prompt(), *failures(0, 5)], start=START)
    monkeypatch.setattr(Analysis, "digest", lambda *_: 1 / 0)
    with diagnoses(tmp_path) as sent:
        assert "could not be diagnosed" in next(sent)["html"]["headline"]
        assert "ZeroDivisionError" in caplog.text
        monkeypatch.undo()
        append(path, [60, *failures(5, 6)], start=START)
        assert "failed 6 times" in next(sent)["html"]["list"]
