"""The routes and socket messages that Lorenz's clients know. We add fields and rename none."""

import asyncio
import re
import sys
from collections.abc import AsyncIterator, Generator, Iterator, Sequence
from typing import Any
from urllib.parse import unquote_to_bytes

import msgspec
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from traceviz.digests.digest import Digest
from traceviz.limits import MIB
from traceviz.live.library import Library
from traceviz.live.listed_run import ListedRun
from traceviz.live.live_run import LiveRun
from traceviz.model.events import Event
from traceviz.run import Run
from traceviz.timeline.records import to_records
from traceviz.web.responses import (
    Streamed,
    bad_parameter,
    count_parameter,
    encode,
    find_live_run,
    json_response,
    library_of,
)

MAX_SNAPSHOT_BYTES = 128 * MIB
_MAX_ISSUES = 100
_BAD_ESCAPE = re.compile(rb"%(?![0-9A-Fa-f]{2})")


class _IssueIdConvertor(PathConvertor):
    regex = "(?s:.+)"  # An id may hold slashes, and even a newline.


register_url_convertor("issue_id", _IssueIdConvertor())


def _ticket(listed: ListedRun) -> dict[str, Any]:
    summary = listed.summary
    known = {
        "startedAt": summary.started_at,
        "title": summary.title,
        "project": summary.project,
        "error": listed.digest and listed.digest.error,
    }
    return {
        "issueId": listed.issue_id,
        "identifier": summary.identifier,
        "turnCount": summary.total_turns,
        "status": summary.status,
    } | {key: value for key, value in known.items() if value is not None}


def _issue(listed: ListedRun) -> dict[str, Any]:
    return {
        "issueId": listed.issue_id,
        "issueIdentifier": listed.summary.identifier,
        "title": listed.summary.title,
        "url": listed.digest and listed.digest.url,
        "updatedAt": listed.modified_ms,
    }


def _json_array(run: Run, events: Sequence[Event]) -> Iterator[bytes]:
    """Yield the events as a JSON array, in pieces. It reads the disk as it goes."""
    yield b"["
    batches = to_records(events, run.bodies, stale=run.stale) if events else ()
    for number, records in enumerate(batches):
        yield (b"," if number else b"") + encode(records)[1:-1]
    yield b"]"


def _issue_id(request: Request) -> str:
    raw_path = request.scope.get("raw_path") or b""
    try:
        unquote_to_bytes(raw_path).decode()
        if not _BAD_ESCAPE.search(raw_path):
            return str(request.path_params["issue_id"])
    except UnicodeDecodeError:
        pass
    raise bad_parameter("The id's percent-encoding is malformed", "invalid_path_parameter")


async def _fully_read(request: Request) -> LiveRun:
    live = await find_live_run(request, _issue_id(request))
    with library_of(request).viewing(live.issue_id):
        await live.catch_up()
    return live


async def health(_: Request) -> Response:
    return json_response({"status": "ok"})


async def tickets(request: Request) -> Response:
    return json_response({"tickets": list(map(_ticket, await library_of(request).current()))})


async def exists(request: Request) -> Response:
    issue_id, library = _issue_id(request), library_of(request)
    await library.rescan()
    return json_response({"exists": issue_id in library.runs})


async def stats(request: Request) -> Response:
    return json_response((await _fully_read(request)).run.stats())


async def diagnosis(request: Request) -> Response:
    live = await find_live_run(request, _issue_id(request))
    with library_of(request).viewing(live.issue_id):
        await live.catch_up()
        return json_response(await live.diagnosis())


async def events(request: Request) -> Response:
    offset = count_parameter(request, "offset", 0)
    limit = count_parameter(request, "limit", sys.maxsize)
    live = await _fully_read(request)
    everything = live.run.events
    about = {"issueId": live.issue_id, "identifier": live.summary.identifier}
    opening = encode(about | {"total": len(everything)})[:-1] + b',"events":'
    pieces = _json_array(live.run, everything[offset : offset + limit])

    def body() -> Generator[bytes, None, None]:
        yield opening
        yield from pieces
        yield b"}"

    return Streamed(body(), "application/json")


async def _issues(request: Request, default_limit: int, query: str) -> Response:
    limit = min(count_parameter(request, "limit", default_limit), _MAX_ISSUES)
    library = library_of(request)
    runs, copies = await library.current(), library.copies.by_listed_run()
    found = [run for run in runs if any(it.is_named(query) for it in (run, *copies.get(run, ())))]
    return json_response({"issues": list(map(_issue, found[:limit]))})


async def recent_issues(request: Request) -> Response:
    return await _issues(request, 5, "")


async def search_issues(request: Request) -> Response:
    return await _issues(request, 20, request.query_params.get("q", ""))


