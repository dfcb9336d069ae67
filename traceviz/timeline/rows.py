"""The events of one trace, and which of them have changed."""

from traceviz.timeline.events import Event, Turn


class Rows:
    def __init__(self, *, keep: bool = True) -> None:
        self.keep = keep
        self.top_level: list[Event] = []
        # Nested events and runtime lines too; an event's `row` is its place here.
        self.all: list[Event] = []
        self.top_level_count = 0
        self.changed: set[Event] = set()

    def add(self, event: Event, parent: Event | None = None) -> None:
        if parent is not None:
            event.turn = parent if isinstance(parent, Turn) else parent.turn
            event.parent_row, event.parent_id = parent.row, parent.id
        elif event.kind != "runtime":
            event.index = self.top_level_count
            self.top_level_count += 1
        if not self.keep:
            return
        event.row = len(self.all)
        self.all.append(event)
        self.changed.add(event)
        if event.kind == "runtime":
            return
        if parent is not None:
            parent.children = parent.children or []
            event.index = len(parent.children)
            parent.children.append(event)
            self.changed.add(parent)
        else:
            self.top_level.append(event)

    def take_changed(self) -> set[Event]:
        changed, self.changed = self.changed, set()
        return changed

    def forget(self) -> None:
        """Keep no events from here on. Counting goes on."""
        self.keep = False
        self.top_level, self.all = [], []

    def root_of(self, event: Event) -> Event:
        while event.parent_row is not None:
            event = self.all[event.parent_row]
        return event
