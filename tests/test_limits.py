"""Input past a limit in docs/limits.md is refused by the real command, on a tight budget.

Memory and processor time are capped, so a command that took the input in would be stopped.
"""

import gzip
import json
import struct
import subprocess
import sys
import zipfile

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.faults.effort import SOAKING
from tests.support import claude, codex, lines
from tests.support.places import SAMPLES
from tests.support.processes import PATIENCE_S, run
from traceviz.limits import MIB
from traceviz.sources.source import MAX_SPOOL_BYTES

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")

MEMORY_BYTES = 320 * MIB
# The stack of each of its threads counts in full.
SERVER_MEMORY_BYTES = 768 * MIB
CPU_S = 40
GIB = 1024 * MIB
SAMPLE = SAMPLES / "SHOP-219"
DEEP = "DEEP"
RUNS = {
    "trace": lines.encode([lines.prompt(), lines.call("c", DEEP), lines.say("After")]),
    "claude": claude.encode(
        [claude.user("Go"), claude.assistant(claude.use("c", a=DEEP)), claude.assistant("After")]
    ),
    "codex": codex.encode(
        [
            codex.message("user", "Go"),
            codex.item("custom_tool_call", call_id="c", input=DEEP),
            codex.message("assistant", "After"),
        ]
    ),
}


def cap(memory_bytes=MEMORY_BYTES):
    resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_S, CPU_S))


def capped(*arguments, **options):
    finished = run(*arguments, preexec_fn=cap, encoding="utf-8", **options)
    assert "Traceback" not in finished.stderr
    return finished


def assert_refused(finished, cause):
    assert finished.returncode in (1, 2)
    assert cause in finished.stderr
    assert (finished.stdout, finished.stderr.count("\n")) == ("", 1)


@pytest.fixture
def long_line(tmp_path):
    """Its second line is a hole in the file, which takes no room on the disk."""
    first, _, last = RUNS["trace"].splitlines(keepends=True)
    with (tmp_path / "long.jsonl").open("wb") as file:
        file.write(first)
        file.seek(MEMORY_BYTES + MIB)
        file.write(b"\n" + last)
    return tmp_path / "long.jsonl"


@pytest.mark.parametrize("command", [["events"], ["export", "--format", "jsonl", "-o", "-"]])
def test_a_long_line_is_skipped(long_line, command):
    finished = capped(*command, long_line)
    assert "line 2: longer than 64 MiB" in finished.stderr
    assert "After" in finished.stdout


def test_emit_drops_a_long_line(long_line, tmp_path):
    with long_line.open("rb") as file:
        finished = capped("emit", "--dir", tmp_path, "--issue", "T", stdin=file)
    assert "line 2: longer than 64 MiB" in finished.stderr
    assert b"After" in (tmp_path / "T" / "trace.jsonl").read_bytes()


def nested(name, depth):
    return RUNS[name].replace(json.dumps(DEEP).encode(), b"[" * depth + b"]" * depth)


@pytest.mark.parametrize("depth", [300, 5_000_000])
@pytest.mark.parametrize("name", RUNS)
def test_a_deep_line_is_skipped(tmp_path, name, depth):
    (tmp_path / "deep.jsonl").write_bytes(nested(name, depth))
    finished = capped("export", tmp_path / "deep.jsonl", "--format", "jsonl", "-o", "-")
    assert "line 2: nested more than 200 levels deep" in finished.stderr
    assert "After" in finished.stdout


def test_emit_drops_a_deep_line(tmp_path):
    updates = nested("trace", 5_000_000).decode()
    finished = capped("emit", "--dir", tmp_path, "--issue", "T", input=updates)
    assert "line 2: nested more than 200 levels deep" in finished.stderr


@pytest.mark.parametrize("method", [gzip, zstd], ids=["gzip", "zstd"])
def test_a_file_that_expands_too_far_is_refused(tmp_path, method):
    """Only a soak may fill 2 GiB of the disk; otherwise the command is given a lower limit."""
    limit = MAX_SPOOL_BYTES if SOAKING else 32 * MIB
    (tmp_path / "large").write_bytes(method.compress(bytes(16 * MIB)) * 512)
    program = (
        f"from traceviz.sources import source; source.MAX_SPOOL_BYTES = {limit}\n"
        "from traceviz.__main__ import main; main()"
    )

    def cap_files_too():
        cap()
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    command = [sys.executable, "-c", program, "stats", tmp_path / "large"]
    finished = subprocess.run(command, preexec_fn=cap_files_too, capture_output=True, text=True)
    assert_refused(finished, f"limited to {limit // MIB:,} MiB")


