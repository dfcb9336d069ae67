"""Reading a whole trace once: `read_trace`, and the commands that ask about a trace."""

import os
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Self, overload

from traceviz.errors import SourceError
from traceviz.formats.updates import Update
from traceviz.splitting import BATCH_BYTES
from traceviz.text import mend, plural
from traceviz.timeline.events import Event
from traceviz.timeline.keep import Keep
from traceviz.timeline.liveness import is_stale
from traceviz.timeline.parser import NotATrace, Parser
from traceviz.timeline.records import Record, to_records
from traceviz.timeline.stats import Stats, full_stats, summarize
from traceviz.transcripts.family import Family
from traceviz.watch.signature import Replaced
from traceviz.watch.source import ByteStore, Source, open_source

if TYPE_CHECKING:
    from traceviz.analysis.report import Diagnosis

_PROBLEMS_TOLD = 10
_FINGERPRINT_BYTES = 256


class Fingerprint:
    """Both ends of an open file. An append leaves them; rotation by truncating does not."""

    def __init__(self, store: ByteStore) -> None:
        self._store = store
        self._size = os.fstat(store.fileno()).st_size
        self._taken = self._ends()

    def holds(self) -> bool:
        return self._ends() == self._taken

    def _ends(self) -> tuple[bytes, bytes]:
        size, length = self._size, min(self._size, _FINGERPRINT_BYTES)
        return self._store.read(0, length), self._store.read(size - length, size)


def _feed(
    parser: Parser,
    source: Source,
    progress: Callable[[float], None] = lambda _: None,
    *,
    only_start: bool = False,
) -> int:
    """Gives how many bytes were read."""
    position, stream = 0, parser.stream
    size = os.fstat(source.store.fileno()).st_size
    while not stream.hopeless and (data := source.store.read(position, position + BATCH_BYTES)):
        parser.feed(data)
        position += len(data)
        if only_start and not stream.refusal:
            return position
        progress(position / max(size, position))
    try:
        parser.finish()
    except NotATrace as error:
        raise NotATrace(f"{source.name}: {source.damage or error}") from None
    return position


def _issue_id(parser: Parser, source: Source) -> str:
    return mend(parser.timeline.info.issue_id or source.fallback_id)


def beginning_of(source: Source) -> Stats:
    """What the first lines say, such as the format and id. Raises `NotATrace` if it is none."""
    parser = Parser(Keep.SUMMARY)
    _feed(parser, source, only_start=True)
    return summarize(parser, _issue_id(parser, source), stale=False)


def identify(source: Source) -> str:
    return beginning_of(source).issue_id


class Reading:
    """A source, parsed to its end, with every file of its subagents."""

    def __init__(
        self,
        source: Source,
        keep: Keep = Keep.EVENTS,
        listener: Callable[[list[Update]], None] | None = None,
        progress: Callable[[float], None] = lambda _: None,
    ) -> None:
        self.source = source
        self.parser = parser = Parser(keep, listener)
        family = Family(source.place, parser)
        family.look()
        self._fingerprint = Fingerprint(source.store)
        # Of the source's own file, as far as it was read.
        self.size = _feed(parser, source, progress)
        self.check_unchanged()
        try:
            family.feed_all(live=False)
        except Replaced:
            raise SourceError(f"{source.name}: a subagent's file was replaced meanwhile") from None
        self.bodies = family.bodies(source.store)
        self.paths = [source.name, *(member.file.path for member in family.members)]
        timeline = parser.timeline
        modified_at = datetime.fromtimestamp(os.fstat(source.store.fileno()).st_mtime, UTC)
        self.stale = is_stale(
            timeline, datetime.now(UTC), None if timeline.is_timed else modified_at
        )
        self.issue_id = _issue_id(parser, source)

    def check_unchanged(self) -> None:
        """Whoever has read the file again must ask, or may be passing on another file's bytes."""
        if not self._fingerprint.holds():
            raise SourceError(f"{self.source.name}: it was rewritten while being read; try again")

    def stats(self) -> Stats:
        return full_stats(self.parser, self.issue_id, stale=self.stale)

    def diagnosis(self) -> "Diagnosis":
        from traceviz.analysis.analysis import Analysis  # Only some commands need it.

        analysis = Analysis(self.parser.timeline)
        analysis.digest(analysis.collect(), self.bodies)
        self.check_unchanged()
        return analysis.diagnosis(None if self.stale else datetime.now(UTC))

    def records(self, events: Sequence[Event]) -> Iterator[Record]:
        for batch in to_records(events, self.bodies, stale=self.stale):
            self.check_unchanged()
            yield from batch

    def warnings(self) -> list[str]:
        export = self.parser.timeline.info.export
        return losses(self.parser, self.source.damage) + (export.omissions() if export else [])


def losses(parser: Parser, damage: str | None = None) -> list[str]:
    """What could not be read, a sentence for each."""
    told = [f"skipped {problem}" for problem in parser.problems[:_PROBLEMS_TOLD]]
    if parser.unreadable_count > len(told):
        told.append(f"skipped {plural(parser.unreadable_count, 'unreadable line')} in all")
    return [*told, damage] if damage else told


class Events(Sequence[Record]):
    """The top-level events. Each is read from the file when asked for, so any size fits."""

    def __init__(self, reading: Reading) -> None:
        self._records = reading.records
        self._events = reading.parser.timeline.rows.top_level

    def __len__(self) -> int:
        return len(self._events)

    def __iter__(self) -> Iterator[Record]:
        return self._records(self._events)

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> list[Record]: ...
    def __getitem__(self, index: int | slice) -> Record | list[Record]:
        if isinstance(index, slice):
            return list(self._records(self._events[index]))
        return next(self._records([self._events[index]]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


class Trace:
    """A trace as it was when read. Its file stays open until it is closed or collected."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self.events = Events(reading)
        self.warnings = reading.warnings()

    @cached_property
    def stats(self) -> Stats:
        return self._reading.stats()

    def close(self) -> None:
        self._reading.source.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def read_trace(path: str | os.PathLike[str]) -> Trace:
    """Read a trace file, an issue's folder, or a `.gz`, `.zst` or `.zip` file.

    Raises `TracevizError`, naming the cause, if it is missing or no line of it can be read.
    """
    return Trace(Reading(open_source(path)))
