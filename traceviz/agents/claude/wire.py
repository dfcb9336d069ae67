"""The parts of a record that are read. Fields not named here are skipped unparsed."""

from typing import Any

from msgspec import Struct, field

from traceviz.agents.json_lines import (
    Amount,
    BadLine,
    Count,
    RecordReader,
    Time,
    convert,
    parse_time,
)

CONVERSATION = ("user", "assistant")


class Source(Struct, gc=False):
    media_type: str | None = None
    data: str | None = None


class Block(Struct, gc=False):
    type: str = "text"
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None
    content: "str | list[Block] | dict[str, Any] | None" = None
    is_error: bool | None = None
    text: str | None = None
    thinking: str | None = None
    source: Source | str | None = None


class Tokens(Struct, gc=False):
    """The four counts do not overlap."""

    input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    output_tokens: Count | None = None


class Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: str | list[Block] | None = None
    stop_reason: str | None = None
    usage: Tokens | None = None


class Camel(Struct, rename="camel", gc=False):
    pass


class Hunk(Camel):
    lines: list[str]


class ToolResult(Camel):
    agent_id: str | None = None
    file_path: str | None = None
    structured_patch: list[Hunk] | None = None
    interrupted: bool | None = None


class Origin(Camel):
    kind: str | None = None


class Attachment(Camel):
    type: str | None = None
    prompt: str | list[Block] | None = None
    command_mode: str | None = None


class CostState(Struct, gc=False):
    total: Amount | None = field(default=None, name="totalCostUSD")


class Record(Camel):
    type: str
    parent_uuid: str | None = None
    is_sidechain: bool | None = None
    session_id: str | None = None
    message: Message | None = None
    uuid: str | None = None
    timestamp: Time | None = None
    tool_use_result: ToolResult | str | list[Any] | None = None
    agent_id: str | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    tool_denial_kind: str | None = None
    origin: Origin | str | None = None
    attachment: Attachment | None = None


def relax(record: dict[str, Any]) -> dict[str, Any]:
    """Set aside what is free-form: a tool's own result, and all of a bookkeeping record."""
    record["timestamp"] = parse_time(record.get("timestamp"))
    result = record.get("toolUseResult")
    try:
        convert(result, ToolResult)
    except BadLine:
        agent_id = result.get("agentId") if isinstance(result, dict) else None
        record["toolUseResult"] = {"agentId": agent_id} if isinstance(agent_id, str) else None
    attachment = record.get("attachment")
    is_input = isinstance(attachment, dict) and attachment.get("type") == "queued_command"
    if is_input or record.get("type") in CONVERSATION:
        return record
    return {key: record[key] for key in ("type", "timestamp") if key in record}


def string_in(record: dict[str, Any], key: str) -> str | None:
    value = record.get(key)
    return value if isinstance(value, str) else None


READER = RecordReader(Record, relax)
