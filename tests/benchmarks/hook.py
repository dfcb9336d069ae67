"""One call of the installed hook, shell included, against an interpreter that does nothing."""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from tests.agents.claude.hooks.support import call, printed, result, start
from tests.benchmarks.harness import Result, run
from tests.redaction.planted import noise
from traceviz.agents.claude.hooks.installation import hook_command

ROUNDS = 30
MOST_TIMES = 8

SOURCE = "def total(items):\n    return sum(price * count for price, count in items)\n"
COMMAND = call(command="cat till.py")
PAYLOADS = {
    "a tool's start": start(COMMAND),
    "100 kB of output with a secret": result(COMMAND, printed(f"{SOURCE * 1400}ghp_{noise(36)}")),
}


def measure():
    for name, payload in PAYLOADS.items():
        with tempfile.TemporaryDirectory() as folder:
            idle, hook = _median_seconds(Path(folder), payload)
        measured = f"{hook / idle:.1f}× ({hook * 1000:.0f} ms)"
        target = f"at most {MOST_TIMES}× `python -c pass`"
        yield Result(f"One `hook` call: {name}", measured, target, hook <= MOST_TIMES * idle)


def _median_seconds(folder, payload):
    """The two take turns, so that a busy machine slows both alike."""
    given = folder / "payload.json"
    given.write_text(json.dumps(payload))
    command = hook_command(folder, "BENCH-1")
    idle, hook = [], []
    for _ in range(ROUNDS):
        idle.append(run([sys.executable, "-c", "pass"]).seconds)
        with given.open() as stdin:
            hook.append(run(["sh", "-c", command], stdin=stdin).seconds)
    # The hook exits 0 even when it fails, so only the trace shows that the work was done.
    assert (folder / "BENCH-1" / "trace.jsonl").read_bytes().count(b"\n") == ROUNDS
    return statistics.median(idle), statistics.median(hook)
