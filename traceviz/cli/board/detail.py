"""The board's second screen: one run's figures, findings and latest events."""

from msgspec.structs import replace

from traceviz.analysis.overview.feed import Tab
from traceviz.cli import columns
from traceviz.cli.board.lines import Line, Room, entry_lines, tabs_line
from traceviz.fleet.fleet import FeedItem
from traceviz.fleet.snapshot import Snapshot
from traceviz.live.watched import Watched
from traceviz.model.times import iso_time_of
from traceviz.render.overview_words import HEADINGS, NO_ENTRIES, cells_of
from traceviz.text import one_line

_INDENT = "  "


def detail_lines(trace: Watched | None, snapshot: Snapshot, tab: Tab, room: Room) -> list[Line]:
    """All of them, however high the room is."""
    found = [it for it in snapshot.placed if trace and it.row.issue_id == trace.issue_id]
    if trace is None or not found:
        return [room.line("This trace was deleted.")]
    [row] = snapshot.rows(found)
    cells = cells_of(row)
    colour = columns.colour_of(cells.status)
    lines = _paragraph(cells.title, room, "bold")
    lines += _paragraph(f"{HEADINGS.status}: {cells.status}", room, colour=colour)
    for alerted, need in snapshot.alerts:
        if alerted.issue_id == row.issue_id:
            lines += _paragraph(f"! {need.reason}", room, colour=colour)
    figures = zip(HEADINGS[3:-1], cells[3:-1], strict=True)
    facts = {
        HEADINGS.activity: cells_of(replace(row, attention=None)).activity,
        "Figures": ", ".join(f"{name.lower()} {text}" for name, text in figures if text),
        HEADINGS.agent: ", ".join(filter(None, (cells.agent, row.model))),
        "Project": row.project,
        "File": trace.path,
        "Not read": "; ".join(trace.digest.losses) if trace.digest else None,
    }
    for name, text in facts.items():
        lines += _paragraph(f"{name}: {text}", room) if text else []
    return lines + _findings(trace, room) + _activity(trace, tab, room)


def _paragraph(text: str, room: Room, style: str = "", colour: str | None = None) -> list[Line]:
    first, *rest = columns.wrapped(one_line(text), room.width - len(_INDENT), room.encoding) or [""]
    texts = first, *(_INDENT + it for it in rest)
    return [Line([columns.Span(it, colour)], style) for it in texts]


def _findings(trace: Watched, room: Room) -> list[Line]:
    lines: list[Line] = []
    for note in trace.notes().newest:
        if note.tags[0] == "finding":
            severity = note.tags[-1].removeprefix("severity:").capitalize()
            lines += _paragraph(f"{severity}, event {note.event_id}: {note.text}", room)
    return [Line([]), room.line("Findings", "bold"), *lines] if lines else []


def _activity(trace: Watched, tab: Tab, room: Room) -> list[Line]:
    items = [
        FeedItem(
            *(trace.issue_id, "", it.event_id, iso_time_of(it.time_ms)),
            *(it.kind, it.text, it.status, it.duration_ms),
        )
        for it in trace.entries(tab)
    ]
    entries = entry_lines(items, room, named=False) or [room.line(NO_ENTRIES[tab])]
    return [Line([]), tabs_line(tab, room), *entries]
