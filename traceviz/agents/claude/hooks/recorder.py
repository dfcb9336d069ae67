"""Writes hook payloads to traces. A payload's lines are redacted, then appended together."""

import json
import os
import re
import threading
import time
from contextlib import suppress
from pathlib import Path

from traceviz.agents.claude.hooks.error_log import log_error
from traceviz.agents.claude.hooks.events import updates_for
from traceviz.agents.claude.hooks.payloads import BadPayload, JsonObject, read_payloads
from traceviz.agents.claude.hooks.shortening import shorten
from traceviz.agents.claude.hooks.updates import Update, notice
from traceviz.capture.codec import encode_json
from traceviz.capture.envelope import InvalidUpdate, dropped_update
from traceviz.capture.files import append_lines, trace_path
from traceviz.capture.lines import UnwritableUpdate, encode_line
from traceviz.capture.paths import resolve_trace_dir
from traceviz.errors import TracevizError
from traceviz.redaction.redactor import Redactor

# An imported copy of the same session is another trace, so the bare session id is not taken.
SESSION_ISSUE_PREFIX = "claude-hooks-"

# A payload that takes more processor time than this to redact is shortened to `SHORT_BYTES`.
REDACTION_SECONDS = 0.75
SHORT_BYTES = 32 * 1024
# On a machine too busy to give that time, the clock ends the wait, ahead of Claude Code's timeout.
LONGEST_WAIT_SECONDS = 5.0

_SESSION_ID = rb'"session_id"\s*:\s*"([\w.-]{1,200})"'


def record(data: bytes, trace_dir: str | None, issue_id: str | None) -> None:
    """Append the payloads in `data` to their traces. An empty `issue_id` counts as left out."""
    folder = resolve_trace_dir(trace_dir)
    for payload in read_payloads(data):
        session = payload.text("session_id")
        issue, identifier = _issue_of(session, issue_id)
        if updates := _attributed_updates(payload):
            encode = _encode_in_time if len(data) > SHORT_BYTES else _encode_all
            append_lines(trace_path(folder, issue), encode(issue, identifier, updates))


def record_incomplete(data: bytes, trace_dir: str | None, issue_id: str | None) -> None:
    """Append the whole payloads at the start of an input, and a notice if one was cut off."""
    try:
        record(data, trace_dir, issue_id)
    except BadPayload:
        found = re.compile(_SESSION_ID).search(data, data.rfind(b"\n{") + 1)
        session = found[1].decode() if found else ""
        if session or issue_id:
            issue, identifier = _issue_of(session, issue_id)
            line = _encode(issue, identifier, dropped_update(1) | {"sessionId": session or None})
            append_lines(trace_path(resolve_trace_dir(trace_dir), issue), [line])


def _issue_of(session: str, issue_id: str | None) -> tuple[str, str]:
    """Return the id and the identifier of the issue that a session is recorded in."""
    return issue_id or SESSION_ISSUE_PREFIX + session, issue_id or session[:8]


def _encode_in_time(issue_id: str, identifier: str, updates: list[Update]) -> list[bytes]:
    """Return the lines whole if they are redacted in time, else shortened, else a notice of loss.

    A search cannot be interrupted, so it runs in a thread that the process does not wait for.
    """
    place = {"sessionId": updates[0]["sessionId"]}
    versions: list[list[bytes]] = []
    failures: list[Exception] = []

    def encode() -> None:
        try:
            with suppress(RecursionError):  # Encoding it whole reports that.
                if len(encode_json(updates)) > SHORT_BYTES:
                    short = [_shortened(update) for update in updates]
                    text = "An event was shortened: it held too much to redact in time"
                    short.append(notice("loss", text) | place)
                    versions.append(_encode_all(issue_id, identifier, short))
            versions.append(_encode_all(issue_id, identifier, updates))
        except Exception as error:
            failures.append(error)

    worker = threading.Thread(target=encode, daemon=True)
    spent_at = time.process_time() + REDACTION_SECONDS
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    worker.start()
    while worker.is_alive() and time.monotonic() < deadline:
        if versions and time.process_time() >= spent_at:
            break
        worker.join(0.02)
    if failures:
        raise failures[0]
    if versions:
        return versions[-1]
    log_error(TracevizError(f"an event of issue {issue_id} was dropped: too slow to redact"))
    return _encode_all(issue_id, identifier, [dropped_update(len(updates)) | place])


def _shortened(update: Update) -> Update:
    message = shorten(update["message"], SHORT_BYTES)
    if message is update["message"]:
        return update
    # The positions of an edit's hunks do not fit a text that was cut.
    facts = {key: value for key, value in update["traceviz"].items() if key != "diffs"}
    return update | {"message": message, "traceviz": facts}


def _encode_all(issue_id: str, identifier: str, updates: list[Update]) -> list[bytes]:
    return [_encode(issue_id, identifier, update) for update in updates]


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
        loss = dropped_update(1) | {"sessionId": update["sessionId"]}
        return encode_line(issue_id, identifier, loss, redactor)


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
