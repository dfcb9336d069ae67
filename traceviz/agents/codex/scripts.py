"""Which code-mode script ran a step. A step's report does not say."""

import json
from collections import deque
from collections.abc import Callable

from traceviz.agents.tool_inputs import command_of
from traceviz.model.updates import Call

_REMEMBERED = 32
_MARK_CHARS = 60


class Scripts:
    """The latest scripts, the newest first, each as its call's id and its source."""

    def __init__(self) -> None:
        self._recent: deque[tuple[str, str]] = deque(maxlen=_REMEMBERED)

    def add(self, script: Call) -> None:
        self._recent.appendleft((script.call_id, str(script.input)))

    def parent_of(self, step: Call, is_running: Callable[[str], bool]) -> str | None:
        """Return the id of the likeliest script.

        That is a running one that spells out the step, or else one that calls its tool. A command
        can outlive its script, so next comes a finished one that spells it out.
        """
        running = [script for script in self._recent if is_running(script[0])]
        tool = step.name or ""
        if len(running) == 1 and tool in running[0][1]:
            return running[0][0]
        subject = command_of(step.input) or next(iter(step.paths), tool).rpartition("/")[2]
        mark = subject[:_MARK_CHARS]
        spellings = mark, json.dumps(mark, ensure_ascii=False)[1:-1]
        for scripts, words in (running, spellings), (running, (tool,)), (self._recent, spellings):
            for call_id, source in scripts:
                if any(word in source for word in words):
                    return call_id
        if running:
            return running[0][0]
        return self._recent[0][0] if self._recent and step.call_id.startswith("exec-") else None
