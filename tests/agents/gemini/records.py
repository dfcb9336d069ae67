"""The records of a Gemini CLI log, for tests to put together."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count

SESSION = "5e55104a-0000-4000-8000-00000000c0de"
START = datetime(2026, 3, 2, 9, tzinfo=UTC)
MODEL = "gemini-2.5-pro"
RESTART = {"$set": {"sessionId": SESSION}}
THANKS = "Got it. Thanks for the additional context!"
TOUCH = {"$set": {"lastUpdated": "2026-03-02T09:00:00.000Z"}}

_numbers = count(1)


def header(session=SESSION, kind="main", **fields):
    return {"sessionId": session, "projectHash": "ab" * 32, "kind": kind} | fields


def message(kind, content, **fields):
    return {"id": f"m{next(_numbers)}", "type": kind, "content": content} | fields


def user(*texts, **fields):
    return message("user", [{"text": text} for text in texts], **fields)


def context(folder="/work/shop"):
    return user(
        f"<session_context>\n- **Workspace Directories:**\n  - {folder}\n</session_context>"
    )


def copy(text):
    """A response as a compression writes it again."""
    return message("gemini", [{"text": text}])


def response(text="", *calls, model=MODEL, **fields):
    tokens = {"input": 1000, "output": 30, "cached": 600, "thoughts": 10, "tool": 0, "total": 1040}
    made = message("gemini", text, thoughts=[], tokens=tokens, model=model) | fields
    return made | {"toolCalls": list(calls)} if calls else made


def call(name, args, output="ok", status="success", **fields):
    call_id = fields.pop("id", f"c{next(_numbers)}")
    answer = {"output" if status == "success" else "error": output}
    result = [{"functionResponse": {"id": call_id, "name": name, "response": answer}}]
    return {"id": call_id, "name": name, "args": args, "status": status, "result": result} | fields


def shell(command, output="", code=0, **fields):
    stated = f"\nExit Code: {code}" if code else ""
    report = f"Output: {output or '(empty)'}{stated}\nProcess Group PGID: 71"
    wrapped = f"<untrusted_context>\n{report}\n</untrusted_context>"
    return call("run_shell_command", {"command": command}, wrapped, resultDisplay=output, **fields)


def denied(command):
    reason = "[Operation Cancelled] Reason: User denied execution."
    return call("run_shell_command", {"command": command}, reason, "cancelled")


def scheduled(made):
    """The response as it was while its calls had yet to run."""
    calls = [{key: it[key] for key in ("id", "name", "args")} for it in made["toolCalls"]]
    return made | {"toolCalls": [it | {"status": "scheduled"} for it in calls]}


def versions(made):
    """Each line that a response with calls leaves, and the message that repeats their results."""
    bare = {key: value for key, value in made.items() if key != "toolCalls"}
    results = message("user", [it["result"][0] for it in made["toolCalls"]])
    return [bare, TOUCH, scheduled(made), made, results, TOUCH]


def timed(records, start=START):
    """Give each record a time, a second after the last. A message keeps its first."""
    first = {}
    for number, record in enumerate(records):
        time = (start + timedelta(seconds=number)).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        stamped = dict(record)
        if "projectHash" in record:
            stamped["startTime"] = time
        elif "id" in record:
            stamped = {"timestamp": first.setdefault(record["id"], time)} | record
        if isinstance(record.get("toolCalls"), list):
            stamped["toolCalls"] = [{"timestamp": time} | it for it in record["toolCalls"]]
        yield stamped


def write(path, records, start=START):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in timed(records, start)))
    return path


def write_document(path, messages, start=START, **fields):
    first, *messages = timed([header(**fields), *messages], start)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(first | {"messages": messages}, indent=2))
    return path
