"""Builders of trace lines. Each gives an update; `encode` wraps them in the envelope."""

import json
from datetime import UTC, datetime, timedelta

START = datetime(2026, 3, 2, 9, tzinfo=UTC)


def line(kind, message=None, session="s1", **envelope):
    return {"type": kind, "message": message, "sessionId": session, **envelope}


def notify(kind, /, session="s1", envelope=None, **fields):
    message = {"sessionId": session, "update": {"sessionUpdate": kind, **fields}}
    return line("session_notification", message, session, **(envelope or {}))


def prompt(text="Fix it", session="s1", **envelope):
    return line("turn_started", {"prompt": [{"type": "text", "text": text}]}, session, **envelope)


def say(text, session="s1", kind="agent_message_chunk", **fields):
    return notify(kind, session, content={"type": "text", "text": text}, **fields)


def think(text, session="s1", **fields):
    return say(text, session, "agent_thought_chunk", **fields)


def call(call_id, command="make", session="s1", **fields):
    defaults = {"name": "Bash", "kind": "execute", "status": "pending"}
    fields = {**defaults, "rawInput": {"command": command}, **fields}
    return notify("tool_call", session, toolCallId=call_id, **fields)


def result(call_id, output="ok", status="completed", session="s1", **fields):
    fields = {"rawOutput": output, "status": status, **fields}
    return notify("tool_call_update", session, toolCallId=call_id, **fields)


def edit(call_id, path, old, new, session="s1"):
    content = [{"type": "diff", "path": path, "oldText": old, "newText": new}]
    fields = {"name": "Edit", "kind": "edit", "status": "completed", "content": content}
    return notify("tool_call", session, toolCallId=call_id, **fields)


def under(parent_call_id, update):
    extension = {"version": 1, "parentCallId": parent_call_id}
    return {**update, "traceviz": update.get("traceviz", {}) | extension}


def done(session="s1", response=None, **envelope):
    message = {"response": {"stopReason": "end_turn", **(response or {})}}
    return line("turn_completed", message, session, **envelope)


def tokens(input_tokens, output_tokens, **more):
    total = input_tokens + output_tokens
    return {
        "inputTokens": input_tokens,
        "outputTokens": output_tokens,
        "totalTokens": total,
        **more,
    }


def prepared(workspace="/w"):
    return line("workspace_prepared", "prepared", None, workspacePath=workspace, timestamp=None)


def started(session="s1"):
    return line("session_started", "started", session)


def exited(session=None):
    return line("process_exit", "exited signal SIGKILL", session)


def encode(updates, issue="T-1", start=START):
    """One line a second from `start`. A number among the updates is a wait of that many seconds."""
    lines, now = [], start
    for update in updates:
        if isinstance(update, int | float):
            now += timedelta(seconds=update)
            continue
        envelope = {
            "type": None,
            "issueId": issue,
            "issueIdentifier": issue,
            "timestamp": now.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            **dict.fromkeys(("message", "usage", "workspacePath", "sessionId", "executorPid")),
        }
        text = json.dumps(envelope | update, ensure_ascii=False, separators=(",", ":"))
        lines.append(text.encode(errors="backslashreplace") + b"\n")
        now += timedelta(seconds=1)
    return b"".join(lines)


def append(path, updates, issue="T-1", start=None):
    """Append to a trace, by default at the present time, so that an open turn is running."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(encode(updates, issue, start or datetime.now(UTC)))
    return path
