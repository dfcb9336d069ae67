"""The hook and the status line that a release set up go on working after an upgrade."""

import json
import shlex
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from tests.release.kept import PYTHON, RELEASES, TRACE_DIR, only
from tests.release.surface import settled_state, write_runs
from tests.support.processes import run, run_json

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


@pytest.fixture(params=["plain", "options"])
def settings(request, release, private_home):
    """Claude Code's settings as the release wrote them, with this interpreter and folder."""
    text = (release / "hook" / f"settings-{request.param}.json").read_text()
    for kept, here in ((PYTHON, sys.executable), (TRACE_DIR, private_home / ".traceviz/issues")):
        text = text.replace(kept, json.dumps(shlex.quote(str(here)))[1:-1])
    path = private_home / ".claude" / "settings.json"
    path.parent.mkdir()
    path.write_text(text)
    return path


def without_times(value):
    if isinstance(value, list):
        return [without_times(item) for item in value]
    if isinstance(value, dict):
        return {
            k: without_times(v) for k, v in value.items() if k not in ("timestamp", "durationMs")
        }
    return value


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_the_installed_command_records(release, settings, private_home):
    hooks = json.loads(settings.read_bytes())["hooks"]
    for payload in (release / "hook" / "payloads.jsonl").read_bytes().splitlines():
        [group] = hooks[json.loads(payload)["hook_event_name"]]
        command = group["hooks"][0]["command"]
        ran = subprocess.run(command, shell=True, input=payload, capture_output=True, timeout=60)
        assert (ran.returncode, ran.stdout, ran.stderr) == (0, b"", b"")
    [trace] = private_home.glob(".traceviz/issues/*/trace.jsonl")
    events = (release / "hook" / "events.jsonl").read_bytes().splitlines()
    released = without_times([json.loads(event) for event in events])
    assert only(run_json("events", trace), released) == released


def test_doctor_and_uninstall_recognise_it(settings):
    checks = json.loads(run("doctor", "--json").stdout)["checks"]
    assert [check["status"] for check in checks if check["name"] == "hook"] == ["ok"]
    assert run("hook", "--uninstall").returncode == 0
    assert json.loads(settings.read_bytes()) == {}


def test_the_status_line_reads_the_state_file_of_a_server_that_was_not_upgraded(release, tmp_path):
    state = json.loads((release / "status" / "state.json").read_bytes())
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    (tmp_path / "state.json").write_text(json.dumps(state | {"generatedAt": now}))
    printed = run("status", "--line", "--state-file", tmp_path / "state.json")
    assert (printed.returncode, printed.stdout) == (0, (release / "status/line.txt").read_bytes())


def test_the_status_line_says_what_the_release_said_of_the_same_runs(
    release, tmp_path, start_server
):
    write_runs(release, tmp_path / "traces")
    start_server("serve", tmp_path / "traces", "--state-file", tmp_path / "state.json")
    settled_state(tmp_path / "state.json")
    printed = run("status", "--line", f"--state-file={tmp_path / 'state.json'}")
    # A correction: one of the two that it called failed was cancelled.
    released = (release / "status/line.txt").read_bytes().replace(b"2 failed", b"1 failed")
    assert (printed.returncode, printed.stdout) == (0, released)
