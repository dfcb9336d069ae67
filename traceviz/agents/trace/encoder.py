"""Updates as the lines of a trace: the inverse of the decoder. Nothing here is a guess."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any

from msgspec import to_builtins
from msgspec.structs import replace

from traceviz.model import updates as u
from traceviz.model.changes import Diff

Line = dict[str, Any]

_CHUNKS = {
    "user": "user_message_chunk",
    "agent": "agent_message_chunk",
    "thought": "agent_thought_chunk",
}
_ENDS = {"completed": "turn_completed", "cancelled": "turn_cancelled"}
_MILESTONES: dict[type, str] = {
    u.AttemptStarted: "workspace_prepared",
    u.SessionStarted: "session_started",
    u.ProcessExited: "process_exit",
}
_FACTS = ("title", "url", "agent", "model", "project", "branch", "forked_from")


def by_source_line(updates: Iterable[u.Update]) -> Iterator[tuple[int, list[u.Update]]]:
    """Group the updates that get lines by the position of the line that they came from."""
    for start, group in groupby(filter(_has_a_line, updates), key=lambda update: update.start):
        yield start, list(group)


def _has_a_line(update: u.Update) -> bool:
    """Return whether to write the update. Of facts from no line, only a title or project is."""
    if not isinstance(update, u.Info):
        return True
    facts = update.session_title, *(getattr(update, name) for name in _FACTS)
    return any(facts) if update.stop else bool(update.title or update.project)


class VersionNumbers:
    """Counts the versions of files from 1, since a hash could give a redacted value away."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    def put_in(self, updates: Iterable[u.Update]) -> list[u.Update]:
        return [
            replace(it, diffs=list(map(self._numbered, it.diffs)))
            if isinstance(it, u.Call) and it.diffs
            else it
            for it in updates
        ]

    def _numbered(self, diff: Diff) -> Diff:
        if diff.versions is None:
            return diff
        before, after = (
            self._numbers.setdefault(it, len(self._numbers) + 1) for it in diff.versions
        )
        return replace(diff, versions=(before, after))


def lines_of(updates: Sequence[u.Update], file_key: str) -> Iterator[Line]:
    """Yield the lines for the updates of one line of the source."""
    previous: u.Update | None = None
    for update, following in zip(updates, [*updates[1:], None], strict=True):
        if isinstance(update, u.TurnStarted):
            prompt = _blocks(following) if _is_prompt(following) else []
            marks = _flags(openEnded=update.open_ended, undone=update.undone)
            origin = getattr(following, "origin", None)
            line = _line(update, "turn_started", {"prompt": prompt}, **marks, origin=origin)
            yield line | _known(workspacePath=update.workspace)
        elif isinstance(update, u.Text):
            if not (isinstance(previous, u.TurnStarted) and _is_prompt(update)):
                yield from _chunks(update, file_key)
        elif type(update) in _MILESTONES:
            told = previous.content if isinstance(previous, u.Runtime) else "imported"
            line = _line(update, _MILESTONES[type(update)], told)
            yield line | {"workspacePath": getattr(update, "workspace", None)}
        elif not (isinstance(update, u.Runtime) and type(following) in _MILESTONES):
            yield _other(update)
        previous = update


def _chunks(text: u.Text, file_key: str) -> Iterator[Line]:
    key = f"{file_key}:{text.start}:{text.message_id or 0}" if text.whole else text.message_id
    marks = _flags(moreFollows=text.more_follows)
    for block in _blocks(text):
        fields = _known(messageId=key, content=block)
        yield _notification(text, _CHUNKS[text.role], fields, origin=text.origin, **marks)
    if text.until != text.time:
        ending = replace(text, time=text.until, parts=[], images=())
        yield from _chunks(ending, file_key)


