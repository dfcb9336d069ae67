"""What `opencode export` prints: one session's messages with their parts, and no subagents."""

from collections.abc import Iterator
from typing import Any

from traceviz.agents.json_lines import BadLine
from traceviz.agents.opencode.objects import Json, Message, Part, Session, fields, items, text
from traceviz.agents.opencode.records import records_of_session


def records_of_export(document: Json) -> Iterator[Json] | None:
    """Return an export's records, or None if the document is no export."""
    info, entries = fields(document.get("info")), document.get("messages")
    if not text(info.get("id")).startswith("ses") or type(entries) is not list:
        return None
    session = Session.of(info["id"], info)
    messages: dict[str, Message] = {}
    parts: dict[str, list[Part]] = {}
    for number, entry in enumerate(map(fields, entries)):
        key = _id_of(entry.get("info"), f"message {number:06}")
        messages[key] = Message.of(key, session.id, _object(entry.get("info")))
        parts[key] = [
            Part(_id_of(part, f"{key}/{place}"), _object(part))
            for place, part in enumerate(items(entry.get("parts")))
        ]
    return records_of_session(
        [session],
        list(messages.values()),
        lambda wanted: (parts[it.id] for it in wanted),
        title=session.own_title,
    )


def _id_of(value: Any, default: str) -> str:
    return text(fields(value).get("id")) or default


def _object(value: Any) -> Json | BadLine:
    return value if type(value) is dict else BadLine("not a JSON object")
