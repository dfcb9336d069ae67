"""Finds a text in the runs' parts, and ranks the runs that hold it.

The slowest search is for a rare phrase of common words, since a run's list of words cannot rule it
out.
"""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple, get_args

from traceviz.history.entries import RunEntry
from traceviz.history.search.part import PASSAGE_END, Layer, Place, unpack, words_needed_for
from traceviz.history.search.results import Match
from traceviz.history.search.snippets import snippet_of

_ORDER = {place: rank for rank, place in enumerate(get_args(Place))}
# Only decompression runs outside the GIL, so more threads would only hold more text.
_MOST_THREADS = 4
# A task for each run would cost more in handing over than ruling most runs out does.
_RUNS_PER_TASK = 16

# The smaller comes first.
_Ranked = list[tuple[tuple[int, ...], RunEntry]]


class _Hit(NamedTuple):
    event_id: str
    place: Place
    tool: str | None
    passage: memoryview


def runs_holding(parts: Iterable[tuple[RunEntry, bytes]], folded: str) -> list[RunEntry]:
    """Return the runs that hold the folded text, the best first.

    Those where a person typed it lead; then a change holds it, then the agent's own words or
    calls, and last only an output. Among equals, more such hits lead, and then the newer run.
    """
    needle, threads = folded.encode(), min(_MOST_THREADS, os.cpu_count() or 1)
    unread = iter(parts)
    ranked: _Ranked = []
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[_Ranked]] = deque()
        while batch := list(islice(unread, _RUNS_PER_TASK)):
            pending.append(pool.submit(_ranked, batch, needle))
            if len(pending) > 2 * threads:  # `map` would read every part into memory at once.
                ranked += pending.popleft().result()
        for task in pending:
            ranked += task.result()
    return [run for _, run in sorted(ranked, key=lambda it: (it[0], -it[1].last_ms))]


def _ranked(parts: list[tuple[RunEntry, bytes]], needle: bytes) -> _Ranked:
    return [(rank, run) for run, data in parts if (rank := _rank(run, data, needle))]


def _rank(run: RunEntry, data: bytes, needle: bytes) -> tuple[int, ...] | None:
    """Return the run's rank, or None if it lacks the text, unpacking as little as it can."""
    part, wanted = unpack(data), words_needed_for(needle)
    known = part.words()
    if not all(word in known for word in wanted):
        return None
    *telling, last = part.layers
    for number, layer in enumerate(telling):
        if places := [hit.place for hit in _hits(run, layer, needle)]:
            return number, "prompt" not in places, "change" not in places, -len(places)
    is_certain = wanted == [needle] and not run.sessions_elsewhere
    return (len(telling),) if is_certain or any(_hits(run, last, needle)) else None


def _hits(run: RunEntry, layer: Layer, needle: bytes) -> Iterator[_Hit]:
    text = layer.text()
    lowered = text.lower()
    if (at := lowered.find(needle)) < 0:
        return
    table, view = layer.passages(), memoryview(text)
    number = stop = 0
    while at >= 0:
        number += lowered.count(PASSAGE_END, stop, at)
        start, stop = lowered.rfind(PASSAGE_END, 0, at) + 1, lowered.index(PASSAGE_END, at)
        if table.sessions[number] not in run.sessions_elsewhere:
            event_id, place, tool = (
                table.event_ids[number],
                table.places[number],
                table.tools[number],
            )
            yield _Hit(event_id, place, tool, view[start:stop])
        at = lowered.find(needle, stop)


def matches_in(
    run: RunEntry, data: bytes, folded: str, most: int | None
) -> tuple[int, list[Match]]:
    """Return how many of a run's events hold the folded text, and the most telling of them.

    Of events with the same snippet only the first is given, unless all are asked for.
    """
    hits = [hit for layer in unpack(data).layers for hit in _hits(run, layer, folded.encode())]
    by_event: dict[str, _Hit] = {}
    for hit in sorted(hits, key=lambda it: _ORDER[it.place]):
        by_event.setdefault(hit.event_id, hit)
    if most is None:
        return len(by_event), [_match(hit, folded) for hit in by_event.values()]
    return len(by_event), list(islice(_distinct(by_event.values(), folded), most))


def _distinct(hits: Iterable[_Hit], folded: str) -> Iterator[Match]:
    passages, snippets = set[memoryview](), set[str]()
    for hit in hits:
        if hit.passage not in passages:
            passages.add(hit.passage)
            if (match := _match(hit, folded)).snippet not in snippets:
                snippets.add(match.snippet)
                yield match


def _match(hit: _Hit, folded: str) -> Match:
    snippet, highlight = snippet_of(bytes(hit.passage), folded)
    return Match(
        event_id=hit.event_id, snippet=snippet, place=hit.place, tool=hit.tool, highlight=highlight
    )
