import gzip
import json
import os
import shutil

import pytest
from click.testing import CliRunner

from tests.support import claude
from tests.support.lines import append, prompt, started
from tests.support.processes import run, run_json
from tests.upkeep.support import OPEN, aged, files_in, needs_permissions, trace
from traceviz.capture.locking import locked
from traceviz.cli import prune as command
from traceviz.index.database import index_path

OLD = ("--older-than", "30d")


def prune(*arguments):
    return run_json("prune", *arguments)[0]


def ids(rows):
    return [row["issueId"] for row in rows]


def reasons(rows):
    return {row["issueId"]: row["reason"] for row in rows}


@pytest.fixture
def prune_after(folder, monkeypatch):
    """Prunes in this process, with something happening between the reading and the deleting."""

    def prune_after(meanwhile):
        load_library = command.load_library

        def load_and_then(catalog):
            library = load_library(catalog)
            meanwhile()
            return library

        monkeypatch.setattr(command, "load_library", load_and_then)
        monkeypatch.setattr("traceviz.cli.folders.log_to_stderr", lambda: None)
        result = CliRunner().invoke(command.prune, [str(folder), *OLD, "--yes", "--json"])
        return result.exit_code, json.loads(result.stdout)

    return prune_after


def test_it_lists_and_deletes_only_with_yes(folder):
    size = trace(folder, "a%2Fb", 40).stat().st_size
    trace(folder, "new", 2)
    before = files_in(folder)
    listed = prune(folder, *OLD)
    assert (ids(listed["traces"]), listed["dryRun"], listed["freedBytes"]) == (["a/b"], True, size)
    assert files_in(folder) == before
    assert b"a%2Fb" in index_path().read_bytes()
    assert ids(prune(folder, *OLD, "--yes")["traces"]) == ["a/b"]
    assert os.listdir(folder) == ["new"]
    assert b"a%2Fb" not in index_path().read_bytes()
    assert b"new/trace.jsonl" in index_path().read_bytes()


def test_both_the_lines_and_the_file_must_be_old(folder):
    trace(folder, "imported", 400, file_days=0)
    trace(folder, "restored", 0, file_days=400)
    trace(folder, "future", -5, file_days=400)
    assert prune(folder, *OLD)["traces"] == []


def test_the_oldest_go_until_the_rest_fit(folder):
    sizes = [trace(folder, name, days).stat().st_size for name, days in (("A", 2), ("B", 9))]
    sizes.append(trace(folder, "C", 5).stat().st_size)
    assert prune(folder, "--max-size", f"{sum(sizes)}B")["traces"] == []
    assert ids(prune(folder, "--max-size", "1GB", "--older-than", "7d")["traces"]) == ["B"]
    report = prune(folder, "--max-size", f"{sizes[0]}B", "--older-than", "7d", "--yes")
    assert (ids(report["traces"]), report["sizeReached"]) == (["B", "C"], True)
    assert os.listdir(folder) == ["A"]


def test_a_running_trace_stays_and_a_stale_one_may_go(folder):
    trace(folder, "running", 0, OPEN)
    trace(folder, "slow-clock", 3, OPEN, file_days=0)
    trace(folder, "stale", 3, OPEN)
    finished = run("prune", folder, "--max-size", "1B", "--yes", "--json")
    report = json.loads(finished.stdout)
    assert reasons(report["kept"]) == {"running": "running", "slow-clock": "running"}
    assert (finished.returncode, report["sizeReached"]) == (0, False)
    assert b"1 B cannot be reached" in finished.stderr
    assert sorted(os.listdir(folder)) == ["running", "slow-clock"]


def test_neither_a_lookalike_nor_a_run_that_is_starting_goes(folder):
    (folder / "other").mkdir(parents=True)
    (folder / "other" / "trace.jsonl").write_text('{"type": "login", "issueId": "9"}\n')
    aged(folder / "other" / "trace.jsonl", 40)
    trace(folder, "starting", updates=[started()])
    before = files_in(folder)
    run("prune", folder, "--max-size", "1B", "--yes")
    assert files_in(folder) == before


