"""The same programs, run with and without the proxy, see the same and give the same."""

import fcntl
import os
import resource
import signal
import subprocess
import sys
import termios
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import PIPE, STDOUT

import pytest

from tests.support.processes import PATIENCE_S, eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the programs read /proc")
COMMAND = Path(sys.executable).with_name("traceviz")
SIGNAL_STATE = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]


def sh(script):
    return ["sh", "-c", script]


def python(script):
    return [sys.executable, "-I", "-c", f"import os, signal, sys\n{script}"]


@contextmanager
def started(command, **options):
    streams = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE}
    with subprocess.Popen(command, **streams | options) as process:
        try:
            yield process
        finally:
            process.kill()


def run(command, **options):
    with started(command, **options) as process:
        return *process.communicate(b"input\n", PATIENCE_S), process.returncode


@pytest.fixture
def compare(tmp_path):
    """Runs a program both ways, demands the same result, and returns it."""

    def compare(program, client=run, **options):
        alone = client(program, **options)
        proxy = [COMMAND, "record", "--dir", tmp_path / "traces", "--"]
        assert client([*proxy, *program], **options) == alone
        return alone

    return compare


def ignoring(*numbers):
    return lambda: [signal.signal(number, signal.SIG_IGN) for number in numbers]


@pytest.mark.parametrize(
    "variables",
    [
        {},
        {"LANG": "C", "Z": "", "A": b"\xff=\n", "not a name": "1"},
        {"LC_CTYPE": "POSIX"},
        {"LC_CTYPE": "C.UTF-8"},
        {"PYTHONINSPECT": "1", "PYTHONDEVMODE": "1", "PYTHONWARNINGS": "error"},
        {"PYTHONUTF8": "0", "PYTHONIOENCODING": "utf-16", "PYTHONSAFEPATH": "1"},
    ],
)
def test_the_environment(compare, variables):
    stdout, _, _ = compare(["env", "-0"], env=variables | {"PATH": os.defpath})
    assert stdout.count(b"\0") == len(variables) + 1


@pytest.mark.parametrize("path", ["{folder}", ".", ":/absent"])
def test_modules_of_the_agents_own(compare, tmp_path, path):
    for name in ("queue", "json", "click", "signal", "socket", "typing", "logging", "msgspec"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('shadowed')")
    environment = os.environ | {"PYTHONPATH": path.format(folder=tmp_path)}
    assert compare(sh("cat; exit 3"), env=environment, cwd=tmp_path) == (b"input\n", b"", 3)
    [trace] = tmp_path.glob("traces/*/trace.jsonl")
    assert b"exited with code 3" in trace.read_bytes()


def test_group_session_folder_umask_and_limits(compare, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (99, 99))

    script = "cut -d' ' -f5,6 /proc/$$/stat; pwd; umask; ulimit -n; echo $0"
    stdout, _, _ = compare(sh(script), cwd=tmp_path, umask=0o137, preexec_fn=limit)
    assert stdout.decode() == f"{os.getpgid(0)} {os.getsid(0)}\n{tmp_path}\n0137\n99\nsh\n"


@pytest.mark.parametrize(
    "prepare",
    [
        None,
        ignoring(signal.SIGHUP, signal.SIGINT, signal.SIGCHLD, signal.SIGTERM, signal.SIGTTOU),
        lambda: signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1, signal.SIGCHLD]),
    ],
    ids=["default", "ignored", "blocked"],
)
def test_signal_dispositions_and_mask(compare, prepare):
    assert compare(SIGNAL_STATE, preexec_fn=prepare)[0].count(b"\n") == 2


@pytest.mark.parametrize("prepare", [None, ignoring(signal.SIGCHLD)], ids=["default", "ignored"])
@pytest.mark.parametrize(
    ("script", "status"), [("exit 7", 7), ("kill -TERM $$", -15), ("kill -PIPE $$", -13)]
)
def test_the_exit(compare, prepare, script, status):
    assert compare(sh(script), preexec_fn=prepare)[-1] == status


