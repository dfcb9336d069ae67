"""The result of a tool call. It has no error flag, so its text must be read."""

import re
from typing import Any

from msgspec import Struct

from traceviz.agents.codex.calls import KINDS
from traceviz.agents.codex.content import texts_and_images
from traceviz.agents.codex.wire import Block, field_of, object_in
from traceviz.agents.json_lines import BadLine, check_nesting, convert, whole_number
from traceviz.model.updates import At, Call

# These answer in JSON, and in prose only to refuse.
_JSON_TOOLS = (
    *("spawn_agent", "wait_agent", "close_agent", "resume_agent", "send_input"),
    *("request_user_input", "request_permissions"),
)

_HEADER = re.compile(r"Command: |Chunk ID: |Exit code: |Wall time|Script \w+|Process \w+ with ")
_EXIT_CODE = re.compile(r"^(?:Exit code: |Process exited with code )(-?\d{1,10})$", re.MULTILINE)
_WALL_TIME = re.compile(r"^Wall time:? (\d{1,9}(?:\.\d+)?) seconds", re.MULTILINE)
_RUNNING = re.compile(r"^(?:Process|Script) running with (session|cell) ID (\S+)", re.MULTILINE)
_SCRIPT_END = re.compile(r"Script (completed|failed|terminated)\b")
_REFUSED = re.compile(
    r"aborted(?: by user.*)?|(?:patch rejected: )?[\w ]*rejected by user.*"
    r'|.*\bRejected\(\\*"[\w ]*rejected by user.*'
)
# What may come before Codex's own words about an MCP call, which it wraps as the server's.
_MCP_WRAPPING = (
    r'(?:Wall time: [\d.]+ seconds\nOutput:\s*)?(?:\[\{(?:"type": ?"text", ?)?"text": ?")?'
)
MCP_REFUSAL = re.compile(rf'{_MCP_WRAPPING}(?:err: "?)?user (?:rejected|cancell?ed) MCP tool call')
_TOOL_ERROR = re.compile(
    rf"{_MCP_WRAPPING}(?:unsupported (?:custom tool )?call|tool call (?:error|failed for)"
    r"|unable to (?:locate|process) image|failed to parse function arguments"
    r"|MCP tool call blocked|resources/(?:read|list|templates/list) failed"
    r"|(?:Tool call|Command) blocked by \w+ hook|This action was rejected due to)"
)
_MCP_ERROR = re.compile(r"err: |\w+ must be provided|cursor can only be used|unknown MCP server")
_FAILED = re.compile(
    r"apply_patch verification failed|Script failed|patch rejected"
    r"|\w+ failed\b|failed (?:to|in sandbox)|unable to|(?:execution|sandbox) error"
    r"|approval policy is|command timed out|err(?:or)?: "
)

# Work that outlives its call: "session" for a process or "cell" for a script, and its number.
JobKey = tuple[str, str]


class Result(Struct, gc=False):
    """A call's result, with what else its text tells."""

    call: Call
    structured: dict[str, Any] | None = None
    header: str = ""
    # What follows the header, if there is one.
    printed: str | None = None
    # The work that goes on.
    running: JobKey | None = None

    @property
    def script_end(self) -> str | None:
        return ended[1] if (ended := _SCRIPT_END.match(self.header)) else None

    @property
    def ran_ms(self) -> int | None:
        """How long the tool took by its own clock, which starts once the call is approved."""
        if stated := _WALL_TIME.search(self.header):
            return round(1000 * float(stated[1]))
        seconds = field_of(field_of(self.structured, "metadata"), "duration_seconds")
        is_time = isinstance(seconds, int | float) and 0 <= seconds < 10**9
        return round(1000 * seconds) if is_time else None

    @property
    def prints_a_failed_command(self) -> bool:
        """Whether a script printed the whole result of a command that failed."""
        lines = self.printed.split("\n") if self.printed and '"exit_code"' in self.printed else ()
        results = filter(None, map(object_in, lines))
        return any("wall_time_seconds" in it and it.get("exit_code") for it in results)


def read_result(at: At, item: dict[str, Any], name: str | None) -> Result:
    if not item.get("call_id"):
        raise BadLine("a result with no call_id")
    call = Call(*at, str(item["call_id"]), False, "completed")
    output, succeeded = item.get("output", item.get("tools")), None
    if type(output) is not str:
        check_nesting(output)
        if isinstance(output, dict) and "content" in output:
            output, succeeded = output["content"], output.get("success")
        if isinstance(output, list) and item.get("type") != "tool_search_output":
            texts, call.images = texts_and_images(convert(output, list[Block]))
            output = "\n".join(text.removesuffix("\n") for text in texts)
    structured = object_in(output) if isinstance(output, str) else None
    result = Result(call, structured)
    if not isinstance(output, str):
        call.result = output
    elif structured and "output" in structured and (code := _code_in(structured)) is not None:
        call.output, call.exit_code = str(structured["output"]), code
    elif structured:
        call.output, succeeded = (
            output,
            succeeded if structured.get("isError") is not True else False,
        )
    else:
        _read_text(result, output, name or "")
    is_refusal = name in _JSON_TOOLS and output and str(output)[0] not in "{[" and not result.header
    if call.exit_code or call.refused or succeeded is False or is_refusal:
        call.status = "failed"
    return result


def _read_text(result: Result, output: str, name: str) -> None:
    """Read how a call went from its header. What follows `Output:` is the program's own."""
    call = result.call
    header, call.output = "", output
    if _HEADER.match(output):
        header, mark, rest = output.partition("\nOutput:")
        result.header, result.printed = header, rest.removeprefix("\n")
        if codes := _EXIT_CODE.findall(header):
            call.exit_code = int(codes[-1])
            call.output = result.printed if mark else output
            return
        if running := _RUNNING.search(header):
            result.running = running[1], running[2]
            return
    last_line = output.rstrip()[-200:].rpartition("\n")[2]
    is_own_text = result.script_end != "completed"
    call.refused = is_own_text and bool(_REFUSED.fullmatch(last_line) or MCP_REFUSAL.match(output))
    # Only a command or a patch is sure to have a header when it works; others may return any text.
    needs_header = KINDS.get(name) in ("execute", "edit") or name == "wait"
    if (
        _TOOL_ERROR.match(output)
        or (needs_header and _FAILED.match(header or output))
        or (("__" in name or "mcp_resource" in name) and _MCP_ERROR.match(output))
    ):
        call.status = "failed"


def _code_in(structured: dict[str, Any]) -> int | None:
    return whole_number(field_of(structured.get("metadata"), "exit_code"))
