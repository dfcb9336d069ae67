"""The first top-level call at which two runs do different things.

Calls are compared in order, by what they try and not by how that came out. Nothing is realigned, so
one extra read parts two runs.
"""

import json
from collections.abc import Iterator
from itertools import zip_longest
from typing import Literal, NamedTuple

from traceviz.agents.tool_inputs import HANDLE_KEY, INCIDENTAL_KEY, folder_of
from traceviz.analysis.actions import action_of
from traceviz.analysis.compare.runs import ComparedRun, Mask
from traceviz.model.diagnosis import JsonRecord
from traceviz.model.events import PREVIEW_CHARS, ToolCall
from traceviz.text import one_line, plural
from traceviz.timeline.bodies import Body
from traceviz.timeline.diffs import shared_start

Kind = Literal["parted", "same", "a_goes_on", "b_goes_on", "no_actions"]

_LEAD_CHARS = 40


class Step(JsonRecord, kw_only=True):
    event: str
    label: str
    # Where the two labels are alike, the part of the input that is not.
    difference: str | None = None


class Divergence(JsonRecord, kw_only=True):
    kind: Kind
    shared_actions: int
    summary: str
    a: Step | None = None
    b: Step | None = None


class _ComparedCall(NamedTuple):
    event: str
    label: str
    # What it does, as it was written and with the run's own names masked.
    written: str
    masked: str


def divergence(a: ComparedRun, b: ComparedRun) -> Divergence:
    """Find where two runs first differ. Bodies are read only as far as they agree."""
    shared = 0
    for one, other in zip_longest(_calls(a), _calls(b)):
        if one is None or other is None:
            return _one_ended(shared, one, other)
        # The same words are the same action, even if they hold the name of one of the runs.
        if one.written != other.written and one.masked != other.masked:
            return _parted(shared, one, other)
        shared += 1
    if not shared:
        return Divergence(kind="no_actions", shared_actions=0, summary="Neither run has an action.")
    summary = f"They never part: both take the same {plural(shared, 'action')}."
    return Divergence(kind="same", shared_actions=shared, summary=summary)


def _parted(shared: int, one: _ComparedCall, other: _ComparedCall) -> Divergence:
    a, b = Step(event=one.event, label=one.label), Step(event=other.event, label=other.label)
    if a.label == b.label:
        start = max(0, shared_start(one.masked, other.masked) - _LEAD_CHARS)
        a.difference, b.difference = _excerpt(one.masked, start), _excerpt(other.masked, start)
    summary = f"They part at action {shared + 1:,}, after {shared:,} in common."
    if not shared:
        summary = "They part at their first action."
    return Divergence(kind="parted", shared_actions=shared, summary=summary, a=a, b=b)


def _one_ended(shared: int, one: _ComparedCall | None, other: _ComparedCall | None) -> Divergence:
    a, b = (Step(event=act.event, label=act.label) if act else None for act in (one, other))
    longer, shorter = "AB" if a else "BA"
    summary = f"Only {longer} has any action."
    if shared:
        ends = f"{shorter} ends after {plural(shared, 'action')}"
        summary = f"They never part: {ends}, and {longer} goes on."
    kind: Kind = "a_goes_on" if a else "b_goes_on"
    return Divergence(kind=kind, shared_actions=shared, summary=summary, a=a, b=b)


def _calls(run: ComparedRun) -> Iterator[_ComparedCall]:
    mask = Mask(run)
    for batch in run.bodies.batches(event for event in run.events if event.kind == "tool_call"):
        for call, body in zip(batch, run.bodies.of_each(batch), strict=True):
            assert isinstance(call, ToolCall)
            action = action_of(call, body)
            if action.command:
                written = _command(action.command.core, body, mask)
            else:
                written = _edit(body) or _other(call, body)
            yield _ComparedCall(
                call.id, _excerpt(mask.relative(action.label)), written, mask(written)
            )


def _command(line: str, body: Body, mask: Mask) -> str:
    """Write a command and its folder. The tool is left out, since agents name it differently."""
    folder = mask.relative(str(folder_of(body.data) or "."))
    return line if folder == "." else f"{line} (in {folder})"


def _edit(body: Body) -> str:
    return "\n".join(f"{d.path}: {d.old_text or ''} → {d.new_text or ''}" for d in body.diffs)


def _other(call: ToolCall, body: Body) -> str:
    if isinstance(body.data, dict) and body.data:
        kept = sorted(
            key
            for key in body.data
            if not (INCIDENTAL_KEY.fullmatch(key) or HANDLE_KEY.fullmatch(key))
        )
        parts = [f"{key}: {_plain(body.data[key])}" for key in kept]
    else:
        parts = [_plain(body.data or body.text), *call.paths]
    return " ".join([call.tool, *parts])


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=str)


def _excerpt(text: str, start: int = 0) -> str:
    stop = start + PREVIEW_CHARS
    return f"{'…' if start else ''}{one_line(text[start:stop])}{'…' if len(text) > stop else ''}"
