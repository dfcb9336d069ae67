"""The overview, laid out in a terminal's cells. `status` prints it, and the board draws it."""

import shutil
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size

from traceviz.cli.results import colour_of, styled
from traceviz.cli.run_facts import cost_text, date_text
from traceviz.fleet.rows import Row
from traceviz.fleet.snapshot import Snapshot, Totals
from traceviz.history.ids import short_ids
from traceviz.render.overview_words import (
    HEADINGS,
    NOT_RECORDED,
    NUMBERS,
    Cells,
    cells_of,
    figures_of,
    still_reading,
)
from traceviz.text import one_line

GAP = "  "
# The columns of free text are cut, down to these widths, before any column is left out.
_LEAST = {"title": 20, "activity": 20}
# The same for every other column but the id, which is of no use unless it is whole.
_MOST_OTHER = 16
_FIRST_TO_GO = (
    *("agent", "turns", "health", "tokens", "date", "errors", "branch", "cost"),
    *("activity", "age", "id", "status"),
)

# By column, from left to right.
Widths = dict[str, int]
_INDENT = "  "


class StatusCells(NamedTuple):
    """A row of `status`: the overview's cells, and what a run is named and recognised by."""

    id: str
    title: str
    agent: str
    branch: str
    status: str
    date: str
    age: str
    turns: str
    tokens: str
    cost: str
    errors: str
    health: str
    activity: str


_STATUS_HEADINGS = StatusCells(
    id="Id", branch="Branch", date="Updated", cost="Cost", **HEADINGS._asdict()
)
_NUMBERS = (*NUMBERS, "cost")


class Span(NamedTuple):
    """A piece of a line, in one colour."""

    text: str
    colour: str | None = None


def showable(text: str, encoding: str) -> str:
    """Replace what the encoding lacks. It is done early, since it changes the text's width."""
    if text.isascii() or encoding.lower().startswith("utf"):
        return text
    return text.replace("…", "...").encode(encoding, "replace").decode(encoding)


def cut(text: str, width: int, encoding: str) -> str:
    if cell_len(text := showable(text, encoding)) <= width:
        return text
    mark = showable("…", encoding)[: max(0, width)]
    return set_cell_size(text, max(0, width - len(mark))).rstrip() + mark


def padded(text: str, width: int, encoding: str, *, right: bool = False) -> str:
    text = cut(text, width, encoding)
    space = " " * (width - cell_len(text))
    return space + text if right else text + space


def natural_widths(
    rows: Iterable[Cells | StatusCells], encoding: str, headings: Cells | StatusCells = HEADINGS
) -> Widths:
    columns = zip(headings._fields, zip(headings, *rows, strict=True), strict=True)
    return {name: max(cell_len(showable(it, encoding)) for it in texts) for name, texts in columns}


def fitted(natural: Widths, width: int) -> Widths:
    """Return the columns that a line of this width has room for. The title is always among them."""
    widths = {name: min(it, _LEAST.get(name, _MOST_OTHER)) for name, it in natural.items()}
    if "id" in natural:
        widths["id"] = natural["id"]

    def spare() -> int:
        return width - sum(widths.values()) - len(GAP) * (len(widths) - 1)

    for name in _FIRST_TO_GO:
        if spare() < 0:
            widths.pop(name, None)
    if "activity" in widths:
        widths["activity"] = min(natural["activity"], widths["activity"] + spare() // 2)
    for name in ("title", "activity", "agent", "branch"):
        if name in widths:
            widths[name] = max(0, min(natural[name], widths[name] + spare()))
    return widths


def row_spans(cells: Cells | StatusCells, widths: Widths, encoding: str) -> list[Span]:
    spans = []
    for name, width in widths.items():
        text = padded(getattr(cells, name), width, encoding, right=name in _NUMBERS)
        spans += [Span(GAP), Span(text, colour_of(cells.status) if name == "status" else None)]
    return spans[1:]


def totals_lines(totals: Totals, width: int | None) -> list[list[Span]]:
    """Lay out the totals. A line is broken only between figures."""
    lines: list[list[Span]] = []
    used = 0
    for figure in figures_of(totals):
        words = figure.text, figure.label
        text = " ".join(reversed(words) if figure.text == NOT_RECORDED else words)
        if not lines or (width is not None and used + len(", ") + len(text) > width):
            lines.append([])
            used = 0
        separator = ", " if used else ""
        colour = colour_of(figure.name) if figure.is_alarming else None
        lines[-1] += [Span(separator), Span(text, colour)]
        used += len(separator) + len(text)
    return lines


def wrapped(text: str, width: int, encoding: str) -> list[str]:
    """Break text into lines at spaces, and inside a word only if that is wider than a line."""
    lines: list[str] = []
    for word in showable(text, encoding).split():
        if lines and cell_len(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines += chop_cells(word, max(2, width))
    return lines


def print_status(snapshot: Snapshot) -> None:
    """Print the overview: fitted to a terminal, or whole, a line for each run, for a pipe."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    for spans in _status_lines(snapshot, width, sys.stdout.encoding):
        print("".join(styled(*span) for span in spans).rstrip())


def _status_cells(row: Row, short_id: str) -> StatusCells:
    cells = cells_of(row)
    if row.title and row.issue_id.startswith(row.identifier):  # The id has said it.
        cells = cells._replace(title=one_line(row.title))
    return StatusCells(
        id=one_line(short_id),
        branch=one_line(row.branch or ""),
        date=date_text(row.updated_at),
        cost=cost_text(row.cost_usd, row.cost_is_estimate),
        **cells._asdict(),
    )


def _status_lines(snapshot: Snapshot, width: int | None, encoding: str) -> Iterator[list[Span]]:
    def sentence(text: str, indent: str = "", colour: str | None = None) -> list[list[Span]]:
        lines = wrapped(text, (width or sys.maxsize) - len(indent), encoding)
        return [[Span(indent + line, colour)] for line in lines]

    if not snapshot.ranked:
        yield from sentence("No traces yet.")
        return
    yield from totals_lines(snapshot.totals, width)
    yield from sentence(still_reading(snapshot.totals))
    yield []
    rows = snapshot.rows(snapshot.ranked)
    short = short_ids(row.issue_id for row in rows)
    table = [_status_cells(row, short[row.issue_id]) for row in rows]
    natural = natural_widths(table, encoding, _STATUS_HEADINGS)
    for name in ("branch", "cost"):
        if not any(getattr(cells, name) for cells in table):
            del natural[name]
    widths = natural if width is None else fitted(natural, width)
    yield row_spans(_STATUS_HEADINGS, widths, encoding)
    for row, cells in zip(rows, table, strict=True):
        room = widths.get("activity", 0)
        is_cut = natural_widths([cells], encoding, _STATUS_HEADINGS)["activity"] > room
        # Why a run needs a person is never cut.
        if is_cut and (row.attention or row.status == "unreadable"):
            yield row_spans(cells._replace(activity=""), widths, encoding)
            yield from sentence(cells.activity, _INDENT, colour_of(cells.status))
        else:
            yield row_spans(cells, widths, encoding)
    if left_out := [getattr(_STATUS_HEADINGS, it).lower() for it in natural if it not in widths]:
        yield []
        yield from sentence(f"No room for {', '.join(left_out)}. A pipe gets every column.")
