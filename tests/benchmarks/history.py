"""The index: its first build, its size, the questions that it answers, and an idle server.

The larger history is ten times the real one, or without that ten times the generated one.
"""

import json
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from tests.benchmarks import histories
from tests.benchmarks.harness import (
    INPUTS,
    TRACEVIZ,
    Result,
    baseline,
    run,
    run_with_workers,
    usage_of,
)
from tests.support.homes import private_environment
from tests.support.processes import Server

QUESTIONS = ("search {rare}", "search error", "usage", "lessons", "status")
CCUSAGE = INPUTS.parent / "peers" / "node_modules" / ".bin" / "ccusage"
IDLE_RUNS, IDLE_S = 5000, 40


def measure():
    name, home, rare = "generated history", histories.generated(), "part_399"
    ratio = yield from _measure(name, home, rare, 0.5)
    if histories.REAL.exists():
        name, home, rare = "real history", histories.real(), "transitionSessionTurnEnd"
        ratio = yield from _measure(name, home, rare, 0.5)
    yield from _measure(f"ten times the {name}", histories.tenfold(home), rare, 0.15, ratio)
    yield _idle()


def _measure(name, home, rare, most, smaller_ratio=None):
    """Yield the results for one history, and return its first build's ratio to the baseline."""
    files = histories.files_in(home)
    size = sum(it.stat().st_size for it in files)
    floor = min(baseline(*files) for _ in range(2 if smaller_ratio else 5))
    with _environment(home) as environment:
        seconds, peak_mib = _first_build(environment, len(files))
        ratio = seconds / floor
        measured = f"{ratio:.1f}× baseline ({seconds:.1f} s), {peak_mib:.0f} MiB in all"
        limit, target = (1.25 * smaller_ratio, "linear") if smaller_ratio else (5, "at most 5×")
        work = f"First build of the index, {name} of {size / 1e6:,.0f} MB"
        yield Result(work, measured, f"{target}, 400 MiB", ratio <= limit and peak_mib <= 400)
        share = Path(environment["XDG_CACHE_HOME"], "traceviz/index.sqlite").stat().st_size / size
        yield Result(f"The index on disk, {name}", f"{share:.1%}", "15%", share <= 0.15)
        took = {}
        for question in (it.format(rare=rare) for it in QUESTIONS):
            took[question] = seconds = _seconds([TRACEVIZ, *question.split()], environment)
            measured = f"{seconds / floor:.2f}× baseline ({seconds:.2f} s)"
            yield Result(f"`{question}`, {name}", measured, f"{most}×", seconds <= most * floor)
        if not smaller_ratio:
            yield _against_ccusage(name, took["usage"], environment)
    return ratio


@contextmanager
def _environment(home):
    with tempfile.TemporaryDirectory() as cache:
        yield private_environment(home) | {"XDG_CACHE_HOME": cache}


def _seconds(command, environment):
    return median(run(command, env=environment).seconds for _ in range(3))


def _first_build(environment, count):
    """Return the seconds, and the most memory that the command and its workers held at once."""
    done = run_with_workers([TRACEVIZ, "status", "--json"], env=environment)
    totals = json.loads(done.stdout)["totals"]
    assert (totals["traces"], totals["unreadable"]) == (count, 0)
    return done.seconds, done.peak_mib


def _against_ccusage(name, seconds, environment):
    work = f"`usage` against ccusage 20.0.24, {name}"
    if not CCUSAGE.exists():
        return Result(work, "`make bench-peers` installs it", "ahead", None)
    theirs = _seconds([CCUSAGE, "daily", "--offline", "--json"], environment)
    return Result(work, f"{seconds:.2f} s against {theirs:.2f} s", "ahead", seconds < theirs)


def _idle():
    home = histories.short_sessions(IDLE_RUNS)
    with _environment(home) as environment:
        _first_build(environment, IDLE_RUNS)
        server = Server("serve", home / ".claude" / "projects", env=environment)
        try:
            assert server.get("/api/v1/overview").json()["totals"]["completed"] == IDLE_RUNS
            time.sleep(4)
            before = usage_of(server.process.pid)
            time.sleep(IDLE_S)
            after = usage_of(server.process.pid)
        finally:
            server.stop()
    share = (after.cpu_seconds - before.cpu_seconds) / IDLE_S
    measured = f"{share:.1%} of a core, {after.resident_mib:.0f} MiB"
    return Result(f"Idle server over {IDLE_RUNS:,} transcripts", measured, "2%", share <= 0.02)
