"""The file: a frame, the packed viewer, the trace's blocks, and the index that finds them."""

import base64
import gzip
from datetime import UTC, datetime
from typing import Any, BinaryIO

import msgspec

from traceviz.export.options import Progress
from traceviz.export.page.blocks import Blocks
from traceviz.export.page.viewer import frame, packed_viewer
from traceviz.model.times import epoch_ms
from traceviz.render import excerpts
from traceviz.render.colour_budget import colouring_at_most
from traceviz.render.diagnosis import page_diagnosis
from traceviz.render.metadata import ChartSamples, about_trace, row_metadata
from traceviz.run import Run
from traceviz.text import mend_all

# Highlighting is the slowest step by far: this much takes most of a second.
MAX_COLOURED_CHARS = 250_000


def write_page(run: Run, out: BinaryIO, progress: Progress) -> None:
    """`reading` is of one file in the trace format. One block of it is in memory at a time."""
    start, end = frame(run.timeline.info.export)
    out.write(start)
    _embed(out, "viewer", packed_viewer())
    blocks = Blocks(run)
    with colouring_at_most(MAX_COLOURED_CHARS):
        for block in blocks:
            _embed(out, "block", block)
            progress("Writing the page", blocks.share_done)
    _embed(out, "index", msgspec.json.encode(_index(run, blocks)))
    out.write(end)


def _embed(out: BinaryIO, name: str, data: bytes) -> None:
    packed = base64.b64encode(gzip.compress(data, compresslevel=6, mtime=0))
    out.write(b'<script type="application/gzip" class="%b">%b</script>\n' % (name.encode(), packed))


def _index(run: Run, blocks: Blocks) -> dict[str, Any]:
    """What static/js/export/source.js needs before it can show a row."""
    timeline = run.timeline
    about = about_trace(run, run.stats()) | {
        "takenAt": None if run.stale else epoch_ms(datetime.now(UTC)),
    }
    return {
        "rows": [mend_all(row_metadata(event)) for event in timeline.rows.all],
        "samples": ChartSamples(timeline).take(),
        "about": mend_all(msgspec.to_builtins(about)),
        "diagnosis": page_diagnosis(run.diagnosis()),
        "blockEnds": blocks.ends,
        "blockOfRow": blocks.of_row,
        "budgets": {
            "usual": excerpts.USUAL._asdict(),
            "whole": excerpts.WHOLE._asdict(),
            "aroundHit": excerpts.AROUND_HIT._asdict(),
        },
    }