def zip_of(path, data, *, method, size):
    """An archive whose one entry is `data`, taken to be compressed in that way from that size."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("trace.jsonl", data)
    raw = bytearray(path.read_bytes())
    directory = raw.rindex(b"PK\x01\x02")
    struct.pack_into("<H", raw, directory + 10, method)
    struct.pack_into("<I", raw, directory + 24, size)
    path.write_bytes(raw)
    return path


@pytest.mark.parametrize(
    ("method", "size", "cause"),
    [
        (zipfile.ZIP_DEFLATED, 3 * GIB, "limited to 2,048 MiB"),
        (zipfile.ZIP_BZIP2, MIB, "not compressed with Deflate"),
        (zipfile.ZIP_LZMA, MIB, "not compressed with Deflate"),
    ],
)
def test_a_zip_that_could_expand_too_far_is_refused_unread(tmp_path, method, size, cause):
    path = zip_of(tmp_path / "large.zip", b"not read", method=method, size=size)
    assert_refused(capped("stats", path), cause)


def test_a_folder_s_listing_does_not_expand_a_file_without_end(tmp_path):
    (tmp_path / "a.jsonl.zst").write_bytes(zstd.compress(b"x" * 32 * MIB + b"\n") * 10_000)
    claude.write(tmp_path / f"{claude.SESSION}.jsonl", [claude.user("Go")])
    finished = capped("import", tmp_path, "--list", "--json")
    assert (finished.returncode, len(finished.stdout.splitlines())) == (0, 1)


def test_a_long_search_is_refused():
    assert_refused(capped("events", SAMPLE, "--grep", "a" * 100_000), "1 to 1,000 characters")


@pytest.mark.parametrize(
    ("option", "pattern", "cause"),
    [
        ("--redact", "a" * 100_000, "10,000 characters"),
        ("--redact-regex", "(a" * 50_000, "10,000 characters"),
        ("--redact-regex", "((a{1000}){1000}){1000}", "not a valid pattern"),
        ("--redact-regex", r"\pL{1000}" * 1000, "not a valid pattern"),
    ],
    ids=["long text", "long pattern", "nested repeats", "large once compiled"],
)
def test_a_large_pattern_is_refused(option, pattern, cause):
    assert_refused(capped("export", SAMPLE, option, pattern, "--dry-run"), cause)


def test_a_pattern_that_would_backtrack_for_ever_does_not(tmp_path):
    path = lines.append(tmp_path / "t.jsonl", [lines.say("a " * 50_000 + "!")])
    assert capped("export", path, "--redact-regex", "(a+ ?)+$", "--dry-run").returncode == 0


def test_a_command_of_many_blanks_is_diagnosed(tmp_path):
    call = lines.call("c", "ls" + " " * MIB + "-l")
    path = lines.append(tmp_path / "t.jsonl", [call, lines.result("c")])
    assert capped("diagnose", path).returncode == 0


def test_a_long_secret_that_repeats_itself_is_removed(tmp_path):
    said = [lines.say(f"password: '{'ab7' * 100_000}'")]
    path = lines.append(tmp_path / "t.jsonl", said)
    finished = capped("export", path, "--format", "jsonl", "-o", "-")
    assert (finished.returncode, finished.stdout.count("[REDACTED:")) == (0, 1)


def test_the_server_refuses_a_large_message_and_a_long_search_and_goes_on(start_server):
    server = start_server("serve", SAMPLES, preexec_fn=lambda: cap(SERVER_MEMORY_BYTES))

    def send(message):
        with connect(server.socket_url, open_timeout=PATIENCE_S, proxy=None) as socket:
            socket.send(message)
            while True:
                socket.recv(PATIENCE_S)

    with pytest.raises(ConnectionClosed, match="1009"):
        send(" " * (64 * 1024 + 1))
    with pytest.raises(ConnectionClosed):
        send(" " * 16_384 for _ in range(GIB // 16_384))
    assert server.get("/api/v1/traces", params={"q": "a" * 1001}).status_code == 400
    assert server.get("/health").json() == {"status": "ok"}
