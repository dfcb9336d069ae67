"""Updates written out as a new trace: a transcript's, a slice's or a shape's."""

from collections.abc import Callable, Iterable, Iterator

from traceviz.agents.trace.agent import TraceFormat
from traceviz.agents.trace.decoder import TraceDecoder
from traceviz.agents.trace.encoder import by_source_line, lines_of
from traceviz.capture.envelope import dropped_update
from traceviz.capture.lines import UnwritableUpdate, encode_line
from traceviz.export.options import Progress
from traceviz.export.temp_trace import TempTrace, batches_of
from traceviz.model.stats import Stats
from traceviz.model.updates import Unreadable, Update
from traceviz.run import Run
from traceviz.sources.source import Source
from traceviz.timeline.keep import Keep

# Gives the updates to write in place of one. At the end it gets None.
Edit = Callable[[Update | None], Iterable[Update]]


class _Restatement(TempTrace):
    def __init__(self, named_after: Stats) -> None:
        super().__init__()
        self._names = named_after.issue_id, named_after.identifier

    def add(self, updates: Iterable[Update]) -> None:
        for _, own in by_source_line(updates):
            for line in lines_of(own, "m"):
                try:
                    encoded = encode_line(*self._names, line, None)
                except UnwritableUpdate:
                    lost = dropped_update(1) | {"timestamp": line["timestamp"]}
                    encoded = encode_line(*self._names, lost, None)
                self.write(encoded + b"\n")


def as_trace(source: Source, progress: Progress) -> tuple[Run, Run]:
    """The source as it was read, and as one trace: itself, or a transcript with its subagents."""

    def reading(done: float) -> None:
        progress("Reading", done)

    if (beginning := Run.peek(source)).format == TraceFormat.name:
        trace = Run.open(source, progress=reading)
        return trace, trace
    copy = _Restatement(beginning)
    transcript = Run.open(source, Keep.SUMMARY, listener=copy.add, progress=reading)
    return transcript, copy.read(transcript.stale, progress)


def restated(trace: Run, edit: Edit, step: str, progress: Progress) -> Run:
    copy = _Restatement(trace.stats())
    for updates in _updates_of(trace, step, progress):
        copy.add(edited for update in updates for edited in edit(update))
    copy.add(edit(None))
    return copy.read(trace.stale, progress)


def _updates_of(trace: Run, step: str, progress: Progress) -> Iterator[list[Update]]:
    decoder = TraceDecoder()
    for lines, position, _ in batches_of(trace.source, trace.tail.position, step, progress):
        yield [each for each in decoder.decode(lines, position) if type(each) is not Unreadable]
