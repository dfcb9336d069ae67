"""Translates tool events into updates, which give the same call in any order of arrival.

A result repeats the tool and its input. Its start may never have been sent, and the user or
another hook may have changed the input since. What few calls need is imported when they do.
"""

import re
from collections.abc import Iterator
from typing import Any

from traceviz.agents.claude.hooks.payloads import BadPayload, JsonObject
from traceviz.agents.claude.hooks.results import recorded_diff, result_fields, text_of
from traceviz.agents.claude.hooks.updates import Update, marked, session_update
from traceviz.agents.claude.tools import (
    NEVER_RAN,
    POLLING_TOOLS,
    SPAWNING_TOOLS,
    STOPPING_TOOLS,
    kind_of,
)
from traceviz.capture.envelope import text_block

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


def on_start(payload: JsonObject) -> Iterator[Update]:
    spawns = payload.text("tool_name") in SPAWNING_TOOLS
    update = session_update(payload, "tool_call", **_call_fields(payload), status="in_progress")
    yield marked(update, spawns=spawns)


def on_success(payload: JsonObject) -> Iterator[Update]:
    tool, response = payload.text("tool_name"), payload.child("tool_response")
    status = "cancelled" if response.get("interrupted") is True else "completed"
    fields = _call_fields(payload) | result_fields(payload)
    child = response.text("agentId") if tool in SPAWNING_TOOLS else ""
    content, shapes = recorded_diff(response) if kind_of(tool) == "edit" else ({}, [])
    yield marked(
        session_update(payload, "tool_call_update", **fields | content, status=status),
        spawns=child,
        background=bool(response.text("backgroundTaskId"))
        or (tool in SPAWNING_TOOLS and response.text("status") == "async_launched"),
        wait=_end_of_wait(payload),
        diffs=shapes,
    )
    if tool == "AskUserQuestion" and (answers := response.child("answers")):
        yield _user_message(payload, payload, "\n\n".join(map(str, answers.values())), "answer")
    elif tool in (*POLLING_TOOLS, *STOPPING_TOOLS):
        from traceviz.agents.claude.hooks.task_ends import end_in_poll, end_in_stop

        yield from end_in_poll(payload) if tool in POLLING_TOOLS else end_in_stop(payload)
    elif tool == "TodoWrite":
        steps = [
            {"content": todo.text("content"), "status": todo.text("status") or "pending"}
            for todo in payload.child("tool_input").children("todos")
        ]
        yield session_update(payload, "plan", entries=steps)


def on_failure(payload: JsonObject) -> Iterator[Update]:
    interrupted = payload.get("is_interrupt") is True
    update = _failure(payload, payload, payload.text("error"), refused=interrupted)
    # A call is also aborted when one beside it fails, and then the turn goes on.
    stops_turn = interrupted and not re.match(NEVER_RAN, payload.text("error"))
    yield marked(update, wait=_end_of_wait(payload), interrupted=stops_turn)


def on_denial(payload: JsonObject) -> Iterator[Update]:
    yield _failure(payload, payload, payload.text("reason"), refused=True)


def on_batch(payload: JsonObject) -> Iterator[Update]:
    """Translate what the model was told of each call: the only news of one that never ran.

    It comes with no status. An answer in unknown words is kept, but ends nothing.
    """
    for call in payload.children("tool_calls"):
        answer = text_of(call.get("tool_response"))
        error = answer.removeprefix(_ERROR_TAG).removesuffix("</tool_use_error>")
        if re.match(_REFUSAL, error):
            yield from _refusal(payload, call, error)
        elif answer.startswith(_ERROR_TAG) or re.match(NEVER_RAN, answer):
            yield _failure(payload, call, error, refused=False)
        elif 0 < len(answer) <= _LONGEST_EXPLANATION:
            content = [{"type": "content", "content": text_block(answer)}]
            yield session_update(payload, "tool_call_update", **_id_and_name(call), content=content)


def _refusal(payload: JsonObject, call: JsonObject, error: str) -> Iterator[Update]:
    from traceviz.agents.claude.user_text import words_in_refusal

    stops_turn = error.startswith("[Request interrupted by user")
    yield marked(_failure(payload, call, error, refused=True), interrupted=stops_turn)
    words, origin = words_in_refusal(error)
    if words:
        yield _user_message(payload, call, words, origin)


def _user_message(payload: JsonObject, call: JsonObject, text: str, origin: str) -> Update:
    fields = {"messageId": call["tool_use_id"], "content": text_block(text)}
    return marked(session_update(payload, "user_message_chunk", **fields), origin=origin)


def _end_of_wait(payload: JsonObject) -> dict[str, Any] | None:
    """Say how long the call ran, if that is given. The time before was any wait for permission."""
    ran_ms = payload.get("duration_ms")
    if isinstance(ran_ms, int | float) and 0 <= ran_ms < 2**53:
        return {"callId": payload["tool_use_id"], "ranMs": round(ran_ms)}
    return None


def _id_and_name(call: JsonObject) -> dict[str, Any]:
    if not call.text("tool_use_id"):
        raise BadPayload("a tool event has no tool_use_id to pair it by; upgrade Claude Code")
    return {"toolCallId": call["tool_use_id"], "name": call.text("tool_name")}


def _call_fields(call: JsonObject) -> dict[str, Any]:
    kind = kind_of(call.text("tool_name"))
    return _id_and_name(call) | {"kind": kind, "rawInput": call.get("tool_input")}


def _failure(payload: JsonObject, call: JsonObject, error: str, *, refused: bool) -> Update:
    never_ran = re.match(NEVER_RAN, error)
    fields = _call_fields(call) | {
        "status": "cancelled" if never_ran else "failed",
        "rawOutput": error,
    }
    update = session_update(payload, "tool_call_update", **fields)
    return marked(update, refused=refused and not never_ran)
