"""What the board is made of: lines of plain text, each with a style. None is parsed as markup."""

from datetime import datetime
from typing import NamedTuple

from traceviz.analysis.overview.feed import Tab
from traceviz.cli.columns import GAP, Span, cut, padded
from traceviz.fleet.fleet import FeedItem
from traceviz.render.overview_words import NOT_RECORDED, TAB_NAMES, entry_outcome, entry_text
from traceviz.text import one_line

_NAME_WIDTH = 14
# In less, an event's own words need all the room.
_ROOMY = 60


class Line(NamedTuple):
    """One line of the screen."""

    spans: list[Span]
    # In Rich's words, and always our own.
    style: str = ""


class Area(NamedTuple):
    """The space that there is to draw in, in cells."""

    width: int
    height: int
    encoding: str

    def line(self, text: str, style: str = "", colour: str | None = None) -> Line:
        return Line([Span(cut(one_line(text), self.width, self.encoding), colour)], style)


def filled(lines: list[Line], height: int) -> list[Line]:
    return (lines + [Line([])] * height)[: max(0, height)]


def _clock(time: datetime | None) -> str:
    if time is None:
        return NOT_RECORDED
    try:
        local = time.astimezone()
    except (OverflowError, ValueError, OSError):  # A trace may give any year.
        return time.date().isoformat()
    return f"{local:%H:%M:%S}" if local.date() == datetime.now().date() else f"{local:%b %d %H:%M}"


def tabs_line(tab: Tab, area: Area) -> Line:
    names = (f"[{name}]" if it == tab else name for it, name in TAB_NAMES.items())
    return area.line(f"Activity: {' | '.join(names)}", "bold")


def entry_lines(items: list[FeedItem], area: Area, *, named: bool = True) -> list[Line]:
    times = [_clock(datetime.fromisoformat(it.timestamp) if it.timestamp else None) for it in items]
    time_width = max(map(len, times), default=0)
    is_roomy, lines = area.width >= _ROOMY, []
    for item, time in zip(items, times, strict=True):
        start = time.ljust(time_width) + GAP if is_roomy else ""
        name_width = min(_NAME_WIDTH, area.width // 4) if named else 0
        name = padded(one_line(item.identifier), name_width, area.encoding) + GAP if named else ""
        outcome = entry_outcome(item)
        end = f" ({outcome})" if outcome and (is_roomy or item.status == "failed") else ""
        left = area.width - len(start) - (name_width + len(GAP) if named else 0) - len(end)
        colour = "red" if item.status == "failed" else None
        text = cut(entry_text(item), left, area.encoding)
        spans = [Span(start + name), Span(text + end, colour)]
        lines.append(Line(spans))
    return lines
