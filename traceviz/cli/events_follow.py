"""`traceviz events --follow`: printing each event as it happens."""

import asyncio
import sys
from contextlib import suppress

from traceviz.cli.events_text import EventPrinter
from traceviz.cli.output import log_to_stderr, warn
from traceviz.errors import TracevizError
from traceviz.live.catalogs import FileCatalog
from traceviz.live.library import Library
from traceviz.live.throttle import wait_at_most
from traceviz.model.events import Event
from traceviz.run import Run
from traceviz.sources.source import fallback_id, open_source
from traceviz.sources.stores import listing_of

# A message that is still streaming is printed once it has paused for this long.
_QUIET_S = 0.4


def follow_file(file: str, printer: EventPrinter) -> None:
    if file != "-" and listing_of(file):
        raise TracevizError(f"--follow needs one session of the store, as in {file}#SESSION_ID")
    if file == "-" or (source := open_source(file)).path is None:
        raise TracevizError("--follow needs a plain file; compressed or piped input cannot grow")
    issue_id = Run.peek(source).issue_id if source.store.read(0, 1) else fallback_id(source.name)
    log_to_stderr()
    with suppress(KeyboardInterrupt):
        asyncio.run(_LivePrinter(Library(FileCatalog({issue_id: source})), issue_id, printer).run())


class _LivePrinter:
    def __init__(self, library: Library, issue_id: str, printer: EventPrinter) -> None:
        self._library = library
        self._issue_id = issue_id
        self._printer = printer
        self._run: Run | None = None
        self._changed: set[Event] = set()
        self._printed: dict[int, object] = {}
        self._news = asyncio.Event()

    async def run(self) -> None:
        async with self._library.running():
            with self._library.listening(self._note), self._library.viewing(self._issue_id):
                while True:
                    await wait_at_most(self._news, _QUIET_S)
                    quiet = not self._news.is_set()
                    self._news.clear()
                    if (live := self._library.viewed(self._issue_id)) and live.is_loaded:
                        self._print(live.run, quiet)

    def _note(self, _: str, changed: set[Event]) -> None:
        self._changed |= changed
        self._news.set()

    def _print(self, run: Run, quiet: bool) -> None:
        if run is not self._run:
            if self._run is not None:
                warn(f"{run.tail.name} was replaced; starting over")
            self._run, self._changed, self._printed = run, set(run.timeline.rows.all), {}
        events = sorted((e for e in self._changed if e.kind != "runtime"), key=lambda e: e.row)
        self._changed = set()
        if events and not quiet and _is_filling_in(events[-1]):
            self._changed.add(events.pop())
        if events := [event for event in events if self._has_changed(event)]:
            self._printer.print_each(run, events)
            sys.stdout.flush()

    def _has_changed(self, event: Event) -> bool:
        """Return whether the event would now be printed differently, and note it as printed."""
        is_whole = self._printer.as_json or self._printer.query
        state = event.status, event.stop if is_whole else event.preview
        before = self._printed.get(event.row)
        self._printed[event.row] = state
        return before is None or (before != state and event.kind != "turn_started")


def _is_filling_in(event: Event) -> bool:
    return event.kind in ("message", "thought") or (
        event.kind == "tool_call" and event.status == "running"
    )
