"""One run of a library.

An idle run has no reader. If it grows again it is read from its start, and its old digest stands
meanwhile.
"""

import logging
import os
import time
from typing import TYPE_CHECKING

from traceviz.analysis.overview.feed import Entry, Tab
from traceviz.analysis.overview.journal import Notes
from traceviz.digests.digest import Digest, PackedHistory
from traceviz.digests.session_parts import Source
from traceviz.index.records import DIGEST, FEEDS, Reading, Stamp
from traceviz.live import indexing
from traceviz.live.catalogs import Catalog
from traceviz.live.digested_run import DigestedRun
from traceviz.live.live_run import LiveRun
from traceviz.live.throttle import Throttle
from traceviz.model.stats import Stats
from traceviz.run import Run
from traceviz.sources.discovery import RunFile
from traceviz.sources.signature import Signature
from traceviz.sources.tail import CompressedTail, ConvertedTail

# Making digests takes every rule, which a viewed file's first rows should not wait for.
if TYPE_CHECKING:
    from traceviz.live.digest_reader import DigestReader

_log = logging.getLogger("traceviz")

_SUBAGENTS_EVERY_S = 2.0
# A run that was seen to grow within this time keeps its reader, however many others do.
ACTIVE_S = 600


class ListedRun(DigestedRun):
    """A run's digest, the `reader` that keeps it current, and its `live` events while viewed."""

    def __init__(self, file: RunFile, catalog: Catalog, throttle: Throttle) -> None:
        super().__init__(file, catalog)
        self.reader: DigestReader | None = None
        self.live: LiveRun | None = None
        # The files as they were when reading them raised an error.
        self._failed_on: tuple[Signature | None, int] | None = None
        self._throttle = throttle

    @property
    def summary(self) -> Stats:
        """The run's stats, as far as they are known."""
        if self.digest is not None:
            return self.digest.stats
        if self.live is not None:
            return self.live.summary
        run = self.reader.run if self.reader else Run(self.make_tail(), issue_id=self.issue_id)
        return run.summary()

    @property
    def is_active(self) -> bool:
        """Whether it is likely to grow, or has subagents whose files only a reader looks at."""
        if (reader := self.reader) is None:
            return False
        grew = (at := reader.run.written_at) and time.time() - at.timestamp() < ACTIVE_S
        return bool(grew) or (reader.is_transcript and self._is_running)

    @property
    def _is_running(self) -> bool:
        return self.digest is not None and self.digest.valid_until_ms is not None

    def may_be_behind(self, now_ms: float) -> bool:
        digest, reader = self.digest, self.reader
        if digest is None or (self.seen is not None and self.seen != self.signature):
            return True
        if self.subagents_seen != self._subagents_read:
            return True
        if digest.valid_until_ms is not None and digest.valid_until_ms <= now_ms:
            return True
        if reader is None:  # Only a reader knows that a subagent's file is waiting for its call.
            return self._is_running and Source.of(self._file.detected) == Source.TRANSCRIPT
        return reader.failed or (self.is_active and reader.subagents_are_due(_SUBAGENTS_EVERY_S))

    def entries(self, tab: Tab) -> list[Entry]:
        if self._packed is None and self.reader and self.digest:
            return self.reader.builder.feed.entries(tab)
        return super().entries(tab)

    def notes(self) -> Notes:
        if self._packed is None and self.reader and self.digest:
            return self.reader.notes
        return super().notes()

    async def read_some(self, limit: int) -> bool:
        """Read about `limit` bytes, and return whether more are left."""
        if self._failed_on == (self.seen, self.subagents_seen):
            return False
        self._failed_on = None
        if self.reader is None:
            from traceviz.live.digest_reader import DigestReader

            self.reader = DigestReader(self.issue_id, self.make_tail, self._throttle)
        reader, before, is_first = self.reader, self.digest, not self.reader.is_loaded
        checksum = self.subagents_seen
        if await reader.read_some(limit):
            return True
        self._subagents_read = checksum
        was, now = self.signature, reader.signature
        if is_first and was and now and now.inode == was.inode and now.size > was.size:
            reader.note_growth()
        if reader.digest and (reader.digest.valid_until_ms or float("inf")) <= time.time() * 1000:
            reader.refresh()
        self.signature = reader.signature
        if reader.digest is not None and reader.digest is not before:
            self._show(reader.digest, None)
        tail = reader.run.tail
        is_over = isinstance(tail, ConvertedTail) and not (self._is_running or self.is_active)
        if (is_over or isinstance(tail, CompressedTail)) and reader.is_loaded and not reader.failed:
            self.release_reader()  # It holds a plain copy open.
        return False

    def fail(self, error: Exception) -> None:
        """Show the run as unreadable until it changes. One odd run must not stop the others."""
        _log.error("%s: could not be read", self.path, exc_info=error)
        cause = f"cannot be read: {type(error).__name__}"
        digest = Digest(stats=self.summary, error=cause, modified_ms=self.modified_ms)
        self.reader, self.signature, self.digest, self._packed = None, self.seen, digest, None
        self._subagents_read = self.subagents_seen
        self._failed_on = self.seen, self.subagents_seen

    def save(self) -> None:
        """Pack its history, and put that in the index."""
        reader, digest = self.reader, self.digest
        if self._packed or not (reader and reader.is_loaded and digest and digest is reader.digest):
            return
        self._packed = PackedHistory.of(reader.builder.feed, reader.notes)
        # A subagent's file may be waiting for its call, which only a reader knows.
        is_unsure = reader.failed or (reader.is_transcript and self._is_running)
        if self.signature and not is_unsure and os.path.isabs(self.path):
            from traceviz.index.reading import encode

            stamp = Stamp(self.issue_id, self.path, self.signature, self._subagents_read)
            blocks = {DIGEST: encode(digest), FEEDS: encode(self._packed)}
            indexing.save_soon(Reading(stamp, blocks))

    def release_reader(self) -> None:
        self.save()
        self.reader = None
