"""The recorded size of a run's context, cut into stretches at compactions and new sessions.

Only the main conversation counts. A subagent has a context of its own.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from traceviz.model.events import Event, Turn
from traceviz.model.requests import ContextReading
from traceviz.timeline.timeline import Timeline

_TEXT_KINDS = ("message", "thought", "tool_call", "notification")


class Stretch(Struct, eq=False):
    """A part of one session in which the context was not compacted."""

    session: int
    # The compaction that it follows, unless it begins its session.
    compaction: Event | None
    # The events whose text may have gone into the context, in the order of their rows.
    events: list[Event] = []
    readings: list[ContextReading] = []

    @property
    def peak(self) -> int:
        return max((reading.used for reading in self.readings), default=0)

    @property
    def growth(self) -> int:
        """The sum of its rises. A fall, as when old thoughts are dropped, takes nothing off."""
        return sum(max(0, after.used - before.used) for before, after in pairwise(self.readings))


def stretches_of(timeline: Timeline) -> list[Stretch]:
    """Return the stretches, session by session. The run may grow meanwhile."""
    readings, rows = timeline.context.readings[:], timeline.rows.all
    by_session: dict[int, list[Stretch]] = defaultdict(list)
    sessions: dict[str | None, int] = {}

    def latest(session: int) -> Stretch:
        if not (own := by_session[session]):
            own.append(Stretch(session, None))
        return own[-1]

    for item in _in_order(timeline.rows.top_level[:], readings):
        if isinstance(item, ContextReading):
            turn = None if item.turn_row is None else rows[item.turn_row]
            latest(turn.session_number if isinstance(turn, Turn) else 1).readings.append(item)
        elif isinstance(item, Turn):
            sessions[item.session] = item.session_number
        elif item.kind in _TEXT_KINDS:
            session = sessions.get(item.session, 1)
            if _is_compaction(item):
                by_session[session].append(Stretch(session, item))
            latest(session).events.append(item)
    return [stretch for _, own in sorted(by_session.items()) for stretch in own]


def _is_compaction(event: Event) -> bool:
    is_done = event.status in (None, "completed")
    return event.kind == "notification" and event.name == "compaction" and is_done


def _in_order(
    events: list[Event], readings: list[ContextReading]
) -> Iterator[Event | ContextReading]:
    """Yield events and readings together, as they were read."""
    place = 0
    for event in events:
        while place < len(readings) and readings[place].rows_before <= event.row:
            yield readings[place]
            place += 1
        yield event
    yield from readings[place:]
