"""Reads a trajectory's fields. Many programs write them, so one of a wrong type is ignored."""

from datetime import datetime
from typing import Any

from traceviz.agents.json_lines import BadLine, parse_time, whole_number

Object = dict[str, Any]

_PATH_CHARS = 200


def string(value: Any) -> str:
    return value if type(value) is str else ""


def object_at(value: Any, *keys: str) -> Object:
    """Return the object that these keys lead to, or an empty one."""
    for key in keys:
        value = value.get(key) if type(value) is dict else None
    return value if type(value) is dict else {}


def objects(value: Any) -> list[Object]:
    return [item for item in value if type(item) is dict] if type(value) is list else []


def count(value: Any) -> int | None:
    number = whole_number(value)
    return number if number is not None and 0 <= number <= 2**53 else None


def time_of(holder: Object) -> datetime | None:
    try:
        return parse_time(holder.get("timestamp"))
    except BadLine:
        return None


def results_of(step: Object) -> list[Object]:
    return objects(object_at(step, "observation").get("results"))


def text_of(content: Any) -> str:
    """Return a message or a result as text. An image or a sound is only named."""
    if type(content) is not list:
        return string(content)
    return "\n\n".join(filter(None, map(_text_of_part, content)))


def _text_of_part(part: Any) -> str:
    if type(part) is not dict:
        return string(part)
    if (kind := part.get("type")) in ("text", None):
        return string(part.get("text"))
    path = string(object_at(part, "source").get("path"))[:_PATH_CHARS]
    return f"[{kind}: {path}]" if path else f"[{kind}]"
