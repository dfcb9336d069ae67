"""Parses what Claude Code sends to a hook. Versions differ, so most fields are optional.

No error raised here quotes the input, which may hold secrets.
"""

import json
from collections.abc import Iterator
from typing import Any

from traceviz.errors import TracevizError
from traceviz.limits import TOO_DEEP

_MAX_PROBLEMS = 100


class BadPayload(TracevizError, ValueError):
    """The input is not what Claude Code sends."""


class JsonObject(dict[str, Any]):
    """A JSON object in which a value of an unexpected type counts as absent."""

    def text(self, key: str) -> str:
        value = self.get(key)
        return value if isinstance(value, str) else ""

    def child(self, key: str) -> "JsonObject":
        value = self.get(key)
        return JsonObject(value if isinstance(value, dict) else {})

    def children(self, key: str) -> list["JsonObject"]:
        value = self.get(key)
        items = value if isinstance(value, list) else []
        return [JsonObject(item) for item in items if isinstance(item, dict)]


def read_payloads(data: bytes) -> Iterator[JsonObject]:
    """Yield the payloads in `data`: one from Claude Code, or many from a saved log.

    A bad one is skipped, and raises `BadPayload` once the others have been yielded.
    """
    text = data.decode("utf-8-sig", "replace").strip()
    if not text:
        raise BadPayload("standard input is empty; expected a Claude Code hook payload")
    position = 0
    problems: list[BadPayload] = []
    while position < len(text) and len(problems) < _MAX_PROBLEMS:
        if text[position].isspace():
            position += 1
            continue
        try:
            payload, position = _decode(text, position)
            yield payload
        except BadPayload as problem:
            problems.append(problem)
            position = text.find("\n{", position) + 1 or len(text)
    if problems:
        raise problems[0]


def _decode(text: str, position: int) -> tuple[JsonObject, int]:
    """Return the payload that starts at `position`, and where it ends."""
    try:
        value, end = json.JSONDecoder().raw_decode(text, position)
    except ValueError as error:
        raise BadPayload(f"the payload is not JSON: {error}") from None
    except RecursionError:
        raise BadPayload(f"the payload is {TOO_DEEP}") from None
    payload = JsonObject(value if isinstance(value, dict) else {})
    for key in ("hook_event_name", "session_id"):
        if not payload.text(key):
            raise BadPayload(f"not a Claude Code hook payload: it has no {key}")
    return payload, end
