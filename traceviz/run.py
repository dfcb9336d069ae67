"""`Run`, the one way to open a run: for a command, a page, an import or an export."""

import os
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from traceviz.agents.trace.provenance import omissions
from traceviz.errors import SourceError
from traceviz.limits import MIB
from traceviz.model.changes import FileChange
from traceviz.model.events import Event
from traceviz.model.stats import Stats
from traceviz.model.updates import Info
from traceviz.sources.signature import Replaced
from traceviz.sources.source import Source, fallback_id, open_source
from traceviz.sources.subagent_files import SubagentFile, SubagentFiles
from traceviz.sources.tail import SourceTail, Tail
from traceviz.text import mend, plural
from traceviz.timeline.bodies import Bodies
from traceviz.timeline.keep import Keep
from traceviz.timeline.liveness import is_stale
from traceviz.timeline.parser import FILE_SPAN, Listener, NotATrace, Parser
from traceviz.timeline.records import Record, to_records
from traceviz.timeline.stats import full_stats, summarize

if TYPE_CHECKING:
    from traceviz.analysis.analysis import Analysis
    from traceviz.model.diagnosis import Diagnosis

# Work that blocks on the disk and leaves the timeline alone, so that any thread can do it.
Step = Callable[[], object]

_PROBLEMS_TOLD = 10
# A subagent's file can appear a moment before its call is written to the parent's.
_CALL_LAGS = timedelta(seconds=10)
# While a run is being read, its analysis stays this far behind, so that late news is in.
_ANALYSIS_LAG_BYTES = 2 * MIB
# Each step of it looks at every open call, so with thousands the steps must be longer.
_OPEN_CALLS_PER_STRIDE = 1000


