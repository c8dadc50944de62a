"""A kernel from a table of the few things that can happen after each action."""

from typing import Any

import numpy as np
from scipy import sparse

from hrlcore._support.checks import Array


def kernel_of(targets: Array, chances: Any) -> sparse.coo_array:
    """Outcome k of action a in state s leads to `targets[s, a, k]` with `chances[s, a, k]`.

    The two are broadcast together, and outcomes that lead to the same state add up.
    """
    targets, chances = np.broadcast_arrays(targets, chances)
    S, A, outcomes = targets.shape
    rows = np.repeat(np.arange(S * A), outcomes)
    return sparse.coo_array((chances.ravel(), (rows, targets.ravel())), shape=(S * A, S))


def along_a_line(n_states: int) -> Array:
    """The targets of going back, staying and advancing, (S, 1, 3). The two ends stop a step."""
    return np.clip(np.arange(n_states)[:, None, None] + (-1, 0, 1), 0, n_states - 1)
