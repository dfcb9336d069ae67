"""A run's calls, prompts and closing replies in the order they ended, kept for its lessons.

Every diagnosis pays for it, so it judges nothing, and it keeps an output only if the call failed.
"""

from collections import defaultdict

from msgspec import Struct

from traceviz.analysis.actions import Action
from traceviz.model.events import Event, ToolCall

_LINE_CHARS = 2000
_MESSAGE_CHARS = 3000


class Attempt(Struct, eq=False, gc=False):
    """What is kept of an `Action`."""

    event: ToolCall
    # Its command line, which is empty for other calls.
    line: str
    path: str | None
    # Whether it changed the workspace.
    is_edit: bool
    is_check: bool
    # The whole action, if it failed.
    failure: Action | None


class Message(Struct, eq=False, gc=False):
    """What a person typed, or a main agent's last reply before that."""

    event: Event
    text: str


Entry = Attempt | Message


class WorkLog:
    def __init__(self) -> None:
        # By session. Its subagents' calls are among them.
        self.sessions: dict[str | None, list[Entry]] = defaultdict(list)

    def add_action(self, action: Action) -> None:
        call, line = action.call, action.line[:_LINE_CHARS] if action.command else ""
        entries = self.sessions[call.session]
        if call.parent_id is None:
            _drop_reply(entries)
        is_edit, failure = action.is_edit and not action.is_scratch, action.failed and action
        entries.append(
            Attempt(call, line, action.file, is_edit, bool(action.check), failure or None)
        )

    def add_message(self, event: Event, text: str) -> None:
        entries = self.sessions[event.session]
        if event.name == "agent" and text.strip():
            _drop_reply(entries)
        elif not event.is_typed:
            return
        entries.append(Message(event, text[:_MESSAGE_CHARS]))


def _drop_reply(entries: list[Entry]) -> None:
    if entries and isinstance(entries[-1], Message) and entries[-1].event.name == "agent":
        entries.pop()
