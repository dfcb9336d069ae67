"""Redacts a trace line by line. Every line keeps its place, so every event keeps its id."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from traceviz.capture.codec import encode_json
from traceviz.export.options import Progress
from traceviz.export.scrubber import Cleaned, Scrubber
from traceviz.export.streamed_text import Stream, StreamIndex, slots_of
from traceviz.export.text_scrubber import Removal
from traceviz.export.trace_lines import lines_of, record_of
from traceviz.redaction.review import Review
from traceviz.run import Run
from traceviz.timeline.redacted_edits import EditKeeper


def redacted_lines(
    run: Run,
    scrubber: Scrubber | None,
    tell: Callable[[int, Removal], None],
    progress: Progress,
    review: Review | None = None,
) -> Iterator[bytes]:
    """Yield the trace's lines as compact JSON, redacted unless there is no `scrubber`.

    `tell` gets each thing that is removed, with the position of its line. `review` reads
    what is left.
    """
    streams = StreamIndex(run.timeline.rows.all if scrubber else ())
    # The cleaned pieces that are still to be written, for each stream that has begun.
    waiting: dict[Stream, deque[str]] = {}
    edits = EditKeeper()
    step = "Redacting" if scrubber else "Copying"
    for position, line in lines_of(run.source, run.tail.position, step, progress):
        if (record := record_of(line)) is None:
            continue
        if isinstance(record.get("traceviz"), dict):
            record["traceviz"].pop("export", None)
        with suppress(RecursionError):  # A reader refuses a line that is nested so deep.
            slots = []
            if scrubber:
                scrubber.tell = partial(tell, position)
            if scrubber and (stream := streams.at(position)):
                slots = slots_of(record)
                if stream not in waiting:
                    waiting[stream] = _cleaned_pieces(run, stream, scrubber)
                    if review and len(waiting[stream]) > 1 and not stream.separator:
                        review.read_pieces(waiting[stream], position)
                for holder, key in slots:
                    holder[key] = waiting[stream].popleft()
                if position + len(line) == stream.spans[-1][1]:
                    del waiting[stream]
            encoded = encode_json(record)
            if scrubber and scrubber.texts.may_change(encoded):
                for holder, key in slots:
                    holder[key] = Cleaned(holder[key])
                encoded = encode_json(edits.mended(record, scrubber.clean(record)))
            if scrubber and review:
                review.read(encoded, position)
            yield encoded


def _cleaned_pieces(run: Run, stream: Stream, scrubber: Scrubber) -> deque[str]:
    pieces = [piece + stream.separator for piece in stream.pieces(run.source)]
    return deque(piece.removesuffix(stream.separator) for piece in scrubber.clean_pieces(pieces))
