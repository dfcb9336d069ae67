"""The proxy process, which starts the agent as the client would have, and ends as the agent does.

It parses nothing and never waits for the recorder while the agent lives.

The agent can still tell these differences:

- It is the proxy's child, so it has another process id and leads no group or session. SIGSTOP to
  the proxy alone does not reach it. Nor may a signal sent to every traceviz process by name,
  which looks like one to the group.
- Its streams are pipes or a second terminal, and its input is read ahead.
- Python acts on PYTHONHOME, PYTHONVERBOSE, `sitecustomize.py` and modules on PYTHONPATH before
  traceviz runs. `python -I -m traceviz record` avoids that.
"""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import NoReturn

from traceviz.capture.acp.frames import FrameKind, FrameSender
from traceviz.capture.acp.inheritance import original_environment, restore_default_signals
from traceviz.capture.acp.relay import RECORDER_WAIT_SECONDS, Relay
from traceviz.capture.acp.signals import hold_signals, pending_signals, wait_for
from traceviz.capture.acp.streams import open_streams
from traceviz.capture.losses import log


def run_proxy(command: Sequence[str], trace_dir: str, issue_id: str) -> int:
    """Run and record the agent. Returns its status, negative for a signal."""
    restore_signals = hold_signals()
    # On Windows, `npx` is `npx.cmd`.
    executable = shutil.which(command[0]) if sys.platform == "win32" else None
    environment = original_environment()
    with _recording(trace_dir, issue_id, os.path.basename(command[0])) as frames_fd:
        streams = open_streams()
        relay = Relay(streams, frames_fd)
        stdin, stdout, stderr = streams.agents
        early = pending_signals()
        try:
            agent = Popen(
                command,
                executable=executable,
                env=environment,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                close_fds=False,  # Any other stream that the client passed is the agent's.
                preexec_fn=restore_signals,
            )
        except OSError as error:
            relay.close()
            cause, status = _start_failure(command[0], error)
            sender = FrameSender(frames_fd)
            sender.report(FrameKind.NOT_STARTED, cause)
            sender.finish(RECORDER_WAIT_SECONDS)
            return status
        streams.close_agents()
        relay.report_start(agent.pid)
        status = wait_for(agent, relay.got_signal, early)
        relay.report_exit(status)
        return status


def run_unrecorded(command: Sequence[str]) -> int:
    """Replace this process with the agent. Windows cannot, so there it returns the status."""
    try:
        if sys.platform == "win32":
            return subprocess.call(command, executable=shutil.which(command[0]))
        restore_default_signals()
        os.execvpe(command[0], list(command), original_environment())
    except OSError as error:
        return _start_failure(command[0], error)[1]


def exit_as(status: int) -> NoReturn:
    """End this process the way that the agent ended."""
    if status < 0 and sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Ours would replace the agent's dump.
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [-status])
        signal.raise_signal(-status)
        status = 128 - status  # Process 1 of a container survives its own signals.
    # An ordinary exit obeys PYTHONINSPECT. Windows gives a status unsigned, and takes it signed.
    os._exit(status - 2**32 if status >= 2**31 else status)


@contextmanager
def _recording(*arguments: str) -> Iterator[int]:
    """Start the recorder process, yield the pipe to it, and wait for it at the end.

    Empty arguments are defaults.
    """
    # It imports from where this process does, and obeys no setting meant for the agent's Python.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("PYTHON") or name in ("PYTHONHOME", "PYTHONUTF8")
    }
    environment["PYTHONPATH"] = os.pathsep.join([*sys.path, str(Path(__file__).parents[3])])
    try:
        # In a session of its own, it outlives a kill of the proxy's group, and ends the trace.
        recorder = Popen(
            [sys.executable, "-S", "-P", "-m", __package__, *arguments],
            env=environment,
            stdin=PIPE,
            stdout=DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        log.warning("traceviz: cannot start the recorder: %s; the agent goes on unrecorded", error)
        yield os.open(os.devnull, os.O_WRONLY)
        return
    assert recorder.stdin
    with recorder.stdin:
        yield recorder.stdin.fileno()
    try:
        recorder.wait(RECORDER_WAIT_SECONDS)
    except subprocess.TimeoutExpired:
        recorder.kill()
        log.warning("traceviz: gave up waiting for the recorder; the trace lacks its end")


def _start_failure(program: str, error: OSError) -> tuple[str, int]:
    """Log why the agent did not start. Returns that, and the status that a shell would give."""
    cause = f"cannot run {program!r}: {error.strerror}"
    log.warning("traceviz: %s", cause)
    return cause, 127 if isinstance(error, FileNotFoundError) else 126
