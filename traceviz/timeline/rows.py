"""The events of one trace, and which of them have changed."""

from traceviz.model.events import Event, Turn
from traceviz.model.provenance import FullRun, in_full_run

# News of a turn follows it closely, so trimming keeps only so many that have ended.
_RECENT_TURNS = 64


class Rows:
    """Holds the events in the order that they were read, and as a tree."""

    def __init__(self, *, keep: bool) -> None:
        self.keep = keep
        self.top_level: list[Event] = []
        # Nested events and runtime lines too. Until a `trim`, an event's `row` is its place here.
        self.all: list[Event] = []
        self.top_level_count = 0
        self.changed: set[Event] = set()
        # By row: the turns, and the events that have others nested under them.
        self.turns: dict[int, Turn] = {}
        self._parents: dict[int, Event] = {}
        self._trimmed = 0
        self._trimmed_children: dict[int, int] = {}
        self._full_run: FullRun | None = None

    @property
    def count(self) -> int:
        return self._trimmed + len(self.all)

    def add(self, event: Event) -> None:
        event.index = self.top_level_count
        self.top_level_count += 1
        if self.keep:
            self.top_level.append(event)
            self.add_unlisted(event)
            if type(event) is Turn:
                self.turns[event.row] = event
            if self._full_run:
                _number(event, self._full_run)

    def number_as_in(self, full_run: FullRun) -> None:
        """Give a slice's events, present and to come, the numbers that they have in its source."""
        self._full_run = full_run
        self.changed.update(self.top_level)
        for event in self.top_level:
            _number(event, full_run)

    def add_nested(self, event: Event, parent: Event, parent_id: str) -> None:
        event.turn = parent if type(parent) is Turn else parent.turn
        event.parent_row, event.parent_id = parent.row, parent_id
        if not self.keep:
            return
        self.add_unlisted(event)
        self._parents[parent.row] = parent
        if event.kind != "runtime":
            if parent.children is None:
                parent.children = []
            event.index = len(parent.children) + self._trimmed_children.get(parent.row, 0)
            parent.children.append(event)
            self.changed.add(parent)

    def add_unlisted(self, event: Event) -> None:
        """Add a row without giving it an index, as for a runtime line."""
        event.row = self._trimmed + len(self.all)
        self.all.append(event)
        self.changed.add(event)

    def take_changed(self) -> set[Event]:
        changed, self.changed = self.changed, set()
        return changed

    def at(self, row: int) -> Event | None:
        """Return the event in that row, or None if it was trimmed."""
        return self.all[row - self._trimmed] if row >= self._trimmed else self.turns.get(row)

    def since(self, row: int) -> list[Event]:
        return self.all[max(0, row - self._trimmed) :]

    def after(self, event: Event) -> Event | None:
        """Return the next event, unless that was trimmed."""
        later = range(event.row + 1 - self._trimmed, len(self.all))
        following = (self.all[place] for place in (later if later.start >= 0 else ()))
        return next((each for each in following if each.kind != "runtime"), None)

    def trim(self, keep: int) -> None:
        """Let go of all but the last rows, so that memory stays flat. Ids go on as before."""
        if (count := len(self.all) - keep) <= 0:
            return
        self._trimmed += count
        for row in {event.parent_row for event in self.all[:count]}:
            if row is not None:
                self._trim_children(self._parents[row])
        del self.all[:count]
        self.top_level = []
        for row, turn in list(self.turns.items())[:-_RECENT_TURNS]:
            if turn.status != "running":
                del self.turns[row]

    def find(self, event_id: str) -> Event:
        first, *steps = map(int, event_id.split("."))
        event = self.top_level[first]
        for step in steps:
            event = (event.children or [])[step]
        return event

    def root_of(self, event: Event) -> Event:
        while event.parent_row is not None:
            event = self._parents[event.parent_row]
        return event

    def _trim_children(self, parent: Event) -> None:
        """Keep only a subagent's last event and its open calls, which tell how it stands."""
        if children := parent.children:
            kept = [each for each in children[:-1] if each.status in ("running", "unfinished")]
            parent.children = [*kept, children[-1]]
            lost = len(children) - len(parent.children)
            self._trimmed_children[parent.row] = self._trimmed_children.get(parent.row, 0) + lost


def _number(event: Event, full_run: FullRun) -> None:
    event.source_index = in_full_run(full_run.events, event.index)
    if isinstance(event, Turn):
        event.source_number = in_full_run(full_run.turns, event.number)
