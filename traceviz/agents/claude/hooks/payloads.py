"""What Claude Code sends to a hook. Versions differ, so only the event and session are required.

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


class Fields(dict[str, Any]):
    """A JSON object in which a value of an unexpected type counts as absent."""

    def text(self, key: str) -> str:
        value = self.get(key)
        return value if isinstance(value, str) else ""

    def part(self, key: str) -> "Fields":
        value = self.get(key)
        return Fields(value if isinstance(value, dict) else {})

    def parts(self, key: str) -> list["Fields"]:
        value = self.get(key)
        items = value if isinstance(value, list) else []
        return [Fields(item) for item in items if isinstance(item, dict)]


def read_payloads(data: bytes) -> Iterator[Fields]:
    """Claude Code sends one. In a saved log of many, a bad one is told after the rest are given."""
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
            value, end = _decode(text, position)
            yield _payload(value)
        except BadPayload as problem:
            problems.append(problem)
            end = text.find("\n{", position) + 1 or len(text)
        position = end
    if problems:
        raise problems[0]


def _decode(text: str, position: int) -> tuple[object, int]:
    try:
        return json.JSONDecoder().raw_decode(text, position)
    except ValueError as error:
        raise BadPayload(f"the payload is not JSON: {error}") from None
    except RecursionError:
        raise BadPayload(f"the payload is {TOO_DEEP}") from None


def _payload(value: object) -> Fields:
    payload = Fields(value if isinstance(value, dict) else {})
    for key in ("hook_event_name", "session_id"):
        if not payload.text(key):
            raise BadPayload(f"not a Claude Code hook payload: it has no {key}")
    return payload
