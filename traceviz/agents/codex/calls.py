"""The start of a tool call: its kind, its title and its patch."""

from typing import Any

from traceviz.agents.codex.wire import object_in
from traceviz.agents.json_lines import check_nesting
from traceviz.agents.patches import diffs_of_patch
from traceviz.agents.tool_inputs import command_of
from traceviz.model.updates import At, Call

_TOOLS_BY_KIND = {
    "execute": (
        "shell",
        "shell_command",
        "local_shell",
        "container.exec",
        "exec_command",
        "write_stdin",
        "exec",
    ),
    "edit": ("apply_patch",),
    "read": ("view_image", "read_file"),
    "search": ("grep_files", "list_dir", "tool_search"),
    "fetch": ("web_search",),
    "think": ("update_plan", "spawn_agent"),
}
KINDS = {tool: kind for kind, tools in _TOOLS_BY_KIND.items() for tool in tools}
# The API runs these itself, and the item is both the call and its result.
_HOSTED = ("web_search_call", "image_generation_call")
_PATCH = "*** Begin Patch"


def call_start(at: At, kind: str, item: dict[str, Any]) -> Call:
    name = str(item.get("name") or kind.removesuffix("_call"))
    call_id = item.get("call_id") or item.get("id") or f"at-{at[0]}"
    tool_input = item.get("arguments", item.get("input", item.get("action")))
    if kind == "function_call" and isinstance(tool_input, str):
        tool_input = object_in(tool_input) or tool_input
    check_nesting(tool_input)
    call = Call(
        *at, str(call_id), True, "running", None, KINDS.get(name, "other"), name, tool_input
    )
    call.spawns = name == "spawn_agent"
    if kind in _HOSTED:
        call.status = "failed" if item.get("status") == "failed" else "completed"
    if call.kind in ("edit", "execute") and name != "exec":
        _read_patch(call)
    if isinstance(tool_input, dict):
        call.title = _title(name, tool_input)
    return call


def _read_patch(call: Call) -> None:
    """Find the call's patch: its whole input, one argument, or part of a shell command."""
    given = call.input
    if isinstance(given, dict):
        words = given.get("command")
        if isinstance(words, list) and words[:1] == ["apply_patch"]:
            given = words[-1]
        else:
            given = given.get("input") or command_of(given)
    if not (isinstance(given, str) and given.lstrip().startswith((_PATCH, "apply_patch", "cd "))):
        return
    if _PATCH in given and (diffs := diffs_of_patch(given)):
        call.kind, call.diffs = "edit", diffs
        call.input = {"patch": given}


def _title(name: str, arguments: dict[str, Any]) -> str | None:
    if name == "write_stdin":
        process, chars = arguments.get("session_id"), arguments.get("chars")
        return f"Send {chars!r} to process {process}" if chars else f"Poll process {process}"
    if name == "wait" and "cell_id" in arguments:
        return (
            f"{'Stop' if arguments.get('terminate') else 'Wait for'} script {arguments['cell_id']}"
        )
    title = arguments.get("task_name") or arguments.get("message")
    return title if isinstance(title, str) else None


def asks_to_leave_sandbox(call: Call) -> bool:
    given = call.input
    return type(given) is dict and (
        given.get("sandbox_permissions") in ("require_escalated", "with_additional_permissions")
        or given.get("with_escalated_permissions") is True
    )
