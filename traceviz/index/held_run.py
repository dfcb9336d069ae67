"""A run that keeps what it decodes, so that the analysis and the parts need not decode it again."""

from collections.abc import Iterator, Sequence

from traceviz.index.records import Stamp
from traceviz.limits import MIB
from traceviz.model.events import Event
from traceviz.model.updates import Update
from traceviz.run import Run
from traceviz.sources.tail import PathTail, tail_of
from traceviz.timeline.bodies import Bodies, Body, assemble
from traceviz.timeline.recent_updates import RecentUpdates

# Of a larger run only the end is held, and the rest is read again.
_HELD_BYTES = 32 * MIB


class HeldRun(Run):
    """A run whose `bodies` come from memory where they can."""

    def __init__(self, stamp: Stamp) -> None:
        tail = tail_of(stamp.path)
        if isinstance(tail, PathTail):
            tail.hold_open()
        super().__init__(tail, issue_id=stamp.id)
        self._held = self.timeline.recent = _HeldUpdates(_HELD_BYTES)

    @property
    def bodies(self) -> Bodies:
        return _HeldBodies(super().bodies, self._held)


class _HeldUpdates(RecentUpdates):
    def take(self, event: Event, *, leave: bool = False) -> list[Update] | None:
        return super().take(event, leave=True)


class _HeldBodies(Bodies):
    def __init__(self, on_disk: Bodies, held: _HeldUpdates) -> None:
        super().__init__(on_disk._read, on_disk._decoder)
        self._held = held

    def of_each(self, events: Sequence[Event]) -> Iterator[Body]:
        held = list(map(self._held.take, events))
        read = super().of_each([it for it, own in zip(events, held, strict=True) if own is None])
        for event, own in zip(events, held, strict=True):
            yield next(read) if own is None else assemble(event, own)
