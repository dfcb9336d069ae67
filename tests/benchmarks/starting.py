"""How soon a command with little to do is done, against an interpreter that does nothing."""

import sys
from statistics import median

from tests.benchmarks.harness import TRACEVIZ, Result, run
from tests.support.places import SAMPLES

ROUNDS = 30
COMMANDS = {
    "`traceviz --help`": (["--help"], 8),
    "`stats` on a small trace": (["stats", SAMPLES / "SHOP-212"], 12),
}


def measure():
    for work, (arguments, most) in COMMANDS.items():
        yield against_nothing(work, [TRACEVIZ, *arguments], most)


def against_nothing(work, command, most):
    pairs = [(run(command), run([sys.executable, "-c", "pass"])) for _ in range(ROUNDS)]
    ours, idle = (median(each.seconds for each in runs) for runs in zip(*pairs, strict=True))
    measured = f"{ours / idle:.1f}× ({ours * 1000:.0f} ms)"
    return Result(work, measured, f"at most {most}× `python -c pass`", ours <= most * idle)
