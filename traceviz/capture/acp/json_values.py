"""Helpers that read JSON whose shape the peer may have got wrong, and keep a bounded amount."""

from collections import OrderedDict
from typing import Any, TypeVar

Json = dict[str, Any]

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_objects(value: object) -> list[Json]:
    """Return the objects of an array. A single object counts as an array of one."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, dict)]


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_id(value: object) -> str:
    """Return an id as text. It should be a string, and is sometimes a number."""
    return str(value) if isinstance(value, str | int) else ""


def text_of(blocks: object) -> str:
    return "".join(as_text(block.get("text")) for block in as_objects(blocks))


def error_text(error: object) -> str:
    """Describe a JSON-RPC error. The SDKs put the cause of an "Internal error" in its data."""
    fields = as_object(error)
    message = as_text(fields.get("message")) or as_text(error) or "An error with no message"
    data = as_object(fields.get("data"))
    cause = as_text(fields.get("data") if not data else data.get("details") or data.get("message"))
    return message if cause in message else f"{message}: {cause}"


class BoundedDict(OrderedDict[_Key, _Value]):
    """A dict that keeps only the entries that were set last."""

    def __init__(self, most: int) -> None:
        super().__init__()
        self._most = most

    def __setitem__(self, key: _Key, value: _Value) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > self._most:
            self.popitem(last=False)
