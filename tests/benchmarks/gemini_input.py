"""A long invented Gemini CLI session, in which each response with calls is written three times."""

import json
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import UUID

from tests.benchmarks.text import Text

_MODEL = "gemini-2.5-pro"


class _Session:
    def __init__(self):
        self._chance = random.Random(15)
        self._text = Text(self._chance)
        self._now = datetime(2026, 3, 2, 9, tzinfo=UTC)
        # A call that has yet to run carries its tool's whole description.
        self._about_tool = self._text.words(90)

    def header(self):
        return {"sessionId": self._id(), "projectHash": "ab" * 32, "startTime": self._time()}

    def turn(self):
        yield from self._touched(self._message("user", [{"text": self._text.words(25)}]))
        for _ in range(self._chance.randint(3, 20)):
            response = self._response(self._text.words(self._chance.choice((0, 15))))
            calls = [self._call() for _ in range(self._chance.choice((1, 1, 1, 2, 3)))]
            yield from self._touched(response)
            asked = {"status": "scheduled", "timestamp": self._time()}
            asked["description"] = self._about_tool
            yield response | {"toolCalls": [call | asked for call, _ in calls]}
            ended = {"status": "success", "timestamp": self._time(), "description": "Done"}
            yield response | {"toolCalls": [call | ended | result for call, result in calls]}
            yield from self._touched(self._message("user", [it["result"][0] for _, it in calls]))
        yield from self._touched(self._response(self._text.words(80)))

    def _call(self):
        text, draw = self._text, self._chance.random()
        path = f"/work/garden/{text.path('valve')}"
        if draw < 0.4:
            name, args, output, shown = "read_file", {"file_path": path}, text.output(3.8), ""
        elif draw < 0.75:
            name, args, shown = "run_shell_command", {"command": f"pytest {path}"}, text.output(2.5)
            code = "\nExit Code: 1" if draw < 0.45 else ""
            output = f"Output: {shown}{code}\nProcess Group PGID: 71"
            output = f"<untrusted_context>\n{output}\n</untrusted_context>"
        else:
            old, new, rest = text.code(1), text.code(1), text.output(3.8)
            name, args = "replace", {"file_path": path, "old_string": old, "new_string": new}
            output = f"Successfully modified file: {path}"
            shown = {"fileDiff": f"@@ -1,1 +1,1 @@\n-{old}\n+{new}\n", "filePath": path}
            shown |= {"originalContent": f"{old}\n{rest}", "newContent": f"{new}\n{rest}"}
        call = {"id": self._id(), "name": name}
        result = [{"functionResponse": call | {"response": {"output": output}}}]
        return call | {"args": args}, {"result": result, "resultDisplay": shown}

    def _response(self, content):
        thoughts = [
            {"subject": self._text.words(3), "description": self._text.words(45)}
            | {"timestamp": self._time()}
            for _ in range(self._chance.randrange(3))
        ]
        size = self._chance.randrange(12_000, 150_000)
        tokens = {"input": size, "output": 80, "cached": size - 2_000, "thoughts": 120, "tool": 0}
        spent = {"tokens": tokens | {"total": size + 200}, "model": _MODEL}
        return self._message("gemini", content) | {"thoughts": thoughts} | spent

    def _message(self, kind, content):
        return {"id": self._id(), "timestamp": self._time(), "type": kind, "content": content}

    def _touched(self, message):
        return message, {"$set": {"lastUpdated": message["timestamp"]}}

    def _id(self):
        return str(UUID(int=self._chance.getrandbits(128)))

    def _time(self):
        self._now += timedelta(milliseconds=self._chance.randrange(10, 2_000))
        return self._now.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def write(path: Path, megabytes: int) -> None:
    session = _Session()
    with path.open("wb") as file:
        records = [session.header()]
        while file.tell() < megabytes * 10**6:
            for record in records:
                line = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
                file.write(f"{line}\n".encode())
            records = session.turn()
