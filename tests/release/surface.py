"""List what a program can rely on in a traceviz, one name on each line, by using it.

Each function takes the interpreter that has that traceviz, a release's kept folder and an empty
folder to work in. The page's own routes and socket messages change with it, and are not listed.
"""

import json
import re
import shutil
import subprocess
from pathlib import Path

from websockets.sync.client import connect

from tests.release.kept import key_paths
from tests.support import fleets, lines
from tests.support.processes import PATIENCE_S, Server, eventually

ROUTES = [
    "/",
    "/compare?a=LIB-1&b=recorded",
    "/health",
    "/api/v1/tickets",
    *(f"/api/v1/tickets/LIB-1/{part}" for part in ("exists", "events", "stats", "diagnosis")),
    "/api/v1/tickets/absent/stats",
    "/api/v1/tickets/LIB-1/events?limit=many",
    "/api/v1/issues/recent",
    "/api/v1/issues/search?q=LIB",
    "/api/v1/overview",
    "/api/v1/traces",
    "/api/v1/events/recent",
    "/api/v1/observations",
]
JSON_COMMANDS = [
    "stats traces/LIB-1",
    "events traces/LIB-1",
    "diagnose traces/LIB-1",
    "compare traces/LIB-1 traces/recorded",
    "compare traces --by model",
    "status traces",
    "recall traces",
    "doctor traces",
    "prune traces --max-size 1KB",
    "export traces/LIB-1 -o out.html",
    "export traces/LIB-1 --finding 1 --dry-run",
    "import claude-code --list",
    "import claude-code --dir imported",
    "demo --dir simulated",
]


def command_of(python):
    """`-P` keeps the working folder's own `traceviz` from being the one that runs."""
    return [python, "-P", "-m", "traceviz"]


def output_of(python, *arguments, **options):
    command = [*command_of(python), *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, timeout=60, **options).stdout.decode()


def commands(python, release, scratch):
    """List commands, their flags, the flags' choices and their environment variables."""
    names, top = set(), output_of(python, "--help")
    for command in ["", *re.findall(r"^  ([a-z]+)  +\S", top, re.MULTILINE)]:
        text = output_of(python, command, "--help") if command else top
        prefix = f"traceviz {command}".strip()
        names.add(prefix)
        for option in re.split(r"\n  (?=-)", text.partition("\nOptions:")[2])[1:]:
            usage = re.split(r"  |\n", option)[0]
            flags = re.findall(r"(?:^|, | / )(--?[\w-]+)", usage)
            choices = re.search(r"\[(.+\|.+)\]", usage)
            variables = re.findall(r"env\s+var:\s+(\w+)", option)
            values = [*(choices[1].split("|") if choices else []), *(f"${v}" for v in variables)]
            names |= {f"{prefix} {flag}" for flag in flags}
            names |= {f"{prefix} {flags[-1]} {value}" for value in values}
    return names


def json_keys(python, release, scratch):
    """List the keys that each command prints with `--json`."""
    write_runs(release, scratch / "traces")
    shutil.copytree(release / "import-claude-code" / "whole", scratch / "claude-code")
    names = set()
    for command in JSON_COMMANDS:
        for line in output_of(python, *command.split(), "--json", cwd=scratch).splitlines():
            names |= _named(f"`{command} --json`", json.loads(line))
    return names


def server(python, release, scratch):
    """List routes with their keys, socket messages, and the keys of the state file and an alert."""
    write_runs(release, scratch / "traces")
    alert = scratch / "alert.json"
    options = ["--state-file", "state.json", "--on-alert", "cat > new.$$ && mv new.$$ alert.json"]
    running = Server("serve", "traces", *options, command=command_of(python), cwd=scratch)
    try:
        names = _named("state file", settled_state(scratch / "state.json"))
        eventually(alert.exists)
        names |= _named("alert", json.loads(alert.read_bytes()))
        for route in ROUTES:
            answer = running.get(route)
            kind = answer.headers["content-type"].partition(";")[0]
            names.add(f"GET {route} gives {answer.status_code} {kind}")
            if kind == "application/json":
                names |= _named(f"GET {route}", answer.json())
        return names | _socket_messages(running.socket_url, scratch / "traces")
    finally:
        running.stop()


def python_names(python, release, scratch):
    """List `traceviz.__all__`, with parameters, and the attributes of what those names return."""
    script, trace = Path(__file__).with_name("python_names.py"), release / "emit" / "trace.jsonl"
    printed = subprocess.check_output([python, "-P", script, trace], text=True)
    return set(printed.splitlines())


PARTS = {part.__name__: part for part in (commands, json_keys, server, python_names)}


def settled_state(path):
    """Wait until the server has read every trace, and return its state file's content."""

    def read():
        state = json.loads(path.read_bytes())
        return state if "counts" in state and not state["counts"].get("reading") else None

    return eventually(read)


def write_runs(release, folder):
    """Write two of the release's traces, and a run whose open turn has gone silent."""
    for kept, issue in (("emit", "LIB-1"), ("record", "recorded")):
        (folder / issue).mkdir(parents=True)
        shutil.copy(release / kept / "trace.jsonl", folder / issue)
    fleets.write(folder, "QUIET-1", [lines.prompt(), lines.say("Let me see.")], ago_s=300)


def _named(source, value):
    # A nested event has the keys of any other.
    return {f"{source} {path}" for path in key_paths(value) if "nestedEvents[]" not in path}


def _socket_messages(url, folder):
    names = set()
    with connect(url, proxy=None) as socket:

        def wait_for(kind):
            while f"socket {kind} .type" not in names:
                message = json.loads(socket.recv(PATIENCE_S))
                names.update(_named(f"socket {message['type']}", message))

        wait_for("init")
        socket.send(json.dumps({"type": "subscribe", "issueId": "QUIET-1"}))
        wait_for("events")
        lines.append(folder / "QUIET-1" / "trace.jsonl", [lines.call("c1")], "QUIET-1")
        wait_for("events_append")
        wait_for("update")
    return names
