"""`python -m tests.fuzz.engine TARGET ARGUMENT...` runs one target under atheris.

The arguments are libFuzzer's: a folder of seeds and options, or a saved input to run again.
"""

import sys

import atheris

with atheris.instrument_imports(include=["traceviz"]):
    from tests.fuzz.targets import TARGETS


def main(name, *arguments):
    mutate = TARGETS[name].mutator()

    def mutator(data, most, seed):
        return mutate(data, seed, lambda part: atheris.Mutate(part, len(part) + 64))[:most]

    atheris.Setup([sys.argv[0], *arguments], TARGETS[name].check, custom_mutator=mutator)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
