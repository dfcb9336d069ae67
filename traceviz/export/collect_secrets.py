"""The first pass: the secrets and user names that a run gives away, wherever it does."""

import os
from contextlib import suppress

from traceviz.errors import SourceError
from traceviz.export.options import Progress
from traceviz.export.scrubber import Scrubber
from traceviz.export.streamed_text import Streams, slots_of
from traceviz.export.temp_trace import lines_of, record_of
from traceviz.run import Run
from traceviz.sources.source import Source, open_source

_STEP = "Looking for secrets"


def learn_from_trace(trace: Run, scrubber: Scrubber, progress: Progress) -> None:
    _learn(trace.source, trace.tail.position, Streams(trace.timeline.rows.all), scrubber, progress)


def learn_from_transcript(transcript: Run, scrubber: Scrubber, progress: Progress) -> None:
    """Its bookkeeping is not exported, but can tell a secret that is: an attached `.env` does."""
    _learn(transcript.source, transcript.tail.position, Streams(()), scrubber, progress)
    for path in transcript.paths[1:]:
        with suppress(SourceError):  # Reading has reported it, and none of it is exported.
            source = open_source(path)
            _learn(source, os.fstat(source.store.fileno()).st_size, Streams(()), scrubber, progress)


def _learn(
    source: Source, size: int, streams: Streams, scrubber: Scrubber, progress: Progress
) -> None:
    for position, line in lines_of(source, size, _STEP, progress):
        stream = streams.at(position)
        if stream and position == stream.spans[0][0]:
            scrubber.learn(stream.joint.join(stream.pieces(source)))
        has_escapes = b"\\u" in line or b"\\/" in line
        if not (has_escapes or scrubber.texts.may_teach(line)):
            continue
        if (record := record_of(line)) is not None:
            # A piece alone can look like a secret that the whole is not.
            for holder, key in slots_of(record) if stream else ():
                holder[key] = ""
            with suppress(RecursionError):
                scrubber.learn(record)
