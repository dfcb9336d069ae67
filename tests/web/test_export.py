"""The route behind the Export button."""

import asyncio
import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, unquote

import pytest

from tests.support import claude
from tests.support.claude import SESSION, assistant, of_agent, outcome, use, user
from tests.support.lines import append, prompt
from tests.support.places import SAMPLES
from tests.support.processes import PATIENCE_S, eventually
from traceviz import create_app
from traceviz.export import formats
from traceviz.sources.tail import PathTail

SAMPLE = SAMPLES / "SHOP-207" / "trace.jsonl"


def export(server, trace="SHOP-207", **options):
    headers = {"Traceviz-Options": quote(json.dumps({"format": "jsonl", **options}))}
    return server.get("/page/export", params={"trace": trace}, headers=headers)


def test_the_file_comes_with_its_notes_and_is_not_named_for_the_trace(start_server):
    answer = export(start_server(SAMPLE), texts=["SHOP-207"])
    assert answer.headers["Content-Disposition"] == 'attachment; filename="trace.jsonl"'
    report = json.loads(unquote(answer.headers["Traceviz-Report"]))
    assert report["notes"][-1].startswith("Redacted: ")
    assert "turn_started" in answer.text
    assert "SHOP-207" not in f"{answer.headers} {answer.text}"


def test_what_cannot_be_done_is_told(start_server):
    server = start_server(SAMPLE)
    answers = [
        server.get("/page/export?trace=SHOP-207"),
        export(server, format="pdf"),
        export(server, "absent"),
        export(server, patterns=["("]),
        export(server, turns="90:99"),
    ]
    assert [answer.status_code for answer in answers] == [400, 400, 404, 422, 422]
    assert all(isinstance(answer.json()["error"], str) for answer in answers)


@pytest.mark.parametrize("way", ["stdin", "compressed", "compressed in a folder"])
def test_a_copied_trace_exports_again_and_again_and_stays_readable(way, start_server, tmp_path):
    packed = tmp_path / "SHOP-207" / "trace.jsonl.gz"
    packed.parent.mkdir()
    packed.write_bytes(gzip.compress(SAMPLE.read_bytes()))
    arguments = {"stdin": ["-"], "compressed": [packed]}.get(way, ["serve", tmp_path])
    with SAMPLE.open("rb") as stdin:
        server = start_server(*arguments, stdin=stdin)
    with ThreadPoolExecutor() as threads:
        [text] = set(threads.map(lambda _: export(server).text, range(3)))
    assert "turn_completed" in text
    assert server.get("/api/v1/tickets/SHOP-207/events").json()["events"]


def test_a_transcript_brings_its_subagents_files(start_server, tmp_path):
    spawn = assistant(use("task", "Agent", prompt="Look"))
    back = outcome("task", toolUseResult={"agentId": "a"})
    claude.write(tmp_path / f"{SESSION}.jsonl", [user("Go"), spawn, back])
    work = of_agent("a", user("Look"), assistant(use("inner", command="make nested")))
    claude.write(tmp_path / SESSION / "subagents" / "agent-a.jsonl", work)
    assert "make nested" in export(start_server("serve", tmp_path), SESSION).text


def test_a_file_that_has_become_a_link_is_not_opened(tmp_path):
    (tmp_path / "trace.jsonl").symlink_to(SAMPLE)
    with pytest.raises(FileNotFoundError):
        PathTail(str(tmp_path / "trace.jsonl"), follow_symlinks=False).source()


def test_the_work_stops_when_the_client_leaves(tmp_path, monkeypatch):
    append(tmp_path / "T-1" / "trace.jsonl", [prompt()])
    began, outcomes = threading.Event(), []

    def endless(source, options, out, progress, *_):
        began.set()
        try:
            eventually(lambda: progress("Working", 0))
        except Exception as error:
            outcomes.append(type(error))
            raise

    async def receive():
        await asyncio.to_thread(began.wait, PATIENCE_S)
        return {"type": "http.disconnect"}

    async def ask_and_leave():
        app = create_app(tmp_path)
        headers = [(b"host", b"localhost"), (b"traceviz-options", b"{}")]
        request = {"method": "GET", "path": "/page/export", "query_string": b"trace=T-1"}
        await app({"type": "http", "headers": headers, **request}, receive, asyncio.Queue().put)
        await app.state.library.stop()

    monkeypatch.setattr(formats, "write_export", endless)
    asyncio.run(ask_and_leave())
    assert [each.__name__ for each in outcomes] == ["HTTPError"]
