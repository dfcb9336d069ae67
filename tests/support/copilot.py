"""Builders of the records in a Copilot CLI log."""

import json
from datetime import UTC, datetime, timedelta

SESSION = "5c0f1e2d-7a41-4b6e-9d3c-0a1b2c3d4e5f"
MODEL = "claude-sonnet-4-5"
START = datetime(2026, 3, 2, 9, tzinfo=UTC)


def time_at(seconds):
    return (START + timedelta(seconds=seconds)).isoformat(timespec="milliseconds")[:-6] + "Z"


def record(record_type, /, **data):
    return [{"type": record_type, "data": data}]


def start(version="1.0.102"):
    context = {"cwd": "/work/shop", "branch": "main"}
    facts = {"sessionId": SESSION, "copilotVersion": version, "startTime": time_at(0)}
    return record("session.start", **facts, selectedModel="auto", context=context)


def prompt(text, **data):
    sent = f"<current_datetime>today</current_datetime>\n\n{text}"
    return record("user.message", content=text, transformedContent=sent, **data)


def counts(tokens_in, tokens_out, cached=0):
    return {"inputTokens": tokens_in, "outputTokens": tokens_out, "cacheReadTokens": cached}


def usage(*tokens):
    given = {"model": MODEL, **counts(*tokens), "maxPromptTokens": 168_000}
    return record("session.usage_record", usage=given)


def shutdown(*tokens, **data):
    metrics = {MODEL: {"usage": counts(*tokens)}} if tokens else {}
    return record("session.shutdown", modelMetrics=metrics, **data)


def message(text="", **data):
    return record("assistant.message", **{"content": text, "model": MODEL} | data)


def request(*records):
    return [*record("assistant.turn_start"), *flat(records), *record("assistant.turn_end")]


def reply(text, **data):
    return request(message(text, toolRequests=[], **data))


def call(call_id, name, arguments, **data):
    """A message that asks for a call, and the call's start."""
    asked = message(toolRequests=[{"toolCallId": call_id, "name": name, "arguments": arguments}])
    asked[0]["data"] |= data
    return asked + record(
        "tool.execution_start", toolCallId=call_id, toolName=name, arguments=arguments
    )


def result(call_id, content, detailed=None, **data):
    given = {"content": content, "detailedContent": detailed or content}
    return record("tool.execution_complete", toolCallId=call_id, success=True, result=given, **data)


def failure(call_id, text, code="failure"):
    error = {"message": text, "code": code}
    return record("tool.execution_complete", toolCallId=call_id, success=False, error=error)


def exited(output, code, shell="0"):
    return f"{output}\n<shellId: {shell} completed with exit code {code}>"


def command(call_id, line, output, code=0):
    return call(call_id, "bash", {"command": line}) + result(call_id, exited(output, code))


def permission(call_id, answer=None, **details):
    """A request for permission, and its answer if it has one."""
    about = {"kind": "shell", "toolCallId": call_id}
    asked = record("permission.requested", requestId=f"may-{call_id}", permissionRequest=about)
    told = record(
        "permission.completed", requestId=f"may-{call_id}", result={"kind": answer, **details}
    )
    return asked + told if answer else asked


def unified(path, hunk):
    return f"\ndiff --git a{path} b{path}\n--- a{path}\n+++ b{path}\n{hunk}"


def of_agent(agent_id, *records):
    return [each | {"agentId": agent_id} for each in flat(records)]


def flat(groups):
    return [each for group in groups for each in group]


def lines(records, first=0):
    """Give the records ids, and times a second apart, unless they have their own."""
    for number, each in enumerate(records, first):
        yield json.dumps({"id": f"event-{number}", "timestamp": time_at(number)} | each) + "\n"


def write(path, *groups):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines(flat(groups))))
    return path
