"""Renders an event as a collapsed row."""

import json
from collections.abc import Callable
from typing import NamedTuple

from traceviz.limits import MIB
from traceviz.model.events import PREVIEW_CHARS, Event, ToolCall
from traceviz.render.sections import plan_of
from traceviz.render.templates import render_macro
from traceviz.timeline.bodies import Bodies, Body
from traceviz.timeline.diffs import line_counts
from traceviz.timeline.why_failed import why_failed

# A collapsed row reads its body, for an error or line counts, only up to this size.
_MAX_DETAIL_BYTES = 2 * MIB


class RowDetail(NamedTuple):
    """What a collapsed row shows of its body."""

    error: str | None = None
    lines: tuple[int, int] | None = None
    data: str = ""
    # What to show in place of the call's own subject.
    subject: str = ""


def render_row(event: Event, bodies: Bodies, body: Body | None = None) -> str:
    """Render a collapsed row. The page adds what depends on the reader: times, totals, status."""
    is_small = bodies.size(event) < _MAX_DETAIL_BYTES
    detail = _row_detail(event, lambda: body or bodies.of(event)) if is_small else RowDetail()
    return render_macro("row.html", "row", event, detail)


def _row_detail(event: Event, read_body: Callable[[], Body]) -> RowDetail:
    subject = ""
    if isinstance(event, ToolCall) and event.tool_kind == "switch_mode":
        heading = (plan_of(read_body().data) or "").lstrip("# \n").partition("\n")[0]
        subject = heading[:PREVIEW_CHARS]
    if event.kind in ("tool_call", "notification") and event.outcome == "failed":
        return RowDetail(error=why_failed(event, read_body()), subject=subject)
    if isinstance(event, ToolCall) and event.changes_files:
        if diffs := read_body().diffs:
            added, removed = zip(*map(line_counts, diffs), strict=True)
            if len(diffs) == 1 and (old_path := diffs[0].old_path):
                subject = f"{event.relative(old_path)} → {event.relative(diffs[0].path)}"
            return RowDetail(lines=(sum(added), sum(removed)), subject=subject[:PREVIEW_CHARS])
    elif event.kind in ("runtime", "unknown") and not event.preview:
        data = read_body().data
        shown = data.get("message", data) if event.kind == "unknown" and data else data
        return RowDetail(
            data=json.dumps(shown, ensure_ascii=False)[:PREVIEW_CHARS] if shown else ""
        )
    return RowDetail(subject=subject)
