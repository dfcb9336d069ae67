"""What the overview, the alerts and the journal know of one run."""

import zlib
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import msgspec
from msgspec import Struct

from traceviz.analysis.overview.activity import Activity, Waiting
from traceviz.analysis.overview.feed import TABS, Entry, LatestEntries, Tab
from traceviz.analysis.overview.journal import Note, Notes
from traceviz.digests.forks import PackedRequests
from traceviz.digests.session_parts import SessionPart
from traceviz.model.diagnosis import Finding
from traceviz.model.stats import Stats

T = TypeVar("T")

# How far back `recent_tokens` goes.
RATE_WINDOW_MS = 60_000


class Loop(Struct, gc=False):
    """A loop that the agent is still in."""

    event_id: str
    summary: str
    since_ms: int | None
    session: str | None


class FindingCounts(Struct, frozen=True, gc=False):
    """How many findings a run has of each severity."""

    critical: int = 0
    warning: int = 0
    info: int = 0
    # Their kinds, each once, the costliest first.
    kinds: tuple[str, ...] = ()

    @classmethod
    def of(cls, findings: list[Finding]) -> "FindingCounts":
        counts = Counter(it.severity for it in findings)
        kinds = tuple(dict.fromkeys(it.kind for it in findings))
        return cls(counts["critical"], counts["warning"], counts["info"], kinds)


class Digest(Struct, kw_only=True, gc=False):
    """A run's figures and state at one moment. Once published, it is never changed."""

    stats: Stats
    url: str | None = None
    error: str | None = None
    # What could not be read, a sentence for each.
    losses: list[str] = []
    stale: bool = False
    # In bytes, with its subagents' files.
    size: int = 0
    # Of its latest line. None if its lines have no times.
    last_line_ms: int | None = None
    modified_ms: int = 0
    # Whether its file was seen to grow, which shows life whatever its writer's clock says.
    is_growing: bool = False
    # If its latest lines are mere heartbeats: when the last other line came.
    beats_since_ms: int | None = None
    # Whether it is running only because its last word may not be its last.
    may_go_on: bool = False
    # From then on it is out of date though no line is added: a call becomes a hang, a run stale,
    # or a last word the answer.
    valid_until_ms: int | None = None
    health: int | None = None
    band: str | None = None
    findings: FindingCounts = FindingCounts()
    # Events that went wrong, as the run's own page counts them.
    errors: int = 0
    # Updates that a writer recorded as lost.
    dropped: int = 0
    activity: Activity | None = None
    loop: Loop | None = None
    waits: list[Waiting] = []
    # The open calls that are not known to have begun to run: their events' ids, by their own.
    open_calls: dict[str, str] = {}
    sessions: list[SessionPart] = []
    requests: PackedRequests | None = None
    # Times, and the tokens spent at each, for its last minute.
    recent_tokens: list[tuple[int, int]] = []

    @property
    def active_ms(self) -> int:
        """When it last had a line that was more than a heartbeat."""
        return self.beats_since_ms or self.written_ms

    @property
    def written_ms(self) -> int:
        """When it last had a line. No line is later than its file, whatever its clock said."""
        if self.is_growing or self.last_line_ms is None:
            return self.modified_ms
        return min(self.last_line_ms, self.modified_ms)


class PackedHistory(Struct, gc=False):
    """The feed and journal of a run that has no reader, compressed to a tenth of the memory."""

    # By tab, and "notes" for the journal, unless it is empty: the time of the newest, and all.
    parts: dict[str, tuple[int | None, bytes]]
    note_count: int

    @classmethod
    def of(cls, feed: LatestEntries, notes: Notes) -> "PackedHistory":
        lists: dict[str, Sequence[Entry | Note]] = {tab: feed.entries(tab) for tab in TABS}
        parts = {
            name: (items[0].time_ms, zlib.compress(msgspec.msgpack.encode(items)))
            for name, items in (lists | {"notes": notes.newest}).items()
            if items
        }
        return cls(parts, notes.count)

    def entries(self, tab: Tab) -> list[Entry]:
        return self._unpacked(tab, Entry)

    def notes(self) -> Notes:
        return Notes(self._unpacked("notes", Note), self.note_count)

    def _unpacked(self, name: str, item: type[T]) -> list[T]:
        if name not in self.parts:
            return []
        data = zlib.decompress(self.parts[name][1])
        return msgspec.msgpack.decode(data, type=list[item])  # type: ignore[valid-type]
