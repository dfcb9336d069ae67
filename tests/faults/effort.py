"""How hard the fault tests try: briefly and alike every time, unless `SOAK_SEED` is set."""

import os

SOAKING = "SOAK_SEED" in os.environ
SEED = int(os.environ.get("SOAK_SEED", "0"))
_SOAK_FACTOR = 6


def scaled(count):
    return count * _SOAK_FACTOR if SOAKING else count


def seeds(count=1):
    """One for each round of a test."""
    return range(SEED, SEED + scaled(count))
