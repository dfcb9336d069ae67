"""The real command passes everything on, whatever becomes of the recording."""

import json
import os
import pty
import random
import signal
import socket
import subprocess
import sys
from subprocess import PIPE

import pytest

from tests.capture.acp.scripts import Recorded, opening, play, prompt, proxied, say, stop
from tests.support.processes import PATIENCE_S, eventually

TURN = [*opening(), prompt(1), say("Done"), stop(1)]


@pytest.fixture
def start(tmp_path):
    """Starts the proxy in front of a shell script."""
    proxies = []

    def start(script, **options):
        streams = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE} | options
        command = proxied(tmp_path, "sh", "-c", script, options=["--issue", "T"])
        proxies.append(subprocess.Popen(command, **streams))
        return proxies[-1]

    yield start
    for proxy in proxies:
        with proxy:
            proxy.kill()


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] in (b"", b"Z")


def test_any_bytes_pass_both_ways_with_stderr_and_the_exit_code(start, tmp_path):
    data = random.Random(1).randbytes(20_000) + b"\r\n\n" + b"x" * 70 * 2**20 + b"\nno newline"
    proxy = start(r"cat; printf 'warn\377' >&2; exit 7")
    stdout, stderr = proxy.communicate(data, PATIENCE_S)
    assert (stdout == data, proxy.returncode) == (True, 7)
    assert b"warn\xff" in stderr
    assert b"not recorded: a line was longer than 64 MiB" in stderr
    trace = Recorded(tmp_path)
    assert trace.lines("stderr")[0]["message"] == "warn\ufffd"
    assert trace.lines()[-1]["message"] == "The agent exited with code 7"


def test_part_of_a_line_passes_at_once_on_non_blocking_sockets(start):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.setblocking(False)
        ours.settimeout(PATIENCE_S)
        proxy = start("printf go; cat; head -c 3000000 /dev/zero", stdin=theirs, stdout=theirs)
        theirs.close()
        assert ours.recv(2) == b"go"
        ours.sendall(b"{")
        assert ours.recv(1) == b"{"
        ours.shutdown(socket.SHUT_WR)
        assert sum(map(len, iter(lambda: ours.recv(4096), b""))) == 3_000_000
    assert proxy.wait(PATIENCE_S) == 0


def test_signals_reach_the_agent_which_decides_what_they_mean(start):
    traps = "".join(f"trap 'echo {name}' {name};" for name in ("INT", "HUP", "USR1"))
    proxy = start(f"{traps} trap 'exit 5' TERM; echo ready; while :; do sleep 0.02; done")
    assert proxy.stdout.readline() == b"ready\n"
    for name in ("INT", "HUP", "USR1"):
        proxy.send_signal(signal.Signals[f"SIG{name}"])
        assert proxy.stdout.readline() == f"{name}\n".encode()
    proxy.terminate()
    assert proxy.wait(PATIENCE_S) == 5


@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT", "SIGSEGV"])
def test_death_by_signal_passes_through(name, start, tmp_path):
    proxy = start(f"ulimit -c 0; kill -{name[3:]} $$")
    assert proxy.wait(PATIENCE_S) == -signal.Signals[name]
    assert name.encode() in Recorded(tmp_path).data


def test_a_closed_stream_is_closed_for_the_other_side(start):
    proxy = start("exec >&-; read line; exit 4")
    assert proxy.stdout.read() == b""
    proxy.stdin.close()
    assert proxy.wait(PATIENCE_S) == 4

    proxy = start("while :; do echo more; sleep 0.01; done")
    proxy.stdout.close()
    assert proxy.wait(PATIENCE_S) == -signal.SIGPIPE


def test_killing_the_proxys_group_ends_the_agent_and_completes_the_trace(start, tmp_path):
    proxy = start("sleep 60 & echo $$ $!; wait", start_new_session=True)
    pids = proxy.stdout.readline().decode().split()
    eventually(lambda: Recorded(tmp_path).files)
    os.killpg(proxy.pid, signal.SIGKILL)
    assert eventually(lambda: all(map(is_gone, pids)))
    assert eventually(lambda: b"The proxy was killed" in Recorded(tmp_path).data)
    assert Recorded(tmp_path).lines()[0]["executorPid"] == pids[0]


