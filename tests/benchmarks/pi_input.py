"""An invented pi session of any size: reads, commands and edits, with a branch now and then."""

import random
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from tests.agents.pi import entries as pi

_WORDS = ("cart", "price", "total", "items", "order", "tax", "round", "retry", "limit", "stock")


def write(path: Path, megabytes: int) -> None:
    pi.write(path, _records(megabytes * 1_000_000))


def _records(size: float) -> Iterator[dict]:
    chance = random.Random(0)
    yield pi.header()
    entries = (entry for turn in count() for entry in _turn(turn, chance))
    for entry in pi.chained(entries):
        yield entry
        # Python's spelling of an entry is a little longer than its JSON.
        if (size := size - 0.97 * len(str(entry))) < 0:
            return


def _turn(turn: int, chance: random.Random) -> Iterator[dict]:
    def lines(most):
        rows = (chance.choices(_WORDS, k=6) for _ in range(chance.randint(1, most)))
        return ['    {}_{} = {}("{}", {}.{})'.format(*row) for row in rows]

    def response(*blocks):
        usage = pi.tokens(3, 200, 0.02, cacheRead=chance.randrange(9000, 90000), cacheWrite=800)
        usage["cost"] |= {"input": 9e-06, "output": 0.003, "cacheRead": 0.014, "cacheWrite": 0.003}
        usage |= {"totalTokens": usage["cacheRead"] + 1003, "cacheWrite1h": 0}
        extras = {"api": "anthropic-messages", "provider": "anthropic", "usage": usage}
        extras |= {"rawStopReason": "tool_use", "durationMs": 900, "thinkingLevel": "medium"}
        return pi.assistant(*blocks, **extras, responseId=f"msg_{chance.randbytes(12).hex()}")

    # Every turn has 16 entries, so this takes the place of the one before.
    back = {"after": 16 * (turn - 1)} if turn % 20 == 19 else {}
    yield pi.user(f"Tidy the {chance.choice(_WORDS)} module, and run its tests") | back
    for step, tool in enumerate(("read", "read", "bash", "read", "edit", "edit", "bash")):
        call_id, path = f"toolu_{turn:012}{step}", f"/work/shop/{chance.choice(_WORDS)}.py"
        if tool == "read":
            signature = chance.randbytes(300).hex()
            thought = {"type": "thinking", "thinking": lines(1)[0], "thinkingSignature": signature}
            yield response(thought, pi.call(call_id, tool, path=path))
            yield pi.result(call_id, tool, "\n".join(lines(300)))
        elif tool == "bash":
            yield response("Running the tests.", pi.call(call_id, tool, command="pytest -q"))
            ending = ["", "Command exited with code 1"] if step == 2 else []
            yield pi.result(call_id, tool, "\n".join(lines(60) + ending), bool(ending))
        else:
            old, new = lines(12), lines(12)
            edit = {"oldText": "\n".join(old), "newText": "\n".join(new)}
            yield response(pi.call(call_id, tool, path=path, edits=[edit]))
            rows = [*(("-", it) for it in old), *(("+", it) for it in new)]
            hunk = f"--- {path}\n+++ {path}\n@@ -40,{len(old)} +40,{len(new)} @@\n"
            details = {
                "diff": "\n".join(f"{sign}{40 + n} {it}" for n, (sign, it) in enumerate(rows)),
                "patch": hunk + "".join(f"{sign}{it}\n" for sign, it in rows),
            }
            yield pi.result(call_id, tool, "Successfully replaced 1 block(s).", details=details)
    yield response("The module is tidy, and its tests pass.")
