"""A Claude Code transcript of any size, with the figures that it must give.

Its proportions are those of a real one from version 1.0: lines of about 1.8 kB, one response
over several lines, results stored twice, and nine calls in ten made by inline subagents.
"""

import json
import random
import uuid
from collections import Counter
from datetime import timedelta

from tests.benchmarks.text import Text
from tests.support import claude
from tests.support.lines import START

_TOOL_WEIGHTS = {"Bash": 40, "Write": 20, "Read": 18, "TodoWrite": 12, "Edit": 8, "Glob": 2}
_FAILING_SHARE = 0.13
_PROJECT = "/home/mara/projects/garden"


def write_transcript(path, megabytes, seed=0):
    """Write whole turns until the file has that size, and return its true figures."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        session = _Session(file, seed)
        while file.tell() < megabytes * 1e6:
            session.turn()
    return dict(session.figures)


class _Session:
    def __init__(self, file, seed):
        self.file, self.chance = file, random.Random(seed)
        self.text = Text(self.chance)
        self.figures, self.now = Counter(), START
        # The last record of the main conversation, and of the subagent's while one is at work.
        self.parents = [None]

    def turn(self):
        self.write(claude.user(self.text.words(40)))
        for _ in range(3):
            self.call()
            self.subagent()
        self.respond(self.text.words(150))

    def subagent(self):
        prompt, report = self.text.words(70), self.text.words(150)
        call_id = self.ask("Task", {"description": self.text.words(3), "prompt": prompt})
        self.parents.append(None)
        self.write(claude.user(prompt))
        for _ in range(self.chance.randint(10, 50)):
            self.call()
        self.respond(report)
        self.parents.pop()
        blocks = [{"type": "text", "text": report}]
        self.write(claude.outcome(call_id, blocks, toolUseResult={"content": blocks}))

    def call(self):
        [tool] = self.chance.choices(list(_TOOL_WEIGHTS), _TOOL_WEIGHTS.values())
        tool_input, output, detail = self.work_of(tool)
        call_id = self.ask(tool, tool_input)
        if fails := self.chance.random() < _FAILING_SHARE:
            output = self.text.output(1)
            detail = f"Error: {output}"
        self.figures["failedToolCalls"] += fails
        self.write(claude.outcome(call_id, output, fails, toolUseResult=detail))

    def work_of(self, tool):
        """Return a call's input, the result that the model sees, and its structured detail."""
        text, path = self.text, self.text.path(f"{_PROJECT}/src/part")
        if tool == "Write":
            given = {"file_path": path, "content": text.output(2.8)}
            detail = {"type": "create", "filePath": path, "content": given["content"]}
            return given, f"Created {path}", detail | {"structuredPatch": []}
        if tool == "Read":
            content = text.output(2.4)
            detail = {"type": "text", "file": {"filePath": path, "content": content}}
            return {"file_path": path}, content, detail
        if tool == "Edit":
            old, new = text.code(4), text.code(5)
            hunk = [
                f"{sign}{it}"
                for sign, side in zip("-+", (old, new), strict=True)
                for it in side.split("\n")
            ]
            detail = {"filePath": path, "structuredPatch": [{"oldStart": 1, "lines": hunk}]}
            return {"file_path": path, "old_string": old, "new_string": new}, new, detail
        if tool == "TodoWrite":
            todos = [{"content": text.words(6), "status": "pending"} for _ in range(7)]
            return {"todos": todos}, "Noted", {"oldTodos": todos, "newTodos": todos}
        if tool == "Glob":
            return {"pattern": "src/*.py"}, path, {"filenames": [path], "truncated": False}
        given = {"command": f"pytest -q {text.path('tests/test')}", "description": text.words(5)}
        output = text.output(1.3)
        return given, output, {"stdout": output, "stderr": "", "interrupted": False}

    def ask(self, tool, tool_input):
        self.figures["toolCalls"] += 1
        call_id, said = self.new_id("toolu"), [self.text.words(15)] * self.chance.randint(0, 1)
        self.respond(*said, claude.use(call_id, tool, **tool_input))
        return call_id

    def respond(self, *blocks):
        """Write a line for each block. Each repeats the response's tokens."""
        usage = [self.chance.randint(1, most) for most in (9, 40_000, 1_500, 600)]
        self.figures["totalTokens"] += sum(usage)
        message_id, request_id = self.new_id("msg"), self.new_id("req")
        for block in blocks:
            record = claude.assistant(block, id=message_id, usage=usage, requestId=request_id)
            record["message"] |= {"type": "message", "role": "assistant", "stop_sequence": None}
            by_life = {"ephemeral_5m_input_tokens": usage[2], "ephemeral_1h_input_tokens": 0}
            record["message"]["usage"] |= {"cache_creation": by_life, "service_tier": "standard"}
            self.write(record)

    def write(self, record):
        self.now += timedelta(milliseconds=self.chance.randint(50, 5_000))
        own_id = str(uuid.UUID(int=self.chance.getrandbits(128), version=4))
        place = {"parentUuid": self.parents[-1], "isSidechain": len(self.parents) > 1}
        about = {"userType": "external", "cwd": _PROJECT, "sessionId": claude.SESSION}
        about |= {"version": "1.0.100", "gitBranch": "main", "uuid": own_id}
        time = self.now.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        line = place | about | record | {"timestamp": time}
        self.file.write(
            json.dumps(line, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
        )
        self.parents[-1] = own_id

    def new_id(self, prefix):
        return f"{prefix}_{self.chance.getrandbits(96):024x}"
