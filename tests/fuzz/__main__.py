"""`python -m tests.fuzz [SECONDS [TARGET...]]` fuzzes each target for that long, 60 s by default.

An input that crashes, hangs or exhausts memory is saved in build/fuzz/, and the status is 1.
"""

import multiprocessing
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["traceviz"]):
    from tests.fuzz.targets import TARGETS
from tests.support.places import ROOT

FOUND = ROOT / "build" / "fuzz"
MAX_BYTES = 100_000
SLOW_S = 5


def fuzz(name, seconds, corpus):
    target = TARGETS[name]
    for number, seed in enumerate(target.seeds):
        Path(corpus, str(number)).write_bytes(seed)
    mutate = target.mutator()

    def mutator(data, most, seed):
        return mutate(data, seed, lambda part: atheris.Mutate(part, len(part) + 64))[:most]

    options = {"max_total_time": seconds, "max_len": MAX_BYTES, "timeout": SLOW_S}
    options |= {"artifact_prefix": FOUND / f"{name}-", "verbosity": 0, "print_final_stats": 1}
    arguments = [sys.argv[0], corpus, *(f"-{key}={value}" for key, value in options.items())]
    atheris.Setup(arguments, target.check, custom_mutator=mutator)
    atheris.Fuzz()


def main(seconds="60", *names):
    FOUND.mkdir(parents=True, exist_ok=True)
    failed = []
    for name in names or TARGETS:
        print(f"Fuzzing {name} for {seconds} s", flush=True)
        with tempfile.TemporaryDirectory() as corpus:
            # libFuzzer ends the process that it runs in.
            process = multiprocessing.get_context("fork").Process(
                target=fuzz, args=(name, int(seconds), corpus)
            )
            process.start()
            process.join()
        if process.exitcode:
            failed.append(name)
    sys.exit(f"Faults in {', '.join(failed)}; the inputs are in {FOUND}" if failed else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