ROUTES = [
    Route("/health", health),
    Route("/api/v1/tickets", tickets),
    Route("/api/v1/tickets/{issue_id:issue_id}/exists", exists),
    Route("/api/v1/tickets/{issue_id:issue_id}/events", events),
    Route("/api/v1/tickets/{issue_id:issue_id}/stats", stats),
    Route("/api/v1/tickets/{issue_id:issue_id}/diagnosis", diagnosis),
    Route("/api/v1/issues/recent", recent_issues),
    Route("/api/v1/issues/search", search_issues),
]


class TicketsFeed:
    """Sends `init`, and then an `update` for each run that has changed."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._began = False
        self._changed: dict[str, None] = {}
        self._told: dict[str, Digest | None] = {}
        # The tickets that went out with an append, ahead of their runs' digests.
        self._told_early: dict[str, dict[str, Any]] = {}

    def note(self, issue_id: str, _: set[Event]) -> bool:
        listed = self._library.runs.get(issue_id)
        if listed and not self._library.copies.is_listed(listed):
            if issue_id not in self._told:
                return False
            listed = None  # It has become a copy, and so has left the list.
        # A viewer hears of an append before the run's summary has it.
        if listed and listed.digest and listed.digest is self._told.get(issue_id):
            return False
        early = self._told_early.pop(issue_id, None)
        if listed:
            self._told[issue_id] = listed.digest
            if early == _ticket(listed):
                return False
        else:
            self._told.pop(issue_id, None)
        self._changed[issue_id] = None
        return True

    def update_before_append(self, live: LiveRun) -> bytes:
        """Return the `update` for a run's new events, which its digest may not have yet.

        Lorenz's dashboard acts only on the last of messages that arrive together. So the update
        goes first, and is not repeated when the digest catches up.
        """
        tickets = {it.issue_id: _ticket(it) for it in self._library.newest_first()}
        if ticket := tickets.get(live.issue_id):
            ticket |= {"turnCount": live.summary.total_turns, "status": live.summary.status}
            self._told_early[live.issue_id] = ticket
            self._changed.pop(live.issue_id, None)
        return encode({"type": "update", "issueId": live.issue_id, "tickets": [*tickets.values()]})

    async def messages(self) -> AsyncIterator[bytes]:
        if not self._began:
            self._began = True
            runs = await self._library.current()
            self._changed.clear()
            self._told = {listed.issue_id: listed.digest for listed in runs}
            yield encode({"type": "init", "tickets": list(map(_ticket, runs))})
        changed, self._changed = self._changed, {}
        if changed:
            tickets = msgspec.Raw(encode(list(map(_ticket, self._library.newest_first()))))
            for issue_id in changed:
                yield encode({"type": "update", "issueId": issue_id, "tickets": tickets})


class EventsFeed:
    """Sends `events`, and then `events_append` from the first event that has changed."""

    def __init__(self, library: Library, issue_id: str, tickets: TicketsFeed | None) -> None:
        self._library = library
        self._tickets = tickets
        self._issue_id = issue_id
        # What the client's list was made from; None for a run that does not exist.
        self._sent: Run | bool | None = False
        self._was_stale = False
        self._from_index: int | None = None

    def note(self, issue_id: str, changed: set[Event]) -> bool:
        if issue_id != self._issue_id:
            return False
        if changed and (live := self._library.viewed(issue_id)):
            rows = live.run.timeline.rows
            indexes = [rows.root_of(e).index for e in changed if e.kind != "runtime"]
            if self._from_index is not None:
                indexes.append(self._from_index)
            self._from_index = min(indexes, default=None)
        return True

    async def messages(self) -> AsyncIterator[bytes]:
        live = self._library.viewed(self._issue_id)
        if live and not live.is_loaded:
            return
        if live and live.run.stale != self._was_stale:  # That decides how open events are told.
            self._was_stale, rows = live.run.stale, live.run.timeline.rows.all
            self.note(self._issue_id, {event for event in rows if event.status == "running"})
        from_index, self._from_index = self._from_index, None
        before, self._sent = self._sent, live.run if live else None
        about: dict[str, Any] = {"type": "events", "issueId": self._issue_id}
        if before == self._sent:
            if from_index is None:
                return
            about |= {"type": "events_append", "fromIndex": from_index}
        elif live and live.run.size > MAX_SNAPSHOT_BYTES:
            why = f"The trace is over {MAX_SNAPSHOT_BYTES // MIB} MiB; page through its /events"
            yield encode(about | {"type": "error", "code": "snapshot_too_large", "message": why})
            raise FeedEnded
        suffix = live.run.events[about.get("fromIndex", 0) :] if live else []
        array = await asyncio.to_thread(b"".join, _json_array(live.run, suffix)) if live else b"[]"
        if live and self._tickets and "fromIndex" in about:
            yield self._tickets.update_before_append(live)
        yield encode(about | {"events": msgspec.Raw(array)})


class FeedEnded(Exception):
    """The feed has no more to say, ever."""
