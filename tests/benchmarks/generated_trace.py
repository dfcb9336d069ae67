"""A trace of any size, as a daemon writes it, with the figures that it must give.

Text arrives a few words at a time, a call's input comes in a later line, outputs vary widely in
size, and tokens are counted up through each session. A size and a seed decide every byte.
"""

import random
from collections import Counter
from datetime import timedelta

from tests.benchmarks.text import Text
from tests.support import lines

ISSUE = "BENCH-1"
_TURNS_A_SESSION = 20
_FAILING_SHARE = 0.06
_KINDS = {"Bash": "execute", "Read": "read", "Edit": "edit", "Grep": "search"}


def write_trace(path, megabytes, seed=0):
    """Write whole turns until the file has that size, and return its true figures."""
    agent, now = _Agent(seed), lines.START
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        while file.tell() < megabytes * 1e6:
            for wait_ms, update in agent.turn():
                now += timedelta(milliseconds=wait_ms)
                file.write(lines.encode([update | {"executorPid": "3107"}], ISSUE, now))
    return dict(agent.figures)


class _Agent:
    """Its methods yield each update with the milliseconds that pass before it."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.text = Text(self.chance)
        self.figures, self.spent_in_session = Counter(), Counter()

    @property
    def session(self):
        return f"session-{self.figures['turns'] // _TURNS_A_SESSION}"

    def turn(self):
        chance, session = self.chance, self.session
        if self.figures["turns"] % _TURNS_A_SESSION == 0:
            self.spent_in_session.clear()
            yield 500, lines.started(session)
        yield 1_000, lines.prompt(self.text.words(30), session)
        for _ in range(chance.randint(5, 30)):
            for kind, chunk in (("thoughts", lines.think), ("messages", lines.say)):
                if chance.random() < 0.5:
                    yield from self.streamed(kind, chunk)
            yield from self.call()
            if chance.random() < 0.1:
                yield 5, lines.line("stderr", self.text.words(10), session)
        yield from self.streamed("messages", lines.say)
        spent = Counter(
            inputTokens=chance.randint(5_000, 90_000), outputTokens=chance.randint(200, 6_000)
        )
        self.spent_in_session += spent
        self.figures.update(spent, turns=1)
        yield 100, lines.done(session, usage=lines.tokens(*self.spent_in_session.values()))

    def streamed(self, kind, chunk):
        self.figures[kind] += 1
        for _ in range(self.chance.randint(2, 24)):
            yield 30, chunk(f"{self.text.words(self.chance.randint(1, 4))} ", self.session)

    def call(self):
        tool, session = self.chance.choice(list(_KINDS)), self.session
        call_id = f"call-{self.figures['toolCalls']:08}"
        input_ms, work_ms = 20, 1 + int(self.chance.lognormvariate(6, 1.2))
        fails = self.chance.random() < _FAILING_SHARE
        self.figures.update(toolCalls=1, failedToolCalls=fails, toolDurationMs=input_ms + work_ms)
        opening = {"title": tool, "kind": _KINDS[tool], "status": "pending", "rawInput": {}}
        yield 200, lines.notify("tool_call", session, toolCallId=call_id, **opening)
        filled = {"toolCallId": call_id, "rawInput": self.input_of(tool)}
        yield input_ms, lines.notify("tool_call_update", session, **filled)
        status = "failed" if fails else "completed"
        yield work_ms, lines.result(call_id, self.text.output(2.6), status, session)

    def input_of(self, tool):
        text = self.text
        if tool == "Bash":
            return {"command": f"pytest -q {text.path('tests/test')}"}
        if tool == "Grep":
            return {"pattern": text.words(2), "path": "garden"}
        change = {"old_string": text.code(4), "new_string": text.code(5)} if tool == "Edit" else {}
        return {"file_path": text.path("garden/part"), **change}
