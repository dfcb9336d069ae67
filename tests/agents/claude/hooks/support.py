"""Payloads as Claude Code sends them, and the timeline that they make."""

import json

from tests.support.parsing import parse_bytes
from tests.support.processes import run
from traceviz.agents.claude.hooks.recorder import record


def payload(event, **fields):
    return {"hook_event_name": event, "session_id": "s1", "cwd": "/shop", **fields}


def prompt(text="Mend the till.", **fields):
    return payload("UserPromptSubmit", prompt=text, **fields)


def stop(text="Mended.", **fields):
    return payload("Stop", last_assistant_message=text, **fields)


def call(call_id="c1", tool="Bash", **tool_input):
    return {"tool_use_id": call_id, "tool_name": tool, "tool_input": tool_input}


def start(which, **fields):
    return payload("PreToolUse", **which, **fields)


def result(which, response, **fields):
    return payload("PostToolUse", **which, tool_response=response, **fields)


def batch(which, answer, **fields):
    return payload("PostToolBatch", tool_calls=[which | {"tool_response": answer}], **fields)


def printed(stdout, stderr="", **fields):
    return {"stdout": stdout, "stderr": stderr, "interrupted": False, **fields}


def encode(value):
    return value if isinstance(value, bytes) else json.dumps(value).encode()


def read_only_trace(folder):
    [path] = folder.glob("*/trace.jsonl")
    parsed = parse_bytes(path.read_bytes())
    assert parsed.problems == []
    return parsed


def timeline(folder, *payloads):
    for each in payloads:
        record(encode(each), str(folder), "T-1")
    return read_only_trace(folder)


def run_hook(given, *arguments, **options):
    """The real command, which must be silent and succeed whatever it is given."""
    finished = run("hook", *arguments, input=encode(given), **options)
    assert (finished.returncode, finished.stdout) == (0, b"")
    assert b"Traceback" not in finished.stderr
    return finished
