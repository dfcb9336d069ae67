"""The shapes of the updates that hooks give rise to, as docs/trace-format.md defines them."""

from typing import Any

from traceviz.agents.claude.hooks.payloads import Fields

Update = dict[str, Any]


def text_block(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


def session_update(payload: Fields, kind: str, /, **fields: Any) -> Update:
    message = {"sessionId": payload["session_id"], "update": {"sessionUpdate": kind, **fields}}
    return {"type": "session_notification", "message": message}


def notice(sort: str, text: str, **fields: str) -> Update:
    given = {name: value for name, value in fields.items() if value}
    return {"type": "notice", "message": {"sort": sort, "text": text, **given}}
