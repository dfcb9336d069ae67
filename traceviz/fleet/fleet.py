"""A library's snapshots and its merged feed. Callers that ask together share the work."""

import heapq
import time

from msgspec import Struct
from msgspec.structs import replace

from traceviz.analysis.overview.brief import brief
from traceviz.analysis.overview.feed import MAX_ENTRIES, Entry, Tab
from traceviz.fleet.attention import SILENT_AFTER_S, Attention, attention_for
from traceviz.fleet.rows import Row, activity_at, row_of
from traceviz.fleet.snapshot import Placed, Snapshot, totals_of
from traceviz.live.digest import Digest
from traceviz.live.library import Library
from traceviz.live.observer import RATE_WINDOW_MS
from traceviz.live.watched import Watched
from traceviz.model.times import epoch_ms_in, iso_time_of

# How old a shared answer may be: while traces are changing, and while only the clock is.
_BUSY_MS, _QUIET_MS = 100, 900


class FeedItem(Struct, rename="camel"):
    issue_id: str
    identifier: str
    event_id: str
    timestamp: str | None
    kind: str
    text: str
    status: str | None
    duration_ms: int | None


class Fleet:
    def __init__(self, library: Library, silent_after_s: float = SILENT_AFTER_S) -> None:
        self.library = library
        self.silent_after_s = silent_after_s
        self._placed: dict[Watched, tuple[Digest | None, Placed]] = {}
        self._snapshot: tuple[int, Snapshot] | None = None
        self._feeds: dict[Tab, tuple[int, int, list[FeedItem]]] = {}

    def snapshot(self, *, fresh: bool = False) -> Snapshot:
        now_ms = _now_ms()
        if self._snapshot and not fresh:
            version, snapshot = self._snapshot
            shared_ms = _QUIET_MS if version == self.library.version else _BUSY_MS
            if 0 <= now_ms - snapshot.now_ms < shared_ms:
                return snapshot
        self._snapshot = self.library.version, self._take_snapshot(now_ms)
        return self._snapshot[1]

    def feed(self, tab: Tab = "all", *, fresh: bool = False) -> list[FeedItem]:
        """The newest entries of all traces, the newest first."""
        version, made_at, items = self._feeds.get(tab, (-1, 0, []))
        is_shared = not fresh and 0 <= _now_ms() - made_at < 2 * _BUSY_MS
        if version != self.library.version and not is_shared:
            items = _merged(list(self.library.traces.values()), tab)
            self._feeds[tab] = self.library.version, _now_ms(), items
        return items

    def _take_snapshot(self, now_ms: int) -> Snapshot:
        known, self._placed = self._placed, {}
        placed: list[Placed] = []
        alerts: list[tuple[Row, Attention]] = []
        spent, window_start = 0, now_ms - RATE_WINDOW_MS
        for trace in self.library.traces.values():
            digest, entry = trace.digest, known.get(trace)
            if entry is None or entry[0] is not digest:
                entry = digest, _placed(trace)
            self._placed[trace] = entry
            it = entry[1]
            if digest and it.row.status == "running":
                it = self._at_present(it, digest, now_ms, alerts)
            if digest and digest.spending and digest.spending[-1][0] > window_start:
                spent += sum(n for at, n in digest.spending if window_start < at <= now_ms + 1000)
            placed.append(it)
        placed.sort(key=lambda it: it.rank)
        totals = totals_of([it.row for it in placed], spent)
        return Snapshot(
            iso_time_of(now_ms) or "", now_ms, totals, self.library.error, placed, alerts
        )

    def _at_present(
        self, it: Placed, digest: Digest, now_ms: int, alerts: list[tuple[Row, Attention]]
    ) -> Placed:
        needs = attention_for(digest, now_ms, self.silent_after_s)
        row = replace(
            it.row, activity=activity_at(digest, now_ms), attention=next(iter(needs), None)
        )
        alerts += ((row, need) for need in needs)
        group = 2 if not needs else 0 if needs[0].kind == "loop" else 1
        return Placed(row, it.active_ms, (group, *it.rank[1:]), it.names)


def _now_ms() -> int:
    return time.time_ns() // 1_000_000


def _placed(trace: Watched) -> Placed:
    row, digest = row_of(trace), trace.digest
    names = row.issue_id, row.identifier, row.title, row.project, row.agent, row.model
    active_ms = digest.active_ms if digest else 0
    rank = 3 if digest else 4, -active_ms, -trace.modified_ms, trace.issue_id
    if row.status == "running":
        # An order by their latest line would never hold still.
        rank = 2, -(epoch_ms_in(row.started_at) or 0), 0, trace.issue_id
    return Placed(row, active_ms, rank, "\n".join(filter(None, names)).casefold())


def _merged(traces: list[Watched], tab: Tab) -> list[FeedItem]:
    """Only the traces that can have one of the newest entries are unpacked."""
    newest = ((at, n, it) for n, it in enumerate(traces) if (at := it.newest_ms(tab)) is not None)
    # The oldest is on top. Of entries at one moment, the later event is the newer.
    kept: list[tuple[int, int, int, Entry, Watched]] = []
    for at, number, trace in sorted(newest, reverse=True):
        if len(kept) == MAX_ENTRIES and at <= kept[0][0]:
            break
        for place, entry in enumerate(trace.entries(tab)):
            item = min(entry.time_ms or at, at), number, -place, entry, trace
            if len(kept) < MAX_ENTRIES:
                heapq.heappush(kept, item)
            elif heapq.heappushpop(kept, item) is item:
                break
    return [_item(entry, trace) for *_, entry, trace in sorted(kept, reverse=True)]


def _item(entry: Entry, trace: Watched) -> FeedItem:
    identifier, time_text = brief(trace.summary.identifier), iso_time_of(entry.time_ms)
    facts = entry.kind, entry.text, entry.status, entry.duration_ms
    return FeedItem(trace.issue_id, identifier, entry.event_id, time_text, *facts)
