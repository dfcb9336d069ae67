"""The parts of a record that are read.

Every type of record has its fields in `data`, and one struct lists them all. Most are untyped,
because a name recurs with other meanings, and an odd value must not cost the rest of its line.
"""

from typing import Any

from msgspec import Struct, field

from traceviz.agents.json_lines import RecordReader, Time, parse_time, whole_number
from traceviz.model.updates import Image


class Counts(Struct, gc=False, rename="camel"):
    """A request's tokens, or a model's. Input includes both caches, and output the reasoning."""

    model: Any = None
    input_tokens: Any = None
    output_tokens: Any = None
    cache_read_tokens: Any = None
    cache_write_tokens: Any = None
    max_prompt_tokens: Any = None


class Data(Struct, gc=False, rename="camel"):
    # The session.
    session_id: Any = None
    copilot_version: Any = None
    start_time: Any = None
    context: Any = None
    branch: Any = None
    title: Any = None
    selected_model: Any = None
    new_model: Any = None
    chosen_model: Any = None
    # Messages.
    content: Any = None
    source: Any = None
    delivery: Any = None
    is_autopilot_continuation: Any = None
    attachments: Any = None
    model: Any = None
    reasoning_text: Any = None
    tool_requests: Any = None
    # Calls, their permissions, and subagents.
    tool_call_id: Any = None
    parent_tool_call_id: Any = None
    tool_name: Any = None
    arguments: Any = None
    is_user_requested: Any = None
    success: Any = None
    result: Any = None
    error: Any = None
    shell_execution: Any = None
    request_id: Any = None
    permission_request: Any = None
    resolved_by_hook: Any = None
    agent_display_name: Any = None
    cancelled: Any = None
    # Notices.
    message: Any = None
    reason: Any = None
    kind: Any = None
    info_type: Any = None
    hook_type: Any = None
    trigger: Any = None
    summary_content: Any = None
    pre_compaction_tokens: Any = None
    error_reason: Any = None
    # Tokens and cost.
    usage: Counts | None = None
    api_call_id: Any = None
    output_tokens: Any = None
    model_metrics: Any = None
    compaction_tokens_used: Counts | None = None
    total_nano_aiu: Any = None


class Record(Struct, gc=False, rename="camel"):
    type: str = ""
    data: Data = field(default_factory=Data)
    id: str | None = None
    timestamp: Time | None = None
    # Set on the records of a subagent.
    agent_id: str | None = None


def string(value: Any) -> str:
    """Return the value if it is a string, or else an empty one."""
    return value if type(value) is str else ""


def fields(value: Any) -> dict[str, Any]:
    """Return the value if it is an object, or else an empty one."""
    return value if type(value) is dict else {}


def objects(value: Any) -> list[dict[str, Any]]:
    """Return the objects in what may be a list."""
    return [item for item in value if type(item) is dict] if type(value) is list else []


def count(value: Any) -> int | None:
    """Return the value as a count, if it can be one."""
    if type(value) is not int and (value is None or (value := whole_number(value)) is None):
        return None
    return value if 0 <= value <= 2**53 else None


def images_in(attachments: Any) -> list[Image]:
    """Return the images whose bytes are on this line. Others are only named here."""
    return [
        Image(item["mimeType"], item["data"])
        for item in objects(attachments)
        if string(item.get("mimeType")).startswith("image/") and string(item.get("data"))
    ]


def _relax(record: dict[str, Any]) -> dict[str, Any]:
    data = fields(record.get("data"))
    return {
        "type": string(record.get("type")),
        "data": data | {key: fields(data.get(key)) for key in ("usage", "compactionTokensUsed")},
        "id": string(record.get("id")) or None,
        "timestamp": parse_time(record.get("timestamp")),
        "agentId": string(record.get("agentId")) or None,
    }


READER = RecordReader(Record, _relax)
