"""The parts of a line that are read on every pass. Fields not named here are skipped unparsed.

Rare line types keep their fields out of these structs; notices.py decodes such a line again.
"""

from typing import Any

from msgspec import Struct, field

from traceviz.agents.json_lines import Amount, Count, RecordReader, Time, parse_time
from traceviz.agents.trace.line_types import TURN_TYPES
from traceviz.model.changes import HunkShape
from traceviz.model.provenance import Provenance
from traceviz.model.updates import Origin, WaitReason

CHUNK_KINDS = ("agent_message_chunk", "agent_thought_chunk", "user_message_chunk")
CALL_KINDS = ("tool_call", "tool_call_update")


class Wire(Struct, rename="camel", gc=False):
    pass


class Block(Wire):
    type: str = "text"
    text: str | None = None
    data: str | None = None
    mime_type: str | None = None
    uri: str | None = None
    resource: dict[str, Any] | None = None


class ToolContent(Block):
    content: Block | None = None
    path: str | None = None
    old_text: str | None = None
    new_text: str | None = None
    meta: Any = field(default=None, name="_meta")


class Location(Wire):
    path: str | None = None


class Tokens(Wire):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    total_tokens: Count | None = None
    cached_read_tokens: Count | None = None
    cached_write_tokens: Count | None = None
    # The names that the cached counts have in a response's `quota`.
    cached_input_tokens: Count | None = None
    cache_write_input_tokens: Count | None = None
    request_id: str | None = None
    model: str | None = None
    cached_write_1h_tokens: Count | None = field(default=None, name="cachedWrite1hTokens")
    summed: bool | None = None
    lacks_cost: bool | None = None


class ClaudeMeta(Wire):
    tool_name: str | None = None
    parent_tool_use_id: str | None = None
    non_execution_kind: Any = None
    tool_response: Any = None


class ThreadStatus(Wire):
    type: str | None = None


class CodexMeta(Wire):
    thread_status: ThreadStatus | None = None


class Terminal(Struct, gc=False):
    data: str | None = None
    exit_code: int | None = None


class Meta(Struct, gc=False):
    claude: ClaudeMeta | None = field(default=None, name="claudeCode")
    codex: CodexMeta | None = None
    terminal_output: Terminal | None = None
    terminal_output_delta: Terminal | None = None
    terminal_exit: Terminal | None = None
    call_usage: Tokens | None = field(default=None, name="symphony/callUsage")
    total_usage: Tokens | None = field(default=None, name="symphony/totalUsage")


class Cost(Wire):
    amount: Amount | None = None
    currency: str | None = None


class SessionUpdate(Wire):
    session_update: str
    content: Block | list[ToolContent] | str | None = None
    message_id: str | int | None = None
    tool_call_id: str | int | None = None
    title: str | None = None
    kind: str | None = None
    status: str | None = None
    raw_input: Any = None
    raw_output: Any = None
    name: str | None = None
    locations: list[Location] | None = None
    meta: Meta | None = field(default=None, name="_meta")
    used: Count | None = None
    size: Count | None = None
    cost: Cost | None = None
    cumulative_usage: Tokens | None = None


class RequestReport(Wire):
    """A `token_usage` update."""

    usage: Tokens
    model: str | None = None


class ModelUsage(Struct, gc=False):
    model: str | None = None
    token_count: Tokens | None = None


class Quota(Struct, gc=False):
    model_usage: list[ModelUsage] | None = None


class ResponseMeta(Wire):
    quota: Quota | None = None


class Response(Wire):
    stop_reason: str | None = None
    usage: Tokens | None = None
    meta: ResponseMeta | None = field(default=None, name="_meta")


class Message(Wire):
    session_id: str | int | None = None
    update: SessionUpdate | None = None
    prompt: list[Block] | str | None = None
    response: Response | None = None
    error: Any = None


class StoredWait(Wire):
    call_id: str | None = None
    reason: WaitReason | None = None
    tool: str | None = None
    ran_ms: Count = 0


class DiffDetail(Wire):
    hunks: tuple[HunkShape, ...] = ()
    old_path: str | None = None
    approximate: bool = False
    versions: tuple[int, int] | None = None


class Extension(Wire):
    version: int = 1
    agent: str | None = None
    model: str | None = None
    title: str | None = None
    url: str | None = None
    project: str | None = None
    branch: str | None = None
    forked_from: str | None = None
    parent_call_id: str | None = None
    agent_id: str | None = None
    spawns: str | bool | None = None
    refused: bool | None = None
    open_ended: bool | None = None
    interrupted: bool | None = None
    export: Provenance | None = None
    usage: Tokens | None = None
    origin: Origin | None = None
    more_follows: bool | None = None
    background: bool | None = None
    late: bool | None = None
    step: bool | None = None
    redacted: bool | None = None
    diffs: list[DiffDetail] | None = None
    wait: StoredWait | None = None
    undo: Count | None = None
    restored: list[Count] | None = None
    undone: bool | None = None
    duration_ms: Count | None = None


class Line(Wire):
    type: str
    timestamp: Time | None = None
    message: Message | str | None = None
    usage: Tokens | None = None
    workspace_path: str | None = None
    session_id: str | None = None
    traceviz: Extension | None = None


def _relax(record: dict[str, Any]) -> dict[str, Any]:
    """Respell what has other spellings, and set aside a message that these structs do not fit."""
    record["timestamp"] = parse_time(record.get("timestamp"))
    if isinstance(record.get("sessionId"), int):
        record["sessionId"] = str(record["sessionId"])
    message = record.get("message")
    if record.get("type") == "session_notification":
        update = message.get("update") if isinstance(message, dict) else None
        kind = update.get("sessionUpdate") if isinstance(update, dict) else None
        if kind and kind not in (*CHUNK_KINDS, *CALL_KINDS, "usage_update", "session_info_update"):
            record["message"]["update"] = {"sessionUpdate": kind}
        elif isinstance(update, dict) and isinstance(meta := update.get("_meta"), dict):
            update["_meta"] = {key: it for key, it in meta.items() if _is_known_form(key, it)}
    elif record.get("type") not in TURN_TYPES and not isinstance(message, str):
        record["message"] = None
    return record


def _is_known_form(key: str, value: Any) -> bool:
    """Return whether to keep an entry of `_meta`, where an agent may put anything."""
    return isinstance(value, dict) or key.startswith("symphony/")


read_lines = RecordReader(Line, _relax).read
