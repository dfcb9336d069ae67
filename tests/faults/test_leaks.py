"""Clients that stall, and then vanish, leave nothing behind in the server."""

import json
import random
import socket
import struct
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from websockets.frames import Frame, Opcode

from tests.faults.effort import seeds
from tests.support.lines import append, call, prompt, say
from tests.support.places import ROOT
from tests.support.processes import PATIENCE_S, eventually

pytestmark = pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="counts in /proc")

UPGRADE = (
    "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
    f"Sec-WebSocket-Key: {'A' * 22}==\r\n"
)
EXPORT = 'Traceviz-Options: {"format":"jsonl"}\r\n'
WATCH = {"type": "watch", "issueId": "A", "diagnosis": True}
# A path, more headers, and what to send on the socket.
SOCKETS = [
    ("/ws", UPGRADE, [{"type": "subscribe", "issueId": "A"}]),
    ("/ws?client=page", UPGRADE, [WATCH, {"type": "attention"}]),
    ("/ws?client=page", UPGRADE, [WATCH, WATCH | {"issueId": "absent"}, WATCH]),
    ("/ws?client=page", UPGRADE, [{"type": "list"}, {"type": "activity"}]),
]
STREAMS = [
    ("/api/v1/tickets/A/events", "", []),
    ("/api/v1/tickets/A/diagnosis", "", []),
    ("/page/search?trace=A&q=word", "", []),
]
# Apart, since the collection that follows either would hide what the other leaves.
EXPORTS = [("/page/export?trace=A", EXPORT, [])]


class CountedServer:
    def __init__(self, process):
        self._process = process
        self.port = int(process.stdout.readline())

    def ask(self, question):
        print(question, file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def request(self, path, headers=""):
        connection = socket.socket()
        connection.settimeout(PATIENCE_S)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection.connect(("127.0.0.1", self.port))
        connection.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n".encode())
        return connection

    def stalled_client(self, path, headers, messages):
        """It has had the start of its answer, and reads no more."""
        connection = self.request(path, headers)
        assert connection.recv(12, socket.MSG_WAITALL)[-3:] in (b"101", b"200")
        for message in messages:
            connection.sendall(
                Frame(Opcode.TEXT, json.dumps(message).encode()).serialize(mask=True)
            )
        return connection


@pytest.fixture
def path(tmp_path):
    calls = [call(str(number), "word " * 2000) for number in range(300)]
    return append(tmp_path / "traces" / "A" / "trace.jsonl", [prompt(), *calls], "A")


@pytest.fixture
def server(tmp_path, path):
    command = [sys.executable, "-m", "tests.faults.counted_server", path.parents[1]]
    pipes, log = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE), tmp_path / "log"
    with (
        log.open("w") as stderr,
        subprocess.Popen(command, cwd=ROOT, text=True, stderr=stderr, **pipes) as process,
    ):
        yield CountedServer(process)
        process.kill()
    assert log.read_text() == ""


def vanish(connection, *, abruptly):
    if abruptly:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


@pytest.mark.parametrize("seed", seeds())
@pytest.mark.parametrize("clients", [SOCKETS + STREAMS, EXPORTS], ids=["viewers", "exports"])
def test_stalled_and_vanishing_clients_leak_nothing(server, path, clients, seed):
    def holds_no_more_than(most):
        return all(count <= most[what] for what, count in server.ask("held").items())

    chance = random.Random(seed)
    with server.request("/api/v1/tickets", "Connection: close\r\n") as first:
        first.makefile("rb").read()
    counts = [server.ask("held") for _ in range(20)]
    idle = {what: min(each[what] for each in counts) for what in counts[0]}
    for _ in range(2):
        with ExitStack() as stack:
            for route, headers, _ in chance.sample(clients, len(clients)):
                vanish(server.request(route, headers), abruptly=chance.random() < 0.5)
            stalled = [stack.enter_context(server.stalled_client(*each)) for each in clients]
            append(path, [say("More")], "A")
            assert not holds_no_more_than(idle)
            for connection in chance.sample(stalled, len(stalled)):
                vanish(connection, abruptly=chance.random() < 0.5)
        eventually(lambda: holds_no_more_than(idle))
    eventually(lambda: server.ask("remembered") == {})
