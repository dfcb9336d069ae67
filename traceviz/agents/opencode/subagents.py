"""Which call each of a subagent's messages belongs under."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from traceviz.agents.opencode.objects import Json, Message, Session, fields, text
from traceviz.agents.opencode.wire import Record


class _Task(NamedTuple):
    call_id: str
    time: int
    prompt: str


class Subagents:
    """Is shown calls and messages in the order of their messages.

    A call names its subagent, unless it failed: the prompt then tells. A subagent that is resumed
    goes on under the call that resumed it.
    """

    def __init__(self, family: Sequence[Session]) -> None:
        self._sessions = {it.id: it for it in family[1:]}
        self._tasks: dict[str, list[_Task]] = defaultdict(list)
        # By the session that made them, the calls that name no subagent.
        self._unclaimed: dict[str, list[_Task]] = defaultdict(list)

    def note_call(self, session_id: str, call: Record, part: Json, time: int) -> None:
        metadata, given = fields(fields(part.get("state")).get("metadata")), fields(call.data)
        named = text(metadata.get("sessionId")) or text(given.get("task_id"))
        task = _Task(call.id, time, text(given.get("prompt")).strip())
        if named in self._sessions:
            self._tasks[named].append(task)
        elif task.prompt:
            self._unclaimed[session_id].append(task)

    def place(
        self, message: Message, time: int, said: str
    ) -> tuple[str | None, int, Record | None]:
        """Return a message's parent, and when that began. One with no call gets a heading."""
        if (session := self._sessions.get(message.session_id)) is None:
            return None, 0, None
        tasks, heading = self._tasks[session.id], None
        if not tasks:
            unclaimed = self._unclaimed[session.parent_id]
            if alike := [it for it in unclaimed if it.prompt == said.strip()]:
                unclaimed.remove(alike[-1])
                tasks.append(alike[-1])
            else:
                tasks.append(_Task(session.id, time, ""))
                heading = Record("subagent", message.created, session.id, text=session.title)
        task = next((it for it in reversed(tasks) if it.time <= time), tasks[0])
        return task.call_id, task.time, heading
