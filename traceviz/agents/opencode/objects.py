"""OpenCode's sessions, messages and parts, which are the same in a database, a folder or an export.

A field of an unexpected type is read as missing.
"""

import re
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import msgspec

from traceviz.agents.agent import Head
from traceviz.agents.json_lines import BadLine, load_object, parse_time, whole_number

Json = dict[str, Any]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EARLIEST_MS, _LATEST_MS = 10**11, 10**13

_PLACEHOLDER_TITLE = re.compile(r"(?:New|Child) session - \d{4}-")


class Session(NamedTuple):
    id: str
    parent_id: str = ""
    title: str = ""
    directory: str = ""
    version: str = ""
    created: int | None = None
    # The first message that an undo has taken back. The next prompt deletes it and all after it.
    reverted_from: str = ""
    # Why it could not be read.
    problem: str = ""

    @classmethod
    def of(cls, session_id: str, info: Json | BadLine) -> "Session":
        if isinstance(info, BadLine):
            return cls(session_id, problem=str(info))
        return cls(
            session_id,
            text(info.get("parentID")),
            text(info.get("title")),
            text(info.get("directory")),
            text(info.get("version")),
            time_of(info, "created"),
            text(fields(info.get("revert")).get("messageID")),
        )

    @property
    def head(self) -> Head:
        return Head(self.id, time=to_datetime(self.created), project=self.directory or None)

    @property
    def own_title(self) -> str | None:
        """Its title, unless that is still the one which OpenCode gives every new session."""
        return None if _PLACEHOLDER_TITLE.match(self.title) else self.title or None


class Message(NamedTuple):
    """A prompt, or one request to the model. Its content is in its parts."""

    id: str
    session_id: str
    role: str = ""
    created: int | None = None
    completed: int | None = None
    prompt_id: str = ""
    model: str = ""
    finish: str = ""
    # Whether it is the summary that a compaction asked for.
    is_summary: bool = False
    tokens: Any = None
    cost: Any = None
    error: Any = None
    problem: str = ""

    @classmethod
    def of(
        cls, message_id: str, session_id: str, info: Json | BadLine, created: int | None = None
    ) -> "Message":
        """Make one from its JSON. `created` serves if that gives no time."""
        if isinstance(info, BadLine):
            return cls(message_id, session_id, created=created, problem=str(info))
        return cls(
            message_id,
            session_id,
            text(info.get("role")),
            time_of(info, "created") or created,
            time_of(info, "completed"),
            text(info.get("parentID")),
            text(info.get("modelID")),
            text(info.get("finish")),
            info.get("summary") is True,
            info.get("tokens"),
            info.get("cost"),
            info.get("error"),
        )


class Part(NamedTuple):
    id: str
    data: Json | BadLine


def parse(data: Any) -> Json | BadLine:
    """Return the object in a row or a file, or the reason that there is none."""
    if not isinstance(data, str | bytes):
        return BadLine("not a JSON object")
    try:
        return msgspec.json.decode(data, type=dict)
    except (ValueError, RecursionError):
        try:  # The standard library accepts lone surrogates.
            return load_object(data.encode() if isinstance(data, str) else data)
        except BadLine as error:
            return error


def text(value: Any) -> str:
    return value if type(value) is str else ""


def fields(value: Any) -> Json:
    return value if type(value) is dict else {}


def items(value: Any) -> list[Any]:
    return value if type(value) is list else []


def milliseconds(value: Any) -> int | None:
    if type(value) is int and _EARLIEST_MS < value < _LATEST_MS:
        return value
    try:
        time = parse_time(value)
    except BadLine:
        return None
    number = (time - _EPOCH) // timedelta(milliseconds=1) if time else 0
    return number if 0 < number < _LATEST_MS else None


def time_of(holder: Json, name: str) -> int | None:
    return milliseconds(fields(holder.get("time")).get(name))


def to_datetime(time_ms: int | None) -> datetime | None:
    return None if time_ms is None else _EPOCH + timedelta(milliseconds=time_ms)


def error_text(error: Any) -> str:
    """Return what a message's or a retry's error says."""
    name, data = text(fields(error).get("name")), fields(fields(error).get("data"))
    if name == "APIError":
        name = f"API error {whole_number(data.get('statusCode')) or ''}".rstrip()
    return text(error) or ": ".join(filter(None, (name, text(data.get("message"))))) or "An error"
