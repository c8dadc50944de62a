"""The nine-state kernel of Appendix B.2."""

import numpy as np

from hrlcore.mdp import MDP

WEIGHTS = [
    [1, 1, 1, 0, 0, 0, 0, 0, 0],
    [0, 0, 1, 0, 1, 0, 0, 0, 0],
    [1, 1, 3, 0, 0, 0, 0, 0, 0],
    [0, 0, 0, 1, 0, 1, 2, 0, 0],
    [0, 0, 0, 0, 0, 0, 0, 0, 1],
    [0, 1, 1, 0, 0, 0, 0, 0, 0],
    [0, 0, 0, 0, 0, 2, 0, 1, 0],
    [0, 0, 0, 1, 1, 1, 0, 0, 0],
    [1, 0, 1, 0, 0, 0, 0, 0, 0],
]


def worked_example() -> MDP:
    """Appendix B.2's example for Theorem 1: nine states, one action and no reward."""
    return MDP.from_arrays(WEIGHTS / np.sum(WEIGHTS, axis=1, keepdims=True), np.zeros((9, 1)), 1)
