"""A session that is one JSON document, as the lines of a log."""

from collections.abc import Iterator
from typing import Any

_HEADER_KEYS = ("sessionId", "projectHash", "startTime", "kind", "directories")


def as_log(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield its records, so that one which has only grown gives the earlier ones unchanged.

    Calls are added to a message after it was first written, so each gets a record of its own.
    """
    yield {key: document[key] for key in _HEADER_KEYS if key in document}
    messages = document["messages"]
    for message in messages if isinstance(messages, list) else ():
        if not isinstance(message, dict):
            continue
        yield {key: value for key, value in message.items() if key != "toolCalls"}
        calls = message.get("toolCalls")
        for call in calls if isinstance(calls, list) else ():
            yield {key: message.get(key) for key in ("id", "timestamp", "type")} | {
                "toolCalls": [call]
            }
    if summary := document.get("summary"):
        yield {"$set": {"summary": summary}}
