"""An invented Copilot CLI session of any size, with the bulky fields that real ones have."""

import base64
import random
import uuid
from itertools import count
from pathlib import Path

from tests.benchmarks.text import Text
from tests.support import copilot as log

_TELEMETRY = {
    "properties": {"executionMode": "sync", "detached": "false", "sandboxApplied": "false"},
    "metrics": {"commandTimeout": 30000.0, "context_current_tokens": 14046.0, "resultLength": 252},
}
# A usage record has about forty fields that are not read.
_REQUEST_DETAILS = {f"requestDetail{number}": number * 1.5 for number in range(40)}


def write(path: Path, megabytes: int) -> None:
    chance = random.Random(15)
    text, ids = Text(chance), (f"toolu_{number:024}" for number in count())
    instructions = text.words(7_000)
    records, written = log.start(), 0
    with path.open("w") as file:
        while file.tell() < megabytes * 10**6:
            records += _turn(chance, text, ids, instructions)
            for record in records:
                record["id"], record["parentId"] = _uuid(chance), _uuid(chance)
                record["data"]["interactionId"] = _uuid(chance)
            file.writelines(log.lines(records, written))
            records, written = [], written + len(records)


def _uuid(chance):
    return str(uuid.UUID(int=chance.getrandbits(128)))


def _turn(chance, text, ids, instructions):
    records = log.prompt(text.words(30), delivery="idle")
    if chance.random() < 0.3:
        records += log.record("system.message", role="system", content=instructions)
    for _ in range(chance.randrange(3, 25)):
        records += _step(chance, text, next(ids))
    if chance.random() < 0.2:
        task = next(ids)
        steps = (_step(chance, text, next(ids)) for _ in range(6))
        records += log.call(task, "task", {"prompt": text.words(60)})
        records += log.of_agent(task, log.record("subagent.started", toolCallId=task), *steps)
        records += log.result(task, text.words(80))
    return records + log.request(_usage(chance), log.message(text.words(90)))


def _usage(chance):
    records = log.usage(chance.randrange(30_000, 90_000), chance.randrange(900), 28_000)
    records[0]["data"]["usage"] |= _REQUEST_DETAILS
    return records


def _step(chance, text, call_id):
    path, roll = f"/work/shop/{text.path('cart')}", chance.random()
    if roll < 0.4:
        name, arguments, output = "view", {"path": path}, text.output(3.5)
        shown = log.unified(path, "@@ -1,9 +1,9 @@\n " + output.replace("\n", "\n "))
    elif roll < 0.8:
        name, arguments = "bash", {"command": f"pytest -q {text.path('test')}"}
        output = shown = log.exited(text.output(2.5), int(chance.random() < 0.1))
    else:
        old, new = text.code(1), text.code(1)
        name, arguments = "edit", {"path": path, "old_str": old, "new_str": new}
        hunk = f"@@ -9,7 +9,7 @@\n{text.code(3)}\n-{old}\n+{new}\n{text.code(3)}\n"
        output, shown = f"File {path} updated with changes.", log.unified(path, hunk)
    said = {"content": text.words(12), "messageId": _uuid(chance)}
    if chance.random() < 0.5:
        sealed = base64.b64encode(chance.randbytes(1_500)).decode()
        said |= {"reasoningText": text.words(50), "reasoningOpaque": sealed}
    return log.request(
        _usage(chance),
        log.call(call_id, name, arguments, **said),
        log.permission(call_id, "approved") if name != "view" and chance.random() < 0.3 else [],
        log.result(call_id, output, shown, toolTelemetry=_TELEMETRY),
    )
