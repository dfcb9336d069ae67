"""Reports dropped updates. Each one is logged once, and raised once to each caller.

A caller is a thread or an asyncio task. No caller's drain uses up the report that another is owed.
Only one that first emits after a loss was raised is spared it, since none of its lines was there.
"""

import logging
import math
import threading
import time
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from traceviz.capture.callers import Caller, current_caller
from traceviz.errors import TracevizError
from traceviz.text import plural

LOG_INTERVAL_SECONDS = 5.0
_MOST_CAUSES = 64

log = logging.getLogger("traceviz")


class UpdatesDropped(TracevizError, OSError):
    """`count` updates are not in their traces."""

    count = 0


class _Tally:
    """A number of dropped updates, and why the first of them was dropped."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._count = 0
        self._first: tuple[str, Exception] | None = None

    def add(self, issue_id: str, count: int, cause: Exception) -> None:
        with self._lock:
            self._count += count
            self._first = self._first or (issue_id, cause)

    def take(self) -> UpdatesDropped | None:
        with self._lock:
            count, first, self._count, self._first = self._count, self._first, 0, None
        return _dropped(count, *first) if first else None


def _dropped(count: int, issue_id: str, cause: Exception) -> UpdatesDropped:
    error = UpdatesDropped(
        f"{plural(count, 'update')} dropped, the first for issue {issue_id!r}: {cause}"
    )
    error.count, error.errno, error.__cause__ = count, getattr(cause, "errno", None), cause
    return error


@dataclass(slots=True)
class _Told:
    """How many of the losses a caller need not be told of again.

    `asyncio.wait_for` and `to_thread` drain in a new task or thread each time. Such helpers start
    from `helpers_start`, which catches up with what they were told when the caller emits again.
    """

    count: int
    helpers_start: int
    helpers_count: int = 0


class LossReporter:
    """Counts one queue's dropped updates until they are logged, and until they are raised."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._lost = 0
        self._raised = 0
        self._period = object()  # The time since the last drain.
        # The first loss after each raise, by the number of losses before it.
        self._causes: dict[int, tuple[str, Exception]] = {}
        self._told: WeakKeyDictionary[Caller, _Told] = WeakKeyDictionary()
        self._to_log = _Tally()
        self._logged_at = -math.inf

    def note_emit(self) -> None:
        """Note that the caller is about to emit, so that it is owed every loss from here on."""
        caller, _ = current_caller()
        if caller.noted_in is self._period:
            return
        caller.noted_in = self._period
        if told := self._told.get(caller):
            told.helpers_start = told.helpers_count or told.helpers_start
        else:
            self._told[caller] = _Told(self._raised, self._raised)

    def add(self, issue_id: str, count: int, cause: Exception) -> None:
        with self._lock:
            self._lost += count
            self._causes.setdefault(self._raised, (issue_id, cause))
            if len(self._causes) > _MOST_CAUSES:
                del self._causes[min(self._causes)]
        self._to_log.add(issue_id, count, cause)
        self.log_if_due()

    def log_if_due(self) -> None:
        """Log the count at intervals, so that a full disk does not flood the log."""
        if time.monotonic() - self._logged_at >= LOG_INTERVAL_SECONDS:
            self.log_now()

    def log_now(self) -> None:
        if error := self._to_log.take():
            self._logged_at = time.monotonic()
            log.warning("traceviz: %s", error)

    def raise_any(self) -> None:
        """Raise the losses that the caller has not been told of."""
        caller, starter = current_caller()
        with self._lock:
            helped = self._told.get(starter) if starter else None
            told = self._told.get(caller)
            known = told.count if told else helped.helpers_start if helped else 0
            lost = self._raised = self._lost
            self._told[caller] = _Told(lost, lost)
            if helped:
                helped.helpers_count = lost
            self._period = object()
            if lost > known:
                first = self._causes.get(known) or self._causes[min(self._causes)]
                raise _dropped(lost - known, *first)
