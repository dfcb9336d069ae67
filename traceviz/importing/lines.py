"""Updates as the lines of a trace: the inverse of `formats.trace`. Nothing here is a guess."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from traceviz.formats import updates as u

Line = dict[str, Any]

_CHUNKS = {
    "user": "user_message_chunk",
    "agent": "agent_message_chunk",
    "thought": "agent_thought_chunk",
}
_ENDS = {"completed": "turn_completed", "cancelled": "turn_cancelled"}


def lines_of(updates: Sequence[u.Update], file_key: str) -> Iterator[Line]:
    """The lines for the updates of one line of the transcript."""
    previous: u.Update | None = None
    for update, following in zip(updates, [*updates[1:], None], strict=True):
        if isinstance(update, u.TurnStarted):
            prompt = _blocks(following) if _is_prompt(following) else []
            yield _line(
                update, "turn_started", {"prompt": prompt}, openEnded=update.open_ended or None
            )
        elif isinstance(update, u.Text):
            if not (isinstance(previous, u.TurnStarted) and _is_prompt(update)):
                message_id = f"{file_key}:{update.start}:{update.message_id or 0}"
                for block in _blocks(update):
                    fields = {"messageId": message_id, "content": block}
                    yield _notification(update, _CHUNKS[update.role], fields)
        else:
            yield _other(update)
        previous = update


def _other(update: u.Update) -> Line:
    if isinstance(update, u.Call):
        return _call(update)
    if isinstance(update, u.TurnEnded):
        message = _known(response=_known(stopReason=update.stop_reason), error=update.text or None)
        return _line(update, _ENDS.get(update.outcome, "turn_failed"), message)
    if isinstance(update, u.Notice):
        return _line(update, "notice", _notice(update))
    if isinstance(update, u.Spent):
        return _line(update, "runtime", {"label": "usage"}, usage=_usage(update))
    if isinstance(update, u.Context):
        cost = update.cost and {"amount": update.cost, "currency": update.currency}
        return _notification(
            update, "usage_update", _known(used=update.used, size=update.size, cost=cost)
        )
    if isinstance(update, u.Info):
        facts = {name: getattr(update, name) for name in ("title", "agent", "model", "project")}
        return _notification(
            update, "session_info_update", _known(title=update.session_title), **facts
        )
    if isinstance(update, u.SessionStarted):
        return _line(update, "session_started", "imported") | {"workspacePath": update.workspace}
    assert isinstance(update, u.Runtime)
    # Bookkeeping can be many times the size of the story, so only its kind and time are kept.
    return _line(update, "runtime", {"label": update.label})


def _call(call: u.Call) -> Line:
    content = [
        {"type": "diff", "path": diff.path, "oldText": diff.old_text, "newText": diff.new_text}
        for diff in call.diffs
    ] + [{"type": "content", "content": _image(image)} for image in call.images]
    fields = _known(
        toolCallId=call.call_id,
        name=call.name,
        # Lorenz's schema has no `name`, and shows the title.
        title=call.title or call.name,
        kind=call.kind,
        status="in_progress" if call.status == "running" else call.status,
        rawInput=call.input,
        rawOutput=call.result if call.output is None else call.output,
        content=content or None,
        _meta=None if call.exit_code is None else {"terminal_exit": {"exit_code": call.exit_code}},
    )
    kind = "tool_call" if call.opens else "tool_call_update"
    return _notification(
        call, kind, fields, spawns=call.spawns or None, refused=call.refused or None
    )


def _notice(notice: u.Notice) -> dict[str, Any]:
    return _known(
        sort=notice.sort,
        text=notice.text,
        key=notice.key,
        status=notice.status,
        detail=notice.detail,
        exitCode=notice.exit_code,
        begins=notice.begins or None,
        aside=notice.aside or None,
    )


def _usage(spent: u.Spent) -> dict[str, Any]:
    return _known(
        requestId=spent.request_id,
        inputTokens=spent.usage.input,
        outputTokens=spent.usage.output,
        cachedReadTokens=spent.usage.cached_read,
        cachedWriteTokens=spent.usage.cached_write,
    )


def _is_prompt(update: u.Update | None) -> bool:
    return isinstance(update, u.Text) and update.role == "user"


def _blocks(text: Any) -> list[dict[str, Any]]:
    return [{"type": "text", "text": "".join(text.parts)}, *map(_image, text.images)]


def _image(image: u.Image) -> dict[str, Any]:
    return {"type": "image", "mimeType": image.mime_type, "data": image.base64}


def _notification(update: u.Update, kind: str, fields: dict[str, Any], **extension: Any) -> Line:
    message = {"sessionId": update.session, "update": {"sessionUpdate": kind, **fields}}
    return _line(update, "session_notification", message, **extension)


def _line(update: u.Update, kind: str, message: Any, **extension: Any) -> Line:
    return {
        "type": kind,
        "timestamp": _stamp(update.time),
        "message": message,
        "sessionId": update.session,
        "traceviz": _known(parentCallId=getattr(update, "parent", None), **extension),
    }


def _stamp(time: datetime | None) -> datetime | str | None:
    """A trace's times are cut to milliseconds, which could move a duration by one."""
    return time.isoformat() if time and time.microsecond % 1000 else time


def _known(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
