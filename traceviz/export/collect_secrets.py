"""An export's first pass, which collects the secrets and user names that a run gives away."""

import os
from collections.abc import Sequence
from contextlib import suppress

from traceviz.errors import SourceError
from traceviz.export.options import Progress, no_progress
from traceviz.export.scrubber import Scrubber
from traceviz.export.streamed_text import StreamIndex, slots_of
from traceviz.export.trace_lines import lines_of, record_of
from traceviz.model.events import Event
from traceviz.run import Run
from traceviz.sources.source import Source, open_source


def collect_secrets(run: Run, original: Run, scrubber: Scrubber, progress: Progress) -> None:
    """Show the scrubber every line of a trace, and of the transcript that it was made from.

    A transcript's bookkeeping is not exported, but can give away a secret, as a `.env` does.
    """
    scrubber.calls.finish()
    _scan(run.source, run.tail.position, run.timeline.rows.all, scrubber, progress)
    if original is run:
        return
    _scan(original.source, original.tail.position, (), scrubber, progress)
    _scan_subagents(original, scrubber, progress)


def learn_run(source: Source, scrubber: Scrubber) -> None:
    """Read a run as its files are, and show the scrubber all of it."""
    run = Run.open(source, listener=scrubber.calls.listen)
    scrubber.calls.finish()
    rows = () if run.parser.reads_transcript else run.timeline.rows.all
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
    for position, line in lines_of(source, size, "Looking for secrets", progress):
        stream = streams.at(position)
        if stream and position == stream.spans[0][0]:
            scrubber.learn(stream.separator.join(stream.pieces(source)))
        has_escapes = b"\\u" in line or b"\\/" in line
        if not (has_escapes or scrubber.texts.may_reveal(line)):
            continue
        if (record := record_of(line)) is not None:
            # A piece alone can look like a secret that the whole is not.
            for holder, key in slots_of(record) if stream else ():
                holder[key] = ""
            with suppress(RecursionError):
                scrubber.learn(record)
