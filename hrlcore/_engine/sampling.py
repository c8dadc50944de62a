"""Random draws in bulk, for the agents that explore by chance.

A variable is read from a table of 65,536 quantiles, so its distribution function is off by less
than 10⁻⁵.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from hrlcore._support.checks import Array

LEVELS = 2**16
CHANCES = (np.arange(LEVELS) + 0.5) / LEVELS


def levels(rngs: Sequence[np.random.Generator], count: int) -> Array:
    """At least `count` uniform integers below `LEVELS` for each run, (runs, count or more)."""
    return np.array([rng.bit_generator.random_raw(count // 4 + 1) for rng in rngs]).view(np.uint16)


@lru_cache(16)
def best_of(samples: int) -> Array:
    """The quantile at each level of the largest of so many standard normal draws."""
    return -ndtri(-np.expm1(np.log(CHANCES) / samples)).astype(np.float32)
