"""Names what a call does, in the few words by which a conversation sums up its work."""

from traceviz.model.events import ToolCall
from traceviz.shell.commands import parse_command, runs_tests

_BY_KIND = {"read": "read", "search": "search", "fetch": "fetch", "execute": "command"}


def activity_of(call: ToolCall) -> str | None:
    """Return one of the words of `Activity` in types/messages.d.ts, or None for any other call.

    A command is known by its preview, so tests at the end of a very long line may be missed.
    """
    if call.refused:
        return "refused"
    if call.waits_for in ("question", "plan"):
        return call.waits_for
    if call.spawns:
        return "subagent"
    if call.changes_files:
        return "edit"
    if call.tool_kind == "execute" and (call.hidden_check == "test" or runs_tests(call.subject)):
        return "check" if parse_command(call.subject).lints else "test"
    return _BY_KIND.get(call.tool_kind or "")
