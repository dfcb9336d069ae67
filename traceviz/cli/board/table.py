"""The board's first screen: the totals, the table of runs and the activity feed."""

from traceviz.analysis.overview.feed import Tab
from traceviz.cli import columns
from traceviz.cli.board.lines import Area, Line, entry_lines, filled, tabs_line
from traceviz.cli.columns import Span
from traceviz.cli.results import colour_of
from traceviz.fleet.fleet import FeedItem
from traceviz.fleet.snapshot import Snapshot
from traceviz.render.overview_words import HEADINGS, NO_ENTRIES, cells_of, still_reading

# The least height that has room for each part. The table's rows come first.
_FOR_TOTALS, _FOR_HEADINGS, _FOR_REASON, _FOR_ACTIVITY = 2, 4, 6, 14
_REASON_LINES = 2
# Below this width, the cursor's column would leave nothing for a title.
_FOR_MARKS = 8


class Table:
    """The screen's cursor and scroll position. Only the rows in sight are laid out."""

    def __init__(self) -> None:
        # The cursor is on this run wherever it moves. Until a key is pressed, it is on the top row.
        self.chosen: str | None = None
        self.page_size = 1
        self._cursor = self._top = 0
        # A column never narrows, or the table would jitter.
        self._natural = columns.natural_widths([], "ascii")

    def move(self, snapshot: Snapshot, steps: int) -> None:
        if snapshot.ranked:
            self._find_cursor(snapshot)
            self._cursor = max(0, min(len(snapshot.ranked) - 1, self._cursor + steps))
            self.chosen = snapshot.ranked[self._cursor].row.issue_id

    def position(self, snapshot: Snapshot) -> str:
        return f"{self._cursor + 1:,} of {len(snapshot.ranked):,}" if snapshot.ranked else ""

    def lines(self, snapshot: Snapshot, feed: list[FeedItem], tab: Tab, area: Area) -> list[Line]:
        self._find_cursor(snapshot)
        above = _totals(snapshot, area)
        below = self._reason(snapshot, area)
        if area.height >= _FOR_ACTIVITY:
            unused = area.height - len(above) - len(below) - len(snapshot.ranked) - 2
            below += _activity(feed, tab, area._replace(height=max(area.height // 4 + 1, unused)))
        height = area.height - len(above) - len(below)
        rows = self._rows(snapshot, area._replace(height=height), area.height >= _FOR_HEADINGS)
        return above + filled(rows, height) + below

    def _find_cursor(self, snapshot: Snapshot) -> None:
        """Move the cursor to where its run is now, or if that has gone to the run in its place."""
        if self.chosen is None or not snapshot.ranked:
            return
        places = (n for n, it in enumerate(snapshot.ranked) if it.row.issue_id == self.chosen)
        self._cursor = next(places, min(self._cursor, len(snapshot.ranked) - 1))
        self.chosen = snapshot.ranked[self._cursor].row.issue_id

    def _rows(self, snapshot: Snapshot, area: Area, has_headings: bool) -> list[Line]:
        self.page_size = count = max(1, area.height - has_headings)
        top = min(self._top, self._cursor, len(snapshot.ranked) - count)
        self._top = top = max(0, top, self._cursor - count + 1)
        rows = snapshot.rows(snapshot.ranked[top : top + count])
        table = list(map(cells_of, rows))
        seen = columns.natural_widths(table, area.encoding)
        self._natural = {name: max(it, seen[name]) for name, it in self._natural.items()}
        margin = 2 if area.width >= _FOR_MARKS else 0
        widths = columns.fitted(self._natural, area.width - margin)
        headings = [Span(" " * margin), *columns.row_spans(HEADINGS, widths, area.encoding)]
        lines = [Line(headings, "bold")] if has_headings else []
        for place, (row, cells) in enumerate(zip(rows, table, strict=True), top):
            is_chosen = place == self._cursor
            marks = (">" if is_chosen else " ") + ("!" if row.attention else " ")
            spans = [Span(marks[:margin]), *columns.row_spans(cells, widths, area.encoding)]
            plain = [Span(span.text) for span in spans]
            lines.append(Line(plain, "reverse") if is_chosen else Line(spans))
        return lines

    def _reason(self, snapshot: Snapshot, area: Area) -> list[Line]:
        """Return the last activity of the run under the cursor, which its row may have cut."""
        if area.height < _FOR_REASON:
            return []
        row = snapshot.ranked[self._cursor].row
        cells = cells_of(row)
        colour = colour_of(cells.status) if row.attention else None
        first, *rest = columns.wrapped(cells.activity, area.width, area.encoding) or [""]
        texts = first, " ".join(rest)
        return filled([area.line(text, colour=colour) for text in texts], _REASON_LINES)


def _totals(snapshot: Snapshot, area: Area) -> list[Line]:
    if area.height < _FOR_TOTALS:
        return []
    lines = [Line(spans, "bold") for spans in columns.totals_lines(snapshot.totals, area.width)]
    if note := still_reading(snapshot.totals):
        lines.insert(1, area.line(note))
    return lines[: max(1, area.height // 4)]


def _activity(feed: list[FeedItem], tab: Tab, area: Area) -> list[Line]:
    entries = entry_lines(feed[: area.height - 1], area) or [area.line(NO_ENTRIES[tab])]
    return filled([tabs_line(tab, area), *entries], area.height)
