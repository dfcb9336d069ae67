"""Translates each hook event into updates. A payload is read alone, with no state.

An interrupt may send no event. So a line that can only follow one, if a turn is still open, is
marked `interrupted`, and the reader cancels that turn.

An event with no translator is kept as a runtime line.
"""

import os
from collections.abc import Callable, Iterator

from traceviz.agents.claude.hooks import calls
from traceviz.agents.claude.hooks.payloads import JsonObject
from traceviz.agents.claude.hooks.updates import Update, marked, notice, session_update
from traceviz.agents.claude.tools import PERMISSION_REQUESTED
from traceviz.capture.envelope import text_block

_IN_EVERY_PAYLOAD = ("hook_event_name", "session_id", "cwd")
# The reasons for a session's end that are the user's own doing.
_LEFT_BY_USER = ("clear", "resume", "logout", "prompt_input_exit")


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
    reason = payload.text("reason") or None
    update = {"type": "process_exit", "message": {"reason": reason}}
    yield marked(update, interrupted=reason in _LEFT_BY_USER)


def _prompt(payload: JsonObject) -> Iterator[Update]:
    from traceviz.agents.claude.hooks.prompts import on_prompt  # No tool call waits for this.

    return on_prompt(payload)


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
        # Another hook overruled the first stop, and the work since has reopened the turn.
        yield notice("notice", "Stopped again, after a Stop hook had asked for more work")
    yield {"type": "turn_completed", "message": {"response": {"stopReason": "end_turn"}}}


def _stop_failure(payload: JsonObject) -> Iterator[Update]:
    told = (payload.text("last_assistant_message"), payload.text("error_details"))
    text = "\n".join(dict.fromkeys(filter(None, told))) or "The model API failed"
    if (category := payload.text("error")) not in ("", "unknown"):
        text = f"{category}: {text}"
    if payload.text("agent_id"):  # The turn outlives its subagent.
        yield notice("notice", text, status="failed")
    else:
        yield {"type": "turn_failed", "message": text}


def _subagent_stop(payload: JsonObject) -> Iterator[Update]:
    # Claude Code's own side requests, such as suggesting the next prompt, stop with no type.
    if payload.text("agent_type") and payload.text("agent_id"):
        yield from _reply(payload)


def _permission_request(payload: JsonObject) -> Iterator[Update]:
    # It names no call, which the reader finds. The answer shows only in how that call ends.
    yield notice("permission", PERMISSION_REQUESTED + (payload.text("tool_name") or "a tool"))


def _compaction(payload: JsonObject) -> Iterator[Update]:
    trigger = payload.text("trigger")
    text = f"Context compacted ({trigger})" if trigger else "Context compacted"
    yield notice("compaction", text, status="completed", detail=payload.text("compact_summary"))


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
