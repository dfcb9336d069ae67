"""Counts each request once, though a fork begins with a copy of its parent's requests."""

from itertools import compress

from traceviz.history.entries import RunEntry
from traceviz.history.history import History
from traceviz.history.usage.batches import Batch, unpack


def own_requests(history: History) -> list[tuple[RunEntry, Batch]]:
    """Return the requests of the whole history, each under the run that made it."""
    held: list[tuple[RunEntry, Batch]] = []
    holders: dict[int, Batch] = {}
    for run, data in history.parts("requests", _parents_first(history.runs())):
        batches = [it for it in unpack(data) if it.session not in run.sessions_elsewhere]
        for batch in batches:
            if not holders.keys().isdisjoint(batch.fingerprints):
                _drop_copies(batch, holders)
        for batch in batches:
            holders.update(dict.fromkeys(batch.fingerprints, batch))
            held.append((run, batch))
        holders.pop(0, None)
    return held


def _parents_first(runs: list[RunEntry]) -> list[RunEntry]:
    """Order the runs. Where no fork names its parent, the one that ended first is taken for it."""
    parents = {run.issue_id.rpartition("/")[2]: run.stats.forked_from for run in runs}

    def depth(run: RunEntry) -> int:
        seen, parent = set(), run.stats.forked_from
        while parent and parent not in seen:
            seen.add(parent)
            parent = parents.get(parent)
        return len(seen)

    return sorted(runs, key=lambda run: (depth(run), run.first_ms, run.last_ms, run.issue_id))


def _drop_copies(batch: Batch, holders: dict[int, Batch]) -> None:
    """Take out the requests that others hold. A copy with a higher count corrects theirs."""
    places: dict[int, dict[int, int]] = {}
    for place, key in enumerate(batch.fingerprints):
        if (holder := holders.get(key)) is None:
            continue
        if id(holder) not in places:
            places[id(holder)] = {it: at for at, it in enumerate(holder.fingerprints)}
        theirs = places[id(holder)][key]
        if batch.tokens_at(place) > holder.tokens_at(theirs) and batch.source == holder.source:
            for target, source in zip(holder.columns[2:], batch.columns[2:], strict=True):
                target[theirs] = source[place]
    is_own = [key not in holders for key in batch.fingerprints]
    for column in batch.columns:
        column[:] = compress(column, is_own)
