"""Writes the exported page: a frame, the packed viewer, the trace's blocks, and their index.

Whatever comes from the trace is written as base64, so no text of it can end its element.
"""

import base64
import gzip
from datetime import UTC, datetime
from typing import Any, BinaryIO

import msgspec

from traceviz.export.options import Progress
from traceviz.export.page.blocks import write_blocks
from traceviz.export.page.viewer import frame, packed_viewer
from traceviz.model.times import epoch_ms
from traceviz.render import excerpts
from traceviz.render.highlighting import colouring_at_most
from traceviz.render.page_data import ChartSamples, about_trace, page_diagnosis, row_metadata
from traceviz.render.reports import all_parts
from traceviz.run import Run
from traceviz.text import mend_all

# Highlighting is the slowest step by far: this much takes most of a second.
MAX_COLOURED_CHARS = 250_000


def write_page(run: Run, out: BinaryIO, progress: Progress) -> None:
    """Write the page for a run that is one trace file. One block is in memory at a time."""
    start, end = frame(run.timeline.info.export)
    out.write(start)
    _embed(out, "viewer", packed_viewer())
    with colouring_at_most(MAX_COLOURED_CHARS):
        ends, block_of_row = write_blocks(run, lambda block: _embed(out, "block", block), progress)
        block_of_part: dict[str, int] = {}
        for number, (key, html) in enumerate(all_parts(run), len(ends)):
            _embed(out, "block", html.encode())
            block_of_part[key] = number
    index = _index(run, ends, block_of_row) | {"blockOfPart": block_of_part}
    _embed(out, "index", msgspec.json.encode(index))
    out.write(end)


def _embed(out: BinaryIO, name: str, data: bytes) -> None:
    packed = base64.b64encode(gzip.compress(data, compresslevel=6, mtime=0))
    out.write(b'<script type="application/gzip" class="%b">%b</script>\n' % (name.encode(), packed))


def _index(run: Run, block_ends: list[int], block_of_row: list[int]) -> dict[str, Any]:
    """Return what static/js/export/source.js needs before it can show a row."""
    timeline = run.timeline
    about = about_trace(run, run.stats())
    about["takenAt"] = None if run.stale else epoch_ms(datetime.now(UTC))
    return {
        "rows": [mend_all(row_metadata(event)) for event in timeline.rows.all],
        "samples": ChartSamples(timeline).take(),
        "about": mend_all(msgspec.to_builtins(about)),
        "diagnosis": page_diagnosis(run.diagnosis()),
        "blockEnds": block_ends,
        "blockOfRow": block_of_row,
        "budgets": {
            "usual": excerpts.USUAL._asdict(),
            "whole": excerpts.WHOLE._asdict(),
            "aroundHit": excerpts.AROUND_HIT._asdict(),
        },
    }
