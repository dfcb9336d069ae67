"""What `codex exec --json` prints, as updates. It has no prompts, times or diffs."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from traceviz.agents.codex.reports import call_of
from traceviz.agents.codex.subagents import SpawnedAgents
from traceviz.agents.codex.tokens import usage_of
from traceviz.agents.codex.wire import Tokens, error_text, field_of
from traceviz.agents.json_lines import convert
from traceviz.model.requests import Usage
from traceviz.model.updates import (
    At,
    Call,
    Notice,
    Role,
    Spent,
    Step,
    Text,
    TurnEnded,
    TurnStarted,
    Update,
)

_ROLES: dict[str, Role] = {
    "agent_message": "agent",
    "assistant_message": "agent",
    "plan": "agent",
    "reasoning": "thought",
}
_CALLS = ("command_execution", "file_change", "mcp_tool_call", "web_search", "collab_tool_call")


class ExecOutput:
    """Reads the events of one file, which may hold the output of several commands in a row."""

    def __init__(self) -> None:
        self._thread_id: Any = None
        # The thread's tokens so far: a turn's `usage` is the total, also after `exec resume`.
        self._total = Usage()
        self._turn_open = False
        self._open: set[str] = set()
        self._agents = SpawnedAgents()

    def read(self, kind: str, event: dict[str, Any], at: At) -> Iterator[Update]:
        if kind == "thread.started":
            if event.get("thread_id") != self._thread_id:
                self._thread_id, self._total = event.get("thread_id"), Usage()
        elif kind == "error":
            yield Notice(*at, "notice", error_text(event), status="failed")
        elif kind == "turn.started":
            yield self._start_turn(at)
        elif kind.startswith("turn."):
            yield from self._end_turn(kind, event, at)
        else:
            item = convert(event.get("item"), dict[str, Any])
            yield from self._read_item(item, at, is_over=kind == "item.completed")

    def _start_turn(self, at: At) -> TurnStarted:
        self._turn_open = True
        self._open.clear()
        return TurnStarted(*at)

    def _end_turn(self, kind: str, event: dict[str, Any], at: At) -> Iterator[Update]:
        total = usage_of(convert(event.get("usage") or {}, Tokens))
        if not self._turn_open:
            yield self._start_turn(at)
        if total.total:
            last, self._total = self._total, total
            goes_on = total.input > last.input and total.output >= last.output
            yield Spent(*at, total - last if goes_on else total, summed=True)
        self._turn_open = False
        if kind == "turn.completed":
            yield TurnEnded(*at, "completed")
        else:
            yield TurnEnded(*at, "failed", None, error_text(event.get("error") or {}))

    def _read_item(self, item: dict[str, Any], at: At, *, is_over: bool) -> Iterator[Update]:
        kind = str(item.get("type") or item.get("item_type"))
        if not self._turn_open and (kind in _CALLS or kind in _ROLES):
            yield self._start_turn(at)
        if kind in _CALLS:
            yield from self._read_call(kind, item, at, is_over=is_over)
        elif kind == "todo_list":
            entries = convert(item.get("items") or [], list[dict[str, Any]])
            steps = [
                Step(str(it.get("text")), "completed" if it.get("completed") else "pending")
                for it in entries
            ]
            yield Notice(*at, "plan", None, steps=steps)
        elif is_over and kind == "error":  # A warning: the turn goes on.
            yield Notice(*at, "notice", error_text(item))
        elif is_over and kind in _ROLES and item.get("text"):
            yield Text(*at, _ROLES[kind], None, [str(item["text"])], None, whole=True)

    def _read_call(
        self, kind: str, item: dict[str, Any], at: At, *, is_over: bool
    ) -> Iterator[Call]:
        call = call_of(at, item)
        call.opens = call.call_id not in self._open
        if kind == "command_execution":
            call.input = {"command": _without_shell(item.get("command"))}
        elif kind == "web_search":
            call.name, call.kind, call.input = kind, "fetch", {"query": item.get("query")}
        elif kind == "collab_tool_call":
            call.input = {key: item.get(key) for key in ("prompt", "receiver_thread_ids")}
        if is_over:
            self._open.discard(call.call_id)
            call.background = item.get("status") == "in_progress"
        else:
            self._open.add(call.call_id)
            call.status, call.output = "running", call.output or None
        states = item.get("agents_states")
        if call.name == "spawn_agent" and isinstance(states, dict):
            call.kind, call.background = "think", call.status == "completed"
            for agent in convert(item.get("receiver_thread_ids") or [], list[str]):
                self._agents.link(agent, call.call_id)
        elif call.status == "failed" and isinstance(states, dict):
            # Codex fails a wait that sees an agent's error. That is counted on the spawn.
            errored = [it for it, state in states.items() if field_of(state, "status") == "errored"]
            if errored and all(map(self._agents.is_known, errored)):
                call.status = "completed"
        yield call
        yield from self._agents.endings(at, states)


def _without_shell(command: Any) -> Any:
    """Return the script in a line such as `bash -lc 'make test'`, or else the line."""
    if isinstance(command, str):
        shell, _, rest = command.partition(" ")
        if shell.endswith("sh") and rest.startswith(("-lc ", "-c ")):
            with suppress(ValueError):
                _, script = shlex.split(rest)
                return script
    return command
