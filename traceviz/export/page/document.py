"""Writes the exported page: a frame, the packed viewer, the trace's blocks, reports and an index.

Whatever comes from the trace is written as base64, so no text of it can end its element.
"""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any, BinaryIO, NamedTuple

import msgspec

from traceviz.export.job import Job
from traceviz.export.options import Progress, no_progress
from traceviz.export.page.blocks import write_blocks
from traceviz.export.page.packing import Packer, script
from traceviz.export.page.viewer import frame, packed_viewer
from traceviz.export.to_trace import open_trace
from traceviz.model.times import epoch_ms
from traceviz.render import excerpts
from traceviz.render.highlighting import colouring_at_most
from traceviz.render.page_data import ChartSamples, about_trace, page_diagnosis, row_metadata
from traceviz.render.reports import all_parts
from traceviz.run import Run
from traceviz.sources.source import Source
from traceviz.text import mend_all

# Highlighting is the slowest step by far: this much takes most of a second.
MAX_COLOURED_CHARS = 250_000


class Overview(NamedTuple):
    """What a page says of the run as a whole: its reports' elements, and most of its index."""

    parts: list[bytes]
    index_fields: dict[str, bytes]


def write_page(run: Run, out: BinaryIO, progress: Progress) -> None:
    """Write the page for a run that is one trace file. One block is in memory at a time."""
    _write(run, out, progress, lambda: _overview(run))


def write_page_in_parallel(source: Source, stale: bool, out: BinaryIO, progress: Progress) -> None:
    """Write the page for a trace. If it is large, a second process works out the overview."""
    with Job(partial(_read_overview, stale), source) as job:
        run = open_trace(source, stale, progress, diagnose=not job.is_started)
        waiting = partial(progress, "Writing the page", 1)
        _write(run, out, progress, lambda: job.result(waiting) or _overview(run))


def _write(run: Run, out: BinaryIO, progress: Progress, overview: Callable[[], Overview]) -> None:
    start, end = frame(run.timeline.info.export)
    out.write(start)
    out.write(script("viewer", packed_viewer()))
    with colouring_at_most(MAX_COLOURED_CHARS):
        ends, block_of_row = write_blocks(run, Packer("block", out.write).add, progress)
    parts, encoded = overview()
    for part in parts:
        out.write(part)
    index = {key: msgspec.Raw(value) for key, value in encoded.items()}
    places = {"blockEnds": ends, "blockOfRow": block_of_row}
    out.write(script("index", msgspec.json.encode(index | places)))
    out.write(end)


def _read_overview(stale: bool, source: Source) -> Overview:
    return _overview(open_trace(source, stale, no_progress, diagnose=True))


def _overview(run: Run) -> Overview:
    parts: list[bytes] = []
    packer, block_of_part = Packer("part", parts.append), {}
    with colouring_at_most(MAX_COLOURED_CHARS):
        for key, html in all_parts(run):
            block_of_part[key] = packer.count
            packer.add(html.encode())
    index = _index(run) | {"blockOfPart": block_of_part}
    return Overview(parts, {key: msgspec.json.encode(value) for key, value in index.items()})


def _index(run: Run) -> dict[str, Any]:
    """Return what static/js/export/source.js needs before it can show a row."""
    timeline = run.timeline
    about = about_trace(run, run.stats())
    about["takenAt"] = None if run.stale else epoch_ms(datetime.now(UTC))
    return {
        "rows": [_encoded(row_metadata(event)) for event in timeline.rows.all],
        "samples": ChartSamples(timeline).take(),
        "about": mend_all(msgspec.to_builtins(about)),
        "diagnosis": page_diagnosis(run.diagnosis()),
        "budgets": {
            "usual": excerpts.USUAL._asdict(),
            "whole": excerpts.WHOLE._asdict(),
            "aroundHit": excerpts.AROUND_HIT._asdict(),
        },
    }


def _encoded(value: Any) -> msgspec.Raw:
    """Encode a value at once, which takes far less memory than holding it."""
    try:
        return msgspec.Raw(msgspec.json.encode(value))
    except UnicodeEncodeError:
        return msgspec.Raw(msgspec.json.encode(mend_all(value)))
