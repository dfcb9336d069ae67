"""A run as the index knows it. Showing one imports no parser, analysis or event loop."""

import logging
from typing import TYPE_CHECKING

import msgspec

from traceviz.analysis.overview.feed import Entry, Tab
from traceviz.analysis.overview.journal import Notes
from traceviz.digests.digest import Digest, PackedHistory
from traceviz.digests.session_parts import SessionPart, Source, is_unique
from traceviz.index.records import DIGEST, FEEDS, Stamp
from traceviz.live.catalogs import Catalog
from traceviz.model.stats import Stats
from traceviz.model.times import epoch_ms_in
from traceviz.pricing.costs import repriced
from traceviz.pricing.user_prices import UserPrices
from traceviz.sources.discovery import RunFile
from traceviz.sources.signature import Signature

if TYPE_CHECKING:
    from traceviz.live.follower import MakeTail

_log = logging.getLogger("traceviz")

_MAX_WARNINGS = 100

_decode_digest = msgspec.msgpack.Decoder(Digest).decode
_decode_feeds = msgspec.msgpack.Decoder(PackedHistory).decode


class DigestedRun:
    """A run's digest, with its feed and journal."""

    def __init__(self, file: RunFile, catalog: Catalog) -> None:
        self.issue_id = file.id
        self.path = file.path
        self.make_tail: MakeTail = lambda: catalog.tail(file.path)
        # None until it has been read to its end.
        self.digest: Digest | None = None
        # The file at the last scan, and as the digest knows it.
        self.seen: Signature | None = file.signature
        self.signature: Signature | None = None
        # The same, for its subagents' files.
        self.subagents_seen, self._subagents_read = file.subagents_checksum, 0
        self._file = file
        self._packed: PackedHistory | None = None
        self._logged: set[str] | None = None

    @property
    def summary(self) -> Stats:
        assert self.digest is not None, "it has been neither restored nor read"
        return self.digest.stats

    @property
    def sessions(self) -> list[SessionPart]:
        """What it holds of each session. A transcript names its own before it has been read."""
        if self.digest is not None:
            return self.digest.sessions
        if Source.of(self._file.detected) != Source.TRANSCRIPT:
            return []
        key = self._file.session_id()
        return [SessionPart(key, key, Source.TRANSCRIPT)] if key and is_unique(key) else []

    @property
    def modified_ms(self) -> int:
        scanned = self.seen.modified_ns // 1_000_000 if self.seen else 0
        return max(scanned, self.digest.modified_ms if self.digest else 0)

    def is_named(self, query: str) -> bool:
        """Return whether the query is in its id, identifier, title, project or branch."""
        summary = self.summary
        names = self.issue_id, summary.identifier, summary.title, summary.project, summary.branch
        return any(
            query.strip().casefold() in name.casefold()
            for name in (*names, summary.workspace)
            if name
        )

    def entries(self, tab: Tab) -> list[Entry]:
        return self._packed.entries(tab) if self._packed else []

    def notes(self) -> Notes:
        return self._packed.notes() if self._packed else Notes([], 0)

    @property
    def note_count(self) -> int:
        return self._packed.note_count if self._packed else self.notes().count

    def newest_ms(self, what: str) -> int | None:
        """Return a time that no entry of that tab, or of "notes", is after. None if it has none."""
        if self.digest is None or (self._packed and what not in self._packed.parts):
            return None
        packed = self._packed.parts[what][0] if self._packed else None
        return self.sort_time_ms(packed or self.digest.last_line_ms)

    def sort_time_ms(self, time_ms: int | None) -> int:
        """Return the time by which an event is sorted among other runs' events.

        It is no later than its file, whatever its clock said. With no time, it is the run's start.
        """
        if time_ms is None:
            time_ms = epoch_ms_in(self.summary.started_at)
        return self.modified_ms if time_ms is None else min(time_ms, self.modified_ms)

    def restore(self, stamp: Stamp, blocks: dict[str, bytes], prices: UserPrices) -> None:
        """Take its digest, feed and journal from the index."""
        self.signature, self._subagents_read = stamp.signature, stamp.subagents_checksum
        digest = _decode_digest(blocks[DIGEST])
        digest.stats = repriced(digest.stats, prices)
        self._show(digest, _decode_feeds(blocks[FEEDS]))

    def warn_of(self, problems: list[str]) -> None:
        """Log each problem, once."""
        for problem in problems:
            self._logged = self._logged or set()
            if problem not in self._logged and len(self._logged) < _MAX_WARNINGS:
                self._logged.add(problem)
                _log.warning("%s: %s", self.path, problem)

    def _show(self, digest: Digest, packed: PackedHistory | None) -> None:
        self.digest, self._packed = digest, packed
        self.warn_of([digest.error] if digest.error else digest.losses)
