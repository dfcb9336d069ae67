"""Codex's structured reports of a command, a patch or an MCP call.

They come as `*_end` events, as completed items, and as the items of `codex exec --json`, all with
much the same fields.
"""

from typing import Any

from msgspec.structs import replace

from traceviz.agents.codex.results import MCP_REFUSAL
from traceviz.agents.codex.wire import error_text, field_of
from traceviz.agents.json_lines import check_nesting, whole_number
from traceviz.agents.patches import diff_of_unified
from traceviz.model.changes import Diff
from traceviz.model.updates import At, Call, Image


def outcome_of(at: At, report: dict[str, Any]) -> Call:
    """Return how the reported call ended, without its content."""
    call = Call(*at, str(report.get("call_id") or report.get("id")), False, "completed")
    call.exit_code, status = whole_number(report.get("exit_code")), report.get("status")
    call.refused, failed = status == "declined", status == "failed"
    if "result" in report or "error" in report:
        error, answer = _error_and_answer(report)
        call.refused |= bool(error and MCP_REFUSAL.match(error))
        failed |= bool(error or field_of(answer, "isError") or field_of(answer, "is_error"))
    if failed or call.refused or call.exit_code or report.get("success") is False:
        call.status = "failed"
    return call


def call_of(at: At, report: dict[str, Any]) -> Call:
    """Return the whole of a call that is known only from its report."""
    check_nesting(report)
    call = outcome_of(at, report)
    call.opens = True
    printed = "".join(str(report.get(key) or "") for key in ("stdout", "stderr"))
    call.output = str(report.get("aggregated_output") or printed)
    if "command" in report:
        call.name, call.kind = "exec_command", "execute"
        call.input = {"command": report["command"]}
        if isinstance(folder := report.get("cwd"), str):
            call.input["workdir"] = folder.removeprefix("file://")
    elif "changes" in report:
        call.name, call.kind, call.diffs = "apply_patch", "edit", diffs_in(report)
        call.paths = [diff.path for diff in call.diffs]
        if isinstance(changes := report["changes"], list):  # It names the files, and no more.
            call.paths = [str(path) for each in changes if (path := field_of(each, "path"))]
        call.input = {"files": call.paths}
        call.title = ", ".join(call.paths)
    else:
        _fill_mcp_call(call, report)
    return call


def diffs_in(report: dict[str, Any]) -> list[Diff]:
    """Return the changes that a patch made, as Codex recorded them."""
    changes = report.get("changes")
    given = changes.items() if isinstance(changes, dict) else ()
    return [_diff(path, change) for path, change in given if isinstance(change, dict)]


def _diff(path: str, change: dict[str, Any]) -> Diff:
    kind = change.get("type")
    if kind is None:  # In older versions the kind is the only key.
        kind, fields = next(iter(change.items()), (None, None))
        change = fields if isinstance(fields, dict) else {}
    if kind in ("add", "delete"):
        content = str(change.get("content") or "")
        return Diff(path, None, content) if kind == "add" else Diff(path, content, None)
    text, moved_to = str(change.get("unified_diff") or ""), change.get("move_path")
    if not moved_to:
        return diff_of_unified(path, text)
    diff = diff_of_unified(str(moved_to), text.removesuffix(f"\n\nMoved to: {moved_to}"))
    return replace(diff, old_path=path)


def _error_and_answer(report: dict[str, Any]) -> tuple[str | None, Any]:
    result = report.get("result")
    error = report.get("error") or field_of(result, "Err")
    return error_text(error) if error else None, field_of(result, "Ok") or result


def _fill_mcp_call(call: Call, report: dict[str, Any]) -> None:
    asked = report["invocation"] if isinstance(report.get("invocation"), dict) else report
    server, tool = asked.get("server"), str(asked.get("tool") or "tool")
    call.name = f"mcp__{server}__{tool}" if server else tool
    call.kind, call.input = "other", asked.get("arguments")
    error, answer = _error_and_answer(report)
    content = field_of(answer, "content") or report.get("content_items")
    blocks = [it for it in content if isinstance(it, dict)] if isinstance(content, list) else []
    texts = [error, *(block.get("text") for block in blocks)]
    call.output = "\n".join(str(text) for text in texts if text) or None
    call.images = [
        Image(str(block.get("mimeType")), str(block["data"]))
        for block in blocks
        if block.get("type") == "image" and block.get("data")
    ]
    if call.output is None:
        call.result = field_of(answer, "structuredContent") or field_of(
            answer, "structured_content"
        )
