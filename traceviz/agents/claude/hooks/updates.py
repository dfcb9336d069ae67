"""Builds the updates that more than one hook event gives."""

from typing import Any

from traceviz.agents.claude.hooks.payloads import JsonObject

Update = dict[str, Any]


def session_update(payload: JsonObject, kind: str, /, **fields: Any) -> Update:
    """Build the line for an Agent Client Protocol update of the payload's session."""
    message = {"sessionId": payload["session_id"], "update": {"sessionUpdate": kind, **fields}}
    return {"type": "session_notification", "message": message}


def notice(sort: str, text: str, **fields: str | None) -> Update:
    given = {name: value for name, value in fields.items() if value}
    return {"type": "notice", "message": {"sort": sort, "text": text, **given}}


def marked(update: Update, **fields: Any) -> Update:
    """Return the update with those of the fields that are set under its `traceviz` key."""
    given = {name: value for name, value in fields.items() if value}
    return update | {"traceviz": update.get("traceviz", {}) | given}
