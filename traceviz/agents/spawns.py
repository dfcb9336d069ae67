"""Which call started which subagent. The evidence differs by agent and version, and may be late."""


class Spawns:
    """Matches subagents with the calls that started them."""

    def __init__(self) -> None:
        self._calls: set[str] = set()
        self._by_agent: dict[str, str] = {}
        # Calls whose subagent is not known yet, with their task, and which of them are open.
        self._unclaimed: dict[str, str | None] = {}
        self.open_calls: dict[str, None] = {}

    def opened(self, call_id: str, task: str | None = None) -> None:
        if call_id not in self._calls:
            self._calls.add(call_id)
            self._unclaimed[call_id] = task and task.strip()
            self.open_calls[call_id] = None

    def returned(self, call_id: str) -> None:
        self.open_calls.pop(call_id, None)

    def link(self, agent_id: str, call_id: str) -> str:
        """Record a subagent's call, and return it.

        One that is resumed stays with its first call.
        """
        self._calls.add(call_id)
        self._unclaimed.pop(call_id, None)
        self.open_calls.pop(call_id, None)
        return self._by_agent.setdefault(agent_id, call_id)

    def call_of(
        self,
        agent_id: str,
        call_id: str | None = None,
        task: str | None = None,
        *,
        sure: bool = False,
    ) -> str | None:
        """Find a subagent's call: by the call's word, else by the subagent's, else by its task.

        Of open calls with the same task the first is taken, unless the answer must be `sure`.
        """
        if agent_id in self._by_agent:
            return self._by_agent[agent_id]
        if call_id is not None and call_id in self._calls:
            return self.link(agent_id, call_id)
        if not (task := task and task.strip()):
            return None
        alike = [each for each in self.open_calls if self._unclaimed[each] == task]
        if sure and len(alike) > 1:
            return None
        closed = (each for each, given in self._unclaimed.items() if given == task)
        found = alike[0] if alike else next(closed, None)
        return found and self.link(agent_id, found)
