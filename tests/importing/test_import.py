import json
import os
import signal
import subprocess
from datetime import UTC, datetime

import pytest

from tests.support import claude, codex
from tests.support.claude import SESSION, assistant, of_agent, outcome, use, user
from tests.support.corpus import TRANSCRIPTS
from tests.support.parsing import parse_file
from tests.support.places import SAMPLES, TRACEVIZ
from tests.support.processes import eventually, run, run_json

RUN = [
    user("Fix it"),
    assistant("Looking", use("task", "Agent", prompt="Look"), id="m", usage=(9, 90, 0, 1)),
    assistant(
        use("e", "Edit", file_path="a.py", old_string="x", new_string="y"),
        id="m",
        usage=(9, 90, 0, 40),
    ),
    outcome("e", "The user doesn't want to proceed", True),
    outcome("task", toolUseResult={"agentId": "a"}),
    assistant("Done 😀"),
]


@pytest.fixture
def source(private_home):
    path = claude.write(private_home / ".claude/projects/-work-shop" / f"{SESSION}.jsonl", RUN)
    work = of_agent("a", user("Look"), assistant(use("c")), outcome("c"))
    claude.write(path.with_suffix("") / "subagents/agent-a.jsonl", work)
    claude.write(path.with_name("agent-w.jsonl"), of_agent("w", user("Warmup"), assistant("Ready")))
    os.utime(path, (0, 2_000_000))
    return path


@pytest.fixture
def trace(private_home):
    return private_home / ".traceviz/issues" / f"claude-{SESSION}" / "trace.jsonl"


@pytest.fixture
def others(private_home):
    """Older runs: two in folders whose names Claude Code spells alike, and one of Codex's."""
    folder = private_home / ".claude/projects/-work---"
    paths = [
        claude.write(folder / "one.jsonl", [user("一")], session="aa11", cwd="/work/商店"),
        claude.write(folder / "two.jsonl", [user("二")], session="aa22", cwd="C:\\work\\工具"),
        codex.write(
            private_home / ".codex/sessions/2026/03/02/r.jsonl",
            [codex.meta(), codex.message("user", "Go")],
        ),
    ]
    for number, path in enumerate(paths):
        os.utime(path, (0, 1_000_000 - number))


def story(path):
    """All that is told of a run, less what names the copy."""

    def told(event):
        nested = list(map(told, event.get("nestedEvents", [])))
        return event | {"nestedEvents": nested, "title": None}

    trace = parse_file(path)
    stats = trace.stats | dict.fromkeys(("issueId", "identifier", "format", "resumeCommand"))
    return stats, list(map(told, trace.events))


def test_the_newest_run_is_copied_with_the_same_story(source, others, trace):
    finished = run("import")
    assert (finished.stdout.decode().strip(), finished.stderr) == (str(trace), b"")
    assert story(trace) == story(source)
    assert (trace.stat().st_mode & 0o777, trace.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_no_turn_end_is_stored_that_has_not_happened(source, trace):
    run("import")
    assert parse_file(trace).stats["status"] == "completed"
    assert b"turn_completed" not in trace.read_bytes()


def test_again_it_appends_only_what_is_new(source, trace):
    run("import")
    before = trace.read_bytes()
    assert run_json("import")[0]["linesWritten"] == 0
    claude.write(source, [assistant(use("late")), outcome("late"), user("More")])
    claude.write(
        source.with_suffix("") / "subagents/agent-a.jsonl", of_agent("a", assistant("Late"))
    )
    run("import")
    assert trace.read_bytes().startswith(before)
    assert story(trace) == story(source)


def test_it_resumes_from_any_byte(source, trace):
    run("import")
    whole = trace.read_bytes()
    ends = [n + 1 for n, byte in enumerate(whole) if byte == 10]
    for cut in [0, 30, *ends[3:6], ends[8] - 1, ends[-7] - 40, ends[-4]]:
        trace.write_bytes(whole[:cut])
        assert run("import").returncode == 0
        assert trace.read_bytes() == whole


def test_secrets_are_redacted_unless_asked(private_home, tmp_path):
    secret = "ghp_" + "aB3d" * 9
    path = claude.write(
        tmp_path / "t.jsonl", [user(f"Use {secret}"), assistant(use("c")), outcome("c", secret)]
    )
    copies = [
        run_json("import", path, *flags)[0]["path"]
        for flags in ([], ["--issue", "raw", "--no-redact"])
    ]
    assert [parse_file(copy).calls[0]["output"] == secret for copy in copies] == [False, True]
    assert secret not in json.dumps(parse_file(copies[0]))


@pytest.mark.parametrize(
    ("options", "issue_ids"),
    [
        (["--session", "aa2"], ["claude-aa22"]),
        (["--project", "商店"], ["claude-aa11"]),
        (["--project", "工具"], ["claude-aa22"]),
        (["--project", "/work/shop", "--all"], [f"claude-{SESSION}", f"codex-{codex.THREAD}"]),
        (["--session", "aa", "--all"], ["claude-aa11", "claude-aa22"]),
    ],
)
def test_choosing_runs(source, others, options, issue_ids):
    assert [each["issueId"] for each in run_json("import", *options)] == issue_ids


def test_the_list_imports_nothing(source, others, private_home):
    listed = run_json("import", "--list")
    assert [(each["title"], each["project"]) for each in listed[:2]] == [
        ("Fix it", "/work/shop"),
        ("一", "/work/商店"),
    ]
    assert len(run("import", "--list").stdout.splitlines()) == len(listed) == 4
    assert not (private_home / ".traceviz").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--session", "aa"], "2 runs begin with aa"),
        (["--project", "nowhere"], "no such run was found"),
        ([SAMPLES / "SHOP-207" / "trace.jsonl"], "a trace already"),
        (["absent.jsonl"], "no such file"),
        (["--issue", ".."], "cannot be an issue id"),
    ],
)
def test_refusals(source, others, options, cause):
    finished = run("import", *options)
    [line] = finished.stderr.decode().splitlines()
    assert (finished.returncode, cause in line) == (1, True)


