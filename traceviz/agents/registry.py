"""The agents that traceviz reads. A file is recognised by its content, never by its name."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

from traceviz.agents.agent import Agent
from traceviz.model.updates import Info

# Each module has an `AGENT`. They are tried in this order, and imported only when reached.
MODULES = [
    "traceviz.agents.trace.agent",
    "traceviz.agents.claude.agent",
    "traceviz.agents.codex.agent",
    "traceviz.agents.gemini.agent",
    "traceviz.agents.pi.agent",
    "traceviz.agents.copilot.agent",
    "traceviz.agents.opencode.agent",
    "traceviz.agents.atif.agent",
]


def all_agents() -> Iterator[Agent]:
    return (import_module(module).AGENT for module in MODULES)


def transcript_agents() -> list[Agent]:
    """Return the agents that keep transcripts of their own."""
    return [agent for agent in all_agents() if agent.writes_transcripts]


def recognise(record: dict[str, Any]) -> tuple[Agent, Info] | None:
    """Return the agent whose files can begin with this record, and what it says of the file."""
    return next(((it, info) for it in all_agents() if (info := it.recognise(record))), None)
