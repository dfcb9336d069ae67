"""Whose work a payload reports.

A payload names its subagent but not the call that started it, and that call names the subagent
only when it returns. Claude Code also notes the pair in a file beside the subagent's transcript,
which is what tells apart subagents that run at the same time.
"""

import json
from pathlib import Path

from traceviz.agents.claude.hooks.payloads import Fields


def attribution(payload: Fields) -> dict[str, str]:
    """Fields for the `traceviz` key; none for the main agent."""
    agent_id = payload.text("agent_id")
    if not agent_id:
        return {}
    call_id = _spawning_call(payload.text("transcript_path"), agent_id)
    return {"agentId": agent_id} | ({"parentCallId": call_id} if call_id else {})


def _spawning_call(transcript: str, agent_id: str) -> str:
    note = Path(transcript.removesuffix(".jsonl"), "subagents", f"agent-{agent_id}.meta.json")
    try:
        return Fields(json.loads(note.read_bytes())).text("toolUseId")
    except (OSError, TypeError, ValueError):  # Not written yet, or not by this version.
        return ""
