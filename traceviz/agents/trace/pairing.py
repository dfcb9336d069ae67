"""Finds the call that a line is about, where its writer could not name it."""

from typing import Any

from traceviz.model.updates import At, Call, Wait

_TASK_KEYS = ("backgroundTaskId", "agentId")


class CallFinder:
    """Remembers the calls of one session that such a line may mean."""

    def __init__(self) -> None:
        # By subagent and tool, the call that began last; and the last that had any news.
        self._latest_of_tool: dict[tuple[str | None, str | None], str] = {}
        self._latest: str | None = None
        self._by_task: dict[str, str] = {}
        self._guessed: list[str] = []

    def note(self, call: Call) -> None:
        """Take in a call's update. A late one that names a task is given that task's call."""
        self._latest = call.call_id
        if call.opens:
            self._latest_of_tool[call.parent, call.name] = call.call_id
        elif call.late:
            call.call_id = self._by_task.get(call.call_id, call.call_id)
        elif call.background and type(call.result) is dict:
            for key in _TASK_KEYS:
                if type(task := call.result.get(key)) is str:
                    self._by_task[task] = call.call_id

    def asked_by_hook(self, at: At, tool: str, parent: str | None) -> list[Wait]:
        call_id = self._latest_of_tool.get((parent, tool))
        return [Wait(*at, call_id, "permission")] if call_id else []

    def asked_over_acp(self, at: At) -> list[Wait]:
        """Begin the wait of a recording that does not mark it. An agent announces a call first."""
        if self._latest is None:
            return []
        self._guessed.append(self._latest)
        return [Wait(*at, self._latest, "permission")]

    def answered_over_acp(self, at: At, message: Any) -> list[Wait]:
        """End that wait. The answer names its call, and a wrong guess is ended with no time."""
        if not self._guessed:
            return []
        named = _call_named_in(message)
        if named in self._guessed:
            self._guessed.remove(named)
            return [Wait(*at, named)]
        wrong = Wait(at[0], at[1], None, at[3], self._guessed.pop(0))
        return [wrong, Wait(*at, named, "permission"), Wait(*at, named)] if named else [wrong]


def _call_named_in(approval: Any) -> str:
    for key in ("request", "toolCall", "toolCallId"):
        approval = approval.get(key) if isinstance(approval, dict) else None
    return "" if approval is None else str(approval)
