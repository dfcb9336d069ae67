"""The overview of a library's runs."""

import heapq
import time

from msgspec import Struct
from msgspec.structs import replace

from traceviz.analysis.overview.brief import brief
from traceviz.analysis.overview.feed import MAX_ENTRIES, Entry, Tab
from traceviz.fleet.rows import SILENT_AFTER_S, Attention, Row, activity_at, attention_for, row_of
from traceviz.fleet.snapshot import RankedRow, Snapshot, totals_of
from traceviz.live.digest import Digest
from traceviz.live.digest_builder import RATE_WINDOW_MS
from traceviz.live.library import Library
from traceviz.live.listed_run import ListedRun
from traceviz.model.times import epoch_ms_in, iso_time_of

# How old a shared answer may be: while runs are changing, and while only the clock is.
_BUSY_MS, _QUIET_MS = 100, 900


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


class Fleet:
    """Makes snapshots and the merged feed. Callers that ask together share one, unless `fresh`."""

    def __init__(self, library: Library, silent_after_s: float = SILENT_AFTER_S) -> None:
        self.library = library
        self.silent_after_s = silent_after_s
        self._ranked: dict[ListedRun, tuple[Digest | None, RankedRow]] = {}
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
            items = _merge_feeds(list(self.library.runs.values()), tab)
            self._feeds[tab] = self.library.version, clock_ms(), items
        return items

    def _take_snapshot(self, now_ms: int) -> Snapshot:
        known, self._ranked = self._ranked, {}
        ranked: list[RankedRow] = []
        alerts: list[tuple[Row, Attention]] = []
        spent, window_start = 0, now_ms - RATE_WINDOW_MS
        for listed in self.library.runs.values():
            digest, entry = listed.digest, known.get(listed)
            if entry is None or entry[0] is not digest:
                entry = digest, _ranked_row(listed)
            self._ranked[listed] = entry
            it = entry[1]
            if digest and it.row.status == "running":
                it = self._at_present(it, digest, now_ms, alerts)
            if digest and (recent := digest.recent_tokens) and recent[-1][0] > window_start:
                spent += sum(n for at, n in recent if window_start < at <= now_ms + 1000)
            ranked.append(it)
        ranked.sort(key=lambda it: it.rank)
        totals = totals_of([it.row for it in ranked], spent)
        generated_at = iso_time_of(now_ms) or ""
        return Snapshot(generated_at, now_ms, totals, self.library.error, ranked, alerts)

    def _at_present(
        self, it: RankedRow, digest: Digest, now_ms: int, alerts: list[tuple[Row, Attention]]
    ) -> RankedRow:
        needs = attention_for(digest, now_ms, self.silent_after_s)
        row = replace(
            it.row, activity=activity_at(digest, now_ms), attention=next(iter(needs), None)
        )
        alerts += ((row, need) for need in needs)
        group = 2 if not needs else 0 if needs[0].kind == "loop" else 1
        return RankedRow(row, it.active_ms, (group, *it.rank[1:]), it.names)


def clock_ms() -> int:
    return time.time_ns() // 1_000_000


def _ranked_row(listed: ListedRun) -> RankedRow:
    row, digest = row_of(listed), listed.digest
    names = row.issue_id, row.identifier, row.title, row.project, row.agent, row.model
    active_ms = digest.active_ms if digest else 0
    rank = 3 if digest else 4, -active_ms, -listed.modified_ms, listed.issue_id
    if row.status == "running":
        # An order by their latest line would never hold still.
        rank = 2, -(epoch_ms_in(row.started_at) or 0), 0, listed.issue_id
    return RankedRow(row, active_ms, rank, "\n".join(filter(None, names)).casefold())


def _merge_feeds(runs: list[ListedRun], tab: Tab) -> list[FeedItem]:
    """Return the newest entries of a tab. Only the runs that can have one are unpacked."""
    newest = ((at, n, it) for n, it in enumerate(runs) if (at := it.newest_ms(tab)) is not None)
    # The oldest is on top. Of entries at one moment, the later event is the newer.
    kept: list[tuple[int, int, int, Entry, ListedRun]] = []
    for at, number, listed in sorted(newest, reverse=True):
        if len(kept) == MAX_ENTRIES and at <= kept[0][0]:
            break
        for place, entry in enumerate(listed.entries(tab)):
            item = min(entry.time_ms or at, at), number, -place, entry, listed
            if len(kept) < MAX_ENTRIES:
                heapq.heappush(kept, item)
            elif heapq.heappushpop(kept, item) is item:
                break
    return [feed_item(entry, listed) for *_, entry, listed in sorted(kept, reverse=True)]


def feed_item(entry: Entry, listed: ListedRun) -> FeedItem:
    identifier, time_text = brief(listed.summary.identifier), iso_time_of(entry.time_ms)
    facts = entry.kind, entry.text, entry.status, entry.duration_ms
    return FeedItem(listed.issue_id, identifier, entry.event_id, time_text, *facts)
