"""What happened lately: the observations of all traces, newest first."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct

from traceviz.analysis.overview.brief import brief
from traceviz.analysis.overview.journal import Journal, Note
from traceviz.limits import MIB
from traceviz.live.library import Library
from traceviz.live.watched import Watched
from traceviz.model.times import iso_time_of

DEFAULT_LIMIT, MAX_LIMIT = 50, 10_000
EVER = float("-inf")


class Observation(Struct, rename="camel"):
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


class Recalled(Struct):
    # How many observations the traces in question have, matching or not.
    scanned: int
    count: int
    observations: list[Observation]


@dataclass(frozen=True, slots=True)
class Question:
    # An observation must have every one.
    tags: Sequence[str] = ()
    since_ms: float = EVER
    contains: str = ""
    # A trace's id or identifier.
    issue: str | None = None
    limit: int = DEFAULT_LIMIT

    def is_about(self, trace: Watched) -> bool:
        is_named = self.issue in (None, trace.issue_id, trace.summary.identifier)
        return is_named and trace.modified_ms >= self.since_ms

    def matches(self, note: Note) -> bool:
        return (
            (note.time_ms is None or note.time_ms >= self.since_ms)
            and all(tag in note.tags for tag in self.tags)
            and self.contains.casefold() in note.text.casefold()
        )


def since(seconds: float | None) -> float:
    return EVER if seconds is None else 1000 * (time.time() - seconds)


_Found = tuple[tuple[int, str, tuple[int, list[int]], str], Note, Watched]


async def recall(library: Library, question: Question) -> Recalled:
    """From what the library holds, and from a file only where that does not go back far enough."""
    traces = [it for it in library.traces.values() if it.digest and question.is_about(it)]
    newest = {it: at for it in traces if (at := it.newest_ms("notes")) is not None}
    found: list[_Found] = []
    # For each trace that has older observations than it holds: when the oldest held was made.
    horizons: dict[Watched, int] = {}
    for trace in sorted(newest, key=newest.__getitem__, reverse=True):
        if newest[trace] < _cutoff(found, question):
            break
        notes = trace.notes()
        found = _with(found, trace, notes.newest, question)
        if notes.count > len(notes.newest):
            horizons[trace] = trace.placed_ms(notes.newest[-1].time_ms)
        await asyncio.sleep(0)
    for trace in sorted(horizons, key=horizons.__getitem__, reverse=True):
        if horizons[trace] >= _cutoff(found, question):
            older = await _read_again(trace, question)
            found = _with([it for it in found if it[2] is not trace], trace, older, question)
    observations = [_observation(note, trace) for _, note, trace in found]
    return Recalled(sum(it.note_count for it in traces), len(observations), observations)


def _cutoff(found: list[_Found], question: Question) -> float:
    """Nothing older than this can be part of the answer."""
    if len(found) < question.limit:
        return question.since_ms
    return found[-1][0][0] if found else float("inf")


def _with(
    found: list[_Found], trace: Watched, notes: list[Note], question: Question
) -> list[_Found]:
    own = [
        ((trace.placed_ms(note.time_ms), trace.issue_id, note.order, note.part), note, trace)
        for note in filter(question.matches, notes)
    ]
    own = [it for it in own if it[0][0] >= question.since_ms]
    return sorted(found + own, key=lambda it: it[0], reverse=True)[: question.limit]


async def _read_again(trace: Watched, question: Question) -> list[Note]:
    survey = trace.new_survey(lambda: Journal(question.limit, question.matches))
    while await survey.take_turn(8 * MIB):
        pass
    return survey.notes.newest


def _observation(note: Note, trace: Watched) -> Observation:
    stats, event_id = trace.summary, note.event_id
    return Observation(
        ":".join(filter(None, (trace.issue_id, event_id, note.tags[0], note.part))),
        note.text,
        brief(stats.agent) if stats.agent else stats.format,
        stats.model and brief(stats.model),
        iso_time_of(note.time_ms),
        note.tags,
        trace.issue_id,
        int(event_id.partition(".")[0]),
        event_id,
    )
