"""`make bench`: every benchmark, or those named, as one table. It fails if a target is missed."""

import sys
from importlib import import_module

from tests.benchmarks.harness import TOOLS, private_home

BENCHMARKS = [
    "starting",
    "reading",
    "diagnosing",
    "emitting",
    "serving",
    "recording",
    "hook",
    "viewer",
    "exporting",
    "fleet",
    "crowd",
    "scaling",
]


def main(names):
    if not TOOLS.is_dir():
        sys.exit(f"The benchmarks need the generators and the baseline in {TOOLS}")
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"No benchmark {', '.join(unknown)}; there are {', '.join(BENCHMARKS)}")
    print("| Work | Measured | Target | |\n|---|---|---|---|")
    missed = False
    with private_home():
        for name in names or BENCHMARKS:
            for result in import_module(f"tests.benchmarks.{name}").measure():
                verdict = "met" if result.met else "MISSED"
                print(
                    f"| {result.work} | {result.measured} | {result.target} | {verdict} |",
                    flush=True,
                )
                missed |= not result.met
    sys.exit(missed)


main(sys.argv[1:])
