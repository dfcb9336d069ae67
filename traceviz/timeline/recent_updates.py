"""The updates behind the newest events, held so that the analysis need not decode them again."""

from collections import deque

from traceviz.limits import MIB
from traceviz.model.events import Event
from traceviz.model.updates import Update

MAX_BYTES = 12 * MIB


class RecentUpdates:
    """Holds each event's updates until they are taken, or `max_bytes` of lines have followed.

    One thread adds, and another may take meanwhile.
    """

    def __init__(self, max_bytes: int | None = None) -> None:
        self._max_bytes = MAX_BYTES if max_bytes is None else max_bytes
        self._by_event: dict[Event, list[Update]] = {}
        # Each event, after the number of bytes that had been added before it.
        self._order: deque[tuple[int, Event]] = deque()
        self._bytes_added = 0

    def begin(self, event: Event) -> None:
        self._by_event[event] = []
        self._order.append((self._bytes_added, event))

    def add(self, event: Event, update: Update) -> None:
        if (own := self._by_event.get(event)) is None:
            return
        own.append(update)
        self._bytes_added += update.stop - update.start
        order, oldest_kept = self._order, self._bytes_added - self._max_bytes
        while order and (order[0][0] < oldest_kept or order[0][1] not in self._by_event):
            self._by_event.pop(order.popleft()[1], None)

    def take(self, event: Event, *, leave: bool = False) -> list[Update] | None:
        """Return all of the event's updates, or None if they are no longer held."""
        return self._by_event.get(event) if leave else self._by_event.pop(event, None)
