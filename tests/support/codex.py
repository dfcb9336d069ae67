"""Builders of Codex's records. `encode` gives each its time."""

import json
from datetime import timedelta

from tests.support.lines import START

THREAD = "01900000-0000-7000-8000-000000000005"


def record(kind, **payload):
    return {"type": kind, "payload": payload}


def meta(thread=THREAD, parent=None, **fields):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": parent}}} if parent else "cli"
    return record(
        "session_meta", id=thread, cwd="/work/shop", cli_version="0.150.0", source=source, **fields
    )


def item(kind, **fields):
    return record("response_item", type=kind, **fields)


def event(kind, **fields):
    return record("event_msg", type=kind, **fields)


def message(role, *blocks):
    content = [{"type": "input_text", "text": b} if isinstance(b, str) else b for b in blocks]
    return item("message", role=role, content=content)


def function(call_id, name="exec_command", **arguments):
    return item("function_call", call_id=call_id, name=name, arguments=json.dumps(arguments))


def output(call_id, text):
    return item("function_call_output", call_id=call_id, output=text)


def counted(input_tokens, output_tokens, last=(1, 1)):
    total = {"input_tokens": input_tokens, "cached_input_tokens": 0, "output_tokens": output_tokens}
    latest = {"input_tokens": last[0], "output_tokens": last[1], "total_tokens": sum(last)}
    return event("token_count", info={"total_token_usage": total, "last_token_usage": latest})


def encode(records, start=START):
    timed = (
        {"timestamp": (start + timedelta(seconds=number)).isoformat(), **each}
        for number, each in enumerate(records)
    )
    return "".join(json.dumps(each) + "\n" for each in timed).encode()


def write(path, records, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(encode(records, **options))
    return path


def completed(kind, item_id, **fields):
    return event("item_completed", item={"type": kind, "id": item_id, **fields})


def turn(*records, asked="Go"):
    return [event("task_started"), message("user", asked), *records, event("task_complete")]
