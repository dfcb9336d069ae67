"""Builders of Claude Code's records. `write` gives each its ids and time."""

import json
from datetime import timedelta
from itertools import count

from tests.support.lines import START

SESSION = "0a1b2c3d-0000-4000-8000-000000000001"
_ids = count(1)


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def assistant(*blocks, id=None, stop=None, usage=(10, 0, 0, 5), model="model-a", **fields):
    names = (
        "input_tokens",
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
        "output_tokens",
    )
    content = [{"type": "text", "text": each} if isinstance(each, str) else each for each in blocks]
    message = {"id": id or f"msg_{next(_ids)}", "model": model, "content": content}
    message |= {"stop_reason": stop, "usage": dict(zip(names, usage, strict=True))}
    return {"type": "assistant", "message": message, **fields}


def use(call_id, name="Bash", **tool_input):
    return {
        "type": "tool_use",
        "id": call_id,
        "name": name,
        "input": tool_input or {"command": "ls"},
    }


def outcome(call_id, content="ok", is_error=False, **fields):
    block = {
        "type": "tool_result",
        "tool_use_id": call_id,
        "content": content,
        "is_error": is_error,
    }
    return user([block], **fields)


def system(subtype, **fields):
    return {"type": "system", "subtype": subtype, **fields}


def of_agent(agent_id, *records):
    return [{**record, "isSidechain": True, "agentId": agent_id} for record in records]


def encode(records, session=SESSION, start=START, cwd="/work/shop"):
    lines, parent = [], None
    for number, record in enumerate(records):
        time = (start + timedelta(seconds=number)).isoformat()
        common = {"uuid": f"u{next(_ids)}", "parentUuid": parent, "timestamp": time}
        record = common | {"sessionId": session, "cwd": cwd, "version": "2.1.0"} | record
        parent = record["uuid"]
        lines.append(json.dumps(record).encode() + b"\n")
    return b"".join(lines)


def write(path, records, **options):
    """Appends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(encode(records, **options))
    return path
