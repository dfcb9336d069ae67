"""Finds a text in the runs' parts, and ranks the runs that hold it."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, get_args

from traceviz.history.entries import RunEntry
from traceviz.history.search.part import PASSAGE_END, Place, unpack
from traceviz.history.search.results import Match
from traceviz.history.search.snippets import snippet_of

_RANKS = {place: rank for rank, place in enumerate(get_args(Place))}
# Only decompression runs outside the GIL, so more threads would only hold more text.
_MOST_THREADS = 4


class Hits(NamedTuple):
    """The events of one run that hold the text."""

    run: RunEntry
    # For each event, the number of its most telling passage; the most telling first.
    passages: list[int]
    places: set[Place]

    @property
    def rank(self) -> tuple[object, ...]:
        """Runs where it was typed or changed lead. Then more hits do, and then newer runs."""
        is_typed, is_changed = "prompt" in self.places, "change" in self.places
        is_said = not self.places <= {"output", "note"}
        return not is_typed, not is_changed, not is_said, -len(self.passages), -self.run.last_ms


def scan(parts: Iterable[tuple[RunEntry, bytes]], folded: str) -> list[Hits]:
    """Return the runs that hold the folded text, the best first."""
    found = filter(None, _scan_each(parts, folded.encode()))
    return sorted(found, key=lambda hits: hits.rank)


def _scan_each(parts: Iterable[tuple[RunEntry, bytes]], needle: bytes) -> Iterator[Hits | None]:
    threads = min(_MOST_THREADS, os.cpu_count() or 1)
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Hits | None]] = deque()
        for run, data in parts:
            pending.append(pool.submit(_hits_in, run, data, needle))
            if len(pending) > 4 * threads:  # `map` would read every part into memory at once.
                yield pending.popleft().result()
        yield from (each.result() for each in pending)


def _hits_in(run: RunEntry, data: bytes, needle: bytes) -> Hits | None:
    part = unpack(data)
    if not (numbers := list(_passages_holding(part.text().lower(), needle))):
        return None
    table = part.passages()
    numbers = [it for it in numbers if table.sessions[it] not in run.sessions_elsewhere]
    by_event: dict[str, int] = {}
    for number in sorted(numbers, key=lambda it: _RANKS[table.places[it]]):
        by_event.setdefault(table.event_ids[number], number)
    places = {table.places[it] for it in numbers}
    return Hits(run, list(by_event.values()), places) if numbers else None


def _passages_holding(text: bytes, needle: bytes) -> Iterator[int]:
    number = start = 0
    while (at := text.find(needle, start)) >= 0:
        number += text.count(PASSAGE_END, start, at)
        yield number
        start = text.index(PASSAGE_END, at)


def matches_of(data: bytes, numbers: list[int], folded: str) -> list[Match]:
    """Return a match, with its snippet, for each of these passages of a part."""
    part = unpack(data)
    table, passages = part.passages(), part.text().split(PASSAGE_END, max(numbers) + 1)
    matches = []
    for number in numbers:
        snippet, highlight = snippet_of(passages[number], folded)
        matches.append(
            Match(
                event_id=table.event_ids[number],
                snippet=snippet,
                place=table.places[number],
                tool=table.tools[number],
                highlight=highlight,
            )
        )
    return matches
