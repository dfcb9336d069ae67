"""Content blocks and tool calls of the Agent Client Protocol, as updates."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from traceviz.agents.claude.tools import SPAWNING_TOOLS
from traceviz.agents.json_lines import BadLine, check_nesting, convert, whole_number
from traceviz.agents.line_diff import CONTEXT, lines_with_ends
from traceviz.agents.tool_inputs import stated_exit_code
from traceviz.agents.trace.wire import Block, Meta, SessionUpdate, ToolContent
from traceviz.model.changes import Diff
from traceviz.model.updates import Call, Image, Status

_STATUSES: dict[str | None, Status] = {
    "pending": "running",
    "in_progress": "running",
    "completed": "completed",
    "failed": "failed",
    "cancelled": "cancelled",
}
_FENCED = re.compile(r"(`{3,})\w*\n(.*)\n\1\s*", re.DOTALL)
# Where the output is in a structured result; the first that is present holds all of it.
_OUTPUT_KEYS = ("formatted_output", "aggregated_output")


def read_blocks(blocks: Iterable[Block]) -> tuple[str, list[Image]]:
    """Return the blocks' text and images. A block of another kind is named in the text."""
    texts, images = [], []
    for block in blocks:
        resource = block.resource or {}
        if block.type == "image" and block.data:
            images.append(Image(block.mime_type or "", block.data))
        elif block.text is not None or block.type == "text":
            texts.append(block.text or "")
        else:
            about = block.uri or resource.get("uri") or block.mime_type
            label = f"[{block.type}: {about}]" if about else f"[{block.type}]"
            texts.append(f"{label}\n{resource['text']}" if "text" in resource else label)
    return "\n\n".join(texts), images


def read_call(
    start: int,
    stop: int,
    time: datetime | None,
    session: str | None,
    update: SessionUpdate,
    figures_only: bool,
) -> Call:
    if update.tool_call_id is None:
        raise BadLine("a tool call with no toolCallId")
    status = update.status
    call = Call(
        start,
        stop,
        time,
        session,
        str(update.tool_call_id),
        update.session_update == "tool_call",
        _STATUSES.get(status) or (_STATUSES.get(status.strip().lower()) if status else None),
        update.title,
        update.kind,
        update.name,
        update.raw_input,
    )
    if update.raw_input:
        check_nesting(update.raw_input)
    if update.locations and not figures_only:
        call.paths = [location.path for location in update.locations if location.path]
    if update.content is not None and not figures_only:
        _read_content(call, update.content)
    if update.meta is not None:
        _read_meta(call, update.meta)
    if call.name in SPAWNING_TOOLS:  # Claude Code's bridges do not say so.
        call.spawns = True
    if type(update.raw_output) is str:
        call.output = update.raw_output
    elif update.raw_output is not None:
        _read_result(call, update.raw_output)
    if call.status == "failed" and call.exit_code is None and not figures_only:
        call.exit_code = stated_exit_code(call.output or call.terminal or call.display or "")
    return call


def _read_content(call: Call, content: Block | list[ToolContent] | str) -> None:
    if isinstance(content, str):
        text = content
    elif isinstance(content, Block):
        text, call.images = read_blocks([content])
    else:
        call.diffs = [
            Diff(item.path or "", item.old_text, item.new_text, approximate=_may_be_hunk(item))
            for item in content
            if item.type == "diff"
        ]
        text, call.images = read_blocks(
            item.content or item for item in content if item.content or item.text or item.data
        )
    fenced = _FENCED.fullmatch(text)
    call.display = fenced[2] if fenced else text


def _may_be_hunk(item: ToolContent) -> bool:
    """Return whether a diff may be one hunk of a patch, as Codex's bridge sends them."""
    if not (type(item.meta) is dict and item.meta.get("kind") == "update"):
        return False
    old, new = (lines_with_ends(text or "") for text in (item.old_text, item.new_text))
    more = CONTEXT + 1
    return old[:more] != new[:more] and old[-more:] != new[-more:]


def _read_meta(call: Call, meta: Meta) -> None:
    if claude := meta.claude:
        call.name = call.name or claude.tool_name
        call.refused = bool(claude.non_execution_kind)
        check_nesting(claude.tool_response)
        call.result = claude.tool_response
    if terminal := meta.terminal_output or meta.terminal_output_delta:
        call.terminal = terminal.data
    if meta.terminal_exit:
        call.exit_code = meta.terminal_exit.exit_code


def _read_result(call: Call, result: Any) -> None:
    check_nesting(result)
    if isinstance(result, list) and result and all(map(_is_block, result)):
        call.output, images = read_blocks(convert(result, list[Block]))
        call.images = call.images or images
        return
    if isinstance(result, dict):
        if (code := whole_number(result.get("exit_code"))) is not None:
            call.exit_code = code
        for key in _OUTPUT_KEYS:
            if isinstance(result.get(key), str):
                call.output = result[key]
                return
        if result.keys() <= {"exit_code"}:
            return
    call.result = result


def _is_block(item: Any) -> bool:
    return isinstance(item, dict) and isinstance(
        item.get("data" if item.get("type") == "image" else "text"), str
    )
