"""One session in several files: its transcript, its hook trace and a recording."""

import json
from datetime import UTC, datetime, timedelta

from tests.support import claude
from tests.support.lines import append, done, prompt, say, tokens
from traceviz.agents.claude.hooks.recorder import record

A, B = claude.SESSION, claude.SESSION.replace("0a1b", "ffff")
HOOKED = f"claude-hooks-{A}"


def ago(seconds):
    return datetime.now(UTC) - timedelta(seconds=seconds)


def turn(number, request_id=None):
    """A transcript's turn of 100 tokens."""
    request_id = request_id or f"msg_01{number:022}"
    reply = claude.assistant("Done", id=request_id, stop="end_turn", usage=(90, 0, 0, 10))
    return [claude.user(f"Take step {number}"), reply]


def transcript(folder, records, session=A, **options):
    return claude.write(folder / f"{session}.jsonl", records, session=session, **options)


def hook(folder, event, session=A, issue=None, **fields):
    payload = {"session_id": session, "cwd": "/work/shop", "hook_event_name": event, **fields}
    record(json.dumps(payload).encode(), str(folder), issue)


def hook_turn(folder, number, session=A, issue=None):
    hook(folder, "UserPromptSubmit", session, issue, prompt=f"Take step {number}")
    hook(folder, "Stop", session, issue, last_assistant_message="Done")


def recording(folder, issue, sessions, number=1, start=None):
    """A turn of 70 tokens in each session."""
    updates = []
    for it in sessions:
        updates += (
            prompt(f"Take step {number}", it),
            say("Done", it),
            done(it, usage=tokens(60, 10)),
        )
    return append(folder / issue / "trace.jsonl", updates, issue, start or ago(60))