def test_it_never_adds_to_a_trace_of_something_else(source, others, trace):
    run("import")
    before = trace.read_bytes()
    assert (
        b"holds another run"
        in run("import", "--session", "aa11", "--issue", trace.parent.name).stderr
    )
    source.write_bytes(source.read_bytes().splitlines(keepends=True)[0])
    assert b"no longer holds what was imported" in run("import", source).stderr
    assert trace.read_bytes() == before
    trace.write_bytes(emitted := (SAMPLES / "SHOP-207" / "trace.jsonl").read_bytes()[:-9])
    assert b"not made by an import" in run("import", source).stderr
    assert trace.read_bytes() == emitted


def test_watch_keeps_up_and_keeps_a_second_import_out(source, trace):
    with subprocess.Popen([*TRACEVIZ, "import", "--watch"], stdout=subprocess.PIPE) as watcher:
        try:
            watcher.stdout.readline()
            assert b"another import is writing" in run("import").stderr
            claude.write(source, [user("And then")], start=datetime.now(UTC))
            eventually(lambda: b"And then" in trace.read_bytes())
        finally:
            watcher.send_signal(signal.SIGTERM)
    assert watcher.returncode == 0
    assert story(trace) == story(source)


@pytest.mark.parametrize("path", TRANSCRIPTS)
def test_each_transcript_keeps_its_story(path):
    [imported] = run_json("import", path)
    assert story(imported["path"]) == story(path)


def test_another_transcript_under_the_same_name_is_not_spliced_on(source, trace):
    run("import")
    before = trace.read_bytes()
    source.write_bytes(claude.encode([user("Something else"), *RUN, *RUN]))
    assert b"no longer holds what was imported" in run("import").stderr
    assert trace.read_bytes() == before


def test_a_subagent_s_file_that_comes_after_its_copies_doubles_nothing(tmp_path):
    work = [assistant("Looking", use("c"), uuid="w1"), outcome("c", uuid="w2")]
    work = [each | {"timestamp": "2026-03-02T09:00:01Z"} for each in work]
    copy = {"type": "progress", "parentToolUseID": "task"}
    copies = [copy | {"data": {"agentId": "a", "message": each}} for each in work]
    path = claude.write(tmp_path / "s.jsonl", [*RUN[:2], *copies])
    run("import", path)
    claude.write(tmp_path / "s/subagents/agent-a.jsonl", of_agent("a", *work))
    [imported] = run_json("import", path)
    [task] = parse_file(imported["path"]).calls
    assert [event["kind"] for event in task["nestedEvents"]] == ["message", "tool_call"]


def test_times_finer_than_a_millisecond_give_the_same_durations(source, trace):
    late = datetime(2026, 3, 2, 10, 0, 0, 262_900, UTC)
    claude.write(source, [user("And then")], start=late)
    run("import")
    assert story(trace) == story(source)
    assert run_json("stats", trace)[0]["durationMs"] == 3_600_263
