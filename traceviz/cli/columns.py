"""The overview, laid out in a terminal's cells. `status` prints it, and the board draws it."""

import shutil
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size

from traceviz.cli.results import colour_of, styled
from traceviz.fleet.snapshot import Snapshot, Totals
from traceviz.render.overview_words import (
    HEADINGS,
    NOT_RECORDED,
    NUMBERS,
    Cells,
    cells_of,
    figures_of,
    still_reading,
)

GAP = "  "
# The columns of free text are cut, down to these widths, before any column is left out.
_LEAST = {"title": 20, "activity": 20}
_MOST_AGENT = 16
_FIRST_TO_GO = ("agent", "turns", "health", "tokens", "errors", "activity", "age", "status")

# By column, from left to right.
Widths = dict[str, int]
_INDENT = "  "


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


def natural_widths(rows: Iterable[Cells], encoding: str) -> Widths:
    columns = zip(Cells._fields, zip(HEADINGS, *rows, strict=True), strict=True)
    return {name: max(cell_len(showable(it, encoding)) for it in texts) for name, texts in columns}


def fitted(natural: Widths, width: int) -> Widths:
    """Return the columns that a line of this width has room for. The title is always among them."""
    widths = {name: min(it, _LEAST.get(name, _MOST_AGENT)) for name, it in natural.items()}

    def spare() -> int:
        return width - sum(widths.values()) - len(GAP) * (len(widths) - 1)

    for name in _FIRST_TO_GO:
        if spare() < 0:
            del widths[name]
    if "activity" in widths:
        widths["activity"] = min(natural["activity"], widths["activity"] + spare() // 2)
    for name in ("title", "activity", "agent"):
        if name in widths:
            widths[name] = max(0, min(natural[name], widths[name] + spare()))
    return widths


def row_spans(cells: Cells, widths: Widths, encoding: str) -> list[Span]:
    spans = []
    for name, width in widths.items():
        text = padded(getattr(cells, name), width, encoding, right=name in NUMBERS)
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
    table = list(map(cells_of, rows))
    natural = natural_widths(table, encoding)
    widths = natural if width is None else fitted(natural, width)
    yield row_spans(HEADINGS, widths, encoding)
    for row, cells in zip(rows, table, strict=True):
        room = widths.get("activity", 0)
        is_cut = natural_widths([cells], encoding)["activity"] > room
        # Why a run needs a person is never cut.
        if is_cut and (row.attention or row.status == "unreadable"):
            yield row_spans(cells._replace(activity=""), widths, encoding)
            yield from sentence(cells.activity, _INDENT, colour_of(cells.status))
        else:
            yield row_spans(cells, widths, encoding)
    if left_out := [getattr(HEADINGS, name).lower() for name in natural if name not in widths]:
        yield []
        yield from sentence(f"No room for {', '.join(left_out)}. A pipe gets every column.")
