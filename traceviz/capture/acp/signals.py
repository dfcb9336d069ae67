"""Waits for the agent, and passes on to it each signal that was sent to the proxy alone.

The agent stays in the client's process group, so a signal to the group, such as Ctrl-C, reaches it
directly and must not be sent again. The relay is in that group too, with its signals blocked: if
it has the same signal pending, the whole group got it.
"""

import os
import signal
import sys
from collections.abc import Callable, Iterable
from subprocess import Popen

from traceviz.capture.acp.inheritance import restore_default_signals

if sys.platform == "win32":

    def hold_signals() -> Callable[[], None] | None:
        """Outlive Ctrl-C, which the console sends to the agent too."""
        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, lambda *_: None)
        return None

    def pending_signals() -> set[int]:
        return set()

    def take_pending(number: int) -> bool:
        return False

    def wait_for(
        agent: Popen[bytes], group_got: Callable[[int], bool], early: Iterable[int]
    ) -> int:
        return agent.wait()

else:
    _ALL = signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}
    _STOPS = (signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU)

    def hold_signals() -> Callable[[], None] | None:
        """Block every signal. Returns what puts the client's settings back, in a child."""
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _ALL)
        # While SIGCHLD is ignored, the system throws the agent's status away.
        on_child = signal.signal(signal.SIGCHLD, lambda *_: None)

        def restore() -> None:
            restore_default_signals()
            signal.signal(signal.SIGCHLD, on_child)
            if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
                signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

        return restore

    def pending_signals() -> set[int]:
        return set(signal.sigpending())

    def take_pending(number: int) -> bool:
        """Discard a blocked signal. Returns whether it was pending."""
        if is_pending := number in signal.sigpending():
            signal.sigwait([number])
        return is_pending

    def wait_for(
        agent: Popen[bytes], group_got: Callable[[int], bool], early: Iterable[int]
    ) -> int:
        """Return the agent's status. The `early` signals came before it was started."""
        unsent = set(early)
        is_stopped = asked_to_stop = False
        while True:
            number = signal.sigwait(_ALL)
            if number != signal.SIGCHLD:
                # An agent that makes itself a group's leader would still be leading ours.
                has_left = os.getpgid(0) == os.getpid() != _group_of(agent.pid)
                if not group_got(number) or has_left or number in unsent:
                    os.kill(agent.pid, number)
                unsent.discard(number)
                asked_to_stop = number in _STOPS or (asked_to_stop and number != signal.SIGCONT)
            changed, status = os.waitpid(agent.pid, os.WNOHANG | os.WUNTRACED | os.WCONTINUED)
            if changed and (os.WIFEXITED(status) or os.WIFSIGNALED(status)):
                agent.returncode = os.waitstatus_to_exitcode(status)
                return agent.returncode
            if changed:
                is_stopped = os.WIFSTOPPED(status)
            if is_stopped and asked_to_stop:  # A shell waits to see its job stop.
                is_stopped = asked_to_stop = False
                signal.raise_signal(signal.SIGSTOP)

    def _group_of(pid: int) -> int | None:
        try:
            return os.getpgid(pid)
        except OSError:  # Some systems do not say, once it has exited.
            return None
