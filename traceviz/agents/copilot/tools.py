"""What Copilot's tools do, and what their arguments and results say."""

import re
from typing import Any

from traceviz.agents.copilot.wire import Data, fields, string
from traceviz.agents.json_lines import whole_number
from traceviz.model.updates import Step, WaitReason

SPAWNING_TOOL = "task"
# These return only once a person has answered.
WAITING_TOOLS: dict[str, WaitReason] = {"ask_user": "question", "exit_plan_mode": "plan"}
# These name a shell that was left running: to ask how it is getting on, or to stop it.
POLLING_TOOLS = ("read_bash", "write_bash", "read_powershell", "write_powershell")
STOPPING_TOOLS = ("stop_bash", "stop_powershell")
# These are about a sentence in their arguments, not a command or a path.
HEADLINED_TOOLS = (*WAITING_TOOLS, "report_intent", "task_complete")

_TOOLS_BY_KIND = {
    "read": ("view", "show_file"),
    "edit": ("edit", "create", "str_replace", "insert", "str_replace_editor", "apply_patch"),
    "search": ("grep", "rg", "glob", "lsp", "search_code_subagent", "tool_search_tool_regex"),
    "execute": ("bash", "powershell", "local_shell", *POLLING_TOOLS, *STOPPING_TOOLS),
    "fetch": ("web_fetch", "web_search", "fetch_copilot_cli_documentation"),
    "think": (SPAWNING_TOOL, "report_intent", "think", "update_todo", "sql", "task_complete"),
    "switch_mode": ("exit_plan_mode",),
}
_KINDS = {tool: kind for kind, tools in _TOOLS_BY_KIND.items() for tool in tools}

_EXIT = re.compile(r"<(?:shellId: [^>]* completed|[^<>]*exited) with exit code (-?\d{1,10})>")
_CHECKBOX = re.compile(r"^[ \t]*[-*] \[(.)\] (.+)", re.MULTILINE)
_STEP_STATUSES = {" ": "pending", "x": "completed", "X": "completed"}


def kind_of(name: str, arguments: Any) -> str:
    """Return the tool's kind, in the words of the Agent Client Protocol."""
    if name == "str_replace_editor" and fields(arguments).get("command") == "view":
        return "read"
    return _KINDS.get(name, "other")


def headline_of(arguments: Any) -> str | None:
    """Return the question, intent or summary that a tool was given."""
    given = map(fields(arguments).get, ("question", "message", "intent", "summary"))
    return next(filter(string, given), None)


def output_of(data: Data) -> str:
    """Return the text of a result, or of its error."""
    if error := string(data.error) or string(fields(data.error).get("message")):
        return error
    return string(fields(data.result).get("content")) or string(data.result)


def split_exit_code(data: Data, output: str) -> tuple[str, int | None]:
    """Return a command's output without the last line that gives its exit code, and that code."""
    code = fields(data.shell_execution).get("exitCode")
    printed, bracket, rest = output.rpartition("<")
    if stated := _EXIT.fullmatch(bracket + rest.rstrip()):
        output, code = printed.removesuffix("\n"), int(stated[1]) if code is None else code
    return output, code if type(code) is int else whole_number(code)


def steps_in(checklist: str) -> list[Step]:
    """Read a plan that is written as a Markdown checklist."""
    return [
        Step(text.strip(), _STEP_STATUSES.get(mark, "in_progress"))
        for mark, text in _CHECKBOX.findall(checklist)
    ]
