"""The proxy. To its client it is the agent: the same bytes, signals, end of input and status.

It parses nothing and never waits for the recorder while the agent lives.
"""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from subprocess import DEVNULL, PIPE, Popen
from typing import NoReturn

from traceviz.capture.acp.feed import Feed, Kind, Stream
from traceviz.capture.acp.group import end_group
from traceviz.capture.acp.pump import STDERR, Pump
from traceviz.capture.losses import log

RECORDER_WAIT_SECONDS = 15.0
# How long a stream is kept open, after the agent's exit, for a process that inherited it.
LINGER_SECONDS = 0.25

_PASSED_ON = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2", "SIGALRM", "SIGWINCH")


def run_proxy(command: Sequence[str], trace_dir: str, issue_id: str) -> int:
    """Give the agent's status, negative for a signal. An empty option takes its default."""
    with _recording(trace_dir, issue_id, os.path.basename(command[0])) as feed:
        try:
            status = _run_agent(command, feed)
        except _NotStarted as error:
            log.warning("traceviz: %s", error)
            feed.tell(Kind.NOT_STARTED, error)
            return error.status
        feed.tell(Kind.EXITED, status)
        return status


def run_unrecorded(command: Sequence[str]) -> int:
    """Become the agent. Windows cannot, and there this gives its status."""
    try:
        if sys.platform == "win32":
            return subprocess.call(command, executable=shutil.which(command[0]))
        # Python ignores these, and the agent would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        os.execvp(command[0], list(command))
    except OSError as error:
        failure = _NotStarted(command[0], error)
        log.warning("traceviz: %s", failure)
        return failure.status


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


class _NotStarted(Exception):
    def __init__(self, program: str, error: OSError) -> None:
        super().__init__(f"cannot run {program!r}: {error.strerror}")
        self.status = 127 if isinstance(error, FileNotFoundError) else 126  # As shells do.


def _run_agent(command: Sequence[str], feed: Feed) -> int:
    with _SignalRelay() as relay:
        agent = _start_agent(command)
        feed.tell(Kind.STARTED, agent.pid)
        relay.send_to(agent)
        outputs = _start_pumps(agent, feed)
        status = agent.wait()
    for pump in outputs:
        pump.finish(LINGER_SECONDS)
    end_group(agent.pid)
    return status


def _start_agent(command: Sequence[str]) -> Popen[bytes]:
    try:
        return Popen(
            command,
            executable=shutil.which(command[0]),  # On Windows, `npx` is `npx.cmd`.
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            close_fds=False,  # Any other stream that the client passed is meant for the agent.
            start_new_session=True,
        )
    except OSError as error:
        raise _NotStarted(command[0], error) from error


def _start_pumps(agent: Popen[bytes], feed: Feed) -> list[Pump]:
    """Gives the pumps of the agent's output."""
    assert agent.stdin
    assert agent.stdout
    assert agent.stderr
    pumps = [
        Pump(0, agent.stdin.fileno(), partial(feed.copy, Stream.CLIENT)),
        Pump(agent.stdout.fileno(), 1, partial(feed.copy, Stream.AGENT)),
        Pump(agent.stderr.fileno(), STDERR, partial(feed.copy, Stream.STDERR)),
    ]
    for pump in pumps:
        pump.start()
    return pumps[1:]


class _SignalRelay:
    """Passes signals to the agent, including any that came while it was being started."""

    def __init__(self) -> None:
        self._agent: Popen[bytes] | None = None
        self._early: list[int] = []
        # One that the client has us ignore, as `nohup` does, is left for the agent to inherit.
        self._numbers = [
            number
            for number in signal.Signals
            if number.name in _PASSED_ON and signal.getsignal(number) != signal.SIG_IGN
        ]

    def __enter__(self) -> "_SignalRelay":
        for number in self._numbers:
            signal.signal(number, self._receive)
        return self

    def __exit__(self, *exception: object) -> None:
        for number in self._numbers:
            signal.signal(number, signal.SIG_DFL)

    def send_to(self, agent: Popen[bytes]) -> None:
        self._agent = agent
        for number in self._early:
            self._receive(number, None)

    def _receive(self, number: int, _: object) -> None:
        if self._agent is None:
            self._early.append(number)
        else:
            with suppress(ValueError):  # Windows cannot send SIGINT; its console does that.
                self._agent.send_signal(number)


@contextmanager
def _recording(*arguments: str) -> Iterator[Feed]:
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
        yield Feed(os.open(os.devnull, os.O_WRONLY))
        return
    assert recorder.stdin
    feed = Feed(recorder.stdin.fileno())
    yield feed
    feed.finish(RECORDER_WAIT_SECONDS)
    try:
        recorder.wait(RECORDER_WAIT_SECONDS)
    except subprocess.TimeoutExpired:
        recorder.kill()
        log.warning("traceviz: gave up waiting for the recorder; the trace lacks its end")
