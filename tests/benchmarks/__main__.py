"""`make bench`: every benchmark, or those named, as one table. It fails if a target is missed."""

import sys
from importlib import import_module

from tests.benchmarks.harness import private_home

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
    "history",
    "crowd",
    "scaling",
]


def main(names):
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"No benchmark {', '.join(unknown)}; there are {', '.join(BENCHMARKS)}")
    print("| Work | Measured | Target | |\n|---|---|---|---|")
    missed = False
    with private_home():
        for name in names or BENCHMARKS:
            for result in import_module(f"tests.benchmarks.{name}").measure():
                verdict = {True: "met", False: "MISSED", None: "not judged"}[result.met]
                print(
                    f"| {result.work} | {result.measured} | {result.target} | {verdict} |",
                    flush=True,
                )
                missed |= verdict == "MISSED"
    sys.exit(missed)


if __name__ == "__main__":
    main(sys.argv[1:])
