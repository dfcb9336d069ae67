"""Payloads into traces. A payload's lines are redacted, then appended together under the lock."""

import os

from traceviz.agents.claude.hooks.events import updates_for
from traceviz.agents.claude.hooks.failures import report
from traceviz.agents.claude.hooks.payloads import Fields, read_payloads
from traceviz.agents.claude.hooks.subagents import attribution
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
    """An empty issue id, as an unset shell variable gives, counts as left out."""
    folder = resolve_trace_dir(trace_dir)
    for payload in read_payloads(data):
        session = payload.text("session_id")
        issue = issue_id or SESSION_ISSUE_PREFIX + session
        lines = [
            _encode(issue, issue_id or session[:8], update) for update in _placed_updates(payload)
        ]
        if lines:
            append_lines(trace_path(folder, issue), lines)


def _placed_updates(payload: Fields) -> list[Update]:
    """The payload's updates, each with who did it and where."""
    place = {"sessionId": payload["session_id"], "workspacePath": payload.text("cwd") or None}
    extension = attribution(payload)
    if payload["hook_event_name"] in ("SessionStart", "UserPromptSubmit"):
        extension |= _about_session(payload)
    return [
        update | place | {"traceviz": extension | update.get("traceviz", {})}
        for update in updates_for(payload)
    ]


def _about_session(payload: Fields) -> dict[str, str]:
    facts = {
        "agent": "Claude Code",
        "model": payload.text("model"),
        "title": payload.text("session_title"),
        # `cwd` follows the agent's `cd`, so it is only the second choice.
        "project": os.environ.get("CLAUDE_PROJECT_DIR") or payload.text("cwd"),
    }
    return {name: value for name, value in facts.items() if value}


def _encode(issue_id: str, identifier: str, update: Update) -> bytes:
    """The update's line, or a notice of its loss."""
    redactor = Redactor()
    try:
        return encode_line(issue_id, identifier, update, redactor)
    except (InvalidUpdate, UnwritableUpdate) as error:
        report(TracevizError(f"an update of issue {issue_id} was dropped: {error}"))
        notice = dropped_update(1) | {"sessionId": update["sessionId"]}
        return encode_line(issue_id, identifier, notice, redactor)