def test_only_our_own_trace_files_go(folder, tmp_path):
    ours = trace(folder, "ours", 90)
    (ours.parent / "notes.txt").write_text("mine")
    shutil.copy(trace(tmp_path / "elsewhere", "E"), folder / "exported.jsonl")
    shutil.copy(ours, folder / "trace.jsonl")
    for name, content in {"foreign": b'{"a": 1}\n', "binary": b"\0\xff" * 99, "empty": b""}.items():
        trace(folder, name).write_bytes(content)
    trace(folder, "transcript").write_bytes(claude.encode([claude.user("Hello")]))
    (folder / "packed").mkdir()
    (folder / "packed/trace.jsonl.gz").write_bytes(gzip.compress(ours.read_bytes()))
    trace(folder, "not encoded", 90)
    trace(folder / "project", "deeper", 90)
    outside = trace(tmp_path / "elsewhere", "X", 90)
    (folder / "linked-folder").symlink_to(outside.parent)
    (folder / "linked-file").mkdir()
    (folder / "linked-file/trace.jsonl").symlink_to(outside)
    for path in folder.rglob("*"):
        aged(path, 90)
    expected = files_in(tmp_path)
    del expected[ours]
    assert ids(prune(folder, *OLD, "--max-size", "1B", "--yes")["traces"]) == ["ours"]
    assert files_in(tmp_path) == expected


@pytest.mark.parametrize("name", [".claude", ".config/claude", ".codex", "set-claude", "set-codex"])
def test_the_agents_folders_are_never_touched(private_home, monkeypatch, tmp_path, name):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(private_home / "set-claude"))
    monkeypatch.setenv("CODEX_HOME", str(private_home / "set-codex"))
    home = private_home / name
    paths = [trace(home.parent, home.name, 90), trace(home / "issues", "A", 90)]
    (tmp_path / "link").symlink_to(home / "issues")
    for place in (home, tmp_path / "link"):
        finished = run("prune", place, *OLD, "--yes")
        assert (finished.returncode, finished.stderr.count(b"\n")) == (1, 1)
    assert prune(home.parent, *OLD, "--yes")["traces"] == []
    assert all(path.exists() for path in paths)


def test_nor_is_a_folder_that_an_agent_links_to(private_home, folder):
    path = trace(folder, "A", 90)
    (private_home / ".claude").mkdir()
    (private_home / ".claude/projects").symlink_to(folder)
    assert run("prune", folder, *OLD, "--yes").returncode == 1
    assert path.exists()


def test_a_trace_that_a_writer_holds_stays(folder):
    path = trace(folder, "A", 90)
    with path.open("ab") as file, locked(file.fileno(), path):
        assert reasons(prune(folder, *OLD, "--yes")["kept"]) == {"A": "being written"}
    assert path.exists()


def test_a_trace_that_resumes_after_it_was_read_stays(folder, prune_after):
    path = trace(folder, "A", 90)
    trace(folder, "B", 80)
    code, report = prune_after(lambda: append(path, [prompt()]))
    assert (code, reasons(report["kept"])) == (0, {"A": "changed since it was read"})
    assert os.listdir(folder) == ["A"]


def test_one_failure_does_not_stop_the_rest(folder, tmp_path, prune_after):
    path = trace(folder, "A", 90)
    trace(folder, "B", 80)

    def swap_for_a_link():
        path.parent.symlink_to(path.parent.rename(tmp_path / "moved"))

    code, report = prune_after(swap_for_a_link)
    assert (code, ids(report["failed"]), ids(report["traces"])) == (1, ["A"], ["B"])
    assert (tmp_path / "moved/trace.jsonl").exists()


@needs_permissions
def test_what_cannot_be_read_stays(folder):
    trace(folder, "A", 90).chmod(0)
    assert prune(folder, *OLD, "--yes")["traces"] == []
    folder.chmod(0)
    try:
        assert run("prune", folder, *OLD).returncode == 1
    finally:
        folder.chmod(0o700)


def test_text_and_the_default_folder(private_home):
    assert prune(*OLD)["traces"] == []
    trace(private_home / ".traceviz/issues", "A%1B%5B31m%0AB", 40)
    row, total = run("prune", *OLD).stdout.decode().splitlines()
    assert (row.split()[:4], row.endswith("  A B")) == (["would", "delete", "40", "d"], True)
    assert total.endswith("Add --yes to delete.")


@pytest.mark.parametrize("options", ["", "--older-than 30", "--older-than 0d", "--max-size nan"])
def test_a_missing_or_bad_limit_deletes_nothing(folder, options):
    path = trace(folder, "A", 90)
    finished = run("prune", folder, "--yes", *options.split())
    assert (finished.returncode, finished.stderr.count(b"\n"), path.exists()) == (2, 1, True)
