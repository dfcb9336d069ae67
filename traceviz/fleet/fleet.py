"""The overview of a library's runs."""

import heapq
import time
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from traceviz.analysis.overview.brief import brief
from traceviz.analysis.overview.feed import MAX_ENTRIES, Entry, Tab
from traceviz.digests.digest import RATE_WINDOW_MS, Digest
from traceviz.digests.forks import SharedHistory
from traceviz.fleet.rows import (
    SILENT_AFTER_S,
    Attention,
    Row,
    activity_at,
    attention_for,
    row_of,
    wait_in_copy,
)
from traceviz.fleet.snapshot import RankedRow, Snapshot, totals_of
from traceviz.live.digested_run import DigestedRun
from traceviz.live.run_list import RunList
from traceviz.model.times import epoch_ms_in, iso_time_of

if TYPE_CHECKING:
    from traceviz.live.library import Library

# How old a shared answer may be: while runs are changing, and while only the clock is.
_BUSY_MS, _QUIET_MS = 100, 900
# A row's digest, the run that it was forked from, and its copies.
_MadeFrom = tuple[Digest | None, DigestedRun | None, list[DigestedRun]]


class FeedItem(Struct, rename="camel"):
    """An entry of the activity feed, with the run that it is from."""

    issue_id: str
    identifier: str
    event_id: str
    timestamp: str | None
    kind: str
    text: str
    status: str | None
    duration_ms: int | None


class FleetView:
    """Makes snapshots and the merged feed. Callers that ask together share one, unless `fresh`."""

    def __init__(self, library: RunList[Any], silent_after_s: float = SILENT_AFTER_S) -> None:
        self.library = library
        self.silent_after_s = silent_after_s
        self._ranked: dict[DigestedRun, tuple[_MadeFrom, RankedRow]] = {}
        self._history = SharedHistory()
        self._snapshot: tuple[int, Snapshot] | None = None
        self._feeds: dict[Tab, tuple[int, int, list[FeedItem]]] = {}

    def snapshot(self, *, fresh: bool = False) -> Snapshot:
        now_ms = clock_ms()
        if self._snapshot and not fresh:
            version, snapshot = self._snapshot
            shared_ms = _QUIET_MS if version == self.library.version else _BUSY_MS
            if 0 <= now_ms - snapshot.now_ms < shared_ms:
                return snapshot
        self._snapshot = self.library.version, self._take_snapshot(now_ms)
        return self._snapshot[1]

    def feed(self, tab: Tab = "all", *, fresh: bool = False) -> list[FeedItem]:
        """Return the newest entries of all runs, the newest first."""
        version, made_at, items = self._feeds.get(tab, (-1, 0, []))
        is_shared = not fresh and 0 <= clock_ms() - made_at < 2 * _BUSY_MS
        if version != self.library.version and not is_shared:
            items = _merge_feeds(self.library, tab)
            self._feeds[tab] = self.library.version, clock_ms(), items
        return items

    def _take_snapshot(self, now_ms: int) -> Snapshot:
        runs, copies_of = self.library.listed(), self.library.copies.by_listed_run()
        parents = {it: parent for it in runs if (parent := self.library.parent_of(it))}
        known, self._ranked = self._ranked, {}
        ranked: list[RankedRow] = []
        alerts: list[tuple[Row, Attention]] = []
        for listed in runs:
            copies, parent = copies_of.get(listed, []), parents.get(listed)
            made_from, entry = (listed.digest, parent, copies), known.get(listed)
            if entry is None or entry[0][0] is not listed.digest or entry[0][1:] != made_from[1:]:
                entry = made_from, _ranked_row(listed, parent, copies)
            self._ranked[listed] = entry
            is_live = copies or entry[1].row.status == "running"
            ranked.append(
                self._at_present(entry[1], listed, copies, now_ms, alerts) if is_live else entry[1]
            )
        ranked.sort(key=lambda it: it.rank)
        surplus, recent = self._surplus_tokens(runs, parents), self._recent_tokens(runs, now_ms)
        totals = totals_of([it.row for it in ranked], surplus, recent)
        generated_at = iso_time_of(now_ms) or ""
        return Snapshot(generated_at, now_ms, totals, self.library.error, ranked, alerts)

    def _at_present(
        self,
        it: RankedRow,
        listed: DigestedRun,
        copies: list[DigestedRun],
        now_ms: int,
        alerts: list[tuple[Row, Attention]],
    ) -> RankedRow:
        """Return the row with what it is doing and needs now, and add its alerts."""
        if (digest := listed.digest) is None or digest.error:
            return it
        elsewhere = self.library.copies.sessions_elsewhere(listed)
        own_waits = (wait for wait in digest.waits if wait.session not in elsewhere)
        other_waits = (wait_in_copy(digest, copy.digest) for copy in copies if copy.digest)
        wait = next(own_waits, None) or next(filter(None, other_waits), None)
        if not wait and it.row.status != "running":
            return it
        busy = {part.session for part in digest.sessions if part.is_busy}
        needs = attention_for(digest, wait, elsewhere, now_ms, self.silent_after_s)
        if not wait and elsewhere and busy.issubset(elsewhere):
            needs = []  # Its open work is flagged on the run that is listed for that session.
        need, activity = next(iter(needs), None), activity_at(digest, wait, now_ms)
        row = replace(it.row, status="running", activity=activity, attention=need)
        alerts += ((row, need) for need in needs)
        group = 2 if need is None else 1 if need.kind == "silent" else 0
        return RankedRow(row, it.active_ms, (group, *it.rank[1:]), it.names)

    def _surplus_tokens(
        self, runs: list[DigestedRun], parents: dict[DigestedRun, DigestedRun]
    ) -> int:
        """Return the tokens that more than one row counts: shared sessions, and forks' history."""
        requests = {
            it.issue_id: it.digest.requests for it in runs if it.digest and it.digest.requests
        }
        elsewhere = 0
        for listed in runs:
            for part in self.library.copies.listed_elsewhere(listed):
                elsewhere += part.tokens
                requests.pop(listed.issue_id, None)
        self._history.update(requests, {a.issue_id: b.issue_id for a, b in parents.items()})
        return elsewhere + self._history.surplus_tokens

    def _recent_tokens(self, runs: list[DigestedRun], now_ms: int) -> int:
        start_ms, spent, shared = now_ms - RATE_WINDOW_MS, 0, set[tuple[int, int]]()
        for listed in runs:
            recent = listed.digest.recent_tokens if listed.digest else []
            if recent and recent[-1][0] > start_ms:
                inside = [it for it in recent if start_ms < it[0] <= now_ms + 1000]
                if listed.issue_id in self._history.related:
                    shared.update(inside)
                elif parts := self.library.copies.listed_elsewhere(listed):
                    own = (
                        it
                        for it in inside
                        if not any(p.start_ms <= it[0] <= p.end_ms for p in parts)
                    )
                    spent += sum(tokens for _, tokens in own)
                else:
                    spent += sum(tokens for _, tokens in inside)
        return spent + sum(tokens for _, tokens in shared)


