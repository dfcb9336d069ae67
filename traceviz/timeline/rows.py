"""The events of one trace, and which of them have changed."""

from traceviz.timeline.events import Event, Turn


class Rows:
    def __init__(self, *, keep: bool) -> None:
        self.keep = keep
        self.top_level: list[Event] = []
        # Nested events and runtime lines too; an event's `row` is its place here.
        self.all: list[Event] = []
        self.top_level_count = 0
        self.changed: set[Event] = set()

    def add(self, event: Event) -> None:
        event.index = self.top_level_count
        self.top_level_count += 1
        if self.keep:
            self.top_level.append(event)
            self.add_unlisted(event)

    def add_nested(self, event: Event, parent: Event, parent_id: str) -> None:
        event.turn = parent if type(parent) is Turn else parent.turn
        event.parent_row, event.parent_id = parent.row, parent_id
        if not self.keep:
            return
        self.add_unlisted(event)
        if event.kind != "runtime":
            if parent.children is None:
                parent.children = []
            event.index = len(parent.children)
            parent.children.append(event)
            self.changed.add(parent)

    def add_unlisted(self, event: Event) -> None:
        """A row that has no index, as a runtime line has none."""
        event.row = len(self.all)
        self.all.append(event)
        self.changed.add(event)

    def take_changed(self) -> set[Event]:
        changed, self.changed = self.changed, set()
        return changed

    def forget(self) -> None:
        """Keep no events from here on. Counting goes on."""
        self.keep = False
        self.top_level, self.all = [], []

    def find(self, event_id: str) -> Event:
        first, *steps = map(int, event_id.split("."))
        event = self.top_level[first]
        for step in steps:
            event = (event.children or [])[step]
        return event

    def root_of(self, event: Event) -> Event:
        while event.parent_row is not None:
            event = self.all[event.parent_row]
        return event
