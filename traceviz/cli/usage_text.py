"""A report of usage as a table on a terminal."""

import shutil
import sys

from rich.cells import cell_len, set_cell_size

from traceviz.history.usage.report import UsageReport, UsageRow, UsageTotals
from traceviz.pricing.user_prices import default_path
from traceviz.text import dollars, one_line, plural

_GAP = "  "
_HEADINGS = ("Runs", "Input", "Cache write", "Cache read", "Output", "Tokens", "Cost")
# The columns that a narrow terminal goes without.
_DETAILS = slice(2, 6)
_LEAST_NAME = 24
_MOST_TITLE = 50
_MODELS_NAMED = 5


def print_usage(report: UsageReport, *, is_filtered: bool) -> None:
    if report.rows:
        _print_table(report)
    else:
        print("No request passes the filters." if is_filtered else "No request was found.")
    if notes := _notes(report):
        print("", *notes, sep="\n")


def _print_table(report: UsageReport) -> None:
    """Print the rows and their total: fitted to a terminal, or whole for a pipe."""
    heading = "Week of" if report.by == "week" else report.by.capitalize()
    table = [
        [heading, *_HEADINGS],
        *([_name(row), *_cells(row)] for row in report.rows),
        ["Total", *_cells(report.totals)],
    ]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    if sys.stdout.isatty():
        columns = shutil.get_terminal_size().columns

        def room() -> int:
            return columns - sum(widths[1:]) - len(_GAP) * (len(widths) - 1)

        if room() < widths[0]:
            del widths[_DETAILS]
            for cells in table:
                del cells[_DETAILS]
        widths[0] = min(widths[0], max(_LEAST_NAME, room()))
    for name, *numbers in table:
        if cell_len(name) > widths[0]:
            # Projects differ at the ends of their paths.
            is_path = report.by == "project"
            name = (
                "…" + name[1 - widths[0] :] if is_path else set_cell_size(name, widths[0] - 1) + "…"
            )
        right = (text.rjust(width) for text, width in zip(numbers, widths[1:], strict=True))
        print(set_cell_size(name, widths[0]), *right, sep=_GAP)


def _name(row: UsageRow) -> str:
    title = one_line(row.title or "")
    title = title if len(title) <= _MOST_TITLE else f"{title[: _MOST_TITLE - 1]}…"
    return _GAP.join(filter(None, (one_line(row.key), title)))


def _cells(it: UsageTotals) -> list[str]:
    read, written = it.cached_read_tokens, it.cached_write_tokens
    fresh = max(0, it.input_tokens - read - written)
    counts = it.runs, fresh, written, read, it.output_tokens, it.total_tokens
    cost = dollars(it.cost_usd)
    if it.unpriced_tokens:
        cost = f"{cost}+" if it.cost_usd else "no price"
    return [*(f"{count:,}" for count in counts), cost]


def _notes(report: UsageReport) -> list[str]:
    notes = []
    if report.totals.cost_is_estimate:
        notes.append("Cost is an estimate at list prices or your own, unless an agent recorded it.")
    if models := report.unpriced_models:
        named = [f"{one_line(it.model)[:60]} ({it.tokens:,})" for it in models[:_MODELS_NAMED]]
        named += [f"{len(models) - _MODELS_NAMED:,} more"] * (len(models) > _MODELS_NAMED)
        tokens = plural(report.totals.unpriced_tokens, "token")
        notes.append(f"The cost leaves out {tokens} with no price: {', '.join(named)}.")
        notes.append(f"You can give prices in {one_line(default_path())}.")
    if report.undated_tokens:
        notes.append(f"The dates leave out {plural(report.undated_tokens, 'token')} with no time.")
    return notes
