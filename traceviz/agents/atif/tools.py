"""The start of a call. A trajectory keeps each agent's own tool names and arguments."""

from typing import Any

from traceviz.agents.atif.fields import Object, string
from traceviz.agents.claude.tools import kind_of as claude_kind_of
from traceviz.agents.codex.calls import KINDS as CODEX_KINDS
from traceviz.agents.codex.calls import call_start as codex_call_start
from traceviz.agents.codex.wire import object_in
from traceviz.agents.gemini import tools as gemini
from traceviz.agents.json_lines import check_nesting
from traceviz.agents.patches import diffs_of_patch
from traceviz.agents.tool_inputs import diffs_of, path_of
from traceviz.model.changes import Diff
from traceviz.model.updates import At, Call

_SPAWNING_TOOLS = ("agent", "task", "spawn_agent", "subagent", *gemini.SPAWNING_TOOLS)
# In lower case. Those of OpenCode, pi, OpenHands and Terminus, among others.
_TOOLS_BY_KIND = {
    "execute": (
        *("bash", "powershell", "bash_command"),
        *("execute_bash", "execute_ipython_cell", "terminal"),
    ),
    "read": ("read", "view"),
    "edit": ("edit", "multiedit", "write", "edit_file", "create", "patch"),
    "search": ("grep", "glob", "find", "ls", "list", "codesearch"),
    "fetch": ("webfetch", "websearch", "web_search_call", "browser", "fetch"),
    "think": (*_SPAWNING_TOOLS, "think", "todowrite", "todoread", "task_tracker"),
}
_KINDS = {tool: kind for kind, tools in _TOOLS_BY_KIND.items() for tool in tools}
_KINDS |= CODEX_KINDS | gemini.KINDS
# One tool that views, creates or edits, as its `command` says.
_EDITORS = ("str_replace_editor", "str_replace_based_edit_tool", "file_editor")


def spawns(tool: str) -> bool:
    return tool.lower() in _SPAWNING_TOOLS


def call_start(at: At, key: str, given: Object, agent: str) -> Call:
    name, arguments = string(given.get("function_name")) or "unknown", given.get("arguments")
    if type(arguments) is str:
        arguments = object_in(arguments) or arguments
    check_nesting(arguments)
    kind = _KINDS.get(name.lower()) or claude_kind_of(name)
    if agent == "codex":
        item = {"call_id": key, "name": name, "arguments": arguments}
        call = codex_call_start(at, "function_call", item)
        call.kind = kind if call.kind == "other" else call.kind
        return call
    call = Call(*at, key, True, "running", None, kind, name, arguments, spawns=spawns(name))
    if type(arguments) is dict:
        _read_arguments(call, arguments)
    return call


def _read_arguments(call: Call, arguments: Object) -> None:
    if call.name in _EDITORS:
        call.kind = "read" if arguments.get("command") == "view" else "edit"
        call.input = _renamed(arguments, "command", "action")  # It is no command line.
    elif keys := string(arguments.get("keystrokes")):
        call.input = _renamed(arguments, "keystrokes", "command")
        call.input["command"] = keys.removesuffix("\n") or keys
    if call.kind == "edit":
        call.diffs = _diffs(arguments)
    elif call.kind == "read" and (path := path_of(arguments)):
        call.paths = (path,)


def _renamed(arguments: Object, old: str, new: str) -> dict[str, Any]:
    return {new if key == old else key: value for key, value in arguments.items()}


def _diffs(arguments: Object) -> list[Diff]:
    patches = (string(arguments.get(key)) for key in ("patchText", "patch", "input"))
    if patch := next((it for it in patches if "*** Begin Patch" in it), None):
        return diffs_of_patch(patch)
    if (path := path_of(arguments)) is None:
        return []
    if arguments.get("command") == "insert":
        added = string(arguments.get("new_str")) or string(arguments.get("insert_text"))
        return [Diff(path, "", added)]
    if arguments.get("command") == "str_replace" and arguments.get("new_str") is None:
        arguments = arguments | {"new_str": ""}  # The editor then deletes the text.
    return diffs_of(arguments)
