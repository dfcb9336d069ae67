"""The parts of a record that are read. Fields not named here are skipped unparsed."""

from contextlib import suppress
from typing import Any, get_args, get_origin

from msgspec import Struct, field
from msgspec.structs import fields

from traceviz.agents.json_lines import (
    BadLine,
    Count,
    RecordReader,
    Time,
    convert,
    has_bad_count,
    parse_time,
)


class Camel(Struct, rename="camel", gc=False):
    pass


class Unread(Camel):
    """An object of which only the presence matters."""


class Blob(Camel):
    mime_type: str = ""
    data: str = ""


class Part(Camel):
    text: str | None = None
    thought: bool | None = None
    inline_data: Blob | None = None
    function_response: Unread | None = None


class Response(Camel):
    output: Any = None
    error: Any = None
    # Some tools of MCP servers answer with this.
    content: Any = None


class FunctionResponse(Camel):
    id: str | None = None
    response: Response | None = None
    parts: list[Part] | None = None


class ResultPart(Camel):
    function_response: FunctionResponse | None = None
    text: str | None = None
    inline_data: Blob | None = None


class FileDiff(Camel):
    file_diff: str | None = None
    file_path: str | None = None
    is_new_file: bool | None = None
    original_content: str | None = None
    new_content: str | None = None


class Cell(Camel):
    """A stretch of one style in a line of a terminal's screen."""

    text: str = ""


class ToolCall(Camel):
    id: str | None = None
    name: str = "unknown"
    args: Any = None
    status: str | None = None
    # When it last changed.
    timestamp: Time | None = None
    result: list[ResultPart] | ResultPart | str | None = None
    result_display: str | FileDiff | list[list[Cell]] | None = None
    agent_id: str | None = None


class Thought(Camel):
    subject: str | None = None
    description: str | None = None
    timestamp: Time | None = None


class Tokens(Camel):
    """`input` includes `cached`. The others do not overlap."""

    input: Count = 0
    output: Count = 0
    cached: Count | None = None
    thoughts: Count = 0
    tool: Count = 0
    # Set by `relax`, where it had to leave out one of those.
    has_lost_count: bool = False


class Message(Camel):
    id: str | None = None
    timestamp: Time | None = None
    type: str | None = None
    content: str | list[Part] | Part | None = None
    # What the user typed, where the model was sent something else.
    display_content: str | list[Part] | None = None


class Metadata(Camel):
    session_id: str | None = None
    summary: str | None = None
    # All that the model remembers from here on.
    messages: list[Message] | None = None


class Record(Message):
    """A message, the file's header, or a change to what came before."""

    thoughts: list[Thought] | None = None
    tokens: Tokens | None = None
    model: str | None = None
    tool_calls: list[ToolCall] | None = None
    set: Metadata | None = field(default=None, name="$set")
    rewind_to: str | None = field(default=None, name="$rewindTo")
    patch: Unread | None = field(default=None, name="$patch")
    session_id: str | None = None
    start_time: Time | None = None
    kind: str | None = None
    summary: str | None = None
    directories: list[str] | None = None


def parts_of(content: str | list[Part] | Part | None) -> list[Part]:
    if isinstance(content, list):
        return content
    return [Part(content)] if isinstance(content, str) else [content] if content else []


def text_of(content: str | list[Part] | Part | None) -> str:
    if isinstance(content, str):
        return content
    if type(content) is list and len(content) == 1 and not content[0].thought:
        return content[0].text or ""
    return "".join([part.text for part in parts_of(content) if part.text and not part.thought])


def relax(record: dict[str, Any], shape: type[Struct] = Record) -> dict[str, Any]:
    """Leave out each field, at any depth, whose value has an unexpected type."""
    kept = {}
    for known in fields(shape):
        if (value := record.get(known.encode_name)) is not None:
            with suppress(BadLine):
                is_time = known.name in ("timestamp", "start_time")
                value = parse_time(value) if is_time else _relax_within(value, known.type)
                convert(value, known.type)
                kept[known.encode_name] = value
    if shape is Tokens:
        kept["hasLostCount"] = has_bad_count(*(record.get(it.name) for it in fields(Tokens)))
    elif shape is Record and record.get("tokens") and "tokens" not in kept:
        kept["tokens"] = {"hasLostCount": True}
    return kept


def _relax_within(value: Any, annotation: Any) -> Any:
    for option in (annotation, *get_args(annotation)):
        if isinstance(value, dict) and _is_struct(option):
            return relax(value, option)
        is_list = isinstance(value, list) and get_origin(option) is list
        if is_list and _is_struct(shape := get_args(option)[0]):
            # The API takes a bare string for a part that is text.
            items = ({"text": item} if isinstance(item, str) else item for item in value)
            return [relax(item, shape) for item in items if isinstance(item, dict)]
    return value


def _is_struct(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Struct)


READER = RecordReader(Record, relax)
