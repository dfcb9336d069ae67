"""How spawned agents ended. An agent's end is the end of the call that spawned it."""

from collections.abc import Iterator
from typing import Any

from traceviz.agents.codex.wire import field_of, object_in
from traceviz.agents.markup import tagged
from traceviz.model.updates import At, Call, Status

_ENDINGS: dict[str, Status] = {
    "completed": "completed",
    "errored": "failed",
    "shutdown": "cancelled",
}
_ERRORED = "Agent errored: "


class SpawnedAgents:
    """Turns the states that Codex reports into updates. An end is reported many times over."""

    def __init__(self) -> None:
        # By an agent's id or path, its call; and by call, how it has ended.
        self._calls: dict[str, str] = {}
        self._ended: dict[str, Status] = {}

    def link(self, agent: Any, call_id: str) -> None:
        if agent and isinstance(agent, str):
            self._calls[agent] = call_id
            self._ended.pop(call_id, None)

    def is_known(self, agent: str) -> bool:
        return agent in self._calls

    def endings(self, at: At, states: Any) -> Iterator[Call]:
        """Read an object that gives states by agent. A failure stands, whatever follows it."""
        for agent, state in states.items() if isinstance(states, dict) else ():
            word, message = _word_and_message(state)
            call_id, status = self._calls.get(agent), _ENDINGS.get(word)
            if call_id is None or status is None:
                continue
            was = self._ended.get(call_id)
            if was is None or (status == "failed" and was != "failed"):
                self._ended[call_id] = status
                error = f"The agent failed: {message or word}" if status == "failed" else None
                yield Call(*at, call_id, False, status, display=error, late=True)

    def endings_in(self, at: At, text: str, author: str | None) -> Iterator[Call]:
        """Read a notification about an agent, or its last message to its parent."""
        if text.lstrip().startswith("<subagent_notification>"):
            told = object_in(tagged(text, "subagent_notification")) or {}
            agent = str(told.get("agent_id") or told.get("agent_path"))
            yield from self.endings(at, {agent: told.get("status")})
        elif author and text.startswith("Message Type: FINAL_ANSWER"):
            answer = text.partition("\nPayload:\n")[2]
            error = answer.removeprefix(_ERRORED).partition("\n\n")[0]
            state = {"errored": error} if answer.startswith(_ERRORED) else "completed"
            yield from self.endings(at, {author: state})


def _word_and_message(state: Any) -> tuple[str, Any]:
    """Read a state: a word, `{word: message}`, or an object with `status` and `message`."""
    if word := field_of(state, "status"):
        return str(word), state.get("message")
    return next(iter(state.items())) if state and isinstance(state, dict) else (str(state), None)
