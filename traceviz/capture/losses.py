"""Reports dropped updates. Each one is logged once, and raised once."""

import logging
import math
import threading
import time

from traceviz.errors import TracevizError
from traceviz.text import plural

LOG_INTERVAL_SECONDS = 5.0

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
        if first is None:
            return None
        issue_id, cause = first
        error = UpdatesDropped(
            f"{plural(count, 'update')} dropped, the first for issue {issue_id!r}: {cause}"
        )
        error.count, error.errno, error.__cause__ = count, getattr(cause, "errno", None), cause
        return error


class LossReporter:
    """Counts one queue's dropped updates until they are logged, and until they are raised."""

    def __init__(self) -> None:
        self._to_raise = _Tally()
        self._to_log = _Tally()
        self._logged_at = -math.inf

    def add(self, issue_id: str, count: int, cause: Exception) -> None:
        self._to_raise.add(issue_id, count, cause)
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
        if error := self._to_raise.take():
            raise error
