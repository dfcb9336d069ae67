"""What happens to every queue when its process forks or ends.

A forked child starts with empty queues, since the parent writes what was waiting. An ending
process flushes them, but does not wait for ever on a stalled disk.
"""

import atexit
import os
import sys
from collections.abc import Sequence
from concurrent.futures import wait
from weakref import WeakSet

from traceviz.capture.losses import log
from traceviz.capture.queue import WriteQueue
from traceviz.text import plural

LAST_WAIT_SECONDS = 10.0

_queues: WeakSet[WriteQueue] = WeakSet()
_covered_pid = 0

exiting = False


def watch(queue: WriteQueue) -> None:
    _queues.add(queue)
    _cover_multiprocessing()


def patience(queue: WriteQueue) -> float | None:
    """How long to wait for a queue's last lines."""
    return None if queue.blocks else LAST_WAIT_SECONDS


def report(queue: WriteQueue) -> None:
    """Log what the queue has lost, and what it still holds, once the waiting is over."""
    queue.losses.log_now()
    if queue.waiting:
        log.warning(
            "traceviz: gave up waiting for the disk, with %s unwritten",
            plural(queue.waiting, "update"),
        )


def finish(queues: Sequence[WriteQueue]) -> None:
    for queue, flushed in [(queue, queue.stop()) for queue in queues]:
        wait([flushed], patience(queue))
        report(queue)


def _before_exit() -> None:
    global exiting
    exiting = True
    finish(list(_queues))


def _after_fork() -> None:
    for queue in _queues:
        queue.reset()
    _cover_multiprocessing()


def _cover_multiprocessing() -> None:
    """Its workers end without running `atexit`, but they do run its own finalizers.

    A worker discards those as it starts, and then runs its after-fork functions.
    """
    global _covered_pid
    util = sys.modules.get("multiprocessing.util")
    if util is None or _covered_pid == os.getpid():
        return
    _covered_pid = os.getpid()

    def register(_: object) -> None:
        util.Finalize(None, _before_exit, exitpriority=0)

    register(None)
    util.register_after_fork(_queues, register)


atexit.register(_before_exit)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
