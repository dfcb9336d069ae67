"""The fuzzer's targets stay runnable, and hold on their seeds and on a few changes to each."""

import pytest

from tests.fuzz.targets import TARGETS
from tests.support.parsing import parse_bytes

CHANGES_TO_A_SEED = 5


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_holds(name):
    target = TARGETS[name]
    mutate = target.mutator()
    for number, data in enumerate(target.seeds):
        target.check(data)
        for change in range(CHANGES_TO_A_SEED):
            data = mutate(data, number * CHANGES_TO_A_SEED + change, lambda part: part[1:])
            target.check(data)


@pytest.mark.parametrize("name", ["trace", "claude", "codex"])
def test_every_line_of_the_seeds_is_read(name):
    for seed in TARGETS[name].seeds:
        parsed = parse_bytes(seed)
        assert (parsed.problems, parsed.stats["format"][: len(name)]) == ([], name)
