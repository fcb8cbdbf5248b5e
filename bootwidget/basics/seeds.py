"""Independent random streams, addressed by seed, purpose and position."""

import secrets
from enum import IntEnum

import numpy as np


class Purpose(IntEnum):
    """These numbers are part of what a seed means: add to them, never change them."""

    RESAMPLE = 0
    SUBSET = 1
    POPULATION = 2
    JACKKNIFE = 3
    PERMUTATION = 4
    SIMULATION = 5
    NESTED = 6
    TRUTH = 7
    PROBE = 8


def stream(seed: int, purpose: Purpose, *position: int) -> np.random.Generator:
    sequence = np.random.SeedSequence(seed, spawn_key=(int(purpose), *position))
    return np.random.Generator(np.random.SFC64(sequence))


def new_seed(rng: np.random.Generator | None = None) -> int:
    """A seed that is short enough to copy by hand and that JavaScript holds exactly."""
    return secrets.randbits(32) if rng is None else int(rng.integers(2**32))
