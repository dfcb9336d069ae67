"""Flushes every queue when its process ends, and resets it when the process forks.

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

_queues: WeakSet[WriteQueue] = WeakSet()
_covered_pid = 0

exiting = False


def register(queue: WriteQueue) -> None:
    _queues.add(queue)
    _cover_multiprocessing()


def report(queue: WriteQueue) -> None:
    """Log what the queue has lost, and what it still holds, once the waiting is over."""
    queue.losses.log_now()
    if queue.waiting:
        log.warning(
            "traceviz: gave up waiting for the disk, with %s unwritten",
            plural(queue.waiting, "update"),
        )


def finish(queues: Sequence[WriteQueue]) -> None:
    """Write what the queues hold, within their time limits, and log what is lost."""
    for queue, flushed in [(queue, queue.stop()) for queue in queues]:
        wait([flushed], queue.last_wait_seconds)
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
    """Flush in `multiprocessing` workers too, which run its finalizers but not `atexit`.

    A worker discards the finalizers as it starts, and then runs its after-fork functions.
    """
    global _covered_pid
    util = sys.modules.get("multiprocessing.util")
    if util is None or _covered_pid == os.getpid():
        return
    _covered_pid = os.getpid()

    def add_finalizer(_: object) -> None:
        util.Finalize(None, _before_exit, exitpriority=0)

    add_finalizer(None)
    util.register_after_fork(_queues, add_finalizer)


atexit.register(_before_exit)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
