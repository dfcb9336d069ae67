"""Writes hook payloads to traces. A payload's lines are redacted, then appended together."""

import json
import os
from pathlib import Path

from traceviz.agents.claude.hooks.error_log import log_error
from traceviz.agents.claude.hooks.events import updates_for
from traceviz.agents.claude.hooks.payloads import JsonObject, read_payloads
from traceviz.agents.claude.hooks.updates import Update
from traceviz.capture.envelope import InvalidUpdate, dropped_update
from traceviz.capture.files import append_lines, trace_path
from traceviz.capture.lines import UnwritableUpdate, encode_line
from traceviz.capture.paths import resolve_trace_dir
from traceviz.errors import TracevizError
from traceviz.redaction.redactor import Redactor

# An imported copy of the same session is another trace, so the bare session id is not taken.
SESSION_ISSUE_PREFIX = "claude-hooks-"


def record(data: bytes, trace_dir: str | None, issue_id: str | None) -> None:
    """Append the payloads in `data` to their traces. An empty `issue_id` counts as left out."""
    folder = resolve_trace_dir(trace_dir)
    for payload in read_payloads(data):
        session = payload.text("session_id")
        issue = issue_id or SESSION_ISSUE_PREFIX + session
        identifier = issue_id or session[:8]
        if lines := [_encode(issue, identifier, each) for each in _attributed_updates(payload)]:
            append_lines(trace_path(folder, issue), lines)


def _attributed_updates(payload: JsonObject) -> list[Update]:
    """Return the payload's updates, each marked with its session, folder and subagent."""
    facts: dict[str, str] = {}
    if agent_id := payload.text("agent_id"):
        call_id = _spawning_call(payload.text("transcript_path"), agent_id)
        facts |= {"agentId": agent_id, "parentCallId": call_id}
    if payload["hook_event_name"] in ("SessionStart", "UserPromptSubmit"):
        facts |= {
            "agent": "Claude Code",
            "model": payload.text("model"),
            "title": payload.text("session_title"),
            # `cwd` follows the agent's `cd`, so it is only the second choice.
            "project": os.environ.get("CLAUDE_PROJECT_DIR") or payload.text("cwd"),
        }
    known = {name: value for name, value in facts.items() if value}
    place = {"sessionId": payload["session_id"], "workspacePath": payload.text("cwd") or None}
    return [
        update | place | {"traceviz": known | update.get("traceviz", {})}
        for update in updates_for(payload)
    ]


def _encode(issue_id: str, identifier: str, update: Update) -> bytes:
    """Return the update's line or, if it cannot be stored, a notice of its loss."""
    redactor = Redactor()
    try:
        return encode_line(issue_id, identifier, update, redactor)
    except (InvalidUpdate, UnwritableUpdate) as error:
        log_error(TracevizError(f"an update of issue {issue_id} was dropped: {error}"))
        notice = dropped_update(1) | {"sessionId": update["sessionId"]}
        return encode_line(issue_id, identifier, notice, redactor)


def _spawning_call(transcript: str, agent_id: str) -> str:
    """Return the id of the call that started a subagent, or an empty string.

    A payload does not name that call, and the call names its subagent only when it returns. Claude
    Code also notes the pair in a file, which tells apart subagents that run at the same time.
    """
    note = Path(transcript.removesuffix(".jsonl"), "subagents", f"agent-{agent_id}.meta.json")
    try:
        return JsonObject(json.loads(note.read_bytes())).text("toolUseId")
    except (OSError, TypeError, ValueError):  # Not written yet, or not by this version.
        return ""
