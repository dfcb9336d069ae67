"""Naming a run by its id or with `--last`, and the command that resumes it."""

import os
import shlex

import pytest

from tests.support import claude, codex
from tests.support.claude import user
from tests.support.processes import run, run_json
from traceviz.history.history import History
from traceviz.history.ids import AmbiguousRun, UnknownRun, resolve, short_ids
from traceviz.run import Run

A, B = "03a1382e-0000-4000-8000-000000000001", "03a1ffff-0000-4000-8000-000000000002"


@pytest.fixture
def paths(private_home):
    """Two Claude Code sessions, of which B is the newer, and an older one of Codex."""
    folder = private_home / ".claude/projects/shop"
    rollout = private_home / f".codex/sessions/2026/03/01/rollout-x-{codex.THREAD}.jsonl"
    written = [
        codex.write(rollout, [codex.meta(), *codex.turn(asked="By Codex")]),
        claude.write(folder / f"{A}.jsonl", [user("The first", gitBranch="till")], session=A),
        claude.write(folder / f"{B}.jsonl", [user("The second")], session=B),
    ]
    for number, path in enumerate(written, 1):
        os.utime(path, (number, number))
    return written


@pytest.mark.parametrize(
    "command",
    [["stats"], ["events"], ["diagnose"], ["export", "-o", "-", "--format", "md"], ["import"]],
)
def test_a_command_takes_the_start_of_an_id_or_last(paths, command):
    for name, path in (("03A138", paths[1]), (codex.THREAD[:8], paths[0]), ("--last", paths[2])):
        by_name = run(*command, name)
        assert (by_name.returncode, by_name.stdout) == (0, run(*command, path).stdout)


def test_compare_and_recall_take_ids(paths):
    assert run_json("compare", "03a13", "--last") == run_json("compare", paths[1], paths[2])
    [recalled] = run_json("recall", "--issue", "0190")
    assert {it["issueId"] for it in recalled["observations"]} == {codex.THREAD}


def test_view_opens_an_id_at_an_event_behind_a_token(paths, start_server):
    link = start_server("view", "03a13", "--event", "1").link
    assert "?token=" in link
    assert link.endswith(f"#/trace/{A}?event=1")


def test_an_id_needs_no_index(paths, private_home):
    assert run_json("stats", "03a13")[0]["issueId"] == A
    assert not list(private_home.rglob("*.sqlite*"))


@pytest.mark.parametrize("command", [["stats"], ["import", "--session"], ["recall", "--issue"]])
def test_an_ambiguous_id_lists_the_candidates(paths, command):
    finished = run(*command, "03a1")
    assert finished.returncode == 1
    assert finished.stderr.decode() == f"traceviz: 2 runs begin with 03a1: {A}, {B}\n"


def test_a_path_wins_and_a_missing_one_is_reported_as_before(paths, tmp_path):
    claude.write(tmp_path / "03a13", [user("A file")])
    assert run_json("stats", "03a13", cwd=tmp_path)[0]["title"] == "A file"
    finished = run("diagnose", "04", "--check")
    assert (finished.returncode, finished.stderr) == (
        3,
        b"traceviz: 04: no such file or directory\n",
    )


def test_an_import_is_reached_by_its_own_id_and_by_its_session_once_alone(paths):
    run_json("import", "03a13")
    formats = [run_json("stats", it)[0]["format"] for it in ("03a13", "claude-03a13")]
    assert formats == ["claude-code", "trace"]
    history = History.open()
    assert [resolve(history, it).issue_id for it in ("03a13", "claude-0")] == [A, f"claude-{A}"]
    paths[1].unlink()
    assert run_json("stats", "03a13")[0]["format"] == "trace"
    assert resolve(History.open(), "03a13").issue_id == f"claude-{A}"
    with pytest.raises(AmbiguousRun):
        resolve(history, "03a1")
    with pytest.raises(UnknownRun, match="'04'"):
        resolve(history, "04")


def test_a_short_id_is_as_long_as_it_must_be():
    twin = "codex-03a1382e-0900-4000-8000-000000000001"
    short = short_ids([A, B, twin, "SHOP-21200000"])
    assert sorted(short.values()) == ["03a1382e-00", "03a1ffff", "SHOP-21200000", twin[:17]]


def test_lists_print_ids_dates_and_branches(paths):
    for command in (["status"], ["search"], ["import", "--list"]):
        [line] = [it for it in run(*command).stdout.decode().splitlines() if "The first" in it]
        assert all(word in line for word in ("03a1382e", "till", ":"))


def test_stats_give_the_command_that_resumes_a_session(paths):
    assert f"Resume      cd /work/shop && claude --resume {A}\n" in run("stats", A).stdout.decode()
    assert run_json("stats", "0190")[0]["resumeCommand"].endswith(f"codex resume {codex.THREAD}")


def test_trace_text_stays_text_in_the_resume_command(tmp_path):
    def command(name, **options):
        return (
            Run.open(claude.write(tmp_path / name, [user("Go")], **options)).stats().resume_command
        )

    folder = "/work/it's $(here); now"
    assert shlex.split(command("a", cwd=folder))[:3] == ["cd", folder, "&&"]
    assert command("b", cwd="/work/\x1b[2J") == f"claude --resume {claude.SESSION}"
    assert command("c", session="--dangerously-skip-permissions") is None
