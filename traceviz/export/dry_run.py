"""Lists what an export would remove. No secret is shown, only the text around it."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from traceviz.export.prepare import PreparedTrace
from traceviz.export.text_scrubber import Removal
from traceviz.model.events import Event, ToolCall
from traceviz.text import one_line


class RemovalSite(Struct):
    """A place where something would be removed, and how many times."""

    kind: str
    # The id that the event has in the export. None for a line that is no event, such as stderr.
    event: str | None
    # The event's tool, role or sort; or the type of such a line.
    name: str | None
    field: str
    context: str
    count: int


def list_removals(prepared: PreparedTrace) -> Iterator[RemovalSite]:
    """Yield the removals in the trace's order. The same one in the same place is given once."""
    rows = prepared.run.timeline.rows.all
    spans = sorted((start, row.row, stop) for row in rows for start, stop in row.spans)
    counts: Counter[tuple[Event | None, Removal]] = Counter()

    def tell(position: int, removal: Removal) -> None:
        index = bisect_right(spans, position, key=lambda span: span[0]) - 1
        is_inside = index >= 0 and position < spans[index][2]
        counts[rows[spans[index][1]] if is_inside else None, removal] += 1

    prepared.write(lambda _: None, tell)
    for (event, (kind, field, context)), count in counts.items():
        event_id = event.id if event and event.kind != "runtime" else None
        yield RemovalSite(
            kind, event_id, _name_of(event), one_line(field), one_line(context), count
        )


def _name_of(event: Event | None) -> str | None:
    if event is None:
        return None
    return one_line(event.tool if isinstance(event, ToolCall) else event.name or event.kind)