class Run:
    """A trace, or an agent's session with its subagents, as far as it has been read.

    `Run.open` reads one to its end. To follow one that grows, call `read` again and again, or
    carry out `steps` elsewhere. With `diagnose`, the analysis keeps up with the reading, and no
    line is decoded twice for it. `listener` is shown every update.
    """

    def __init__(
        self,
        tail: Tail,
        keep: Keep = Keep.EVENTS,
        *,
        issue_id: str | None = None,
        listener: Listener | None = None,
        diagnose: bool = False,
        subagents: bool = True,
    ) -> None:
        self.tail = tail
        self.parser = Parser(keep, listener)
        self.timeline = self.parser.timeline
        has_place = subagents and tail.name != "-"
        self.subagent_files = SubagentFiles(Path(tail.name) if has_place else None)
        # Whether it was abandoned, as last judged; and when it was last seen to grow.
        self.stale = False
        self.written_at: datetime | None = None
        self._issue_id = issue_id
        self._is_final = False
        self._analysed_to = 0
        self._diagnoses = diagnose and bool(self.analysis)

    @classmethod
    def open(
        cls,
        source: Source | str | os.PathLike[str],
        keep: Keep = Keep.EVENTS,
        *,
        listener: Listener | None = None,
        diagnose: bool = False,
        progress: Callable[[float], None] = lambda _: None,
    ) -> Self:
        """Read a run to its end. Raises `TracevizError` if no line of it can be read."""
        tail = SourceTail(source if isinstance(source, Source) else open_source(source))
        run = cls(tail, keep, listener=listener, diagnose=diagnose)
        try:
            run.read(final=True, on_piece=lambda: progress(run.progress))
        except Replaced:
            run.check_unchanged()
            raise SourceError(f"{tail.name}: a subagent's file was replaced meanwhile") from None
        run.check_unchanged()
        run.stale = run.is_stale_now()
        return run

    @classmethod
    def peek(cls, source: Source, at_least: int = 0) -> Stats:
        """Return what a run's first bytes say, such as its format and id. Raises as `open` does."""
        run = cls(SourceTail(source), Keep.SUMMARY, subagents=False)
        for step in run.steps(final=True):
            if run.position > at_least and not run.parser.stream.refusal:
                break
            step()
        return run.summary()

    # Reading.

    def read(
        self,
        *,
        final: bool = False,
        wait_for_calls: bool = False,
        on_piece: Callable[[], None] = lambda: None,
    ) -> None:
        """Read whatever is new. Raises `Replaced` if a file no longer holds what was read."""
        for step in self.steps(final=final, wait_for_calls=wait_for_calls):
            step()
            self.parser.take_changed()
            if self._diagnoses and (before := self.analysis_due()):
                self.analysis.digest(self.analysis.collect(before), self.bodies)
            if self.position:
                on_piece()

    def steps(self, *, final: bool = False, wait_for_calls: bool = False) -> Iterator[Step]:
        """Yield the disk work that reading on takes, and parse what each step has fetched.

        The caller may stop before any step, and ask again later. Unless the reading is `final`,
        half a line at the end waits for its rest. With `wait_for_calls`, a subagent's file waits
        for the call that started it, while that may yet come.
        """
        self._is_final, parser, known_ids = final, self.parser, None
        shared, pieces = parser.stream.shared, list[bytes]()
        # Files are looked for first, since the session's own may hold copies of a subagent's
        # work, which count only if it has no file; and again if the session has a new id.
        while known_ids != shared.ids:
            known_ids = set(shared.ids)
            if parser.agent is None or parser.agent.writes_transcripts:
                yield partial(self.subagent_files.scan, known_ids)
                shared.with_files.update(file.head.id for file in self.subagent_files)
                if head := self.subagent_files.session_head:
                    shared.is_subagent = head.parent_id is not None
            while not parser.stream.hopeless:
                yield lambda: pieces.append(self.tail.read_next())
                parser.stream.feed(pieces.pop())
                if self.tail.position >= self.tail.size:
                    break
            parser.stream.settle()
        if final:
            self._finish()
        self._take_outside_facts()
        may_wait = wait_for_calls and not self.is_stale_now()
        while file := self._next_subagent_file(may_wait):
            yield lambda: pieces.append(file.read_next())
            self._feed_subagent(file, pieces.pop())

    def _finish(self) -> None:
        try:
            self.parser.finish()
        except NotATrace as error:
            raise NotATrace(f"{self.tail.name}: {self.tail.damage or error}") from None

    def _take_outside_facts(self) -> None:
        """A title kept outside wins, as that is where it is renamed. A project only fills a gap."""
        facts, info = self.subagent_files.outside_facts, self.timeline.info
        title = None if facts.get("title") == info.title else facts.get("title")
        project = None if info.project else facts.get("project")
        if (title or project) and self.parser.reads_transcript:
            at = 0, 0, self.timeline.last_at, self.parser.stream.shared.session
            self.parser.apply([Info(*at, title=title, project=project)])

    def _next_subagent_file(self, may_wait: bool) -> SubagentFile | None:
        """Return a file that has more to feed, and a place in the timeline."""
        parser, unplaced = self.parser, []
        for file in self.subagent_files if parser.reads_transcript else ():
            if not parser.nest(file.number, file.name, file.head, file.call_id, sure=may_wait):
                unplaced.append(file)
            elif file.has_unread_bytes:
                return file
        for file in unplaced:
            if not (may_wait and self._may_get_a_call(file)):
                parser.set_aside(file.number, file.name, file.head)
                return file
        return None

    def _may_get_a_call(self, file: SubagentFile) -> bool:
        began = file.head.time
        is_new = began is not None and abs(datetime.now(UTC) - began) < _CALL_LAGS
        has_open_spawn = bool(self.parser.stream.shared.spawns.open_calls)
        return is_new or has_open_spawn or not self.timeline.turns.count

    def _feed_subagent(self, file: SubagentFile, data: bytes) -> None:
        stream = self.parser.subagent_streams[file.number]
        stream.feed(data)
        if not file.has_unread_bytes:
            (stream.finish if self._is_final else stream.settle)()
            if error := file.error or (stream.hopeless and stream.refusal):
                self.parser.report(stream.unfinished_line or 1, error, file.name)

    def check_unchanged(self) -> None:
        """Raise if a finished run's file was rewritten. Whoever has read it again must ask."""
        if self._is_final and not self.tail.is_intact():
            raise SourceError(f"{self.tail.name}: it was rewritten while being read; try again")

    # Its files.

    @property
    def source(self) -> Source:
        return self.tail.source()

    @property
    def paths(self) -> list[str]:
        return [self.tail.name, *(file.path for file in self.subagent_files)]

    @property
    def size(self) -> int:
        return self.tail.size + sum(file.size for file in self.subagent_files)

    @property
    def position(self) -> int:
        return self.tail.position + sum(file.tail.position for file in self.subagent_files)

    @property
    def progress(self) -> float:
        return self.position / (self.size or 1)

    @property
    def modified_ms(self) -> int:
        signatures = [self.tail.signature, *(file.signature for file in self.subagent_files)]
        return max((each.modified_ns for each in signatures if each), default=0) // 1_000_000

    @property
    def sign_of_life(self) -> datetime | None:
        """When it was last seen to grow, or its file's time if its lines have none."""
        if self.written_at is None and not self.timeline.is_timed:
            return datetime.fromtimestamp(self.modified_ms / 1000, UTC)
        return self.written_at

    def is_stale_now(self) -> bool:
        return is_stale(self.timeline, datetime.now(UTC), self.sign_of_life)

    @property
    def is_cut_off(self) -> bool:
        """Whether its own file ends in the middle of a line, or of its compressed data."""
        return bool(self.tail.damage) or self.parser.stream.ends_in_half_a_line

    def losses(self) -> list[str]:
        """Return a sentence for each thing that could not be read."""
        told = [f"skipped {problem}" for problem in self.parser.problems[:_PROBLEMS_TOLD]]
        if self.parser.unreadable_count > len(told):
            told.append(f"skipped {plural(self.parser.unreadable_count, 'unreadable line')} in all")
        return [*told, *filter(None, [self.timeline.info.missing_files, self.tail.damage])]

    def warnings(self) -> list[str]:
        """Return the losses, and what an export says that it left out."""
        export = self.timeline.info.export
        return self.losses() + (omissions(export) if export else [])

    # What it holds.

    @property
    def issue_id(self) -> str:
        return self._issue_id or mend(self.timeline.info.issue_id or fallback_id(self.tail.name))

    @property
    def events(self) -> list[Event]:
        """The top-level events. A subagent's are the `children` of its call."""
        return self.timeline.rows.top_level

    @property
    def changes(self) -> list[FileChange]:
        return self.timeline.changes.made()

    @property
    def bodies(self) -> Bodies:
        """Reads events' full content, from the run's own file and its subagents' alike."""
        own, others = self.tail, self.subagent_files

        def read(start: int, stop: int) -> bytes:
            number, offset = divmod(start, FILE_SPAN)
            return (others[number - 1].tail if number else own).read(offset, offset + stop - start)

        assert self.parser.agent is not None, "a run with no readable line has no bodies"
        return Bodies(read, self.parser.agent.decoder)

    def summary(self) -> Stats:
        """Return the stats without the tool breakdown, at a cost that does not grow."""
        return self._stats_by(summarize)

    def stats(self) -> Stats:
        return self._stats_by(full_stats)

    def _stats_by(self, count: Callable[..., Stats]) -> Stats:
        """A whole store goes by its own name, not by that of its last session."""
        stats = count(self.parser, self.issue_id, stale=self.stale, now=datetime.now(UTC))
        if isinstance(self.tail, SourceTail) and (sessions := self.source.stored_sessions) > 1:
            stats.issue_id = stats.identifier = mend(os.path.basename(self.tail.name))
            stats.title, stats.forked_from, stats.resume_command = (
                f"{sessions:,} sessions",
                None,
                None,
            )
        return stats

    def records(self, events: Sequence[Event]) -> Iterator[Record]:
        """Yield the events in their public form, with their content."""
        for batch in to_records(events, self.bodies, stale=self.stale):
            self.check_unchanged()
            yield from batch

    @cached_property
    def analysis(self) -> "Analysis":
        from traceviz.analysis.analysis import Analysis  # Only some commands need it.

        return Analysis(self.timeline)

    def analysis_due(self) -> int | None:
        """Every few megabytes, return the position up to which the analysis should go on.

        The rules need a subagent's work in its place, so a run with such files waits for its end.
        """
        settled = self.tail.position - _ANALYSIS_LAG_BYTES
        stride = _ANALYSIS_LAG_BYTES // 2 * (1 + self.analysis.backlog // _OPEN_CALLS_PER_STRIDE)
        if self.subagent_files or not self.parser.agent or settled - self._analysed_to < stride:
            return None
        self._analysed_to = settled
        return settled

    def diagnosis(self) -> "Diagnosis":
        """Return findings and scores. Costs time in the events added since the last call."""
        if events := self.analysis.collect():
            self.analysis.digest(events, self.bodies)
            self.check_unchanged()
        return self.analysis.diagnosis(None if self.stale else datetime.now(UTC))