@pytest.mark.parametrize("prepare", [None, lambda: os.close(0), lambda: os.close(2)])
def test_open_descriptors(compare, prepare):
    with open(os.devnull) as extra:
        script = "for n in $(seq 0 99); do [ -e /proc/$$/fd/$n ] && echo $n; done; true"
        stdout, _, _ = compare(sh(script), pass_fds=[extra.fileno()], preexec_fn=prepare)
        assert str(extra.fileno()).encode() in stdout.split()


def test_a_passed_descriptor_closes_when_the_agent_closes_it(compare):
    def client(command):
        reader, writer = os.pipe()
        with open(reader, "rb") as pipe, started([*command, str(writer)], pass_fds=[writer]) as it:
            os.close(writer)
            return pipe.read(), it.communicate(b"alive", PATIENCE_S)[0], it.returncode

    agent = python("os.close(int(sys.argv[1])); print(input())")
    assert compare(agent, client) == (b"", b"alive\n", 0)


def test_the_order_of_joined_outputs(compare):
    script = "for n in $(seq 200); do echo out $n; echo err $n >&2; done"
    assert compare(sh(script), stderr=STDOUT)[0].startswith(b"out 1\nerr 1\nout 2\n")


def test_a_child_has_the_streams_after_the_agent_exits(compare):
    def client(command):
        with started(command) as process:
            status = process.wait(PATIENCE_S)
            return *process.communicate(b"late\n", PATIENCE_S), status

    script = "exec 3<&0; (cat <&3; echo last >&2) & echo first; exit 3"
    assert compare(sh(script), client) == (b"first\nlate\n", b"last\n", 3)


def test_the_terminal_with_piped_input(compare):
    def client(command):
        ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (31, 97))
        os.write(ours, b"yes\n")

        def take_terminal():
            fcntl.ioctl(theirs, termios.TIOCSCTTY, 0)

        with open(ours, "rb", buffering=0) as screen:
            options = {"start_new_session": True, "preexec_fn": take_terminal}
            stdout, _, status = run(command, stderr=theirs, **options)
            os.close(theirs)
            shown = b""
            with suppress(OSError):
                while data := screen.read(100):
                    shown += data
        return stdout, shown, status

    script = "read answer </dev/tty; echo $answer; cat; stty size <&2; echo warning >&2"
    assert compare(sh(script), client) == (b"yes\ninput\n31 97\n", b"yes\r\nwarning\r\n", 0)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_each_signal_arrives_once(compare, send):
    # Real-time signals queue, so a second copy would show. The higher one is delivered last.
    first, last = signal.SIGRTMIN, signal.SIGRTMIN + 1
    agent = python(
        f"both = [{int(first)}, {int(last)}]; signal.pthread_sigmask(signal.SIG_BLOCK, both)\n"
        "print(flush=True)\nwhile signal.sigwait(both) == both[0]: print('got')"
    )

    def client(command):
        with started(command, start_new_session=True) as process:
            process.stdout.readline()
            send(process.pid, first)
            process.send_signal(last)
            return process.stdout.read(), process.wait(PATIENCE_S)

    assert compare(agent, client) == (b"got\n", 0)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_stopping_and_continuing(compare, send):
    def state(pid):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]

    def client(command):
        with started(command, process_group=0) as process:
            agent = int(process.stdout.readline())
            send(process.pid, signal.SIGTSTP)
            assert eventually(lambda: state(process.pid) == state(agent) == "T")
            send(process.pid, signal.SIGCONT)
            return process.communicate(b"on", PATIENCE_S)[0], process.returncode

    assert compare(sh("echo $$; exec cat"), client) == (b"on", 0)


def test_a_kill_ends_the_agent_and_spares_its_child(compare):
    def client(command):
        with started(command) as process:
            process.stdout.readline()
            process.kill()
            status = process.wait(PATIENCE_S)
            return process.communicate(b"spared", PATIENCE_S)[0], status

    script = "exec 3<&0; cat <&3 & echo; exec sleep 600"
    assert compare(sh(script), client) == (b"spared", -9)
