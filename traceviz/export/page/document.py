"""Writes the exported page: a frame, the packed viewer, the trace's blocks, reports and an index.

Whatever comes from the trace is written as base64, so no text of it can end its element.
"""

import gc
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any, BinaryIO, NamedTuple

import msgspec

from traceviz.export.job import Job
from traceviz.export.options import Progress, no_progress
from traceviz.export.page.blocks import Written, write_blocks
from traceviz.export.page.packing import Packer, script
from traceviz.export.page.viewer import frame, packed_viewer
from traceviz.export.to_trace import open_trace
from traceviz.model.events import Event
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
# The share of the blocks that the first process writes: the second also has findings and reports.
_OWN_SHARE = 0.8


class Rest(NamedTuple):
    """What follows a page's first blocks: the elements of the others and of the reports."""

    elements: list[bytes]
    blocks: Written
    # The fields of the index, as JSON, but for those that say where the blocks lie.
    index_fields: dict[str, bytes]


def write_page(run: Run, out: BinaryIO, progress: Progress) -> None:
    """Write the page for a run that is one trace file. One block is in memory at a time."""
    _write(run, out, progress, 1, lambda: _rest(run, 1))


def write_page_in_parallel(source: Source, stale: bool, out: BinaryIO, progress: Progress) -> None:
    """Write the page for a trace. If it is large, a second process makes the `Rest` meanwhile."""
    with Job(partial(_read_rest, stale), source) as job:
        run = open_trace(source, stale, progress, diagnose=not job.is_started)
        share = _OWN_SHARE if job.is_started else 1
        waiting = partial(progress, "Writing the page", 1)
        _write(run, out, progress, share, lambda: job.result(waiting) or _rest(run, share))


def _write(
    run: Run, out: BinaryIO, progress: Progress, share: float, get_rest: Callable[[], Rest]
) -> None:
    start, end = frame(run.timeline.info.export)
    out.write(start)
    out.write(script("viewer", packed_viewer()))
    with colouring_at_most(MAX_COLOURED_CHARS):
        first = write_blocks(run, out.write, progress, (0, share))
    elements, last, fields = get_rest()
    for element in elements:
        out.write(element)
    block_of_row = first.block_of_row
    block_of_row |= {row: len(first.ends) + block for row, block in last.block_of_row.items()}
    index: dict[str, Any] = {key: msgspec.Raw(value) for key, value in fields.items()}
    index["blockEnds"] = first.ends + last.ends
    index["blockOfRow"] = [block_of_row[event.row] for event in run.timeline.rows.all]
    out.write(script("index", msgspec.json.encode(index)))
    out.write(end)


def _read_rest(stale: bool, source: Source) -> Rest:
    run = open_trace(source, stale, no_progress, diagnose=True)
    diagnosis = page_diagnosis(run.diagnosis())
    # Two processes hold the run, so this one reuses the memory of what it has done with.
    del run.analysis
    run.timeline.recent = None
    gc.collect()
    return _rest(run, _OWN_SHARE, diagnosis)


def _rest(run: Run, share: float, diagnosis: dict[str, Any] | None = None) -> Rest:
    diagnosis = diagnosis or page_diagnosis(run.diagnosis())
    elements: list[bytes] = []
    with colouring_at_most(0):  # The first blocks of a large run use all that there is.
        blocks = write_blocks(run, elements.append, no_progress, (share, 1))
    packer, block_of_part = Packer("part", elements.append), {}
    with colouring_at_most(MAX_COLOURED_CHARS):
        for key, html in all_parts(run):
            block_of_part[key] = packer.count
            packer.add(html.encode())
    index = _index(run) | {"diagnosis": diagnosis, "blockOfPart": block_of_part}
    return Rest(elements, blocks, {key: msgspec.json.encode(it) for key, it in index.items()})


def _index(run: Run) -> dict[str, Any]:
    """Return what static/js/export/source.js needs before it can show a row."""
    timeline = run.timeline
    about = about_trace(run, run.stats())
    about["takenAt"] = None if run.stale else epoch_ms(datetime.now(UTC))
    return {
        "rows": _encoded_rows(timeline.rows.all),
        "samples": ChartSamples(timeline).take(),
        "about": mend_all(msgspec.to_builtins(about)),
        "budgets": {
            "usual": excerpts.USUAL._asdict(),
            "whole": excerpts.WHOLE._asdict(),
            "aroundHit": excerpts.AROUND_HIT._asdict(),
        },
    }


def _encoded_rows(rows: Sequence[Event]) -> msgspec.Raw:
    """Encode the rows' metadata one by one, which takes far less memory than holding it all."""
    encoded = bytearray(b"[")
    for event in rows:
        metadata = row_metadata(event)
        try:
            encoded += msgspec.json.encode(metadata)
        except UnicodeEncodeError:
            encoded += msgspec.json.encode(mend_all(metadata))
        encoded += b"," * (event is not rows[-1])
    encoded += b"]"
    return msgspec.Raw(encoded)