def _other(update: u.Update) -> Line:
    if isinstance(update, u.Call):
        return _call(update)
    if isinstance(update, u.TurnEnded):
        message = _known(response=_known(stopReason=update.stop_reason), error=update.text or None)
        kind, interrupted = (
            _ENDS.get(update.outcome, "turn_failed"),
            update.outcome == "interrupted",
        )
        return _line(
            update, kind, message, interrupted=interrupted or None, durationMs=update.duration_ms
        )
    if isinstance(update, u.Notice):
        return _line(update, "notice", _notice(update))
    if isinstance(update, u.Spent):
        return _unseen(update, "usage_update", {}, usage=_usage(update))
    if isinstance(update, u.Wait):
        wait = _known(callId=update.call_id, reason=update.reason, tool=update.tool)
        return _unseen(update, "usage_update", {}, wait=wait | _flags(ranMs=update.ran_ms))
    if isinstance(update, u.Undo):
        restored = _known(restored=list(update.restored) or None)
        return _unseen(update, "usage_update", {}, undo=update.turns, **restored)
    if isinstance(update, u.Context):
        cost = update.cost and {"amount": update.cost, "currency": update.currency}
        return _notification(
            update, "usage_update", _known(used=update.used, size=update.size, cost=cost)
        )
    if isinstance(update, u.Info):
        facts = {name: getattr(update, name) for name in _FACTS}
        facts["forkedFrom"] = facts.pop("forked_from")
        return _notification(
            update, "session_info_update", _known(title=update.session_title), **facts
        )
    if isinstance(update, u.Unknown):
        return _line(update, update.raw["type"] or "unknown", update.raw.get("message"))
    assert isinstance(update, u.Runtime)
    if update.label == "stderr":
        return _line(update, "stderr", update.content)
    # A transcript's bookkeeping can be many times the size of its story, and comes with no content.
    return _unseen(update, "runtime", _known(label=update.label, content=update.content))


def _unseen(update: u.Update, kind: str, fields: dict[str, Any], **extension: Any) -> Line:
    """Return a line that Lorenz gives no row, as it would to a type that it does not know."""
    if update.session is None:
        return _line(update, "runtime", fields or {"label": kind}, **extension)
    return _notification(update, kind, fields, **extension)


def _call(call: u.Call) -> Line:
    shown = [{"type": "text", "text": call.display}] if call.display else []
    content = [
        {"type": "diff", "path": diff.path, "oldText": diff.old_text, "newText": diff.new_text}
        for diff in call.diffs
    ] + [{"type": "content", "content": block} for block in (*shown, *map(_image, call.images))]
    meta = _known(
        terminal_output={"data": call.terminal} if call.terminal else None,
        terminal_exit=None if call.exit_code is None else {"exit_code": call.exit_code},
    )
    fields = _known(
        toolCallId=call.call_id,
        name=call.name,
        # Lorenz's schema has no `name`, and shows the title.
        title=call.title or (call.name if call.opens else None),
        kind=call.kind,
        status="in_progress" if call.status == "running" else call.status,
        rawInput=call.input,
        rawOutput=call.result if call.output is None else call.output,
        content=content or None,
        locations=[{"path": path} for path in call.paths] or None,
        _meta=meta or None,
    )
    kind = "tool_call" if call.opens else "tool_call_update"
    marks = _flags(spawns=call.spawns, refused=call.refused, step=call.step)
    marks |= _flags(background=call.background, late=call.late, redacted=call.redacted)
    details = [
        _flags(hunks=to_builtins(it.hunks), oldPath=it.old_path, approximate=it.approximate)
        | _flags(versions=to_builtins(it.versions))
        for it in call.diffs
    ]
    return _notification(call, kind, fields, **marks, diffs=details if any(details) else None)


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
        appends=notice.appends or None,
        entries=notice.steps or None,
    )


def _usage(spent: u.Spent) -> dict[str, Any]:
    if spent.usage.unsplit:
        return _known(requestId=spent.request_id, totalTokens=spent.usage.total)
    return _known(
        requestId=spent.request_id,
        model=spent.model,
        inputTokens=spent.usage.input,
        outputTokens=spent.usage.output,
        cachedReadTokens=spent.usage.cached_read,
        cachedWriteTokens=spent.usage.cached_write,
        cachedWrite1hTokens=spent.usage.cached_write_1h or None,
        summed=spent.summed or None,
        lacksCost=spent.lacks_cost or None,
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
    """Return the time to store, with any microseconds: cutting them could move a duration."""
    return time.isoformat() if time and time.microsecond % 1000 else time


def _known(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _flags(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
