"""What the page knows of every row without fetching it: enough to filter, count and replay.

static/js/run/data/model.js reads these fields in this order.
"""

from typing import Any

from traceviz.timeline.events import Event, ToolCall, Turn, epoch_ms
from traceviz.timeline.parser import Parser
from traceviz.timeline.stats import Stats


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


def sample_metadata(sample: tuple[Any, ...]) -> tuple[Any, ...]:
    time, *rest = sample
    return epoch_ms(time), *rest


def about_trace(parser: Parser, stats: Stats, *, stale: bool) -> dict[str, Any]:
    """For a trace that has been read to its end. Whoever knows of trouble with it adds that."""
    info = parser.timeline.info
    return {
        "stats": stats,
        "url": info.url,
        "loaded": True,
        "progress": 1,
        "stale": stale,
        "error": None,
        "damage": None,
        "problems": [str(problem) for problem in parser.problems],
        "unfinishedLine": None,
        "notes": info.export.notes() if info.export else [],
        # For a snapshot, the moment at which its clock stopped.
        "takenAt": None,
    }
