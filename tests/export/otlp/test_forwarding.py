"""`traceviz serve --otlp-endpoint`, as a process, and what it keeps in memory."""

import asyncio
import os

from tests.export.otlp.receiver import exported, of_kind
from tests.redaction.planted import GITHUB_TOKEN, PASSWORD
from tests.support import claude
from tests.support.lines import append, call, done, prompt, result, say
from tests.support.processes import eventually, run
from traceviz.export.otlp.backend import Backend
from traceviz.export.otlp.forwarder import Forwarder
from traceviz.export.otlp.live_spans import Delays
from traceviz.export.otlp.outbox import Outbox
from traceviz.live.catalogs import FolderCatalog
from traceviz.live.library import Library

TURN = [prompt("Fix the cart"), call("c"), result("c"), done()]


def turns(receiver):
    return [span["traceviz.turn.number"] for span in of_kind(receiver.spans, "turn")]


def test_turns_go_as_they_end_with_the_ids_of_an_export(receiver, start_server, tmp_path):
    path = append(tmp_path / "T-1" / "trace.jsonl", [*TURN, prompt(), call("d")])
    append(tmp_path / "T-2" / "trace.jsonl", TURN, "T-2")
    start_server("serve", tmp_path, "--otlp-endpoint", receiver.url)
    append(path, [result("d"), done()])
    eventually(lambda: turns(receiver) == [2])
    append(path, [*TURN, prompt()])
    eventually(lambda: turns(receiver) == [2, 3])
    whole = exported(path)
    assert receiver.spans[0].id == whole[0].id
    assert receiver.spans[1:] == whole[3:7]
    assert b"cart" not in b"".join(receiver.bodies)


def test_a_new_transcript_goes_with_its_subagent(receiver, start_server, tmp_path):
    start_server("serve", tmp_path, "--otlp-endpoint", receiver.url)
    child = claude.of_agent("a1", claude.user("Look"), claude.assistant("Seen"))
    claude.write(tmp_path / claude.SESSION / "subagents" / "agent-a1.jsonl", child)
    records = [
        claude.user("Go"),
        claude.assistant(claude.use("t1", "Task", prompt="Look")),
        claude.outcome("t1", toolUseResult={"agentId": "a1"}),
        claude.assistant("Done", stop="end_turn"),
    ]
    path = claude.write(tmp_path / f"{claude.SESSION}.jsonl", records)
    eventually(lambda: of_kind(receiver.spans, "subagent"))
    assert [span.id for span in receiver.spans] == [span.id for span in exported(path)]


def test_everything_is_redacted(receiver, start_server, tmp_path):
    told = [prompt(), call("old", f"DB_PASSWORD={PASSWORD} make"), result("old"), done()]
    path = append(tmp_path / "T-1" / "trace.jsonl", told)
    start_server("serve", tmp_path, "--otlp-endpoint", receiver.url, "--otlp-content")
    updates = [
        prompt(f"Log in with {PASSWORD}, as marguerite"),
        say(GITHUB_TOKEN[:12]),
        say(GITHUB_TOKEN[12:]),
        call(GITHUB_TOKEN, name=GITHUB_TOKEN, rawInput={"sessionId": GITHUB_TOKEN, PASSWORD: 1}),
        result(GITHUB_TOKEN, f"Error: /home/marguerite/x {PASSWORD} m@corp.test", "failed"),
        done(),
    ]
    append(path, updates)
    eventually(lambda: turns(receiver))
    sent = b"".join(receiver.bodies)
    assert b"Log in with [REDACTED:" in sent
    secrets = PASSWORD, GITHUB_TOKEN[12:], "marguerite", "m@corp.test"
    assert [secret for secret in secrets if secret.encode() in sent] == []


def test_a_backend_that_hangs_holds_up_neither_viewer_nor_exit(receiver, start_server, tmp_path):
    receiver.awake.clear()
    never_gives_up = {**os.environ, "OTEL_EXPORTER_OTLP_TIMEOUT": "3600000"}
    url = receiver.url.replace("//", "//me:hush@")
    server = start_server("serve", tmp_path, "--otlp-endpoint", url, env=never_gives_up)
    path = append(tmp_path / "T-1" / "trace.jsonl", TURN)
    eventually(lambda: receiver.requests)
    append(path, [prompt()])
    eventually(lambda: server.get("/api/v1/tickets/T-1/stats").json()["totalTurns"] == 2)
    server.stop()
    assert server.process.returncode == 0
    assert "stopped with 3 spans not sent" in server.stderr
    assert "hush" not in server.stderr


def test_the_environment_alone_sends_nothing(receiver, start_server, tmp_path, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"{receiver.url}/unasked")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", f"{receiver.url}/unasked")
    silent = start_server("serve", tmp_path)
    start_server("serve", tmp_path, "--otlp-endpoint", receiver.url)
    path = append(tmp_path / "T-1" / "trace.jsonl", TURN)
    eventually(lambda: turns(receiver))
    eventually(lambda: silent.get("/api/v1/tickets/T-1/stats").json()["totalTurns"])
    silent.stop()
    assert run("export", path, "--format", "otlp", "-o", tmp_path / "spans").returncode == 0
    assert [path for path, _ in receiver.requests] == ["/v1/traces"]


def test_content_needs_an_endpoint(tmp_path):
    finished = run("serve", tmp_path, "--otlp-content")
    assert finished.returncode != 0
    assert b"--otlp-content needs --otlp-endpoint" in finished.stderr


def test_only_a_trace_at_work_is_held_and_none_is_sent_twice(receiver, tmp_path):
    path = append(tmp_path / "T-1" / "trace.jsonl", TURN)
    append(tmp_path / "T-2" / "trace.jsonl", TURN, "T-2")
    library = Library(FolderCatalog(tmp_path), poll=True)
    library.keep_events_s = 0
    forwarder = Forwarder(
        library, Outbox(Backend(receiver.url)), content=False, delays=Delays(settle_s=0, idle_s=0)
    )

    async def play():
        library.start()
        for sent in ([2], [2, 3]):
            append(path, TURN)
            await asyncio.to_thread(eventually, lambda sent=sent: turns(receiver) == sent)
            await asyncio.to_thread(eventually, lambda: not library.viewed("T-1"))
            assert library.viewed("T-2") is None
        await library.stop()

    asyncio.run(play())
    forwarder.close()
    assert len({span.id for span in receiver.spans}) == len(receiver.spans) == 5
