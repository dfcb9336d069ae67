"""Calls of pi's own tools and of its example extensions' tools, and their results."""

import re
from collections.abc import Iterator
from typing import Any

from traceviz.agents.json_lines import check_nesting
from traceviz.agents.pi.content import text_and_images
from traceviz.agents.pi.wire import Message, NestedCalls
from traceviz.model.updates import At, Call, Status

ASKING_TOOLS = ("question", "questionnaire")
_SPAWNING_TOOL = "subagent"
_KINDS = {
    "read": "read",
    **dict.fromkeys(("edit", "write"), "edit"),
    **dict.fromkeys(("grep", "find", "ls", "tool_search"), "search"),
    **dict.fromkeys(("bash", "powershell"), "execute"),
    **dict.fromkeys(("todo", _SPAWNING_TOOL), "think"),
}
_STEP_STATUSES: dict[str | None, Status] = {"ok": "completed", "error": "failed"}

_EXIT_CODE = re.compile(r"Command exited with code (-?\d{1,10})")
# The last line of the result of a call that the user interrupted or typed over.
_STOPPED = ("Command aborted", "Operation aborted", "Skipped due to queued user message.")
_ABORTED = "Subagent was aborted"
# pi asks no permission itself. An extension that blocks a call gives a reason in its own words.
_BLOCKED = re.compile(
    r"Tool execution was blocked|(?:Blocked|Denied|Rejected) by (?:the )?user"
    r"|User (?:denied|rejected)|Dangerous command blocked|Plan mode: command blocked"
    r'|Path ".*" is protected$'
)
_LONGEST_REASON = 600


def call_start(at: At, call_id: str, name: str | None, arguments: Any, parent: str | None) -> Call:
    check_nesting(arguments)
    name = name or "unknown"
    kind = _KINDS.get(name, "other")
    start, stop, time, session = at
    call = Call(start, stop, time, session, call_id, True, "running", None, kind, name, arguments)
    call.parent = parent
    call.spawns = name == _SPAWNING_TOOL
    return call


def call_result(at: At, call_id: str, message: Message, parent: str | None) -> Call:
    start, stop, time, session = at
    name = message.tool_name
    status: Status = "failed" if message.is_error else "completed"
    call = Call(
        start, stop, time, session, call_id, False, status, None, _KINDS.get(name or ""), name
    )
    call.parent = parent
    call.output, call.images = text_and_images(message.content)
    if message.is_error or call.kind == "execute":
        _read_ending(call, call.output)
    return call


def steps_of(at: At, script: str, nested: NestedCalls) -> Iterator[Call]:
    """Yield the calls that a tool made itself, as a script does. Only their errors are recorded."""
    for number, made in enumerate(nested.calls or ()):
        step = call_start(at, f"{script}/{number}", made.name, made.arguments, script)
        step.step, step.status = True, _STEP_STATUSES.get(made.status, "unfinished")
        if made.error:
            step.output = made.error
            _read_ending(step, made.error)
        yield step


def _read_ending(call: Call, output: str) -> None:
    """Take an exit code or a refusal from a result's wording, which is all that records them."""
    last_line = output[output.rfind("\n") + 1 :]
    if call.kind == "execute" and (stated := _EXIT_CODE.fullmatch(last_line)):
        call.status, call.exit_code = "failed", int(stated[1])
        printed = output.removesuffix(last_line).removesuffix("\n\n")
        call.output = "" if printed == "(no output)" else printed
    elif call.status == "failed":
        is_aborted = call.name == _SPAWNING_TOOL and _ABORTED in output[:_LONGEST_REASON]
        call.refused = (
            is_aborted or last_line in _STOPPED or bool(_BLOCKED.match(output, 0, _LONGEST_REASON))
        )
