"""Commands that go on after their call has returned. Their end is that call's end."""

import re

from traceviz.agents.copilot.tools import STOPPING_TOOLS
from traceviz.model.updates import At, Call

_LEFT_RUNNING = re.compile(
    r"<command (?:started in (?:detached )?background with \w+Id: ([^>]+)>"
    r"|with \w+Id: (\S+) is still running)"
)


class BackgroundShells:
    """Gives what polls and notifications tell of a shell to the call that started its command."""

    def __init__(self) -> None:
        # By shell id, the call whose command it was left running.
        self._calls: dict[str, str] = {}
        self._ended: set[str] = set()

    @property
    def is_any_running(self) -> bool:
        return not self._ended.issuperset(self._calls.values())

    def note_result(self, result: Call, shell_id: str) -> None:
        """Mark a command's call if the command is still running. It may reuse a shell's id."""
        self._calls.pop(shell_id, None)
        output = result.output or ""
        if result.exit_code is None and (left := _LEFT_RUNNING.match(output, output.rfind("<"))):
            self._calls[left[1] or left[2]], result.background = result.call_id, True

    def note_poll(self, at: At, shell_id: str) -> list[Call]:
        """Return an empty update for the polled command's call, if that is known.

        It makes this line one of that call's own: only this line ties the poll's result to it.
        """
        return [Call(*at, self._calls[shell_id], late=True)] if shell_id in self._calls else []

    def read_poll(self, at: At, poll: Call, tool: str, shell_id: str) -> list[Call]:
        """Return the end that a poll or a stop tells of. A failure moves to the command's call."""
        if (call_id := self._calls.get(shell_id)) is None:
            return []
        if tool in STOPPING_TOOLS and call_id not in self._ended:
            if poll.status == "failed" and poll.exit_code is None:
                return []
            poll.status, poll.exit_code = "completed", None
            del self._calls[shell_id]
            return [Call(*at, call_id, status="cancelled", late=True)]
        if (code := poll.exit_code) is None:
            return []
        poll.status, poll.exit_code = "completed", None
        return self.end(at, shell_id, code, poll.output or None)

    def end(self, at: At, shell_id: str, code: int | None, output: str | None) -> list[Call]:
        """Return the update that ends the call of a shell's command, if that is known."""
        if (call_id := self._calls.get(shell_id)) is None:
            return []
        self._ended.add(call_id)
        ending = Call(*at, call_id, output=output, exit_code=code, late=True)
        ending.status = "failed" if code else "completed"
        return [ending]
