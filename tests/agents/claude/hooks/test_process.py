"""The command as Claude Code runs it. `run_hook` demands status 0 and an empty stdout."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from tests.agents.claude.hooks.support import (
    call,
    encode,
    printed,
    prompt,
    read_only_trace,
    result,
    run_hook,
    start,
    stop,
    timeline,
)
from tests.redaction.planted import noise
from tests.support.places import TRACEVIZ
from traceviz.agents.claude.hooks.error_log import MAX_LOG_BYTES, log_error, log_path
from traceviz.agents.claude.hooks.payloads import BadPayload, read_payloads
from traceviz.errors import TracevizError

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
SECRET = "ghp_" + noise(36)


def logged():
    [entry] = log_path().read_text().splitlines()
    time, cause = entry.split(" ", 1)
    assert datetime.fromisoformat(time).tzinfo
    return cause


def test_each_session_gets_a_trace_in_the_default_folder(private_home):
    assert run_hook(prompt()).stderr == b""
    run_hook(prompt(session_id="../s2"))
    folder = private_home / ".traceviz" / "issues"
    names = sorted(path.parent.name for path in folder.glob("*/trace.jsonl"))
    assert names == ["claude-hooks-..%2Fs2", "claude-hooks-s1"]
    assert not log_path().exists()


def test_calls_at_once_lose_nothing(tmp_path):
    calls = [call(f"c{n}", command="cat") for n in range(3)]
    sent = [*map(start, calls), *(result(each, printed("word " * 40_000)) for each in calls)]
    with ThreadPoolExecutor(len(sent)) as pool:
        list(pool.map(lambda each: run_hook(each, "--dir", tmp_path, "--issue=T-1"), sent))
    found = read_only_trace(tmp_path).calls
    assert [(each["status"], len(each["output"])) for each in found] == [("completed", 200_000)] * 3


def test_secrets_are_redacted(tmp_path):
    leak = call(command=f"echo {SECRET}")
    trace = timeline(tmp_path, prompt(SECRET), result(leak, printed(SECRET)), stop(SECRET))
    assert trace.calls[0]["output"] == "[REDACTED:github-token]"
    assert SECRET not in (tmp_path / "T-1" / "trace.jsonl").read_text()


def test_an_ordinary_call_loads_neither_the_cli_nor_the_readers():
    timed = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    lines = run_hook(start(call(command="ls")), env=timed).stderr.decode().splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "traceviz.agents.claude.hooks.recorder" in loaded
    assert loaded.isdisjoint({"click", "logging", "traceviz.agents.registry"})


@pytest.mark.parametrize(
    ("given", "arguments", "cause"),
    [
        (prompt("long " * 100_000), ["--bogus"], "--bogus not recognized"),
        (prompt(), ["--dir"], "requires argument"),
        (prompt(), ["extra"], "unexpected argument 'extra'"),
        (prompt(), ["--issue", ".."], "cannot be an issue id"),
        (encode(prompt(SECRET))[:-2], [], "not JSON"),
    ],
    ids=["flag", "value", "argument", "issue", "cut"],
)
def test_a_failure_is_logged_and_harms_nothing(given, arguments, cause):
    assert cause in run_hook(given, *arguments).stderr.decode()
    assert cause in logged()
    assert SECRET not in logged()


@pytest.mark.parametrize("data", [b"", b"[]", b"\xff\x00", b'{"session_id": "s1"}', b"[" * 9999])
def test_what_is_no_payload_is_refused(data):
    with pytest.raises(BadPayload):
        list(read_payloads(data))


def test_a_saved_log_of_payloads_can_be_fed_whole(tmp_path):
    text = "\ufeff" + json.dumps(prompt(), indent=2) + "\r\n\r\n" + json.dumps(stop())
    assert timeline(tmp_path, text.encode()).stats["status"] == "completed"


def test_an_update_that_cannot_be_stored_is_announced(tmp_path):
    deep = json.loads("[" * 300 + "]" * 300)
    trace = timeline(tmp_path, prompt(), start(call(tree=deep)))
    assert [event["sort"] for event in trace.of_kind("notification")] == ["loss"]
    assert "levels deep" in logged()


@posix_only
def test_an_unusable_folder_is_logged_in_private(tmp_path):
    (tmp_path / "file").touch()
    run_hook(prompt(), "--dir", tmp_path / "file")
    assert "cannot write" in logged()
    assert [path.stat().st_mode & 0o77 for path in (log_path(), log_path().parent)] == [0, 0]


@posix_only
@pytest.mark.parametrize("setting", ["ulimit -f 0", "exec <&-", "exec <&- >&- 2>&-"])
def test_no_room_to_write_or_no_streams_is_still_a_success(setting):
    command = ["sh", "-c", f'{setting}; exec "$@"', "sh", *TRACEVIZ, "hook"]
    finished = subprocess.run(command, input=encode(prompt()), capture_output=True)
    assert (finished.returncode, finished.stdout) == (0, b"")
    assert b"Traceback" not in finished.stderr


def test_a_broken_dependency_is_logged(tmp_path):
    (tmp_path / "msgspec.py").write_text("raise ImportError('built for another Python')")
    run_hook(prompt(), env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert logged() == "built for another Python"


@posix_only
def test_at_a_terminal_it_explains_itself_instead_of_waiting():
    ours, theirs = os.openpty()
    with open(ours), open(theirs) as terminal:
        command = [*TRACEVIZ, "hook"]
        finished = subprocess.run(command, stdin=terminal, capture_output=True, timeout=20)
    assert (finished.returncode, finished.stdout) == (0, b"")
    assert b"--install" in finished.stderr


def test_an_unforeseen_error_is_logged_by_its_place_and_not_its_words():
    with pytest.raises(KeyError) as caught:
        {}[SECRET]
    log_error(caught.value)
    assert logged().startswith(f"KeyError at {__file__}:")
    assert SECRET not in logged()


def test_a_full_log_starts_over():
    log_error(TracevizError("x" * MAX_LOG_BYTES))
    log_error(TracevizError("the newest"))
    assert logged() == "the newest"
    assert log_path().with_suffix(".log.1").exists()


def test_stray_text_in_a_saved_log_costs_no_payload():
    payload, taken = b'{"hook_event_name": "Stop", "session_id": "s"}\n', []
    with pytest.raises(BadPayload, match="not JSON"):
        taken.extend(read_payloads(b"```json\n" + payload + b"and then\n" + payload))
    assert len(taken) == 2
