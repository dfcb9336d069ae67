"""The parts of a record that are read. Fields not named here are skipped unparsed."""

from typing import Any

from msgspec import Struct, field

from traceviz.agents.json_lines import (
    Amount,
    BadLine,
    Count,
    RecordReader,
    Skipped,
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


class CacheWrites(Struct, gc=False):
    ephemeral_1h_input_tokens: Count | None = None


class Tokens(Struct, gc=False):
    """The four counts do not overlap."""

    input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_creation: CacheWrites | None = None
    # The requests behind one response, each with its `type` and perhaps its own `model`.
    iterations: "list[Tokens] | None" = None
    type: str | None = None
    model: str | None = None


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
    old_start: Count | None = None
    new_start: Count | None = None


class Replacement(Struct, gc=False):
    old_string: str | None = None
    new_string: str | None = None
    replace_all: bool | None = None


class ToolResult(Camel):
    agent_id: str | None = None
    file_path: str | None = None
    structured_patch: list[Hunk] | None = None
    background_task_id: str | None = None
    answers: dict[str, Any] | None = None
    # Of an edit: the whole file before it, and what was written or replaced.
    type: str | None = None
    original_file: str | None = None
    original_file_contents: str | None = None
    content: Any = None
    old_string: str | None = None
    new_string: str | None = None
    replace_all: bool | None = None
    edits: list[Replacement] | None = None
    user_modified: bool | None = None


class Sender(Camel):
    kind: str | None = None


class Attachment(Camel):
    type: str | None = None
    prompt: str | list[Block] | None = None
    command_mode: str | None = None
    filename: str | None = None


class Progress(Camel):
    type: str | None = None
    agent_id: str | None = None
    elapsed_time_seconds: Amount | None = None
    total_lines: int | None = None
    output: str | None = None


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
    origin: Sender | str | None = None
    attachment: Attachment | None = None
    request_id: str | None = None
    git_branch: str | None = None
    forked_from: Any = None
    data: Progress | None = None
    progress_of: str | None = field(default=None, name="parentToolUseID")
    # These are how `stream-json` spells things.
    stream_session_id: str | None = field(default=None, name="session_id")
    parent_tool_use_id: str | None = field(default=None, name="parent_tool_use_id")
    error: Any = None


class _ProgressWithCopy(Progress):
    message: Record | None = None


class _RecordWithCopy(Record):
    """Copies of subagents' messages can be most of a file, so they are read in the first pass."""

    data: _ProgressWithCopy | None = None


class _Copy(Camel):
    agent_id: str | None = None
    message: Record | None = None


class _CopyRecord(Struct, gc=False):
    call_id: str | None = field(default=None, name="parentToolUseID")
    data: _Copy | None = None


def relax(record: dict[str, Any]) -> dict[str, Any]:
    """Set aside what is free-form: a tool's own result, and all of a bookkeeping record."""
    record.pop("data", None)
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


def copied_record(record: Record, raw: bytes) -> tuple[str | None, str | None, Record | None]:
    """Return a `progress` record's call, its subagent, and its copy of that one's message."""
    data: _ProgressWithCopy | _Copy
    if type(record.data) is _ProgressWithCopy:
        call_id, data = record.progress_of, record.data
    else:
        _, copy = next(_COPY_READER.read([raw]))
        if type(copy) is Skipped:
            raise BadLine(copy.cause)
        call_id, data = copy.call_id, copy.data or _Copy()
    is_message = data.message is not None and data.message.type in CONVERSATION
    return call_id, data.agent_id, data.message if is_message else None


def _relax_copy(record: dict[str, Any]) -> dict[str, Any]:
    data = record["data"] if isinstance(record.get("data"), dict) else {}
    inner = data.get("message")
    is_message = isinstance(inner, dict) and inner.get("type") in CONVERSATION
    copy = {"agentId": string_in(data, "agentId"), "message": relax(inner) if is_message else None}  # type: ignore[arg-type]
    return {"parentToolUseID": string_in(record, "parentToolUseID"), "data": copy}


READER = RecordReader(Record, relax, _RecordWithCopy)
_COPY_READER = RecordReader(_CopyRecord, _relax_copy)
