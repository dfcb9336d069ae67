"""Writes a transcript, or a trace's edited updates, as a new temporary trace."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial

from traceviz.agents.trace.agent import TraceFormat
from traceviz.agents.trace.decoder import TraceDecoder
from traceviz.agents.trace.encoder import VersionNumbers, by_source_line, lines_of
from traceviz.capture.envelope import dropped_update
from traceviz.capture.lines import UnwritableUpdate, encode_line
from traceviz.export.options import Progress
from traceviz.export.trace_lines import batches_of
from traceviz.model.stats import Stats
from traceviz.model.updates import Unreadable, Update
from traceviz.run import Run
from traceviz.sources.scratch import Scratch
from traceviz.sources.source import ByteStore, Source
from traceviz.splitting import BATCH_BYTES
from traceviz.timeline.keep import Keep
from traceviz.timeline.parser import Listener

# Takes all of a trace's updates, and gives those to write in their place.
Edit = Callable[[Iterable[Update]], Iterable[Update]]


class TempTrace(Scratch):
    """A private temporary trace, which is written once and then opened as a run."""

    @cached_property
    def _versions(self) -> VersionNumbers:
        return VersionNumbers()

    def write_updates(self, named_after: Stats, updates: Iterable[Update]) -> None:
        names = named_after.issue_id, named_after.identifier
        pending = bytearray()
        for _, own in by_source_line(updates):
            for line in lines_of(self._versions.put_in(own), "m"):
                try:
                    encoded = encode_line(*names, line, None)
                except UnwritableUpdate:
                    lost = dropped_update(1) | {"timestamp": line["timestamp"]}
                    encoded = encode_line(*names, lost, None)
                pending += encoded + b"\n"
            if len(pending) >= BATCH_BYTES:
                self.write(bytes(pending))
                pending.clear()
        self.write(bytes(pending))

    def finish(self) -> Source:
        self.flush()
        return Source("-", ByteStore(self.file), None, None)

    def open(self, stale: bool, progress: Progress, *, diagnose: bool = False) -> Run:
        return open_trace(self.finish(), stale, progress, diagnose=diagnose)


def open_trace(
    source: Source,
    stale: bool,
    progress: Progress,
    *,
    diagnose: bool = False,
    listener: Listener | None = None,
) -> Run:
    """Read a temporary trace. `stale` is the original's, since with no times only that can tell."""
    reading = partial(progress, "Reading")
    run = Run.open(source, listener=listener, diagnose=diagnose, progress=reading)
    run.stale = stale
    return run


def open_as_trace(
    source: Source, beginning: Stats, progress: Progress, listener: Listener | None = None
) -> tuple[Run, Run]:
    """Return the source's own run, and that run as a single trace. For a trace, both are one."""
    reading = partial(progress, "Reading")
    if beginning.format == TraceFormat.name:
        run = Run.open(source, listener=listener, progress=reading)
        return run, run
    temp = TempTrace()

    def copy(updates: list[Update]) -> None:
        temp.write_updates(beginning, updates)
        if listener:
            listener(updates)

    run = Run.open(source, Keep.SUMMARY, listener=copy, progress=reading)
    return run, temp.open(run.stale, progress)


def rewrite_trace(run: Run, edit: Edit, step: str, progress: Progress) -> Run:
    """Pass a trace's updates through `edit`, and open the result as a new trace."""
    temp, decoder = TempTrace(), TraceDecoder()
    batches = batches_of(run.source, run.tail.position, step, progress)
    updates = (each for lines, position, _ in batches for each in decoder.decode(lines, position))
    temp.write_updates(run.stats(), edit(each for each in updates if type(each) is not Unreadable))
    return temp.open(run.stale, progress)
