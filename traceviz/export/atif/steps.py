"""A step's events, with their bodies, as an ATIF step."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast, get_args

from msgspec import to_builtins
from msgspec.structs import asdict, astuple

from traceviz.agents.atif import marks as m
from traceviz.export.atif.outline import PlacedRequest, Step
from traceviz.model.events import Event, ToolCall
from traceviz.model.requests import Usage
from traceviz.model.times import iso_time
from traceviz.model.updates import Image, Sort
from traceviz.timeline.bodies import Body

Object = dict[str, Any]
# Takes an event, and gives the references to its subagent, and the steps of its script.
Nested = Callable[[Event], tuple[list[Object] | None, tuple[Object, ...]]]

_COMPACTION = {"type": "compaction", "boundary": "replace"}


def known(**fields: Any) -> Object:
    return {name: value for name, value in fields.items() if value is not None}


def extra_with(marks: m.Marks, **fields: Any) -> Object:
    return known(**fields) | {m.KEY: to_builtins(marks)}


def step_object(
    number: int, step: Step, bodies: Sequence[Body], nested: Nested, *, has_cost: bool
) -> Object:
    """Return the step. Its turn's recorded cost is noted only if the whole run `has_cost`."""
    marks, first = m.StepMarks(), step.events[0] if step.events else step.starts_turn
    if turn := step.starts_turn:
        usd = turn.recorded_usd if has_cost else None
        marks.starts_turn = m.TurnStart(
            turn.time, turn.open_ended, turn.undone, usd, turn.workspace
        )
    if end := step.ends_turn:
        marks.ends_turn = m.TurnEnd(end.status or "completed", end.time, end.key)
    message, thought, context = "", None, None
    calls: list[Object] = []
    results: list[Object] = []
    for event, body in zip(step.events, bodies, strict=True):
        if isinstance(event, ToolCall):
            _add_call(event, body, nested, calls, results)
        elif event.kind == "thought":
            thought = body.text
            marks.thought_end = None if event.end == event.time else event.end
        else:
            message, marks.origin, marks.images = body.text, event.origin, _images(body.images)
            marks.blank = step.source == "agent" and not message
            if event.kind == "message":
                marks.message_time = event.time if first and event.time != first.time else None
                marks.message_end = None if event.end == event.time else event.end
            elif event.kind in ("notification", "unknown"):
                marks.notice = _notice(event, body, aside=step.aside)
                message = message or ("" if event.kind == "notification" else event.name or "")
                context = _COMPACTION if marks.notice.sort == "compaction" else None
                result = known(content=body.output, subagent_trajectory_ref=nested(event)[0])
                results += [result] if result else []
    models = (it.request.model for it in step.requests)
    return known(
        step_id=number,
        timestamp=iso_time(first.time) if first else None,
        source=step.source,
        model_name=next(filter(None, models), None),
        message=message,
        reasoning_content=thought,
        tool_calls=calls or None,
        observation={"results": results} if results else None,
        metrics=_metrics(step.requests) if step.requests else None,
        llm_call_count=_request_count(step.requests),
        extra=extra_with(marks, context_management=context),
    )


def _add_call(
    call: ToolCall, body: Body, nested: Nested, calls: list[Object], results: list[Object]
) -> None:
    references, script = nested(call)
    key = call.key or "call"
    if any(it["tool_call_id"] == key for it in calls):
        key = f"{key}#{call.id}"
    marks = m.CallMarks(
        time=call.time,
        kind=call.tool_kind,
        title=body.text if body.text and body.text != call.name else None,
        paths=() if call.has_diffs or call.shell_writes else tuple(call.paths),
        diffs=tuple(m.DiffMarks(*astuple(diff)) for diff in body.diffs if call.has_diffs),
        wrapped=type(body.data) is not dict,
        unnamed=call.name is None,
        spawns=call.spawns,
        waits_for=call.waits_for,
        waited_ms=call.waited_ms,
        step=call.step,
        steps=script,
    )
    arguments = known(input=body.data) if marks.wrapped else body.data
    named = {"tool_call_id": key, "function_name": call.tool, "arguments": arguments}
    calls.append(named | {"extra": extra_with(marks)})
    if call.status == "running" and body.output is None and references is None:
        return
    status, images = call.status or "completed", _images(body.images)
    ending = m.ResultMarks(status, call.end, call.exit_code, call.refused, call.background, images)
    results.append(
        known(
            source_call_id=key,
            content=body.output,
            subagent_trajectory_ref=references,
            extra=extra_with(ending, is_error=status == "failed"),
        )
    )


def _notice(event: Event, body: Body, *, aside: bool) -> m.NoticeMarks:
    is_known = event.kind == "notification" and event.name in get_args(Sort)
    sort = cast(Sort, event.name) if is_known else "notice"
    return m.NoticeMarks(sort, event.status, event.exit_code, tuple(body.steps), aside)


def _images(images: Iterable[Image]) -> tuple[m.ImageMarks, ...]:
    return tuple(m.ImageMarks(image.mime_type, image.base64) for image in images)


def token_counts(usage: Usage, prefix: str = "") -> Object:
    """Return the tokens under ATIF's names. It has none for a total that is not split."""
    if usage.unsplit and not (usage.input or usage.output):
        return {}
    counts = known(
        prompt_tokens=usage.input, completion_tokens=usage.output, cached_tokens=usage.cached_read
    )
    return {prefix + name: count for name, count in counts.items()}


def _metrics(requests: list[PlacedRequest]) -> Object:
    usage = Usage.sum([it.request.usage for it in requests])
    each = tuple(
        m.RequestMarks(it.id, it.time, it.model, **asdict(it.usage), summed=summed)
        for it, _, summed in requests
    )
    extra = extra_with(m.MetricsMarks(each), cache_creation_input_tokens=usage.cached_write)
    return token_counts(usage) | {"extra": extra}


def _request_count(requests: list[PlacedRequest]) -> int | None:
    return None if any(it.summed for it in requests) else len(requests) or None
