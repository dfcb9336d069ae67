"""What the page knows of every row without fetching it: enough to filter, count and replay.

static/js/model.js reads these fields in this order.
"""

from typing import Any

from traceviz.timeline.events import Event, ToolCall, Turn, epoch_ms


def row_metadata(event: Event) -> tuple[Any, ...]:
    name = event.name
    extra: Any = None
    if type(event) is ToolCall:
        name = event.tool
        if event.changes_files:
            extra = [event.relative(path) for path in event.paths]
    elif type(event) is Turn:
        extra = event.number, event.session_number, event.attempt, event.parallel
    return (
        event.row,
        event.id,
        event.kind,
        name,
        event.status,
        epoch_ms(event.time),
        epoch_ms(event.end),
        event.turn and event.turn.row,
        event.parent_row,
        extra,
    )
