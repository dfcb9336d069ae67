"""`traceviz diagnose` as a whole process, on 100 MB, on ten times that, and on many sessions."""

from itertools import product
from statistics import median

from tests.benchmarks.harness import INPUTS, TRACEVIZ, Result, baseline, generated_trace, run
from tests.benchmarks.reading import LINEAR_SLACK
from tests.support.lines import encode, prepared, prompt, say, started
from tests.support.runs import sh


def measure():
    ratio, peak = _diagnose(generated_trace(100)[0], rounds=5)
    measured = f"{ratio:.2f}× baseline, {peak:.0f} MiB"
    yield Result("`diagnose`, 100 MB", measured, "at most 5×, 150 MiB", ratio <= 5 and peak <= 150)

    large, peak = _diagnose(generated_trace(1000)[0], rounds=3)
    measured = f"{large:.2f}× baseline, {peak:.0f} MiB"
    yield Result("`diagnose`, 1 GB", measured, "linear", large <= ratio * LINEAR_SLACK)

    few, many = (_diagnose(_open_sessions(count), rounds=3)[0] for count in (500, 5000))
    is_met = many <= min(5, few * LINEAR_SLACK)
    yield Result("`diagnose`, 5,000 open sessions", f"{many:.2f}× baseline", "5×, linear", is_met)


def _open_sessions(count):
    """A trace of sessions that all work at once, each in its own workspace, and never end."""
    path = INPUTS / f"open-sessions-{count}.jsonl"
    if not path.exists():
        names = [f"s{number}" for number in range(count)]
        starts = [it for s in names for it in (prepared(f"/w/{s}"), started(s), prompt("Fix", s))]
        work = [
            update
            for step, name in product(range(4), names)
            for update in (
                *(
                    say(word, name)
                    for word in ["I", "will", "now", "run", "the", "tests", "once", "more"]
                ),
                *sh(f"pytest t/{step}", "collected 3 items\n" * 80, int(step == 2), session=name),
            )
        ]
        path.write_bytes(encode(starts + work))
    return path


def _diagnose(path, rounds):
    pairs = [(run([TRACEVIZ, "diagnose", path, "--json"]), baseline(path)) for _ in range(rounds)]
    ratio = median(ours.seconds / floor for ours, floor in pairs)
    return ratio, max(ours.peak_mib for ours, _ in pairs)
