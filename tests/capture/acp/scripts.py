"""Scripts of a connection, as `(sender, message)` steps, and two ways to record one."""

import base64
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.lines import START
from tests.support.parsing import parse_bytes
from tests.support.places import TRACEVIZ
from traceviz import TraceEmitter
from traceviz.capture.acp.__main__ import record
from traceviz.capture.acp.frames import Frame, FrameKind, Stream
from traceviz.capture.acp.routing import TraceRouter

HERE = Path(__file__).parent


def ask(sender, request_id, method, session="s1", **params):
    params = {"sessionId": session, **params} if session else params
    return sender, {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}


def answer(sender, request_id, **result):
    return sender, {"jsonrpc": "2.0", "id": request_id, "result": result}


def error(request_id, message, sender="agent", code=-32603, **more):
    return sender, {"id": request_id, "error": {"code": code, "message": message, **more}}


def initialize(version=1):
    info = {"agentInfo" if version == 1 else "info": {"name": "toy", "title": "Toy Agent"}}
    return [
        ask("client", "init", "initialize", None, protocolVersion=version),
        answer("agent", "init", protocolVersion=version, **info),
    ]


def new_session(session="s1", **result):
    return [
        ask("client", "new", "session/new", None, cwd="/work/shop", mcpServers=[]),
        answer("agent", "new", sessionId=session, **result),
    ]


def opening(version=1):
    return [*initialize(version), *new_session()]


def text(words):
    return {"type": "text", "text": words}


def prompt(request_id, words="Fix it", session="s1"):
    return ask("client", request_id, "session/prompt", session, prompt=[text(words)])


def stop(request_id, reason="end_turn", **more):
    return answer("agent", request_id, stopReason=reason, **more)


def update(kind, /, session="s1", **fields):
    params = {"sessionId": session, "update": {"sessionUpdate": kind, **fields}}
    return "agent", {"jsonrpc": "2.0", "method": "session/update", "params": params}


def say(words, session="s1", **fields):
    return update("agent_message_chunk", session, content=text(words), **fields)


def state(name, session="s1", **fields):
    return update("state_update", session, state=name, **fields)


def b64(data):
    return base64.b64encode(data if isinstance(data, bytes) else data.encode()).decode()


class Recorded:
    def __init__(self, folder):
        self.files = {path.parent.name: path.read_bytes() for path in folder.glob("*/trace.jsonl")}

    @property
    def data(self):
        (only,) = self.files.values()
        return only

    @property
    def parsed(self):
        return self.of(None)

    def of(self, name):
        parsed = parse_bytes(self.files[name] if name else self.data)
        assert parsed.problems == []
        return parsed

    def lines(self, kind=None):
        lines = map(json.loads, self.data.splitlines())
        return [line for line in lines if kind in (None, line["type"])]

    @property
    def story(self):
        return story(self.parsed.events)


def story(events):
    """Each event in a few words."""
    return [_told(event) for event in events if event["kind"] != "turn_started"]


def _told(event):
    if event["kind"] == "tool_call":
        return f"call {event['status']}"
    if event["kind"] in ("turn_completed", "turn_failed"):
        return event["sort"]
    return f"{event.get('role') or event.get('sort') or event['kind']}: {event.get('text')}"


def _line(message):
    return message if isinstance(message, str) else json.dumps(message)


def frames_of(steps):
    """One a second. A step may be a frame already, or hold bytes in place of a message."""
    for number, step in enumerate(steps):
        if isinstance(step, Frame):
            yield step
        else:
            data = step[1] if isinstance(step[1], bytes) else _line(step[1]).encode() + b"\n"
            yield Frame(FrameKind.BYTES, Stream[step[0].upper()], START.timestamp() + number, data)


def recorded(*steps, issue="", status=0, folder=None):
    """What the recorder writes for the script, without the processes."""
    ending = Frame(FrameKind.EXITED, Stream.AGENT, START.timestamp() + len(steps), b"%d" % status)
    with tempfile.TemporaryDirectory() as scratch:
        with TraceEmitter(folder or scratch) as emitter:
            record(frames_of([*steps, ending]), TraceRouter(emitter, issue, "toy-agent"))
        return Recorded(Path(folder or scratch))


def proxied(folder, *agent, options=()):
    return [*TRACEVIZ, "record", "--dir", str(folder), *options, "--", *map(str, agent)]


def play(steps, folder, *options):
    """Play both sides through the real command, checking every byte that passes."""
    script = [(sender, _line(message)) for sender, message in steps]
    path = folder.with_name("script.json")
    path.write_text(json.dumps(script))
    command = proxied(folder, sys.executable, HERE / "scripted_agent.py", path, options=options)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as proxy:
        for sender, line in script:
            if sender == "client":
                proxy.stdin.write(line.encode() + b"\n")
                proxy.stdin.flush()
            elif sender == "agent":
                assert proxy.stdout.readline() == line.encode() + b"\n"
        rest, stderr = proxy.communicate(timeout=60)
    assert (proxy.returncode, rest) == (0, b""), stderr
    return stderr.decode()
