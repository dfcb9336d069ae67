"""A message's content blocks: text, images, tool calls and their results."""

import re
from collections.abc import Sequence
from typing import Any

from traceviz.agents.claude.tools import NEVER_RAN, SPAWNING_TOOLS, kind_of
from traceviz.agents.claude.wire import Block, Record, Source
from traceviz.agents.json_lines import BadLine, check_nesting, whole_number
from traceviz.agents.tool_inputs import stated_exit_code
from traceviz.model.updates import At, Call, Image

# How a result begins, or ends, when the user or a permission rule stopped the call.
_REFUSAL = re.compile(
    r"The user doesn't want to |User refused |\[Request interrupted by user"
    r"|Claude requested permissions to |Permission (?:to use|for this) .*(?:denied|rejected)"
    r"|This (?:Bash )?command .*requires? approval|.* was blocked\. For security"
)
_REFUSAL_CHARS = 600
_NEVER_RAN = re.compile(NEVER_RAN)


def blocks_of(content: str | list[Block] | None) -> list[Block]:
    return [Block(text=content)] if isinstance(content, str) else content or []


def texts_and_images(content: str | Sequence[Block] | None) -> tuple[list[str], list[Image]]:
    if content is None or isinstance(content, str):
        return [content] if content else [], []
    texts, images = [], []
    for block in content:
        if block.type == "image" and isinstance(block.source, Source) and block.source.data:
            images.append(Image(block.source.media_type or "", block.source.data))
        elif block.type == "text":
            texts.append(block.text or "")
        elif block.type != "tool_result":
            texts.append(f"[{block.type}]")
    return texts, images


def text_of(record: Record) -> str:
    return "\n\n".join(texts_and_images(record.message.content if record.message else None)[0])


def call_start(at: At, block: Block, parent: str | None) -> Call:
    if block.id is None:
        raise BadLine("a tool_use with no id")
    check_nesting(block.input)
    name = block.name or "unknown"
    start, stop, time, session = at
    call = Call(
        start,
        stop,
        time,
        session,
        block.id,
        True,
        "running",
        None,
        kind_of(name),
        name,
        block.input,
        None,
        parent,
    )
    call.spawns = name in SPAWNING_TOOLS
    return call


def task_of(call: Call) -> str | None:
    task = call.input.get("prompt") if isinstance(call.input, dict) else None
    return task if isinstance(task, str) else None


def call_result(at: At, block: Block, record: Record, parent: str | None) -> Call:
    if block.tool_use_id is None:
        raise BadLine("a tool_result with no tool_use_id")
    start, stop, time, session = at
    call = Call(start, stop, time, session, block.tool_use_id, False, "completed")
    call.parent = parent
    content: Any = block.content
    if type(content) is str:
        call.output = content
    elif type(content) is dict:
        check_nesting(content)
        call.result = content
        # A tool that the API ran has no flag for an error, only a result of an error's type.
        call.exit_code = whole_number(content.get("return_code"))
        if call.exit_code or str(content.get("type")).endswith("_error"):
            call.status = "failed"
    else:
        texts, call.images = texts_and_images(content)
        call.output = "\n\n".join(texts)
    if block.is_error and _NEVER_RAN.match(call.output or ""):
        call.status = "cancelled"
    elif block.is_error:
        call.status = "failed"
        call.exit_code = stated_exit_code(call.output or "")
        refusal = call.exit_code is None and _REFUSAL.match(call.output or "", 0, _REFUSAL_CHARS)
        call.refused = bool(record.tool_denial_kind or refusal)
    return call
