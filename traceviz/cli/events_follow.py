"""`traceviz events --follow`: printing each event as it happens."""

import asyncio
import sys
from contextlib import suppress

from traceviz.cli.events_text import Listing
from traceviz.cli.output import log_to_stderr, warn
from traceviz.errors import TracevizError
from traceviz.live.catalogs import FileCatalog
from traceviz.live.library import Library
from traceviz.live.live_run import LiveRun
from traceviz.model.events import Event
from traceviz.run import Run
from traceviz.sources.source import fallback_id, open_source

# A message that is still streaming is printed once it has paused for this long.
_QUIET_S = 0.4


def follow_file(file: str, listing: Listing) -> None:
    if file == "-" or (source := open_source(file)).path is None:
        raise TracevizError("--follow needs a plain file; compressed or piped input cannot grow")
    issue_id = Run.peek(source).issue_id if source.store.read(0, 1) else fallback_id(source.name)
    log_to_stderr()
    with suppress(KeyboardInterrupt):
        asyncio.run(_Follower(Library(FileCatalog(source, issue_id)), issue_id, listing).run())


class _Follower:
    def __init__(self, library: Library, issue_id: str, listing: Listing) -> None:
        self._library = library
        self._issue_id = issue_id
        self._listing = listing
        self._run: Run | None = None
        self._changed: set[Event] = set()
        self._printed: dict[int, object] = {}
        self._news = asyncio.Event()

    async def run(self) -> None:
        self._library.start()
        try:
            with self._library.listening(self._note), self._library.viewing(self._issue_id):
                while True:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_QUIET_S):
                            await self._news.wait()
                    quiet = not self._news.is_set()
                    self._news.clear()
                    if (live := self._library.viewed(self._issue_id)) and live.is_loaded:
                        self._print(live, quiet)
        finally:
            await self._library.stop()

    def _note(self, _: str, changed: set[Event]) -> None:
        self._changed |= changed
        self._news.set()

    def _print(self, live: LiveRun, quiet: bool) -> None:
        rows = live.run.timeline.rows.all
        if live.run is not self._run:
            if self._run is not None:
                warn(f"{live.path} was replaced; starting over")
            self._run, self._changed, self._printed = live.run, set(rows), {}
        events = sorted((e for e in self._changed if e.kind != "runtime"), key=lambda e: e.row)
        self._changed = set()
        if events and not quiet and _is_filling_in(events[-1]):
            self._changed.add(events.pop())
        if events := [event for event in events if self._is_news(event)]:
            self._listing.print_each(events, live.run.bodies, stale=live.run.stale)
            sys.stdout.flush()

    def _is_news(self, event: Event) -> bool:
        """Whether the event would now be printed differently."""
        state: object = None
        if self._listing.as_json or self._listing.filters.query:
            state = event.status, event.stop
        elif event.kind != "turn_started":
            state = event.status, event.preview
        if event.row in self._printed and (
            event.kind == "turn_started" or self._printed[event.row] == state
        ):
            return False
        self._printed[event.row] = state
        return True


def _is_filling_in(event: Event) -> bool:
    return event.kind in ("message", "thought") or (
        event.kind == "tool_call" and event.status == "running"
    )
