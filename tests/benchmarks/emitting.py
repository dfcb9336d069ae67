"""Emitting the 100 MB trace's updates with redaction on, from Python and through the command.

Both are timed as whole processes, which includes reading and decoding the updates.
"""

import sys
import tempfile
from itertools import zip_longest
from pathlib import Path
from statistics import median

from tests.benchmarks.harness import TRACEVIZ, Result, baseline, generated_trace, run

ROUNDS = 5
TARGET = 6
ISSUE = "BENCH-1"

PROGRAM = f"""
import sys
import msgspec
from traceviz import TraceEmitter

decode = msgspec.json.Decoder().decode
with TraceEmitter(sys.argv[1], block=True) as emitter:
    for line in sys.stdin.buffer:
        emitter.emit({ISSUE!r}, {ISSUE!r}, decode(line))
"""
WAYS = {
    "Emitting 100 MB from Python, redaction on": [sys.executable, "-c", PROGRAM],
    "`traceviz emit`, 100 MB, redaction on": [TRACEVIZ, "emit", "--issue", ISSUE, "--dir"],
}


def measure():
    source, _ = generated_trace(100)
    for work, command in WAYS.items():
        ratios, intact = zip(*(_round(command, source) for _ in range(ROUNDS)), strict=True)
        ratio, complete = median(ratios), all(intact)
        measured = f"{ratio:.1f}× baseline, {'none dropped' if complete else 'LINES DIFFER'}"
        yield Result(work, measured, f"at most {TARGET}×", complete and ratio <= TARGET)


def _round(command, source):
    with tempfile.TemporaryDirectory() as folder, source.open("rb") as updates:
        ratio = run([*command, folder], stdin=updates).seconds / baseline(source)
        return ratio, _same_updates(source, Path(folder, ISSUE, "trace.jsonl"))


def _same_updates(source, written):
    """The generator writes no secrets, so each line must come back with only the version added."""
    with source.open("rb") as expected, written.open("rb") as actual:
        return all(
            line == (original or b"")[:-2] + b',"traceviz":{"version":1}}\n'
            for original, line in zip_longest(expected, actual)
        )
