"""Queues spans for a backend, and retries them. Putting never blocks, and every loss is logged."""

import logging
import threading
from collections import deque

from traceviz.export.otlp.backend import Backend, DeliveryError
from traceviz.export.otlp.spans import Span
from traceviz.limits import MIB
from traceviz.text import plural

_log = logging.getLogger("traceviz")

MAX_BYTES = 32 * MIB
FIRST_WAIT_S = 1.0
_LONGEST_WAIT_S = 60.0
# A backend that asks for a longer pause is asked again after this.
LONGEST_PAUSE_S = 900.0


class Outbox:
    """A bounded queue. A daemon thread sends, so a hung backend holds up no server or exit."""

    def __init__(
        self, backend: Backend, *, max_bytes: int = MAX_BYTES, first_wait_s: float = FIRST_WAIT_S
    ) -> None:
        self._backend = backend
        self._max_bytes = max_bytes
        self._first_wait_s = first_wait_s
        self._state = threading.Condition()
        # Batches with their sizes, oldest first. The one being sent is no longer among them.
        self._waiting: deque[tuple[list[Span], int]] = deque()
        self._sending: list[Span] = []
        self._bytes = self._dropped = 0
        self._failing = self._closed = False
        threading.Thread(target=self._keep_sending, name="otlp", daemon=True).start()

    @property
    def is_catching_up(self) -> bool:
        """Whether it is filling, though the backend works: then waiting saves spans."""
        return self._bytes > self._max_bytes // 2 and not self._failing

    def put(self, batch: list[Span]) -> None:
        size = sum(span.size for span in batch)
        with self._state:
            self._waiting.append((batch, size))
            self._bytes += size
            had_dropped = self._dropped
            while self._bytes > self._max_bytes and len(self._waiting) > 1:
                self._dropped += len(self._take())
            if self._dropped and not had_dropped:
                _log.warning("the queue for %s is full; dropping the oldest", self._backend.name)
            self._state.notify_all()

    def close(self, timeout_s: float) -> None:
        """Stop sending. Waits for the queue until the timeout, unless the backend is failing."""
        with self._state:
            self._state.wait_for(
                lambda: self._failing or not (self._waiting or self._sending), timeout_s
            )
            self._closed = True
            lost = self._dropped + len(self._sending) + sum(len(each) for each, _ in self._waiting)
            self._state.notify_all()
        if lost:
            _log.warning(
                "stopped with %s not sent to %s; send them with `traceviz export --endpoint`",
                plural(lost, "span"),
                self._backend.name,
            )

    def _take(self) -> list[Span]:
        batch, size = self._waiting.popleft()
        self._bytes -= size
        return batch

    def _keep_sending(self) -> None:
        while True:
            with self._state:
                self._state.wait_for(lambda: self._waiting or self._closed)
                if self._closed:
                    return
                self._sending = self._take()
            wait_s = self._first_wait_s
            while (pause_s := self._try_sending()) is not None:
                with self._state:
                    if self._state.wait_for(lambda: self._closed, max(wait_s, pause_s)):
                        return
                wait_s = min(2 * wait_s, _LONGEST_WAIT_S)

    def _try_sending(self) -> float | None:
        """Send the batch. Return the pause before a retry, or None if there is to be none."""
        failure = None
        try:
            self._backend.send(self._sending)
        except DeliveryError as error:
            failure = error
        with self._state:
            self._state.notify_all()
            if self._closed:
                return None
            if failure and failure.retryable:
                if not self._failing:
                    _log.warning("%s. Spans are kept, and tried again", failure)
                self._failing = True
                return min(failure.pause_s, LONGEST_PAUSE_S)
            if failure:
                _log.warning(
                    "lost %s: %s", plural(failure.lost or len(self._sending), "span"), failure
                )
            elif self._failing:
                _log.warning("%s takes spans again", self._backend.name)
            if self._dropped:
                _log.warning("lost %s while the queue was full", plural(self._dropped, "span"))
            self._sending, self._failing, self._dropped = [], False, 0
            return None
