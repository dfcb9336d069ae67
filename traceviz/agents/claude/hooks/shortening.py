"""Shortens an update that would take too long to redact whole. Each cut says what is missing."""

from typing import Any

from traceviz.capture.codec import encode_json
from traceviz.redaction.json_values import redact_value
from traceviz.redaction.redactor import Redactor

# Half a secret matches no rule. So this much more is redacted, and then thrown away.
_MARGIN = 4096
_LEAST_ROOM = 2048
# A field of this size is kept whatever the room, since ids and statuses are such fields.
_SMALL = 256
_MOST_FIELDS = 50


def shorten(value: Any, room: int, name: str = "") -> Any:
    """Return about `room` bytes from the start of a JSON value that stands under `name`."""
    size = _size(value)
    if size <= max(room, _SMALL) or not isinstance(value, str | list | dict):
        return value
    if room < _LEAST_ROOM:
        return _note(size, "bytes")
    if isinstance(value, str):
        return _shorten_text(value, room, name)
    if isinstance(value, list):
        return _shorten_list(value, room, name)
    keys = list(value)[:_MOST_FIELDS]
    share = room // max(1, sum(_size(value[key]) > _SMALL for key in keys))
    kept = {key: shorten(value[key], share, key) for key in keys}
    missing = len(value) - len(kept)
    return kept | {"…": _note(missing, "fields")} if missing else kept


def _shorten_text(text: str, room: int, name: str) -> str:
    if len(text) <= room + _MARGIN:
        return text
    head: str = redact_value({name: text[: room + _MARGIN]}, Redactor())[name]
    return f"{head[:-_MARGIN]}\n{_note(len(text) - room, 'characters')}"


def _shorten_list(items: list[Any], room: int, name: str) -> list[Any]:
    kept: list[Any] = []
    for item in items:
        if room < _LEAST_ROOM:
            return [*kept, _note(len(items) - len(kept), "items")]
        kept.append(shorten(item, room, name))
        room -= _size(item) + 1
    return kept


def _size(value: object) -> int:
    return len(value) if isinstance(value, str) else len(encode_json(value))


def _note(count: int, unit: str) -> str:
    return f"[traceviz cut about {count:,} {unit} here: too much to redact in time]"
