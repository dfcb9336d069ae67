"""The overview as text: fitted to a terminal, or whole, a line for each trace, for a pipe."""

import os
import shutil
import sys
from collections.abc import Iterator

import click

from traceviz.cli import columns
from traceviz.cli.columns import Span
from traceviz.fleet.snapshot import Snapshot
from traceviz.render.overview_words import HEADINGS, cells_of, still_reading

_INDENT = "  "


def print_status(snapshot: Snapshot) -> None:
    is_terminal = sys.stdout.isatty()
    width = shutil.get_terminal_size().columns if is_terminal else None
    has_colour = is_terminal and not os.environ.get("NO_COLOR")
    for spans in _lines(snapshot, width, sys.stdout.encoding):
        texts = (click.style(text, fg=fg) if fg and has_colour else text for text, fg in spans)
        print("".join(texts).rstrip())


def _lines(snapshot: Snapshot, width: int | None, encoding: str) -> Iterator[list[Span]]:
    def sentence(text: str, indent: str = "", colour: str | None = None) -> list[list[Span]]:
        lines = columns.wrapped(text, (width or sys.maxsize) - len(indent), encoding)
        return [[Span(indent + line, colour)] for line in lines]

    if not snapshot.ranked:
        yield from sentence("No traces yet.")
        return
    yield from columns.totals_lines(snapshot.totals, width)
    yield from sentence(still_reading(snapshot.totals))
    yield []
    rows = snapshot.rows(snapshot.ranked)
    table = list(map(cells_of, rows))
    natural = columns.natural_widths(table, encoding)
    widths = natural if width is None else columns.fitted(natural, width)
    yield columns.row_spans(HEADINGS, widths, encoding)
    for row, cells in zip(rows, table, strict=True):
        room = widths.get("activity", 0)
        is_cut = columns.natural_widths([cells], encoding)["activity"] > room
        # Why a run needs a person is never cut.
        if is_cut and (row.attention or row.status == "unreadable"):
            yield columns.row_spans(cells._replace(activity=""), widths, encoding)
            yield from sentence(cells.activity, _INDENT, columns.colour_of(cells.status))
        else:
            yield columns.row_spans(cells, widths, encoding)
    if left_out := [getattr(HEADINGS, name).lower() for name in natural if name not in widths]:
        yield []
        yield from sentence(f"No room for {', '.join(left_out)}. A pipe gets every column.")
