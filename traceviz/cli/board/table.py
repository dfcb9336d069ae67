"""The board's first screen: totals, table and tape. Only the rows in sight are laid out."""

from traceviz.analysis.overview.feed import Tab
from traceviz.cli import columns
from traceviz.cli.board.lines import Line, Room, entry_lines, filled, tabs_line
from traceviz.cli.columns import Span
from traceviz.fleet.fleet import FeedItem
from traceviz.fleet.snapshot import Snapshot
from traceviz.render.overview_words import HEADINGS, NO_ENTRIES, cells_of, still_reading

# The least height that has room for each part. The table's rows come first.
_FOR_TOTALS, _FOR_HEADINGS, _FOR_REASON, _FOR_TAPE = 2, 4, 6, 14
_REASON_LINES = 2
# Below this width, the cursor's column would leave nothing for a title.
_FOR_MARKS = 8


class Table:
    def __init__(self) -> None:
        # The cursor is on this run wherever it moves. Until a key is pressed, it is on the top row.
        self.chosen: str | None = None
        self.page_size = 1
        self._place = self._top = 0
        # A column never narrows, or the table would jitter.
        self._natural = columns.natural_widths([], "ascii")

    def move(self, snapshot: Snapshot, steps: int) -> None:
        if snapshot.placed:
            self._find_cursor(snapshot)
            self._place = max(0, min(len(snapshot.placed) - 1, self._place + steps))
            self.chosen = snapshot.placed[self._place].row.issue_id

    def position(self, snapshot: Snapshot) -> str:
        return f"{self._place + 1:,} of {len(snapshot.placed):,}" if snapshot.placed else ""

    def lines(self, snapshot: Snapshot, feed: list[FeedItem], tab: Tab, room: Room) -> list[Line]:
        self._find_cursor(snapshot)
        above = _totals(snapshot, room)
        below = self._reason(snapshot, room)
        if room.height >= _FOR_TAPE:
            unused = room.height - len(above) - len(below) - len(snapshot.placed) - 2
            below += _tape(feed, tab, room._replace(height=max(room.height // 4 + 1, unused)))
        height = room.height - len(above) - len(below)
        rows = self._rows(snapshot, room._replace(height=height), room.height >= _FOR_HEADINGS)
        return above + filled(rows, height) + below

    def _find_cursor(self, snapshot: Snapshot) -> None:
        """If its run has gone, it takes the run that is now in its place."""
        if self.chosen is None or not snapshot.placed:
            return
        places = (n for n, it in enumerate(snapshot.placed) if it.row.issue_id == self.chosen)
        self._place = next(places, min(self._place, len(snapshot.placed) - 1))
        self.chosen = snapshot.placed[self._place].row.issue_id

    def _rows(self, snapshot: Snapshot, room: Room, has_headings: bool) -> list[Line]:
        self.page_size = count = max(1, room.height - has_headings)
        top = min(self._top, self._place, len(snapshot.placed) - count)
        self._top = top = max(0, top, self._place - count + 1)
        rows = snapshot.rows(snapshot.placed[top : top + count])
        table = list(map(cells_of, rows))
        seen = columns.natural_widths(table, room.encoding)
        self._natural = {name: max(it, seen[name]) for name, it in self._natural.items()}
        margin = 2 if room.width >= _FOR_MARKS else 0
        widths = columns.fitted(self._natural, room.width - margin)
        headings = [Span(" " * margin), *columns.row_spans(HEADINGS, widths, room.encoding)]
        lines = [Line(headings, "bold")] if has_headings else []
        for place, (row, cells) in enumerate(zip(rows, table, strict=True), top):
            is_chosen = place == self._place
            marks = (">" if is_chosen else " ") + ("!" if row.attention else " ")
            spans = [Span(marks[:margin]), *columns.row_spans(cells, widths, room.encoding)]
            plain = [Span(span.text) for span in spans]
            lines.append(Line(plain, "reverse") if is_chosen else Line(spans))
        return lines

    def _reason(self, snapshot: Snapshot, room: Room) -> list[Line]:
        """The last activity of the run under the cursor, which its row may have had to cut."""
        if room.height < _FOR_REASON:
            return []
        row = snapshot.placed[self._place].row
        cells = cells_of(row)
        colour = columns.colour_of(cells.status) if row.attention else None
        first, *rest = columns.wrapped(cells.activity, room.width, room.encoding) or [""]
        texts = first, " ".join(rest)
        return filled([room.line(text, colour=colour) for text in texts], _REASON_LINES)


def _totals(snapshot: Snapshot, room: Room) -> list[Line]:
    if room.height < _FOR_TOTALS:
        return []
    lines = [Line(spans, "bold") for spans in columns.totals_lines(snapshot.totals, room.width)]
    if note := still_reading(snapshot.totals):
        lines.insert(1, room.line(note))
    return lines[: max(1, room.height // 4)]


def _tape(feed: list[FeedItem], tab: Tab, room: Room) -> list[Line]:
    entries = entry_lines(feed[: room.height - 1], room) or [room.line(NO_ENTRIES[tab])]
    return filled([tabs_line(tab, room), *entries], room.height)
