"""Translates each hook event into updates. A payload is read alone, with no state.

An interrupted turn or call sends no event, so none is written; the reader closes what was left
open. An event with no translator is kept as a runtime line.
"""

import os
from collections.abc import Callable, Iterator

from traceviz.agents.claude.hooks import calls
from traceviz.agents.claude.hooks.calls import Update, session_update
from traceviz.agents.claude.hooks.payloads import JsonObject
from traceviz.capture.envelope import text_block

_IN_EVERY_PAYLOAD = ("hook_event_name", "session_id", "cwd")


def updates_for(payload: JsonObject) -> Iterator[Update]:
    return _TRANSLATORS.get(payload["hook_event_name"], _runtime)(payload)


def _own_fields(payload: JsonObject) -> dict[str, object]:
    return {key: value for key, value in payload.items() if key not in _IN_EVERY_PAYLOAD}


def _runtime(payload: JsonObject) -> Iterator[Update]:
    message = {"label": payload["hook_event_name"], "content": _own_fields(payload)}
    yield {"type": "runtime", "message": message}


def _session_start(payload: JsonObject) -> Iterator[Update]:
    # These go on with a session. A new start would set aside how its last turn ended.
    if payload.text("source") in ("resume", "compact"):
        yield from _runtime(payload)
    else:
        yield {"type": "session_started", "message": _own_fields(payload)}


def _session_end(payload: JsonObject) -> Iterator[Update]:
    yield {"type": "process_exit", "message": {"reason": payload.text("reason") or None}}


def _prompt(payload: JsonObject) -> Iterator[Update]:
    text = payload.text("prompt")
    yield {"type": "turn_started", "message": {"prompt": [text_block(text)] if text else []}}


def _reply(payload: JsonObject) -> Iterator[Update]:
    if text := payload.text("last_assistant_message"):
        # Each reply is whole, and an id of its own keeps it from being joined to the last.
        own_id = os.urandom(8).hex()
        yield session_update(
            payload, "agent_message_chunk", messageId=own_id, content=text_block(text)
        )


def _stop(payload: JsonObject) -> Iterator[Update]:
    yield from _reply(payload)
    if payload.get("stop_hook_active") is True:
        # The turn's end was written at its first stop, which another hook then overruled.
        yield _notice("notice", "Stopped again, after a Stop hook had asked for more work")
    else:
        yield {"type": "turn_completed", "message": {"response": {"stopReason": "end_turn"}}}


def _stop_failure(payload: JsonObject) -> Iterator[Update]:
    told = (payload.text("last_assistant_message"), payload.text("error_details"))
    text = "\n".join(dict.fromkeys(filter(None, told))) or "The model API failed"
    if (category := payload.text("error")) not in ("", "unknown"):
        text = f"{category}: {text}"
    if payload.text("agent_id"):  # The turn outlives its subagent.
        yield _notice("notice", text, status="failed")
    else:
        yield {"type": "turn_failed", "message": text}


def _subagent_stop(payload: JsonObject) -> Iterator[Update]:
    # Claude Code's own side requests, such as suggesting the next prompt, stop with no type.
    if payload.text("agent_type") and payload.text("agent_id"):
        yield from _reply(payload)


def _permission_request(payload: JsonObject) -> Iterator[Update]:
    # No event gives the answer; it shows in how the call ends.
    yield _notice("permission", f"Permission requested: {payload.text('tool_name') or 'a tool'}")


def _compaction(payload: JsonObject) -> Iterator[Update]:
    trigger = payload.text("trigger")
    text = f"Context compacted ({trigger})" if trigger else "Context compacted"
    yield _notice("compaction", text, status="completed", detail=payload.text("compact_summary"))


_TRANSLATORS: dict[str, Callable[[JsonObject], Iterator[Update]]] = {
    "SessionStart": _session_start,
    "UserPromptSubmit": _prompt,
    "PreToolUse": calls.on_start,
    "PermissionRequest": _permission_request,
    "PermissionDenied": calls.on_denial,
    "PostToolUse": calls.on_success,
    "PostToolUseFailure": calls.on_failure,
    "PostToolBatch": calls.on_batch,
    "SubagentStart": _runtime,
    "SubagentStop": _subagent_stop,
    "PostCompact": _compaction,
    "Stop": _stop,
    "StopFailure": _stop_failure,
    "SessionEnd": _session_end,
}
RECORDED_EVENTS = tuple(_TRANSLATORS)


def _notice(sort: str, text: str, **fields: str) -> Update:
    given = {name: value for name, value in fields.items() if value}
    return {"type": "notice", "message": {"sort": sort, "text": text, **given}}
