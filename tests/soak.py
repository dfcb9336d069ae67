"""`python -m tests.soak`: the fault tests with more examples and fresh seeds, then the fuzzer."""

import argparse
import os
import random
import subprocess
import sys
import time
from importlib.util import find_spec

from tests.support.places import ROOT

TESTS = [
    "tests/faults",
    "tests/browser/test_restarts.py",
    "tests/timeline/test_incremental.py",
    "tests/redaction/test_values.py",
    "tests/render/test_excerpts.py",
    "tests/export/test_secrets.py",
]
FUZZ_EACH_TARGET_S = 30


def passes(seed):
    print(f"Seed {seed}. To repeat it: python -m tests.soak --seed {seed}", flush=True)
    command = [sys.executable, "-m", "pytest", "-q", f"--hypothesis-seed={seed}", *TESTS]
    environment = os.environ | {"SOAK_SEED": str(seed)}
    return subprocess.run(command, cwd=ROOT, env=environment).returncode == 0


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=5, help="begin no round after this long")
    parser.add_argument("--seed", type=int, help="repeat the round of this seed, and nothing else")
    options = parser.parse_args()
    if options.seed is not None:
        return int(not passes(options.seed))
    deadline = time.monotonic() + options.minutes * 60
    while passes(seed := random.randrange(2**32)):
        if time.monotonic() >= deadline:
            return fuzz()
    print(f"Failed with seed {seed}.")
    return 1


def fuzz():
    if find_spec("atheris") is None:
        print("The fuzzer was not run, since atheris is missing. `make fuzz` installs it.")
        return 0
    command = [sys.executable, "-m", "tests.fuzz", str(FUZZ_EACH_TARGET_S)]
    return subprocess.run(command, cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main())
