"""The proxy process, which passes on the agent's bytes, signals, end of input and status.

It parses nothing and never waits for the recorder while the agent lives.
"""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from subprocess import DEVNULL, PIPE, Popen
from typing import NoReturn

from traceviz.capture.acp.frames import FrameKind, FrameSender, Stream
from traceviz.capture.acp.pump import STDERR, Pump
from traceviz.capture.losses import log

RECORDER_WAIT_SECONDS = 15.0
# How long a stream is kept open, after the agent's exit, for a process that inherited it.
LINGER_SECONDS = 0.25

_PASSED_ON = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2", "SIGALRM", "SIGWINCH")

GRACE_SECONDS = 2.0


def run_proxy(command: Sequence[str], trace_dir: str, issue_id: str) -> int:
    """Run and record the agent. Returns its status, negative for a signal."""
    with _recording(trace_dir, issue_id, os.path.basename(command[0])) as sender:
        with _relaying_signals() as relay_to:
            try:
                agent = Popen(
                    command,
                    executable=shutil.which(command[0]),  # On Windows, `npx` is `npx.cmd`.
                    stdin=PIPE,
                    stdout=PIPE,
                    stderr=PIPE,
                    close_fds=False,  # Any other stream that the client passed is the agent's.
                    start_new_session=True,
                )
            except OSError as error:
                cause, status = _start_failure(command[0], error)
                sender.report(FrameKind.NOT_STARTED, cause)
                return status
            sender.report(FrameKind.STARTED, agent.pid)
            relay_to(agent)
            outputs = _start_pumps(agent, sender)
            status = agent.wait()
        for pump in outputs:
            pump.finish(LINGER_SECONDS)
        end_group(agent.pid)
        sender.report(FrameKind.EXITED, status)
        return status


def run_unrecorded(command: Sequence[str]) -> int:
    """Replace this process with the agent. Windows cannot, so there it returns the status."""
    try:
        if sys.platform == "win32":
            return subprocess.call(command, executable=shutil.which(command[0]))
        # Python ignores these, and the agent would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        os.execvp(command[0], list(command))
    except OSError as error:
        return _start_failure(command[0], error)[1]


def exit_as(status: int) -> NoReturn:
    """End this process the way that the agent ended."""
    if status < 0 and sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Ours would replace the agent's dump.
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
        status = 128 - status  # Process 1 of a container survives its own signals.
    sys.exit(status)


@contextmanager
def _recording(*arguments: str) -> Iterator[FrameSender]:
    """Start the recorder process, and wait for it at the end. Empty arguments are defaults."""
    try:
        # In a session of its own, it outlives a kill of the proxy's group, and can tidy up.
        # -P keeps the project that the agent works on out of its import path.
        recorder = Popen(
            [sys.executable, "-P", "-m", __package__, *arguments],
            stdin=PIPE,
            stdout=DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        log.warning("traceviz: cannot start the recorder: %s; the agent goes on unrecorded", error)
        yield FrameSender(os.open(os.devnull, os.O_WRONLY))
        return
    assert recorder.stdin
    sender = FrameSender(recorder.stdin.fileno())
    yield sender
    sender.finish(RECORDER_WAIT_SECONDS)
    try:
        recorder.wait(RECORDER_WAIT_SECONDS)
    except subprocess.TimeoutExpired:
        recorder.kill()
        log.warning("traceviz: gave up waiting for the recorder; the trace lacks its end")


def end_group(leader: int) -> None:
    """End the agent's process group, asking first so that it can save and tidy up."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True)
        return
    deadline = time.monotonic() + GRACE_SECONDS
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGTERM)
        while time.monotonic() < deadline:
            os.killpg(leader, 0)
            time.sleep(0.01)
        os.killpg(leader, signal.SIGKILL)


def _start_failure(program: str, error: OSError) -> tuple[str, int]:
    """Log why the agent did not start. Returns that, and the status that a shell would give."""
    cause = f"cannot run {program!r}: {error.strerror}"
    log.warning("traceviz: %s", cause)
    return cause, 127 if isinstance(error, FileNotFoundError) else 126


def _start_pumps(agent: Popen[bytes], sender: FrameSender) -> list[Pump]:
    """Start copying the three streams. Returns the pumps of the agent's output."""
    assert agent.stdin
    assert agent.stdout
    assert agent.stderr
    pumps = [
        Pump(0, agent.stdin.fileno(), partial(sender.copy, Stream.CLIENT)),
        Pump(agent.stdout.fileno(), 1, partial(sender.copy, Stream.AGENT)),
        Pump(agent.stderr.fileno(), STDERR, partial(sender.copy, Stream.STDERR)),
    ]
    for pump in pumps:
        pump.start()
    return pumps[1:]


@contextmanager
def _relaying_signals() -> Iterator[Callable[[Popen[bytes]], None]]:
    """Pass signals on to the agent. Those that come before it is named wait for it."""
    agent: Popen[bytes] | None = None
    early: list[int] = []

    def relay(number: int, _: object = None) -> None:
        if agent is None:
            early.append(number)
        else:
            with suppress(ValueError):  # Windows cannot send SIGINT; its console does that.
                agent.send_signal(number)

    def relay_to(started: Popen[bytes]) -> None:
        nonlocal agent
        agent = started
        for number in early:
            relay(number)

    # One that the client has us ignore, as `nohup` does, is left for the agent to inherit.
    known = [each for each in signal.Signals if each.name in _PASSED_ON]
    numbers = [each for each in known if signal.getsignal(each) != signal.SIG_IGN]
    for number in numbers:
        signal.signal(number, relay)
    try:
        yield relay_to
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
