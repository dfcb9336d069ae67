"""pi sessions, built from their messages."""

import json
from datetime import UTC, datetime, timedelta

SESSION_ID = "019c0000-0000-7000-8000-0000000000a1"
START = datetime(2026, 3, 2, 9, tzinfo=UTC)
MODEL = "claude-sonnet-4-5"


def iso(seconds):
    return f"{START + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%S.%f}"[:-3] + "Z"


def epoch_ms(seconds):
    return round((START.timestamp() + seconds) * 1000)


def header(at=0, **fields):
    known = {"id": SESSION_ID, "timestamp": iso(at), "cwd": "/work/shop"}
    return {"type": "session", "version": 3} | known | fields


def tokens(given=100, output=10, cost=0.001, **more):
    counts = {"input": given, "output": output, "cacheRead": 0, "cacheWrite": 0}
    return counts | more | {"cost": {"total": cost}}


def message(role, **fields):
    return {"type": "message", "message": {"role": role} | fields}


def text(words):
    return {"type": "text", "text": words}


def user(words):
    return message("user", content=[text(words)])


def call(call_id, name, **arguments):
    return {"type": "toolCall", "id": call_id, "name": name, "arguments": arguments}


def assistant(*blocks, **fields):
    content = [text(it) if isinstance(it, str) else it for it in blocks]
    stop = "toolUse" if any(it["type"] == "toolCall" for it in content) else "stop"
    usual = {"content": content, "model": MODEL, "usage": tokens(), "stopReason": stop}
    return message("assistant", **usual | fields)


def result(call_id, name, output, failed=False, **fields):
    fields |= {"toolCallId": call_id, "toolName": name, "isError": failed}
    return message("toolResult", content=[text(output)], **fields)


def subagent_run(task, *entries, **fields):
    messages = [it["message"] for it in entries]
    return {"agent": "scout", "task": task, "messages": messages} | fields


def entry_id(number):
    return f"{number:08x}"


def chained(entries, first=1):
    """Number the entries. Each follows the last by two seconds, unless it has `after` or `at`."""
    for number, given in enumerate(entries, first):
        entry = dict(given)
        parent, at = entry.pop("after", number - 1), entry.pop("at", 2 * number)
        place = {"id": entry_id(number), "parentId": entry_id(parent) if parent else None}
        if isinstance(entry.get("message"), dict):
            entry["message"] = {"timestamp": epoch_ms(at)} | entry["message"]
        yield {"type": entry["type"]} | place | {"timestamp": iso(at)} | entry


def in_format_1(records):
    """Take out what came with the tree."""
    for record in records:
        later = ("version",) if record["type"] == "session" else ("id", "parentId")
        yield {key: value for key, value in record.items() if key not in later}


def write(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        file.writelines(json.dumps(it, separators=(",", ":")) + "\n" for it in records)
    return path
