"""An export's first pass, which collects the secrets and user names that a run gives away."""

import os
from collections.abc import Sequence
from contextlib import suppress

from traceviz.agents.trace.agent import TraceFormat
from traceviz.errors import SourceError
from traceviz.export.job import Job
from traceviz.export.options import Progress, no_progress
from traceviz.export.scrubber import Scrubber
from traceviz.export.streamed_text import StreamIndex, slots_of
from traceviz.export.trace_lines import lines_of, record_of
from traceviz.model.events import Event
from traceviz.run import Run
from traceviz.sources.source import Source, open_source
from traceviz.timeline.keep import Keep

Spans = list[tuple[int, int]]

_STEP = "Looking for secrets"
# A longer line nearly always has a keyword, so looking for one first would only read it twice.
_SHORT_LINE_BYTES = 700


def collect_secrets(
    run: Run, original: Run, scrubber: Scrubber, progress: Progress, search: Job[Spans] | None
) -> None:
    """Show the scrubber every line of a trace, and of the transcript that it was made from.

    A transcript's bookkeeping is not exported, but can give away a secret, as a `.env` does.
    `search` may have found the transcript's `revealing_lines`, and then only those are read.
    """
    scrubber.calls.finish()
    _scan(run.source, run.tail.position, run.timeline.rows.all, scrubber, progress)
    if original is run:
        return
    source, size = original.source, original.tail.position
    spans = None
    if search and search.size == size:  # Otherwise it grew meanwhile.
        spans = search.result(lambda: progress(_STEP, 1))
    if spans is None:
        _scan(source, size, (), scrubber, progress)
    for span in spans or ():
        _learn_line(source.store.read(*span), scrubber)
    _scan_subagents(original, scrubber, progress)


def revealing_lines(transcript: Source) -> Spans:
    """Return the lines that tell a scrubber something which the lines before them did not."""
    scrubber, spans = Scrubber(), []
    size = os.fstat(transcript.store.fileno()).st_size
    for position, line in lines_of(transcript, size, _STEP, no_progress):
        known = scrubber.texts.learned_count
        _learn_line(line, scrubber)
        if scrubber.texts.learned_count != known:
            spans.append((position, position + len(line)))
    return spans


def learn_run(source: Source, scrubber: Scrubber) -> None:
    """Read a run as its files are, and show the scrubber all of it."""
    # Only a trace has texts that are streamed over several lines, which its events tell.
    is_trace = Run.peek(source).format == TraceFormat.name
    run = Run.open(
        source, Keep.EVENTS if is_trace else Keep.SUMMARY, listener=scrubber.calls.listen
    )
    scrubber.calls.finish()
    rows = run.timeline.rows.all if is_trace else ()
    _scan(run.source, run.tail.position, rows, scrubber, no_progress)
    _scan_subagents(run, scrubber, no_progress)


def _scan_subagents(run: Run, scrubber: Scrubber, progress: Progress) -> None:
    for path in run.paths[1:]:
        with suppress(SourceError):  # Reading has reported it, and none of it is exported.
            source = open_source(path)
            _scan(source, os.fstat(source.store.fileno()).st_size, (), scrubber, progress)


def _scan(
    source: Source, size: int, rows: Sequence[Event], scrubber: Scrubber, progress: Progress
) -> None:
    streams = StreamIndex(rows)
    for position, line in lines_of(source, size, _STEP, progress):
        stream = streams.at(position)
        if stream and position == stream.spans[0][0]:
            scrubber.learn(stream.separator.join(stream.pieces(source)))
        _learn_line(line, scrubber, is_streamed=stream is not None)


def _learn_line(line: bytes, scrubber: Scrubber, *, is_streamed: bool = False) -> None:
    is_worth_asking = len(line) <= _SHORT_LINE_BYTES and b"\\u" not in line and b"\\/" not in line
    if is_worth_asking and not scrubber.texts.may_reveal(line):
        return
    if record := record_of(line):
        # A piece alone can look like a secret that the whole is not.
        for holder, key in slots_of(record) if is_streamed else ():
            holder[key] = ""
        with suppress(RecursionError):
            scrubber.learn(record)
