"""`python -m tests.fuzz [SECONDS [TARGET...]]` fuzzes each target for that long, 60 s by default.

An input that crashes, hangs or exhausts memory is saved in build/fuzz/, and the status is 1.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.fuzz.targets import TARGETS
from tests.support.places import ROOT

FOUND = ROOT / "build" / "fuzz"
OPTIONS = {"max_len": 100_000, "timeout": 5, "verbosity": 0, "print_final_stats": 1}


def holds(name, seconds):
    """libFuzzer ends the process that it runs in, so each target has its own."""
    print(f"Fuzzing {name} for {seconds} s", flush=True)
    options = OPTIONS | {"max_total_time": seconds, "artifact_prefix": FOUND / f"{name}-"}
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(TARGETS[name].seeds):
            Path(corpus, str(number)).write_bytes(seed)
        command = [sys.executable, "-m", "tests.fuzz.engine", name, corpus]
        command += [f"-{key}={value}" for key, value in options.items()]
        return subprocess.run(command, cwd=ROOT).returncode == 0


def main(seconds="60", *names):
    FOUND.mkdir(parents=True, exist_ok=True)
    failed = [name for name in names or TARGETS if not holds(name, int(seconds))]
    sys.exit(f"Faults in {', '.join(failed)}; the inputs are in {FOUND}" if failed else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