class Fleet(FleetView):
    """The view of a library, whose runs are kept current."""

    library: "Library"


def clock_ms() -> int:
    return time.time_ns() // 1_000_000


def _ranked_row(
    listed: DigestedRun, parent: DigestedRun | None, copies: list[DigestedRun]
) -> RankedRow:
    row, digest = row_of(listed), listed.digest
    row.forked_from, row.copies = (
        parent.issue_id if parent else None,
        [it.issue_id for it in copies],
    )
    names = [row.issue_id, row.identifier, row.title, row.agent, row.model, *row.copies]
    names += row.project, row.workspace, row.branch
    names += (brief(it.summary.identifier) for it in copies)
    active_ms = digest.active_ms if digest else 0
    rank = 3 if digest else 4, -active_ms, -listed.modified_ms, listed.issue_id
    if row.status == "running":
        # An order by their latest line would never hold still.
        rank = 2, -(epoch_ms_in(row.started_at) or 0), 0, listed.issue_id
    return RankedRow(row, active_ms, rank, "\n".join(filter(None, names)).casefold())


def _merge_feeds(library: RunList[Any], tab: Tab) -> list[FeedItem]:
    """Return the newest entries of a tab. Only the runs that can have one are unpacked."""
    runs = library.listed()
    newest = ((at, n, it) for n, it in enumerate(runs) if (at := it.newest_ms(tab)) is not None)
    # The oldest is on top. Of entries at one moment, the later event is the newer.
    kept: list[tuple[int, int, int, Entry, DigestedRun]] = []
    for at, number, listed in sorted(newest, reverse=True):
        if len(kept) == MAX_ENTRIES and at <= kept[0][0]:
            break
        elsewhere = library.copies.sessions_elsewhere(listed)
        for place, entry in enumerate(listed.entries(tab)):
            if entry.session in elsewhere:
                continue
            item = min(entry.time_ms or at, at), number, -place, entry, listed
            if len(kept) < MAX_ENTRIES:
                heapq.heappush(kept, item)
            elif heapq.heappushpop(kept, item) is item:
                break
    return [feed_item(entry, listed) for *_, entry, listed in sorted(kept, reverse=True)]


def feed_item(entry: Entry, listed: DigestedRun) -> FeedItem:
    identifier, time_text = brief(listed.summary.identifier), iso_time_of(entry.time_ms)
    is_abandoned = entry.status == "running" and listed.digest and listed.digest.stale
    facts = (
        entry.kind,
        entry.text,
        "unfinished" if is_abandoned else entry.status,
        entry.duration_ms,
    )
    return FeedItem(listed.issue_id, identifier, entry.event_id, time_text, *facts)
