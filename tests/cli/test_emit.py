import json
import resource
import subprocess
import sys
import time

import pytest

from tests.capture.support import messages, note, stored
from tests.redaction.planted import GITHUB_TOKEN
from traceviz.limits import MAX_LINE_BYTES

COMMAND = [sys.executable, "-m", "traceviz", "emit"]


def line(message, **fields):
    return json.dumps(note(message, **fields)).encode() + b"\n"


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "ENG%2F1" / "trace.jsonl"


@pytest.fixture
def emit(tmp_path):
    def run(data, *arguments, **options):
        command = [*COMMAND, "--dir", tmp_path, "--issue", "ENG/1", *arguments]
        result = subprocess.run(command, input=data, capture_output=True, timeout=60, **options)
        assert result.stdout == b""
        return result.returncode, result.stderr.decode().splitlines()

    return run


def test_a_bom_crlf_blank_lines_and_no_final_newline_are_fine(emit, trace):
    data = b"\xef\xbb\xbf" + line("a") + b"\n  \n" + line("\ud83d") + line("b\u2028").rstrip()
    assert emit(data.replace(b"\n", b"\r\n")) == (0, [])
    assert messages(trace) == ["a", "\ud83d", "b\u2028"]


def test_a_bad_line_is_reported_and_costs_no_good_one(emit, trace):
    bad = [b"hello\n", b"[1]\n", b'"\xff"\n', b'{"type": "st\n', b"{}\n", line(1, timestamp="soon")]
    status, errors = emit(line("a") + b"".join(bad) + line("b", text="c"))
    assert status == 1
    assert messages(trace) == ["a", "b"]
    causes = ["valid JSON", "JSON object", "UTF-8", "cut off", "`type`", "ISO 8601", "'text'"]
    for number, (error, cause) in enumerate(zip(errors[:-1], causes, strict=True), 2):
        assert error.startswith(f"traceviz: line {number}: ")
        assert cause in error
    assert errors[-1] == "traceviz: wrote 2 updates and skipped 6 bad lines"


def test_a_line_past_a_limit_leaves_a_notice_in_its_place(emit, trace):
    deep = b'{"type": "stderr", "message": ' + b"[" * 5000 + b"]" * 5000 + b"}\n"
    status, errors = emit(deep + line("a") + line("x" * MAX_LINE_BYTES) + line("b"))
    assert status == 1
    assert "line 1: nested more than" in errors[0]
    assert "line 3: longer than" in errors[1]
    assert messages(trace) == [{"count": 1}, "a", {"count": 1}, "b"]


def test_input_that_is_not_json_lines_gets_its_cause_and_no_flood(emit, trace):
    status, errors = emit(json.dumps([note(n) for n in range(99)], indent=1).encode())
    assert status == 1
    assert len(errors) == 21
    assert "one JSON array" in errors[-1]
    assert not trace.exists()


def test_times_and_identifiers_of_an_existing_trace_carry_over(emit, trace):
    times = [None, "2026-01-02T05:04:05+02:00", 1767323045000]
    emit(b"".join(line("a", timestamp=time, issueIdentifier="APP-7") for time in times))
    emit(line("a", timestamp=None, issueIdentifier="APP-7"), "--identifier", "NEW-1")
    assert [(line["issueIdentifier"], line["timestamp"]) for line in stored(trace)] == [
        ("APP-7", None),
        ("APP-7", "2026-01-02T05:04:05+02:00"),
        ("APP-7", "2026-01-02T03:04:05.000Z"),
        ("NEW-1", None),
    ]


def test_secrets_are_redacted_however_the_input_escapes_them(emit, trace, monkeypatch):
    monkeypatch.setenv("MOON", "blue-moon")
    data = line(f"{GITHUB_TOKEN} blue-moon").replace(b"_", b"\\u005f")
    emit(data, "--secret-env", "MOON")
    emit(data, "--no-redact")
    assert messages(trace) == [
        "[REDACTED:github-token] [REDACTED:registered]",
        f"{GITHUB_TOKEN} blue-moon",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--issue", ".."], "cannot be an issue id"),
        (["--secret-env", "NO_SUCH_VARIABLE"], "$NO_SUCH_VARIABLE is not set"),
        (["--secret-env", "HOME", "--no-redact"], "cannot be used with"),
    ],
)
def test_a_bad_option_gets_one_line(emit, tmp_path, arguments, cause):
    status, [error] = emit(line("a"), *arguments)
    assert status != 0
    assert cause in error
    assert list(tmp_path.iterdir()) == []


def test_a_full_disk_says_where_to_start_again(emit, trace):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    status, [error] = emit(b"".join(map(line, range(50))), preexec_fn=fill)
    whole_lines = trace.read_bytes().count(b"\n")
    assert status == 1
    assert error.endswith(f"input from line {whole_lines + 1} on is not written")


def test_a_line_is_written_to_the_default_folder_while_input_stays_open(private_home):
    trace = private_home / ".traceviz" / "issues" / "A" / "trace.jsonl"
    with subprocess.Popen([*COMMAND, "--issue", "A"], stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(line("a"))
        deadline = time.monotonic() + 30
        while not (trace.exists() and trace.stat().st_size) and time.monotonic() < deadline:
            time.sleep(0.01)
        assert messages(trace) == ["a"]
