"""How a call ended: its status, output and diff, and what the user said to it."""

import re
from typing import Any

from traceviz.agents.gemini.shell_output import split_output, unwrapped
from traceviz.agents.gemini.tools import SHELL, SPAWNING_TOOLS
from traceviz.agents.gemini.user_text import images_in
from traceviz.agents.gemini.wire import FileDiff, Part, Response, ResultPart, ToolCall
from traceviz.agents.json_lines import BadLine, check_nesting, load_object
from traceviz.agents.patches import diff_of_texts, diff_of_unified, with_versions
from traceviz.agents.tool_inputs import path_of
from traceviz.model.changes import Diff
from traceviz.model.updates import Call, Origin

ENDED = ("success", "error", "cancelled")

# How an error begins when a policy or a hook stopped the call.
_BLOCKED = re.compile(
    r"Tool execution (?:blocked|denied)"
    r'|Tool execution for "[^"\n]*" (?:denied by policy|requires user confirmation)'
)
_DECLINED = ("Plan rejected.", "User cancelled the plan approval", "User dismissed ask_user")
_PLAN_FEEDBACK = re.compile(r"Plan rejected\. User feedback: (.*?)(?:\n\nThe plan is |\Z)", re.S)
_CUT_SHORT = ("Command was cancelled by user", "Command was automatically cancelled")
# A subagent's call is a success however the subagent ended.
_GAVE_UP = re.compile(r"Subagent '[^'\n]*' finished\.\nTermination Reason: (?!GOAL\b)(\w+)")
_IN_BACKGROUND = ("Command is running in background", "Command moved to background")


def add_result(call: Call, recorded: ToolCall) -> None:
    """Fill in the update of a call that has ended, but for its diffs."""
    text = _output_of(call, recorded)
    call.status = "completed" if recorded.status == "success" else "failed"
    if recorded.status == "cancelled":
        call.refused = True
        text = "\n\n".join(filter(None, (text, _shown(recorded))))
    elif recorded.name == SHELL:
        text, call.exit_code = split_output(
            text, _shown(recorded) if "\nExit Code: " in text else ""
        )
        if call.status == "failed":
            call.exit_code = call.exit_code or None
        elif call.exit_code:
            call.status = "failed"
        elif call.exit_code is None and text.startswith(_CUT_SHORT):
            call.status = "cancelled"
        elif call.exit_code is None:
            call.background = text.startswith(_IN_BACKGROUND)
    elif recorded.agent_id or recorded.name in SPAWNING_TOOLS:
        text = unwrapped(text)
        if early := _GAVE_UP.match(text):
            call.status = "cancelled" if early[1] == "ABORTED" else "failed"
    else:
        text = unwrapped(text)
        call.refused = recorded.name in ("exit_plan_mode", "ask_user") and text.startswith(
            _DECLINED
        )
    if recorded.status == "error":
        call.refused = bool(_BLOCKED.match(text))
    if recorded.result is None:
        text = text or _shown(recorded)
    call.output = text if call.result is None else None


def _output_of(call: Call, recorded: ToolCall) -> str:
    """Return the text that the model was given. Images and structured results go to `call`."""
    result = recorded.result
    if result is None or isinstance(result, str):
        return result or ""
    texts: list[str] = []
    for part in _own_parts(result, recorded.id) if isinstance(result, list) else [result]:
        if answer := part.function_response:
            response = answer.response or Response()
            value = response.error or response.output or response.content
            if isinstance(value, str):
                texts.append(value)
            elif value is not None:
                check_nesting(value)
                call.result = value
            if answer.parts:
                call.images = [*call.images, *images_in(answer.parts)]
        elif part.text:
            texts.append(part.text)
        elif part.inline_data:
            call.images = [*call.images, *images_in([Part(inline_data=part.inline_data)])]
    return "\n".join(texts)


def _own_parts(parts: list[ResultPart], call_id: str | None) -> list[ResultPart]:
    """Leave out the results of the calls made beside this one, which a rewrite copies in."""
    if len(parts) == 1:
        return parts
    ids = [part.function_response.id if part.function_response else call_id for part in parts]
    has_own = any(it.function_response and it.function_response.id == call_id for it in parts)
    return [part for part, its in zip(parts, ids, strict=True) if its == call_id or not has_own]


def _shown(recorded: ToolCall) -> str:
    """Return the text that the user saw."""
    shown = recorded.result_display
    if isinstance(shown, list):
        return "\n".join("".join(cell.text for cell in line).rstrip() for line in shown).strip()
    return shown.rstrip() if isinstance(shown, str) else ""


def made_diffs(shown: FileDiff, arguments: Any) -> list[Diff]:
    """Return the change that the user was shown, if any."""
    if not shown.file_diff or not (path := shown.file_path or path_of(arguments)):
        return []
    diff = diff_of_unified(path, shown.file_diff)
    # Older versions do not say that a file is new.
    is_new = shown.is_new_file
    if is_new or (is_new is None and diff.hunks and diff.hunks[0].old_start == 0):
        text = shown.new_content or diff.new_text or ""
        return [with_versions(Diff(path, None, text), "", text)]
    # Its own diff passes over changes of white space.
    if shown.original_content is not None and shown.new_content is not None:
        return [diff_of_texts(path, shown.original_content, shown.new_content)]
    return [diff] if diff.hunks else []


def reply_in(name: str, output: str) -> tuple[str, Origin] | None:
    """Return what the user typed in answer to a question or a plan."""
    if name == "exit_plan_mode":
        feedback = _PLAN_FEEDBACK.match(output)
        return (feedback[1], "refusal") if feedback else None
    try:
        answers = load_object(output.encode(errors="replace")).get("answers")
    except BadLine:
        return None
    if isinstance(answers, dict) and answers:
        return "\n\n".join(map(str, answers.values())), "answer"
    return None
