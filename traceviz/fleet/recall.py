"""What happened lately: the observations of all runs, newest first."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from msgspec import Struct

from traceviz.analysis.overview.brief import brief
from traceviz.analysis.overview.journal import Journal, Note
from traceviz.limits import MIB
from traceviz.live.digested_run import DigestedRun
from traceviz.live.run_list import RunList
from traceviz.live.throttle import Throttle
from traceviz.model.times import iso_time_of

DEFAULT_LIMIT, MAX_LIMIT = 50, 10_000
EVER = float("-inf")


class Observation(Struct, rename="camel"):
    """A note of a run's journal, in its public form."""

    id: str
    text: str
    # The agent, or else the format of its trace.
    source: str | None
    model: str | None
    created_at: str | None
    tags: Sequence[str]
    issue_id: str
    # Of the top-level event, and the path to the event itself, which may be a subagent's.
    event_index: int
    event_id: str


class RecallResult(Struct):
    """The observations that match a query."""

    # How many observations the runs in question have, matching or not.
    scanned: int
    count: int
    observations: list[Observation]


@dataclass(frozen=True, slots=True)
class RecallQuery:
    """Which observations to recall."""

    # An observation must have every one.
    tags: Sequence[str] = ()
    since_ms: float = EVER
    contains: str = ""
    # A run's id or identifier.
    issue: str | None = None
    limit: int = DEFAULT_LIMIT

    def is_about(self, listed: DigestedRun) -> bool:
        is_named = self.issue in (None, listed.issue_id, listed.summary.identifier)
        return is_named and listed.modified_ms >= self.since_ms

    def matches(self, note: Note) -> bool:
        return (
            (note.time_ms is None or note.time_ms >= self.since_ms)
            and all(tag in note.tags for tag in self.tags)
            and self.contains.casefold() in note.text.casefold()
        )


def since(seconds: float | None) -> float:
    return EVER if seconds is None else 1000 * (time.time() - seconds)


_Found = tuple[tuple[int, str, tuple[int, list[int]], str], Note, DigestedRun]


async def recall(library: RunList[Any], query: RecallQuery) -> RecallResult:
    """Answer from the library, and read a file again only if that does not go back far enough."""
    runs = [it for it in library.runs.values() if it.digest and query.is_about(it)]
    # A copy answers only when it is asked for by a name that no listed run has.
    listed_runs = list(filter(library.copies.is_listed, runs))
    runs = listed_runs or (runs[:1] if query.issue else [])

    def own(listed: DigestedRun, notes: list[Note]) -> list[Note]:
        elsewhere = () if query.issue else library.copies.sessions_elsewhere(listed)
        return [note for note in notes if note.session not in elsewhere]

    newest = {it: at for it in runs if (at := it.newest_ms("notes")) is not None}
    found: list[_Found] = []
    # For each run that has older observations than it holds: when the oldest held was made.
    oldest_held: dict[DigestedRun, int] = {}
    for listed in sorted(newest, key=newest.__getitem__, reverse=True):
        if newest[listed] < _cutoff(found, query):
            break
        notes = listed.notes()
        found = _merge_matches(found, listed, own(listed, notes.newest), query)
        if notes.count > len(notes.newest):
            oldest_held[listed] = listed.sort_time_ms(notes.newest[-1].time_ms)
        await asyncio.sleep(0)
    for listed in sorted(oldest_held, key=oldest_held.__getitem__, reverse=True):
        if oldest_held[listed] >= _cutoff(found, query):
            others = [it for it in found if it[2] is not listed]
            older = own(listed, await _read_again(listed, query))
            found = _merge_matches(others, listed, older, query)
    observations = [_observation(note, listed) for _, note, listed in found]
    return RecallResult(sum(it.note_count for it in runs), len(observations), observations)


def _cutoff(found: list[_Found], query: RecallQuery) -> float:
    """Return the time before which nothing can be part of the answer."""
    if len(found) < query.limit:
        return query.since_ms
    return found[-1][0][0] if found else float("inf")


def _merge_matches(
    found: list[_Found], listed: DigestedRun, notes: list[Note], query: RecallQuery
) -> list[_Found]:
    own = [
        ((listed.sort_time_ms(note.time_ms), listed.issue_id, note.order, note.part), note, listed)
        for note in filter(query.matches, notes)
    ]
    own = [it for it in own if it[0][0] >= query.since_ms]
    return sorted(found + own, key=lambda it: it[0], reverse=True)[: query.limit]


async def _read_again(listed: DigestedRun, query: RecallQuery) -> list[Note]:
    from traceviz.live.digest_reader import DigestReader  # Most questions need no parser.

    journal = partial(Journal, query.limit, query.matches)
    reader = DigestReader(listed.issue_id, listed.make_tail, Throttle(), journal)
    while await reader.read_some(8 * MIB):
        pass
    return reader.notes.newest


def _observation(note: Note, listed: DigestedRun) -> Observation:
    stats, event_id = listed.summary, note.event_id
    return Observation(
        ":".join(filter(None, (listed.issue_id, event_id, note.tags[0], note.part))),
        note.text,
        brief(stats.agent) if stats.agent else stats.format,
        stats.model and brief(stats.model),
        iso_time_of(note.time_ms),
        note.tags,
        listed.issue_id,
        int(event_id.partition(".")[0]),
        event_id,
    )
