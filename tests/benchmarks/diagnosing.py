"""`traceviz diagnose` as a whole process, on 100 MB and on ten times that."""

from statistics import median

from tests.benchmarks.harness import TRACEVIZ, Result, baseline, generated_trace, run
from tests.benchmarks.reading import LINEAR_SLACK


def measure():
    ratio, peak = _diagnose(100, rounds=5)
    measured = f"{ratio:.2f}× baseline, {peak:.0f} MiB"
    yield Result("`diagnose`, 100 MB", measured, "at most 5×, 150 MiB", ratio <= 5 and peak <= 150)

    large, peak = _diagnose(1000, rounds=3)
    measured = f"{large:.2f}× baseline, {peak:.0f} MiB"
    yield Result("`diagnose`, 1 GB", measured, "linear", large <= ratio * LINEAR_SLACK)


def _diagnose(megabytes, rounds):
    path, _ = generated_trace(megabytes)
    pairs = [(run([TRACEVIZ, "diagnose", path, "--json"]), baseline(path)) for _ in range(rounds)]
    ratio = median(ours.seconds / floor for ours, floor in pairs)
    return ratio, max(ours.peak_mib for ours, _ in pairs)
