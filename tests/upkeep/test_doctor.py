import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support import claude, codex
from tests.support.processes import run
from tests.upkeep.support import FINISHED, files_in, needs_permissions, trace
from traceviz.agents.claude.hooks import error_log, installation
from traceviz.agents.claude.hooks.installation import hook_command, settings_path
from traceviz.capture.envelope import dropped_update

OF_TRACES = ["newestTrace", "unreadableLines", "droppedWrites", "retentionSize", "retentionAge"]
OTHER_AGENTS = [f"{it}Transcripts" for it in ("gemini", "opencode", "copilot", "pi", "atif")]
OPTIONAL = ["hook", "hookErrors", "claudeTranscripts", "codexTranscripts", *OTHER_AGENTS]
THRESHOLDS = [
    *("--newest-within", "--warn-unreadable", "--warn-dropped", "--max-size", "--max-age"),
    *("--errors-within", "--port"),
]


@pytest.fixture
def doctor(folder, free_port):
    """The checks by name, once the exit status has been seen to match the worst of them."""

    def examine(*options, place=folder):
        finished = run("doctor", place, "--json", "--port", free_port, *options)
        report = json.loads(finished.stdout)
        codes = {"ok": 0, "skipped": 0, "warn": 1, "critical": 2}
        assert finished.returncode == codes[report["status"]]
        assert finished.returncode == max(codes[it["status"]] for it in report["checks"])
        assert all(it["measurement"] and it["threshold"] for it in report["checks"])
        return {it["name"]: it for it in report["checks"]}

    return examine


def not_ok(checks, but=OPTIONAL):
    return {
        name: it["status"]
        for name, it in checks.items()
        if it["status"] != "ok" and name not in but
    }


def install_hook(**more):
    installation.install(settings_path(), hook_command(None, None))
    settings_path().write_text(json.dumps(json.loads(settings_path().read_text()) | more))


def log_error(days, name="hook-errors.log"):
    time = (datetime.now(UTC) - timedelta(days=days)).strftime("%Y-%m-%dT%H:%M:%SZ")
    error_log.log_path().parent.mkdir(exist_ok=True)
    error_log.log_path().with_name(name).write_text(f"{time} the disk is full\n")


def test_what_is_not_in_use_is_skipped_unless_required(doctor, folder):
    trace(folder, "A")
    assert not_ok(doctor(), but=()) == dict.fromkeys(OPTIONAL, "skipped")
    assert not_ok(doctor("--require", "hook", "--require", "codex"), but=OTHER_AGENTS) == {
        "hook": "critical",
        "hookErrors": "skipped",
        "claudeTranscripts": "skipped",
        "codexTranscripts": "critical",
    }


def test_a_full_setup_is_all_ok_and_is_left_as_it_was(doctor, folder, private_home):
    size = trace(folder, "A").stat().st_size
    install_hook()
    claude.write(private_home / ".claude/projects/p/a.jsonl", [claude.user("Hello")])
    codex.write(private_home / ".codex/sessions/2026/03/02/rollout-a.jsonl", [codex.meta()])
    places = folder, private_home / ".claude", private_home / ".codex"
    before = list(map(files_in, places))
    checks = doctor()
    assert not_ok(checks, but=OTHER_AGENTS) == {}
    assert (checks["retentionSize"]["value"], checks["retentionSize"]["limit"]) == (size, 256 << 20)
    assert checks["claudeTranscripts"]["value"] == checks["codexTranscripts"]["value"] == 1
    assert list(map(files_in, places)) == before
    assert {it.name for it in private_home.iterdir()} <= {".claude", ".codex", ".cache"}


def test_a_user_who_records_nothing_needs_no_trace_folder(free_port, monkeypatch):
    monkeypatch.delenv("TRACEVIZ_DIR", raising=False)

    def report():
        found = json.loads(run("doctor", "--json", "--port", free_port).stdout)
        return found["status"], found["checks"][0]["status"]

    assert report() == ("ok", "skipped")
    install_hook()
    assert report() == ("critical", "critical")


def test_missing_evidence_is_never_ok(doctor, folder):
    unmeasured = dict.fromkeys(OF_TRACES, "warn")
    assert not_ok(doctor()) == unmeasured
    no_folder = unmeasured | {"writable": "critical", "private": "warn"}
    assert not_ok(doctor(place=folder / "missing")) == no_folder
    assert files_in(folder) == {}
    empty = trace(folder, "empty", updates=[])
    assert not_ok(doctor()) == unmeasured
    assert not_ok(doctor(place=empty)) == no_folder


