"""Tool calls and their results. A result has no error flag, so its text must be read."""

import re
from typing import Any

from traceviz.agents.codex.content import texts_and_images
from traceviz.agents.codex.wire import Block
from traceviz.agents.json_lines import BadLine, check_nesting, convert, load_object, whole_number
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
_KINDS = {tool: kind for kind, tools in _TOOLS_BY_KIND.items() for tool in tools}
# These answer in JSON, and in prose only to refuse.
_AGENT_TOOLS = ("spawn_agent", "wait_agent", "close_agent", "resume_agent", "send_input")
# The API runs these itself, and the item is both the call and its result.
_HOSTED = ("web_search_call", "image_generation_call")
_PATCH = "*** Begin Patch"

_HEADER = re.compile(r"Command: |Chunk ID: |Exit code: |Wall time|Script \w+|Process \w+ with ")
_EXIT_CODE = re.compile(r"^(?:Exit code: |Process exited with code )(-?\d{1,10})$", re.MULTILINE)
_REFUSED = re.compile(r"aborted(?: by user.*)?|[\w ]*rejected by user.*")
_TOOL_ERROR = (
    "unsupported call",
    "unsupported custom tool call",
    "tool call error",
    "unable to locate image",
)
_FAILED = re.compile(
    r"apply_patch verification failed|Script failed|patch rejected"
    r"|\w+ failed\b|failed (?:to|in sandbox)|unable to|(?:execution|sandbox) error"
    r"|approval policy is|command timed out|err(?:or)?: "
)


def call_start(at: At, kind: str, item: dict[str, Any]) -> Call:
    name = str(item.get("name") or kind.removesuffix("_call"))
    call_id = item.get("call_id") or item.get("id") or f"at-{at[0]}"
    tool_input = item.get("arguments", item.get("input", item.get("action")))
    if kind == "function_call" and isinstance(tool_input, str):
        tool_input = _json_in(tool_input) or tool_input
    check_nesting(tool_input)
    call = Call(
        *at, str(call_id), True, "running", None, _KINDS.get(name, "other"), name, tool_input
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
    title = arguments.get("task_name") or arguments.get("message")
    return title if isinstance(title, str) else None


def call_result(at: At, item: dict[str, Any], name: str | None) -> tuple[Call, str | None]:
    """Return the result, and the id of the subagent that it names."""
    if not item.get("call_id"):
        raise BadLine("a result with no call_id")
    call = Call(*at, str(item["call_id"]), False, "completed")
    output = item.get("output", item.get("tools"))
    check_nesting(output)
    succeeded = None
    if isinstance(output, dict) and "content" in output:
        output, succeeded = output["content"], output.get("success")
    if isinstance(output, list) and item.get("type") != "tool_search_output":
        texts, call.images = texts_and_images(convert(output, list[Block]))
        output = "\n".join(text.removesuffix("\n") for text in texts)
    structured = _json_in(output) if isinstance(output, str) else None
    if not isinstance(output, str):
        call.result = output
    elif structured and "output" in structured and (code := _code_in(structured)) is not None:
        call.output, call.exit_code = str(structured["output"]), code
    else:
        _read_text(call, output, name)
    is_prose = bool(output) and structured is None
    if call.exit_code or call.refused or succeeded is False or (name in _AGENT_TOOLS and is_prose):
        call.status = "failed"
    agent_id = structured.get("agent_id") if structured else None
    return call, agent_id if isinstance(agent_id, str) else None


def _read_text(call: Call, output: str, name: str | None) -> None:
    """Read how a call went from its header. What follows `Output:` is the program's own."""
    header, call.output = "", output
    if _HEADER.match(output):
        header, mark, rest = output.partition("\nOutput:")
        codes = _EXIT_CODE.findall(header)
        if codes:
            call.exit_code = int(codes[-1])
            call.output = rest.removeprefix("\n") if mark else output
            return
    call.refused = bool(_REFUSED.fullmatch(output.rstrip()[-200:].rpartition("\n")[2]))
    # Only a command or a patch is sure to have a header when it works; others may return any text.
    needs_header = _KINDS.get(name or "") in ("execute", "edit")
    if output.startswith(_TOOL_ERROR) or (needs_header and _FAILED.match(header or output)):
        call.status = "failed"


def leaves_a_process(item: dict[str, Any]) -> bool:
    """Return whether the result says that the command still runs, to be polled later."""
    output = item.get("output")
    return isinstance(output, str) and "\nProcess running with " in output.partition("\nOutput:")[0]


def _code_in(structured: dict[str, Any]) -> int | None:
    metadata = structured.get("metadata")
    return whole_number(metadata.get("exit_code")) if isinstance(metadata, dict) else None


def _json_in(text: str) -> dict[str, Any] | None:
    try:
        return load_object(text.encode(errors="backslashreplace")) if text[:1] == "{" else None
    except BadLine:
        return None
