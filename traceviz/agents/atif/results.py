"""How a call went. ATIF has no field for that, so each agent's converter is read in its own way."""

import re
from contextlib import suppress

from traceviz.agents.atif.fields import Object, object_at, string, text_of
from traceviz.agents.claude.blocks import call_result as claude_result
from traceviz.agents.claude.user_text import words_in_refusal
from traceviz.agents.claude.wire import Block, Record
from traceviz.agents.codex.results import read_result as codex_result
from traceviz.agents.json_lines import BadLine, convert, whole_number
from traceviz.agents.pi.calls import call_result as pi_result
from traceviz.agents.pi.wire import Message
from traceviz.agents.tool_inputs import stated_exit_code
from traceviz.model.updates import At, Call, Origin

_ERROR_FLAGS = ("is_error", "tool_result_is_error", "isError", "error")
_CLAUDE_ERROR = "\n\n[error] tool reported failure"
# How a command's output ends in Gemini CLI, OpenHands and Copilot CLI.
_EXIT_CODE = re.compile(
    r"(?:^Exit Code: (-?\d{1,10})(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*"
    r"(?:\n</\w+>)?"
    r"|\[(?:Command finished|The command completed) with exit code (-?\d{1,10})\.?\]"
    r"|^<.{0,40}(?:exited|completed) with exit code (-?\d{1,10})>)\s*\Z",
    re.MULTILINE,
)
_OPENHANDS_EXIT_CODE = re.compile(r"(?s)Command `.*` executed with exit code (-?\d{1,10})\.\s*")
_SHELLS = ("bash", "run_shell_command", "execute_bash", "terminal", "powershell")
_REFUSAL = re.compile(
    r"(?:Error: )?(?:The user (?:rejected permission|dismissed this question|has specified a rule)"
    r"|\[Operation Cancelled\]|Tool execution (?:for .{0,80} )?denied)"
)
_FEEDBACK = "with the following feedback:"
_ENDING_CHARS = 600
# The last line that the converter adds with a result's other fields. Only an error has a code.
_COPILOT_FIELDS = re.compile(r'(?:\A|\n)\{"(detailedContent|code)": .*\}\Z')


def call_result(at: At, line: Object) -> Call:
    """Return the end of a call from its `result` line."""
    key, tool, agent = (string(line.get(name)) for name in ("key", "tool", "agent"))
    result = object_at(line, "result")
    extra, output = object_at(result, "extra"), text_of(result.get("content"))
    is_error = any(extra.get(flag) for flag in _ERROR_FLAGS)
    if agent == "claude-code":
        return _from_claude(at, key, output, extra, is_error=is_error)
    if agent == "codex":
        call = codex_result(at, {"call_id": key, "output": output}, tool).call
    elif agent == "pi":
        call = pi_result(at, key, Message(content=output, tool_name=tool, is_error=is_error), None)
    else:
        if agent == "copilot-cli" and (added := _COPILOT_FIELDS.search(output)):
            output, is_error = output[: added.start()], is_error or added[1] == "code"
        call = Call(*at, key, False, "completed", output=output)
        call.refused = bool(_REFUSAL.match(output)) and (is_error or agent == "gemini-cli")
        if tool.lower() in _SHELLS:
            call.exit_code = _exit_code_in(output, text_of(line.get("message")))
    if call.exit_code is None:
        stated = object_at(line, "metadata").get("exit_code", extra.get("exit_code"))
        call.exit_code = whole_number(stated)
    if call.exit_code is None and is_error:
        call.exit_code = stated_exit_code(output)
    if is_error or call.exit_code or call.refused or _shows_error(agent, tool, result, output):
        call.status = "failed"
    return call


def words_with_refusal(output: str) -> tuple[str, Origin]:
    """Return what the user said when they refused a call, if anything, and how it came."""
    if _REFUSAL.match(output):
        return output.partition(_FEEDBACK)[2].strip(), "refusal"
    return words_in_refusal(output)


def _from_claude(at: At, key: str, output: str, extra: Object, *, is_error: bool) -> Call:
    """Read Claude Code's own result, which the converter keeps beside a wordier copy."""
    kept = object_at(extra, "tool_result_metadata") or object_at(extra, "metadata")
    is_error = is_error or kept.get("is_error") is True or output.endswith(_CLAUDE_ERROR)
    block, record = Block(content=output.removesuffix(_CLAUDE_ERROR)), Record("user")
    with suppress(BadLine):
        block = convert(kept.get("raw_tool_result"), Block)
        record = convert({"type": "user", "toolUseResult": kept.get("tool_use_result")}, Record)
    block.tool_use_id, block.is_error = key, is_error or block.is_error
    return claude_result(at, block, record, None)


def _exit_code_in(output: str, message: str) -> int | None:
    found = _EXIT_CODE.search(output[-_ENDING_CHARS:]) or _OPENHANDS_EXIT_CODE.fullmatch(message)
    code = int(next(filter(None, found.groups()))) if found else None
    return None if code == -1 else code  # OpenHands gives -1 for a command that goes on.


def _shows_error(agent: str, tool: str, result: Object, output: str) -> bool:
    if agent == "gemini-cli":  # The converter keeps a response's output, and an error has none.
        return bool(result) and not output
    is_openhands_editor = agent.startswith("openhands") and tool.endswith("_editor")
    return is_openhands_editor and output.startswith("ERROR:")
