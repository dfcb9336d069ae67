"""The rarer lines that become a notice: hooks, permissions, plans, compactions and the like.

Each function takes the line's `message`, or its session update, as plain JSON.
"""

from collections.abc import Callable
from typing import Any

from msgspec import field, structs

from traceviz.agents.json_lines import Count, convert
from traceviz.agents.tool_inputs import progress_of, subject_of
from traceviz.agents.trace.content import read_blocks
from traceviz.agents.trace.wire import Block, Wire
from traceviz.model.updates import Notice, Sort, Status, Step
from traceviz.text import plural

_PROGRESS: dict[str | None, Status] = {
    "started": "running",
    "running": "running",
    "in_progress": "running",
    "completed": "completed",
    "idle": "completed",
    "failed": "failed",
    "cancelled": "cancelled",
}


def _notice(sort: Sort, text: str | None, **fields: Any) -> Notice:
    """Return a notice with no place or time, which the decoder fills in."""
    return Notice(0, 0, None, None, sort, text, **fields)


class _Hook(Wire):
    status: str | None = None
    command: str | None = None
    cwd: str | None = None
    hook_name: str | None = None
    exit_code: int | None = None
    output: str | None = None
    error: str | None = None
    output_truncated: bool | None = None
    error_truncated: bool | None = None


def _hook(message: Any) -> Notice:
    hook = _Hook(command=message) if isinstance(message, str) else convert(message, _Hook)
    cut = (
        "[cut short when it was recorded]" if hook.output_truncated or hook.error_truncated else ""
    )
    return _notice(
        "hook",
        ": ".join(filter(None, (hook.hook_name, hook.command))),
        key=f"hook {hook.hook_name} {hook.cwd}",
        status=_PROGRESS.get(hook.status),
        detail="\n".join(filter(None, (hook.output, hook.error, cut))),
        exit_code=hook.exit_code,
    )


class _Option(Wire):
    option_id: str | None = None
    name: str | None = None
    kind: str | None = None


class _Request(Wire):
    tool_call: dict[str, Any] | None = None
    options: list[_Option] = field(default_factory=list)


class _Approval(Wire):
    request: _Request = field(default_factory=_Request)
    selected: _Option | str | None = None


def _permission(message: Any) -> Notice:
    if isinstance(message, str):
        return _notice("permission", message)
    approval = convert(message, _Approval)
    options, chosen = approval.request.options, approval.selected
    if isinstance(chosen, str):
        chosen = next((each for each in options if each.option_id == chosen), _Option(name=chosen))
    call = approval.request.tool_call or {}
    subject = subject_of(call.get("rawInput")) or call.get("title") or "a tool call"
    status: Status = "cancelled"
    if chosen is None:
        outcome = "not given"
    elif (chosen.kind or "").startswith("reject"):
        outcome = "refused"
    else:
        outcome = "given" if chosen.kind else f"answered with {chosen.name or chosen.option_id}"
        status = "completed"
    offered = "\n".join(f"{'●' if each == chosen else '○'} {each.name}" for each in options)
    return _notice("permission", f"Permission {outcome}: {subject}", status=status, detail=offered)


def _checkpoint(message: Any) -> Notice:
    label = message.get("label") if isinstance(message, dict) else message
    return _notice("checkpoint", str(label or "Checkpoint"))


class _Dropped(Wire):
    count: Count


def _dropped(message: Any) -> Notice:
    count = plural(convert(message, _Dropped).count, "update")
    return _notice("loss", f"{count} could not be recorded", status="failed")


class _Plan(Wire):
    entries: list[Step] | None = None
    content: str | None = None


def _plan(update: Any) -> Notice:
    plan = convert(update.get("plan", update), _Plan)
    if not plan.entries:
        return _notice("plan", "Plan" if plan.content else "Plan cleared", detail=plan.content)
    return _notice("plan", progress_of(plan.entries), steps=plan.entries)


class _Stored(Wire):
    sort: Sort = "notice"
    text: str | None = None
    key: str | None = None
    status: Status | None = None
    detail: str | None = None
    exit_code: int | None = None
    begins: bool = False
    aside: bool = False
    appends: bool = False
    steps: list[Step] = field(default_factory=list, name="entries")


def _stored(message: Any) -> Notice:
    stored = _Stored(text=message) if isinstance(message, str) else convert(message, _Stored)
    return _notice(**structs.asdict(stored))


class _AgentNotice(Wire):
    severity: str | None = None
    title: str | None = None
    description: str | None = None


def _agent_notice(update: Any) -> Notice:
    notice = convert(update, _AgentNotice)
    status = "failed" if notice.severity == "error" else None
    return _notice("notice", notice.title, status=status, detail=notice.description)


def _text_of(content: Any) -> str | None:
    if content is None or isinstance(content, str):
        return content
    blocks = content if isinstance(content, list) else [content]
    return read_blocks(convert(blocks, list[Block]))[0]


def _compaction(update: Any) -> Notice:
    status = _PROGRESS.get(str(update.get("status")))
    error = update.get("error") if status == "failed" else None
    return _notice(
        "compaction",
        "Compacting the context failed" if status == "failed" else "Context compacted",
        key=f"compaction {update.get('compactionId')}",
        status=status,
        detail=str(error) if error else _text_of(update.get("summary", update.get("content"))),
        appends=update["sessionUpdate"] == "compaction_summary_chunk",
    )


class _State(Wire):
    state: str | None = None
    stop_reason: str | None = None


class _Subagent(Wire):
    session_id: str
    title: str | None = None
    state: _State | None = None


def _subagent(update: Any) -> Notice:
    child = convert(update, _Subagent)
    state = child.state or _State()
    stops: dict[str | None, Status] = {
        "cancelled": "cancelled",
        "error": "failed",
        "refusal": "failed",
    }
    status = stops.get(state.stop_reason) or _PROGRESS.get(state.state)
    return _notice("subagent", child.title, key=child.session_id, status=status)


LINE_NOTICES: dict[str, Callable[[Any], Notice]] = {
    "hook_execution": _hook,
    "approval_required": _permission,
    "checkpoint": _checkpoint,
    "notice": _stored,
    "updates_dropped": _dropped,
    "turn_input_required": lambda message: _notice("notice", f"Waiting for input: {message}"),
    "malformed": lambda message: _notice("loss", f"An update was lost: {message}"),
}
UPDATE_NOTICES: dict[str, Callable[[Any], Notice]] = {
    "plan": _plan,
    "plan_update": _plan,
    "plan_removed": _plan,
    "notice": _agent_notice,
    "compaction_update": _compaction,
    "compaction_summary_chunk": _compaction,
    "subagent_update": _subagent,
}
