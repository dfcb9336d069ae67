"""What a call's row shows beyond its figures: its subject, its files and a hidden failure."""

from traceviz.agents.tool_inputs import command_of, glimpse_of, path_of, subject_of
from traceviz.model.events import PREVIEW_CHARS, ToolCall
from traceviz.model.updates import Call
from traceviz.shell.commands import hidden_check_in
from traceviz.shell.outputs import ends_of, shows_failure


def describe(call: ToolCall, update: Call) -> None:
    if update.input:
        call.preview = (subject_of(update.input) or "")[:PREVIEW_CHARS]
        if not call.preview and call.name and call.title in (None, call.name):
            call.title = glimpse_of(update.input)[:PREVIEW_CHARS]
        if call.tool_kind == "edit" and not call.paths and (path := path_of(update.input)):
            call.paths = (path,)
        if call.tool_kind == "execute" and (line := command_of(update.input)):
            call.hidden_check = hidden_check_in(line)
    if call.hidden_check and (output := update.output or update.terminal):
        call.hidden_failure |= shows_failure(ends_of(output), call.hidden_check)
    if update.diffs:
        call.has_diffs = True
        call.paths = tuple(dict.fromkeys(diff.path for diff in update.diffs))
    elif update.paths and not (call.has_diffs or call.shell_writes):
        call.paths = tuple(update.paths)
    if update.exit_code is not None:
        call.exit_code = update.exit_code
    if update.terminal:
        call.streamed = True
    if update.refused:
        call.refused = True