def test_the_agent_outlives_its_recorder(start):
    proxy = start("echo; exec cat")
    proxy.stdout.readline()
    search = ["pgrep", "-P", str(proxy.pid), "-f", "traceviz.capture.acp"]
    recorder = int(subprocess.run(search, capture_output=True).stdout)
    os.kill(recorder, signal.SIGKILL)
    eventually(lambda: is_gone(recorder))
    stdout, stderr = proxy.communicate(b"still here\n", PATIENCE_S)
    assert (stdout, proxy.returncode) == (b"still here\n", 0)
    assert stderr == b"traceviz: the recorder has stopped; the agent goes on unrecorded\n"


def test_the_agent_goes_on_when_the_trace_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert "dropped" in play(TURN, tmp_path / "file")


def test_a_bad_issue_id_is_reported_and_the_session_still_recorded(tmp_path):
    assert "cannot be an issue id" in play(TURN, tmp_path / "traces", "--issue", "..")
    assert Recorded(tmp_path / "traces").story == ["user: Fix it", "agent: Done", "completed"]


def test_a_missing_agent_is_one_line_and_a_failed_trace(tmp_path):
    finished = subprocess.run(proxied(tmp_path, tmp_path / "absent"), capture_output=True)
    assert (finished.returncode, finished.stdout) == (127, b"")
    assert finished.stderr.startswith(b"traceviz: cannot run")
    assert finished.stderr.count(b"\n") == 1
    assert Recorded(tmp_path).parsed.stats["status"] == "failed"


def test_the_agent_gets_its_arguments_and_any_other_stream(tmp_path):
    program = "import json, os, sys; os.write(int(sys.argv[1]), json.dumps(sys.argv[2:]).encode())"
    with (tmp_path / "extra").open("w+") as extra:
        arguments = [extra.fileno(), "--dir", "--", "a b", "--help"]
        command = proxied(tmp_path, sys.executable, "-c", program, *arguments)
        subprocess.run(command, input=b"", pass_fds=[extra.fileno()], check=True)
    assert json.loads((tmp_path / "extra").read_text()) == arguments[1:]


def test_at_a_terminal_the_agent_has_the_terminal(start):
    controller, terminal = pty.openpty()
    with open(controller, "rb"), open(terminal, "rb"):
        proxy = start("test -t 0 && test -t 1", stdin=terminal, stdout=terminal)
        assert proxy.wait(PATIENCE_S) == 0
    assert b"not recording" in proxy.stderr.read()


def test_at_a_terminal_signals_and_a_missing_agent_are_as_in_a_shell(start, tmp_path):
    controller, terminal = pty.openpty()
    with open(controller, "rb"), open(terminal, "rb"):
        streams = {"stdin": terminal, "stdout": terminal}
        assert start("kill -PIPE $$", **streams).wait(PATIENCE_S) == -signal.SIGPIPE
        finished = subprocess.run(proxied(tmp_path, tmp_path / "absent"), stderr=PIPE, **streams)
    assert finished.returncode == 127
    assert b"cannot run" in finished.stderr


def test_a_daemon_that_the_agent_starts_is_left_alone_and_holds_up_nothing(tmp_path):
    # The daemon keeps the agent's stderr open, and echoes what comes on a socket of ours.
    program = (
        "import subprocess, sys; ours = int(sys.argv[1])\n"
        "subprocess.Popen('cat', stdin=ours, stdout=ours, start_new_session=True)"
    )
    ours, theirs = socket.socketpair()
    with ours, theirs:
        command = proxied(tmp_path, sys.executable, "-c", program, theirs.fileno())
        subprocess.run(command, input=b"", pass_fds=[theirs.fileno()], check=True, timeout=60)
        ours.settimeout(PATIENCE_S)
        ours.sendall(b"?")
        assert ours.recv(1) == b"?"
