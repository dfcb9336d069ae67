"""The board's Textual application."""

import asyncio
import signal
import time
from contextlib import suppress
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from traceviz.analysis.overview.feed import TABS, Tab
from traceviz.cli.board.detail import detail_lines
from traceviz.cli.board.lines import Area, Line, filled
from traceviz.cli.board.table import Table
from traceviz.fleet.fleet import Fleet

# While traces change, and while only the time does.
_BUSY_S, _QUIET_S = 0.25, 1.0
_FOR_KEYS = 4
_FAR = 10**9


class LinesWidget(Widget):
    """The board's only widget. It shows whichever lines the present screen has."""

    DEFAULT_CSS = "LinesWidget { width: 100%; height: 100%; }"
    ALLOW_SELECT = False

    class Resized(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = []

    def show(self, lines: list[Line]) -> None:
        if lines != self.lines:
            self.lines = lines
            self.refresh()

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def render_line(self, y: int) -> Strip:
        spans, name = self.lines[y] if y < len(self.lines) else Line([])
        style = self.rich_style + Style.parse(name)
        segments = [Segment(text, style + Style(color=colour)) for text, colour in spans]
        return Strip(segments).adjust_cell_length(self.size.width, style)


class Board(App[None]):
    """Handles the keys, and redraws as the runs change."""

    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(keys, action, priority=True)
        for keys, action in {
            "q,ctrl+c": "quit",
            "down,j": "move(1)",
            "up,k": "move(-1)",
            "pagedown,space": "turn(1)",
            "pageup": "turn(-1)",
            "end,G": f"move({_FAR})",
            "home,g": f"move(-{_FAR})",
            "enter": "toggle_detail",
            "right": "detail(True)",
            "escape,left": "detail(False)",
            "tab": "next_tab",
        }.items()
    ]

    def __init__(self, fleet: Fleet, encoding: str = "utf-8") -> None:
        # The terminal's own colours, so that it suits a light one too.
        super().__init__(ansi_color=True)
        self.fleet = fleet
        self._encoding = encoding
        self._widget = LinesWidget()
        self._table = Table()
        self._tab: Tab = "all"
        # The run whose detail is open, and how far that has been scrolled.
        self._opened: str | None = None
        self._scrolled = 0
        # Keys act on the snapshot that is on the screen, not on a newer one.
        self._snapshot = fleet.snapshot()
        self._has_scanned = False
        self._version, self._taken_at = -1, 0.0

    def compose(self) -> ComposeResult:
        yield self._widget

    def on_load(self) -> None:
        self.fleet.library.start()

    def on_mount(self) -> None:
        self.set_interval(_BUSY_S, self._keep_current)
        # A plain `kill` must give the terminal back too. Windows has no such handlers.
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)

    async def on_unmount(self) -> None:
        await self.fleet.library.stop()

    def on_lines_widget_resized(self) -> None:
        self._draw()

    def action_move(self, steps: int) -> None:
        if self._opened is None:
            self._table.move(self._snapshot, steps)
        else:
            self._scrolled += steps
        self._draw()

    def action_turn(self, pages: int) -> None:
        size = self._table.page_size if self._opened is None else self._widget.size.height - 2
        self.action_move(pages * max(1, size))

    def action_toggle_detail(self) -> None:
        self.action_detail(self._opened is None)

    def action_detail(self, is_open: bool) -> None:
        if is_open and self._opened is None:
            self._table.move(self._snapshot, 0)
            self._opened, self._scrolled = self._table.chosen, 0
        elif not is_open:
            self._opened = None
        self._draw()

    def action_next_tab(self) -> None:
        self._tab = TABS[(TABS.index(self._tab) + 1) % len(TABS)]
        self._draw()

    def _keep_current(self) -> None:
        library, now = self.fleet.library, time.monotonic()
        if library.version != self._version or now - self._taken_at > _QUIET_S - _BUSY_S / 2:
            self._version, self._taken_at = library.version, now
            self._snapshot, self._has_scanned = self.fleet.snapshot(fresh=True), library.has_scanned
            self._draw()

    def _draw(self) -> None:
        width, height = self._widget.size
        if not (width and height):
            return
        has_keys = height >= _FOR_KEYS
        area = Area(width, height - has_keys, self._encoding)
        lines = filled(self._screen_lines(area), area.height)
        self._widget.show([*lines, area.line(self._keys(width), "dim")][:height])

    def _screen_lines(self, area: Area) -> list[Line]:
        snapshot, tab = self._snapshot, self._tab
        if self._opened is not None:
            lines = detail_lines(self.fleet.library.runs.get(self._opened), snapshot, tab, area)
            self._scrolled = max(0, min(self._scrolled, len(lines) - area.height))
            return lines[self._scrolled :]
        if snapshot.error:
            return [area.line("The folder cannot be read", "bold"), area.line(snapshot.error)]
        if not snapshot.ranked:
            return [area.line("No traces yet" if self._has_scanned else "Loading…", "bold")]
        return self._table.lines(snapshot, self.fleet.feed(tab), tab, area)

    def _keys(self, width: int) -> str:
        """Return as many hints for keys as fit, the most needed first."""
        if self._opened is None:
            position = self._table.position(self._snapshot)
            hints = ["q quit", "Enter detail", position, "arrows move", "Tab activity"]
        else:
            hints = ["q quit", "Esc back", "arrows scroll", "Tab activity"]
        while len(text := " | ".join(filter(None, hints))) > width and len(hints) > 1:
            hints.pop()
        return text
