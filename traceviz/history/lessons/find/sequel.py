"""What an agent did next after a call."""

from collections.abc import Sequence

from traceviz.analysis.actions import agent_key
from traceviz.analysis.work_log import Attempt, Entry

# Subagents that work side by side are mixed in one log, so this many entries are looked through.
_REACH = 400


def sequel(entries: Sequence[Entry], position: int, most: int) -> list[Attempt]:
    """Return the calls that the same agent made after an entry, within that turn."""
    event = entries[position].event
    agent, calls = agent_key(event), list[Attempt]()
    for entry in entries[position + 1 : position + _REACH]:
        if isinstance(entry, Attempt) and agent_key(entry.event) == agent:
            if entry.event.turn is not event.turn or len(calls) == most:
                break
            calls.append(entry)
    return calls


def was_interrupted(failed: Attempt, after: list[Attempt]) -> bool:
    """Return whether a call failed only because the user stopped the turn."""
    call = failed.event
    return not (after or call.exit_code) and bool(call.turn and call.turn.status == "cancelled")
