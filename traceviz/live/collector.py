"""Freeing what a client has left behind.

A parser, an export and a cancelled task are reference cycles, and hold events and open files.
Python makes a full collection only after many allocations, so an idle server would keep them.
"""

import gc
import time

# A collection holds up every client, so it gets at most one part in so many of the time.
_SHARE = 20


class Collector:
    def __init__(self) -> None:
        self._is_wanted = False
        self._not_before = 0.0

    def ask(self) -> None:
        self._is_wanted = True

    def collect_if_due(self) -> None:
        if self._is_wanted and time.monotonic() >= self._not_before:
            self._is_wanted, started = False, time.thread_time()
            gc.collect()
            self._not_before = time.monotonic() + _SHARE * (time.thread_time() - started)
