"""The board's second screen: one run's figures, findings and latest events."""

from msgspec.structs import replace

from traceviz.analysis.overview.feed import Tab
from traceviz.cli import columns
from traceviz.cli.board.lines import Area, Line, entry_lines, tabs_line
from traceviz.cli.results import colour_of
from traceviz.fleet.fleet import feed_item
from traceviz.fleet.snapshot import Snapshot
from traceviz.live.listed_run import ListedRun
from traceviz.render.overview_words import HEADINGS, NO_ENTRIES, cells_of
from traceviz.text import one_line

_INDENT = "  "


def detail_lines(listed: ListedRun | None, snapshot: Snapshot, tab: Tab, area: Area) -> list[Line]:
    """Return all the lines of the screen, however high the area is."""
    found = [it for it in snapshot.ranked if listed and it.row.issue_id == listed.issue_id]
    if listed is None or not found:
        return [area.line("This trace was deleted.")]
    [row] = snapshot.rows(found)
    cells = cells_of(row)
    colour = colour_of(cells.status)
    lines = _paragraph(cells.title, area, "bold")
    lines += _paragraph(f"{HEADINGS.status}: {cells.status}", area, colour=colour)
    for alerted, need in snapshot.alerts:
        if alerted.issue_id == row.issue_id:
            lines += _paragraph(f"! {need.reason}", area, colour=colour)
    figures = zip(HEADINGS[3:-1], cells[3:-1], strict=True)
    facts = {
        HEADINGS.activity: cells_of(replace(row, attention=None)).activity,
        "Figures": ", ".join(f"{name.lower()} {text}" for name, text in figures if text),
        HEADINGS.agent: ", ".join(filter(None, (cells.agent, row.model))),
        "Project": row.project,
        "Branch": row.branch,
        "Forked from": row.forked_from,
        "File": listed.path,
        "Copies": ", ".join(row.copies),
        "Not read": "; ".join(listed.digest.losses) if listed.digest else None,
    }
    for name, text in facts.items():
        lines += _paragraph(f"{name}: {text}", area) if text else []
    return lines + _findings(listed, area) + _activity(listed, tab, area)


def _paragraph(text: str, area: Area, style: str = "", colour: str | None = None) -> list[Line]:
    first, *rest = columns.wrapped(one_line(text), area.width - len(_INDENT), area.encoding) or [""]
    texts = first, *(_INDENT + it for it in rest)
    return [Line([columns.Span(it, colour)], style) for it in texts]


def _findings(listed: ListedRun, area: Area) -> list[Line]:
    lines: list[Line] = []
    for note in listed.notes().newest:
        if note.tags[0] == "finding":
            severity = note.tags[-1].removeprefix("severity:").capitalize()
            lines += _paragraph(f"{severity}, event {note.event_id}: {note.text}", area)
    return [Line([]), area.line("Findings", "bold"), *lines] if lines else []


def _activity(listed: ListedRun, tab: Tab, area: Area) -> list[Line]:
    items = [feed_item(entry, listed) for entry in listed.entries(tab)]
    entries = entry_lines(items, area, named=False) or [area.line(NO_ENTRIES[tab])]
    return [Line([]), tabs_line(tab, area), *entries]
