"""Reads a trace's raw lines, for the passes that an export makes over them."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from traceviz.agents.joined_lines import split_records
from traceviz.agents.json_lines import Skipped
from traceviz.agents.trace.wire import read_lines
from traceviz.capture.codec import decode_json
from traceviz.export.options import Progress
from traceviz.sources.source import Source
from traceviz.splitting import BATCH_BYTES, Batch, LineSplitter

_check_json = msgspec.json.Decoder(msgspec.Raw).decode


def batches_of(source: Source, size: int, step: str, progress: Progress) -> Iterator[Batch]:
    """Yield the lines of the first `size` bytes in batches, so none appended since is read."""
    lines = LineSplitter()
    for start in range(0, size, BATCH_BYTES):
        progress(step, start / size)
        yield from lines.feed(source.store.read(start, min(start + BATCH_BYTES, size)))
    yield lines.take_tail()


def lines_of(
    source: Source, size: int, step: str, progress: Progress
) -> Iterator[tuple[int, bytes]]:
    """Yield each line with its position. One that holds several records is given in pieces."""
    for lines, position, _ in batches_of(source, size, step, progress):
        for line in lines:
            for piece in [line] if _is_json(line) else split_records(line):
                yield position, piece
                position += len(piece)


def _is_json(line: bytes) -> bool:
    try:
        _check_json(line)
    except (ValueError, RecursionError):
        return False
    return True


def record_of(line: bytes) -> dict[str, Any] | None:
    """Parse a line, or return None if a reader would skip it as no JSON object."""
    try:
        record = decode_json(line)
    except RecursionError:
        return None
    except ValueError:
        # A reader passes over a byte order mark, and over bad bytes in a field that it ignores.
        if type(next(read_lines([line]))[1]) is Skipped:
            return None
        record = json.loads(line.decode("utf-8-sig", "replace"))
    return record if type(record) is dict else None
