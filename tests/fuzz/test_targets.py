"""The fuzzer's targets on a quick, seeded set of mutations. `make fuzz` does the real thing."""

import random

import pytest

from tests.fuzz.targets import SEEDS


@pytest.mark.parametrize("target", SEEDS, ids=lambda target: target.__name__)
def test_a_parser_keeps_its_promise_on_spliced_seeds(target):
    chance, seeds = random.Random(1), [seed.encode() for seed in SEEDS[target]]
    for _ in range(1000):
        one, other = chance.choice(seeds), chance.choice(seeds)
        cut, start = chance.randrange(len(one)), chance.randrange(len(other))
        target(one[:cut] + other[start : start + chance.randrange(6)] + one[cut + chance.randrange(3) :])
