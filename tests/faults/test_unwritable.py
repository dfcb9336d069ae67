"""Whatever writes meets a full disk and a read-only folder, says so, and goes on afterwards."""

import gzip
import json
import os
import subprocess
import sys

import pytest

from tests.agents.claude.hooks import support as hooks
from tests.faults.disks import full_disk, read_only_folder
from tests.support import claude, processes
from tests.support.lines import append, done, encode, line, prompt, say
from tests.support.parsing import parse_file
from tests.support.places import TRACEVIZ
from tests.support.processes import eventually, run

# Longer than a page of any file system.
LONG = "word " * 14_000
EMITTER = """
import sys
from traceviz import TraceEmitter
with TraceEmitter(sys.argv[1]) as emitter:
    for update in sys.stdin:
        emitter.emit("A", "A", {"type": "checkpoint", "message": {"label": update.strip()}})
        try:
            print(emitter.drain(), flush=True)
        except OSError as error:
            print(error, flush=True)
"""


@pytest.fixture(params=[full_disk, read_only_folder])
def disk(request, tmp_path, monkeypatch):
    (tmp_path / "disk").mkdir()
    with request.param(tmp_path / "disk") as disk:
        monkeypatch.setattr(processes, "TRACEVIZ", [*disk.launcher, *TRACEVIZ])
        yield disk


def refusal(disk, finished):
    """The one line with which a command failed. It names the cause."""
    # On a slow machine, progress is shown too.
    [told] = [each for each in finished.stderr.decode().splitlines() if not each.endswith("%")]
    assert finished.returncode == 1
    assert disk.cause in told.lower()
    return told


def test_the_emitter_counts_the_loss_and_marks_its_place(disk):
    command = [*disk.launcher, sys.executable, "-c", EMITTER, disk.folder]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as agent:

        def emit(label):
            print(label, file=agent.stdin, flush=True)
            return agent.stdout.readline().strip().lower()

        assert emit("before") == "none"
        disk.fail()
        raised = emit(LONG)
        disk.mend()
        assert emit("after") == "none"
        _, logged = agent.communicate(timeout=60)
    for told in (raised, logged.lower()):
        assert "1 update dropped" in told
        assert disk.cause in told
    before, notice, after = (text for _, text in parse_file(disk.view / "A").notices)
    assert (before, after, agent.returncode) == ("before", "after", 0)
    assert "1 update" in notice


def test_emit_names_the_line_to_go_on_from(disk):
    def emit(*texts):
        given = encode([line("checkpoint", {"label": text}) for text in texts])
        return run("emit", "--dir", disk.folder, "--issue", "A", input=given)

    texts = ["one", "two", LONG.strip(), "four"]
    assert emit("before").returncode == 0
    disk.fail()
    missing = int(refusal(disk, emit(*texts)).partition("from line ")[2].split()[0])
    disk.mend()
    assert emit(*texts[missing - 1 :]).returncode == 0
    assert [text for _, text in parse_file(disk.view / "A").notices] == ["before", *texts]


def test_the_hook_succeeds_even_with_nowhere_to_log(disk):
    def hook(text):
        environment = os.environ | {"HOME": str(disk.folder)}
        return hooks.run_hook(hooks.prompt(text), "--issue", "A", env=environment).stderr.decode()

    assert hook("before") == ""
    disk.fail()
    assert disk.cause in hook(LONG).lower()
    disk.mend()
    assert hook("after") == ""
    assert parse_file(disk.view / ".traceviz/issues/A").prompts == ["before", "after"]


@pytest.mark.parametrize("has_begun", [False, True])
def test_an_import_fails_and_is_finished_by_the_next(disk, tmp_path, has_begun):
    source = claude.write(tmp_path / "run.jsonl", [claude.user("Go")])
    command = "import", source, "--dir", disk.folder, "--issue", "A"
    if has_begun:
        assert run(*command).returncode == 0
    claude.write(source, [claude.assistant(text) for text in ("one", LONG, "three")])
    disk.fail()
    assert str(disk.folder) in refusal(disk, run(*command))
    disk.mend()
    assert run(*command).returncode == 0
    copy = parse_file(disk.view / "A")
    assert (copy.replies, copy.problems) == (["one", LONG, "three"], [])


@pytest.mark.parametrize("name", ["run.html.zip", "run.jsonl.gz"])
def test_an_export_fails_and_leaves_the_old_file_alone(disk, tmp_path, name):
    source = append(tmp_path / "trace.jsonl", [prompt(), say(LONG)])
    (disk.view / name).write_text("old")
    disk.fail()
    assert name in refusal(disk, run("export", source, "-o", disk.folder / name))
    disk.mend()
    assert [(path.name, path.read_text()) for path in disk.view.iterdir()] == [(name, "old")]


def test_a_server_goes_on_without_its_state_file_and_cache(disk, tmp_path, start_server):
    def counts():
        return json.loads((disk.view / "state.json").read_text()).get("counts", {})

    folder, state = tmp_path / "traces", disk.folder / "state.json"
    append(folder / "A" / "trace.jsonl", [prompt(), done()], "A")
    environment = os.environ | {"XDG_CACHE_HOME": str(disk.folder)}
    server = start_server("serve", folder, "--state-file", state, env=environment)
    eventually(lambda: counts().get("traces") == 1)

    def fail_again():
        """A write that was under way may have left room behind it."""
        disk.fail()
        return disk.cause in server.stderr.lower()

    disk.fail()
    append(folder / "B" / "trace.jsonl", [prompt(), done()], "B")
    eventually(fail_again)
    append(folder / "C" / "trace.jsonl", [prompt(), done()], "C")
    assert server.get("/api/v1/tickets/C/stats").json()["status"] == "completed"
    assert counts()["traces"] >= 1
    disk.mend()
    eventually(lambda: counts().get("traces") == 3)


def test_a_state_file_that_cannot_be_made_stops_the_server_at_once(disk, tmp_path):
    disk.fail()
    arguments = "--state-file", disk.folder / "state.json", "--port", 0, "--no-open"
    assert "state.json" in refusal(disk, run("serve", tmp_path, *arguments))


def test_reading_needs_to_write_nothing(disk, start_server):
    append(disk.view / "A" / "trace.jsonl", [prompt(), done()], "A")
    disk.fail()
    environment = os.environ | {"XDG_CACHE_HOME": str(disk.folder)}
    for command in (["stats", disk.folder / "A"], ["status", disk.folder]):
        finished = run(*command, env=environment)
        assert (finished.returncode, finished.stderr) == (0, b"")
        assert b"completed" in finished.stdout
    server = start_server("serve", disk.folder, env=environment)
    assert server.get("/api/v1/tickets/A/stats").json()["status"] == "completed"


@pytest.mark.parametrize("disk", [full_disk], indirect=True)
@pytest.mark.parametrize("command", ["stats", "export"])
def test_a_full_temporary_folder_is_named(disk, tmp_path, command):
    data = claude.encode([claude.user(LONG)] * 80)
    source = tmp_path / "run.jsonl"
    source.write_bytes(gzip.compress(data) if command == "stats" else data)
    options = ["-o", tmp_path / "out.jsonl"] if command == "export" else []
    finished = run(command, source, *options, env=os.environ | {"TMPDIR": str(disk.folder)})
    assert str(disk.folder) in refusal(disk, finished)