@pytest.mark.parametrize(("days", "file_days"), [(-2, 0), (0, -2)])
def test_the_future_is_never_ok(doctor, folder, days, file_days):
    trace(folder, "A")
    trace(folder, "B", days, file_days=file_days)
    checks = doctor()
    assert not_ok(checks) == {"newestTrace": "warn", "retentionAge": "warn"}
    assert "B is dated" in checks["newestTrace"]["measurement"]


@pytest.mark.parametrize("text", ["nan", "inf", "0", "-1", "0d", "0.1b", "soon", ""])
def test_a_bad_threshold_is_critical(doctor, folder, text):
    trace(folder, "A")
    checks = doctor(*(word for option in THRESHOLDS for word in (option, text)))
    critical = [name for name, it in checks.items() if it["status"] == "critical"]
    assert critical == [*OF_TRACES, "hookErrors", "port"]
    assert checks["writable"]["status"] == "ok"


def test_thresholds_decide(doctor, folder):
    path = trace(folder, "A", 40, [*FINISHED, dropped_update(3)])
    path.write_bytes(path.read_bytes() + b"{oops\n{again\n")
    trace(folder, "B", 50)
    checks = doctor("--max-size", "100B")
    assert not_ok(checks) == dict.fromkeys(OF_TRACES, "warn")
    assert (checks["unreadableLines"]["value"], checks["droppedWrites"]["value"]) == (2, 3)
    wider = "--newest-within 41d --max-age 8w --warn-unreadable 3 --warn-dropped 4"
    assert not_ok(doctor(*wider.split())) == {}


def test_a_whole_unreadable_trace_warns(doctor, folder):
    trace(folder, "A")
    trace(folder, "B").write_text('{"something": "else"}\n' * 50)
    assert not_ok(doctor("--warn-unreadable", "1000")) == {"unreadableLines": "warn"}


@pytest.mark.parametrize(("mode", "status"), [(0o750, "warn"), (0o777, "critical")])
def test_an_open_folder(doctor, folder, mode, status):
    trace(folder, "A")
    folder.chmod(mode)
    assert not_ok(doctor()) == {"private": status}


@needs_permissions
def test_folders_that_refuse(doctor, folder, private_home):
    trace(folder, "A")
    (projects := private_home / ".claude/projects").mkdir(0, parents=True)
    folder.chmod(0o500)
    try:
        checks = doctor()
    finally:
        folder.chmod(0o700)
        projects.chmod(0o700)
    assert not_ok(checks) == {"writable": "critical"}
    assert checks["claudeTranscripts"]["status"] == "warn"


def test_a_hook_that_cannot_record(doctor, tmp_path):
    install_hook()
    install_hook(hooks={"Stop": json.loads(settings_path().read_text())["hooks"]["Stop"]})
    assert doctor()["hook"]["status"] == "warn"
    installation.install(settings_path(), f"{tmp_path}/gone/python -m traceviz hook")
    assert "gone/python, cannot be run" in doctor()["hook"]["measurement"]
    install_hook(disableAllHooks=True)
    assert doctor()["hook"]["status"] == "critical"
    settings_path().write_text("{")
    hook = doctor()["hook"]
    assert (hook["status"], "not valid JSON" in hook["measurement"]) == ("warn", True)


@pytest.mark.parametrize(("days", "status"), [(0, "warn"), (3, "ok"), (-3, "warn")])
def test_hook_errors_count_while_they_are_recent(doctor, days, status):
    log_error(days)
    assert doctor()["hookErrors"]["status"] == status


def test_a_rotated_or_damaged_log_still_counts(doctor):
    log_error(0, "hook-errors.log.1")
    error_log.log_path().write_bytes(b"\xff no time here\n")
    assert doctor()["hookErrors"]["value"] == 2


def test_the_port_may_be_ours_but_not_anothers(doctor, folder, start_server):
    server = start_server("serve", folder)
    assert server.get("/health").is_success
    assert doctor("--port", server.port)["port"]["status"] == "ok"
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        try:
            assert doctor("--port", other.server_port)["port"]["status"] == "warn"
        finally:
            other.shutdown()


def test_text_names_thresholds_and_holds_no_terminal_codes(folder, free_port, monkeypatch):
    trace(folder, "A%1B%5B31m%0AB")
    monkeypatch.setenv("TRACEVIZ_DIR", str(folder))
    finished = run("doctor", "--port", free_port)
    *checks, _, verdict = finished.stdout.decode().splitlines()
    assert (finished.returncode, verdict) == (0, f"ok: {folder}")
    assert all("[threshold: " in line for line in checks)
    assert b"\x1b" not in finished.stdout
