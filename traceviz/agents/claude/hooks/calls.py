"""Translates tool events into updates, which give the same call in any order of arrival.

A result repeats the tool and its input. Its start may never have been sent, and the user or
another hook may have changed the input since.
"""

import re
from collections.abc import Iterator
from typing import Any

from traceviz.agents.claude.hooks.payloads import BadPayload, JsonObject
from traceviz.agents.claude.hooks.results import result_fields, text_of
from traceviz.agents.claude.tools import SPAWNING_TOOLS, kind_of
from traceviz.capture.envelope import text_block

Update = dict[str, Any]

# How Claude Code words its answer to the model when a call was not allowed to run.
_REFUSAL = (
    r"User refused permission to run tool"
    r"|The user doesn't want to (proceed with this tool use|take this action)"
    r"|\[Request interrupted by user"
    r"|Claude requested permissions to "
    r"|Permission (to use|for this) .{1,500} (has been|was) denied"
    r"|This command requires approval"
    r"|This Bash command contains multiple operations"
    r"|Output redirection to .{1,500} was blocked"
)
_ERROR_TAG = "<tool_use_error>"
# A longer answer is a tool's output, which its result has already recorded.
_LONGEST_EXPLANATION = 1000


def session_update(payload: JsonObject, kind: str, /, **fields: Any) -> Update:
    """Build the line for an Agent Client Protocol update of the payload's session."""
    message = {"sessionId": payload["session_id"], "update": {"sessionUpdate": kind, **fields}}
    return {"type": "session_notification", "message": message}


def on_start(payload: JsonObject) -> Iterator[Update]:
    spawns = payload.text("tool_name") in SPAWNING_TOOLS
    update = session_update(payload, "tool_call", **_call_fields(payload), status="in_progress")
    yield update | {"traceviz": {"spawns": True} if spawns else {}}


def on_success(payload: JsonObject) -> Iterator[Update]:
    tool, response = payload.text("tool_name"), payload.child("tool_response")
    status = "cancelled" if response.get("interrupted") is True else "completed"
    fields = _call_fields(payload) | result_fields(payload)
    child = response.text("agentId") if tool in SPAWNING_TOOLS else ""
    update = session_update(payload, "tool_call_update", **fields, status=status)
    yield update | {"traceviz": {"spawns": child} if child else {}}
    if tool == "TodoWrite":
        steps = [
            {"content": todo.text("content"), "status": todo.text("status") or "pending"}
            for todo in payload.child("tool_input").children("todos")
        ]
        yield session_update(payload, "plan", entries=steps)


def on_failure(payload: JsonObject) -> Iterator[Update]:
    interrupted = payload.get("is_interrupt") is True
    yield _failure(payload, payload, payload.text("error"), refused=interrupted)


def on_denial(payload: JsonObject) -> Iterator[Update]:
    yield _failure(payload, payload, payload.text("reason"), refused=True)


def on_batch(payload: JsonObject) -> Iterator[Update]:
    """Translate what the model was told of each call: the only news of one that never ran.

    It comes with no status. An answer in unknown words is kept, but ends nothing.
    """
    for call in payload.children("tool_calls"):
        answer = text_of(call.get("tool_response"))
        if re.match(_REFUSAL, answer):
            yield _failure(payload, call, answer, refused=True)
        elif answer.startswith(_ERROR_TAG):
            error = answer.removeprefix(_ERROR_TAG).removesuffix("</tool_use_error>")
            yield _failure(payload, call, error, refused=bool(re.match(_REFUSAL, error)))
        elif 0 < len(answer) <= _LONGEST_EXPLANATION:
            content = [{"type": "content", "content": text_block(answer)}]
            yield session_update(payload, "tool_call_update", **_id_and_name(call), content=content)


def _id_and_name(call: JsonObject) -> dict[str, Any]:
    if not call.text("tool_use_id"):
        raise BadPayload("a tool event has no tool_use_id to pair it by; upgrade Claude Code")
    return {"toolCallId": call["tool_use_id"], "name": call.text("tool_name")}


def _call_fields(call: JsonObject) -> dict[str, Any]:
    kind = kind_of(call.text("tool_name"))
    return _id_and_name(call) | {"kind": kind, "rawInput": call.get("tool_input")}


def _failure(payload: JsonObject, call: JsonObject, error: str, *, refused: bool) -> Update:
    fields = _call_fields(call) | {"status": "failed", "rawOutput": error}
    update = session_update(payload, "tool_call_update", **fields)
    return update | {"traceviz": {"refused": True} if refused else {}}
