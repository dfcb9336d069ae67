"""Events in their public form, with their content: for `read_trace`, `events` and the API.

These extend Lorenz's events. Fields may be added; none is ever renamed.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from traceviz.model.changes import Diff, HunkShape
from traceviz.model.events import Event, ToolCall, Turn
from traceviz.model.stats import TokenUsage
from traceviz.model.times import elapsed_ms, iso_time
from traceviz.model.updates import Origin, Status, Step
from traceviz.text import mend, mend_all
from traceviz.timeline.bodies import Bodies, Body
from traceviz.timeline.stats import token_usage


class Record(Struct, rename="camel", kw_only=True, omit_defaults=True):
    """The fields of every event. In JSON, one that has a default is left out unless it differs."""

    kind: str
    index: int
    id: str
    timestamp: str | None
    session_id: str | None
    # For a top-level event of a slice: its index in the full run.
    source_index: int | None = None


class ImageRecord(Struct, rename="camel"):
    mime_type: str
    data: str


class DiffRecord(Struct, rename="camel", omit_defaults=True):
    path: str
    old_text: str | None
    new_text: str | None
    hunks: Sequence[HunkShape] = ()
    old_path: str | None = None


class MessageRecord(Record, kw_only=True):
    role: str
    text: str
    images: list[ImageRecord]
    origin: Origin | None = None


class CallRecord(Record, kw_only=True):
    tool_name: str
    tool_kind: str | None
    tool_call_id: str | None
    title: str | None
    status: Status | None
    is_error: bool
    refused: bool
    duration_ms: int | None
    exit_code: int | None
    input: dict[str, Any]
    output: str | None
    paths: list[str]
    diffs: list[DiffRecord]
    images: list[ImageRecord]
    nested_events: list[Record]
    waited_ms: int = 0
    hidden_failure: bool = False


class TurnStartRecord(Record, kw_only=True):
    turn_index: int
    source_turn_index: int | None = None
    session_number: int
    attempt: int
    status: Status | None
    usage: TokenUsage | None
    nested_events: list[Record]
    undone: bool = False
    cost_usd: float | None = None
    cost_is_estimate: bool = False
    unpriced_tokens: int = 0


class TurnEndRecord(Record, kw_only=True):
    turn_index: int | None
    sort: str | None
    text: str
    stop_reason: str | None
    usage: TokenUsage | None
    duration_ms: int | None
    cost_usd: float | None = None
    cost_is_estimate: bool = False
    unpriced_tokens: int = 0


class NotificationRecord(Record, kw_only=True):
    sort: str | None
    text: str
    detail: str | None
    status: Status | None
    duration_ms: int | None
    exit_code: int | None
    entries: list[Step]
    nested_events: list[Record]


class UnknownRecord(Record, kw_only=True):
    raw: Any


def status_shown(event: Event, *, stale: bool) -> Status | None:
    """Return the event's status. Nothing is still running in a run that was abandoned."""
    return "unfinished" if stale and event.status == "running" else event.outcome


def to_records(
    events: Iterable[Event], bodies: Bodies, *, stale: bool, nest: bool = True
) -> Iterator[list[Record]]:
    """Yield the events' records, a few hundred kilobytes at a time."""
    for batch in bodies.batches(events):
        pairs = zip(batch, bodies.of_each(batch), strict=True)
        yield [_record(event, body, bodies if nest else None, stale) for event, body in pairs]


def _record(event: Event, body: Body, nested_bodies: Bodies | None, stale: bool) -> Record:
    common: dict[str, Any] = {
        "kind": event.kind,
        "index": event.index,
        "id": event.id,
        "timestamp": iso_time(event.time),
        "session_id": mend_all(event.session),
        "source_index": event.source_index,
    }
    if isinstance(event, Turn):
        common["source_turn_index"] = event.source_number
    nested: list[Record] = []
    if event.children and nested_bodies:
        for records in to_records(event.children, nested_bodies, stale=stale):
            nested += records
    if isinstance(event, Turn):
        return TurnStartRecord(
            **common,
            status=status_shown(event, stale=stale),
            usage=token_usage(event.usage),
            nested_events=nested,
            turn_index=event.number,
            session_number=event.session_number,
            attempt=event.attempt,
            undone=event.undone,
            **_cost(event),
        )
    if event.kind in ("message", "thought"):
        role = "user" if event.name == "user" else "agent"
        return MessageRecord(
            **common, role=role, text=mend(body.text), images=_images(body), origin=event.origin
        )
    if event.kind in ("turn_completed", "turn_failed"):
        return _turn_end(event, body, common)
    if event.kind == "unknown":
        return UnknownRecord(**common, raw=mend_all(body.data))
    common["status"] = status_shown(event, stale=stale)
    common["duration_ms"] = event.duration_ms
    common["exit_code"] = event.exit_code
    common["nested_events"] = nested
    if isinstance(event, ToolCall):
        return _call(event, body, common)
    return NotificationRecord(
        **common,
        sort=event.name,
        text=mend(body.text),
        detail=mend_all(body.output),
        entries=[Step(mend(step.content), mend(step.status)) for step in body.steps],
    )


def _turn_end(event: Event, body: Body, common: dict[str, Any]) -> Record:
    turn = event.turn
    return TurnEndRecord(
        **common,
        turn_index=turn.number if turn else None,
        sort=event.name,
        text=mend(body.text) or str(event.name),
        stop_reason=mend_all(event.key),
        usage=token_usage(turn.usage) if turn and turn.end_row == event.row else None,
        duration_ms=elapsed_ms(turn.time, event.time) if turn else None,
        **(_cost(turn) if turn and turn.end_row == event.row else {}),
    )


def _cost(turn: Turn) -> dict[str, Any]:
    return {
        "cost_usd": turn.cost_usd,
        "cost_is_estimate": turn.cost_is_estimate,
        "unpriced_tokens": turn.unpriced_tokens,
    }


def _call(call: ToolCall, body: Body, common: dict[str, Any]) -> Record:
    tool_input = body.data
    if not isinstance(tool_input, dict):
        tool_input = {} if tool_input is None else {"input": tool_input}
    return CallRecord(
        **common,
        tool_name=mend(call.tool),
        tool_kind=mend_all(call.tool_kind),
        tool_call_id=mend_all(call.key),
        title=mend(body.text) or None,
        is_error=call.outcome == "failed",
        hidden_failure=call.outcome != call.status,
        refused=call.refused,
        input=mend_all(tool_input),
        output=mend_all(body.output),
        paths=mend_all(call.paths),
        diffs=list(map(_diff, body.diffs)),
        waited_ms=call.waited_ms,
        images=_images(body),
    )


def _diff(diff: Diff) -> DiffRecord:
    path, old, new, old_path = mend_all([diff.path, diff.old_text, diff.new_text, diff.old_path])
    return DiffRecord(path, old, new, diff.hunks, old_path)


def _images(body: Body) -> list[ImageRecord]:
    return [ImageRecord(mend(image.mime_type), mend(image.base64)) for image in body.images]
