"""Keep what a released traceviz writes and offers, for the tests in this folder to hold.

    python -m tests.release.keep /path/to/venv/bin/traceviz 0.1.0

It writes tests/fixtures/release/0.1.0. Add a folder for each release, and never edit an old one:
it stands for what users have on their disks.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.capture.acp import scripts
from tests.release import inputs, surface
from tests.release.kept import KEPT, PYTHON, TRACE_DIR
from tests.support import lines
from tests.support.homes import private_environment
from tests.support.processes import Server, eventually

EXPORTS = {
    "export-redacted": ["--redact", "reminders"],
    "export-slice": ["--finding", "1"],
    "export-shape-only": ["--shape-only"],
}


class Keeper:
    def __init__(self, python, out, scratch):
        self.python, self.out, self.scratch = python, out, scratch
        self.traces = scratch / "traces"

    def run(self, *arguments, **options):
        return surface.output_of(self.python, *arguments, check=True, **options)

    def write(self, name, content):
        (self.out / name).parent.mkdir(parents=True, exist_ok=True)
        (self.out / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def keep(self, name, trace):
        """Keep a trace, with the release's answers about it."""
        self.write(f"{name}/trace.jsonl", trace.read_bytes())
        for question in ("stats", "events", "diagnose"):
            self.write(f"{name}/{question}.jsonl", self.run(question, trace, "--json"))

    def emit(self):
        updates = lines.encode(inputs.updates(), "LIB-1")
        self.run("emit", "--dir", self.traces, "--issue", "LIB-1", input=updates)
        self.keep("emit", self.traces / "LIB-1" / "trace.jsonl")

    def export(self):
        for name, options in EXPORTS.items():
            self.run(
                "export", self.traces / "LIB-1", "-o", self.scratch / f"{name}.jsonl", *options
            )
            self.keep(name, self.scratch / f"{name}.jsonl")

    def hook(self):
        payloads = [json.dumps(payload) + "\n" for payload in inputs.hook_payloads()]
        for payload in payloads:
            self.run("hook", "--dir", self.traces, "--issue", "hooked", input=payload.encode())
        self.keep("hook", self.traces / "hooked" / "trace.jsonl")
        self.write("hook/payloads.jsonl", "".join(payloads))
        settings = Path(os.environ["CLAUDE_CONFIG_DIR"], "settings.json")
        for name, options in (
            ("plain", []),
            ("options", ["--dir", TRACE_DIR, "--issue", "hooked"]),
        ):
            self.run("hook", "--install", *options)
            self.write(
                f"hook/settings-{name}.json", settings.read_text().replace(self.python, PYTHON)
            )
            self.run("hook", "--uninstall")

    def record(self):
        script = [(sender, json.dumps(message)) for sender, message in inputs.connection()]
        (self.scratch / "script.json").write_text(json.dumps(script))
        agent = [sys.executable, scripts.HERE / "scripted_agent.py", self.scratch / "script.json"]
        options = ["record", "--dir", self.traces, "--issue", "recorded", "--", *agent]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([*surface.command_of(self.python), *options], **pipes) as proxy:
            for sender, line in script:
                if sender == "client":
                    print(line, file=proxy.stdin, flush=True)
                else:
                    proxy.stdout.readline()
        trace = self.traces / "recorded" / "trace.jsonl"
        eventually(lambda: b"process_exit" in trace.read_bytes())
        self.keep("record", trace)

    def import_(self, agent, files):
        """Import a transcript when half of it is written, and again when it has grown."""
        folder = self.scratch / agent
        for name, is_whole in ((f"import-{agent}-half", False), (f"import-{agent}", True)):
            for path, (data, first_lines) in files.items():
                if written := data if is_whole else b"".join(data.splitlines(True)[:first_lines]):
                    (folder / path).parent.mkdir(parents=True, exist_ok=True)
                    (folder / path).write_bytes(written)
            imported = json.loads(self.run("import", folder, "--dir", self.traces, "--json"))
            self.keep(name, Path(imported["path"]))
        shutil.copytree(folder, self.out / f"import-{agent}" / "whole")

    def state_file(self):
        surface.write_runs(self.out, self.scratch / "served")
        path, command = self.scratch / "state.json", surface.command_of(self.python)
        server = Server("serve", self.scratch / "served", "--state-file", path, command=command)
        try:
            self.write("status/state.json", json.dumps(surface.settled_state(path)) + "\n")
            self.write("status/line.txt", self.run("status", "--line", "--state-file", path))
        finally:
            server.stop()

    def surface(self):
        listed = []
        for name, part in surface.PARTS.items():
            (self.scratch / name).mkdir()
            found = part(self.python, self.out, self.scratch / name)
            listed += [f"{name}: {line}\n" for line in sorted(found)]
        self.write("surface.txt", "".join(listed))


def main(command, version):
    python, out = str(Path(command).absolute().with_name("python")), KEPT / version
    shutil.rmtree(out, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        environment = private_environment(Path(scratch, "home"))
        os.environ.clear()
        os.environ.update(environment)
        keeper = Keeper(python, out, Path(scratch))
        keeper.emit()
        keeper.export()
        keeper.hook()
        keeper.record()
        keeper.import_("claude-code", inputs.claude_files())
        keeper.import_("codex", inputs.codex_files())
        keeper.state_file()
        keeper.surface()
    for path in out.rglob("*.*"):
        for local in (scratch, sys.prefix, python):
            assert local not in path.read_text(), f"{path} names {local}"


if __name__ == "__main__":
    main(*sys.argv[1:])
