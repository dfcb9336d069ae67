"""A timeline's top-level events, by turn. Catching up costs only the new events."""

from collections import Counter
from dataclasses import dataclass, field

from traceviz.export.slices import turn_of
from traceviz.model.events import Event, Turn
from traceviz.model.times import epoch_ms
from traceviz.timeline.timeline import Timeline


@dataclass(slots=True, eq=False)
class TurnGroup:
    """A turn and its events; or, with no turn, the events of a session that are in none."""

    session: str | None
    turn: Turn | None
    # Tells it from the session's others by its time, since a slice numbers its turns anew.
    key: str
    events: list[Event] = field(default_factory=list)

    @property
    def members(self) -> list[Event]:
        """A subagent that no call started hangs from the turn itself."""
        return [*self.events, *((self.turn and self.turn.children) or ())]

    @property
    def has_spans(self) -> bool:
        return self.turn is not None or any(
            event.kind == "tool_call" or event.children for event in self.events
        )


class TurnGroups:
    def __init__(self, timeline: Timeline) -> None:
        self.by_session: dict[str | None, list[TurnGroup]] = {}
        self._events = timeline.rows.top_level
        self._done = 0
        self._groups: dict[Turn | str | None, TurnGroup] = {}
        self._begun_at: Counter[tuple[str | None, int | None]] = Counter()

    def catch_up(self) -> None:
        new = self._events[self._done :]
        self._done += len(new)
        for event in new:
            group = self.of(event)
            if event is not group.turn:
                group.events.append(event)

    def of(self, event: Event) -> TurnGroup:
        turn = turn_of(event)
        if (group := self._groups.get(turn or event.session)) is None:
            group = TurnGroup(event.session, None, "") if turn is None else self._begin(turn)
            self._groups[turn or event.session] = group
            self.by_session.setdefault(group.session, []).append(group)
        return group

    def _begin(self, turn: Turn) -> TurnGroup:
        place = turn.session, epoch_ms(turn.time)
        self._begun_at[place] += 1
        return TurnGroup(turn.session, turn, f"{place[1]}/{self._begun_at[place]}")
