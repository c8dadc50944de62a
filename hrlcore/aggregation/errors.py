"""The aggregation errors of Definition 4: how far apart states with the same label can be."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy import sparse

from hrlcore._support.checks import Array
from hrlcore._support.rows import row_of_entry
from hrlcore.aggregation.diameter import diameter
from hrlcore.aggregation.maps import Maps
from hrlcore.aggregation.rounding import DECIMALS, reward_noise
from hrlcore.mdp import MDP


def collapsed_kernels(mdp: MDP, maps: Maps, steps: Iterable[int]) -> Iterator[sparse.csr_array]:
    """PΨ at each step, (S·A, M): each state's transitions, into the labels of its own subMDP."""
    rows = row_of_entry(mdp.offsets)
    labels = maps.psi(maps.partition[rows // mdp.n_actions], mdp.targets)
    shape = (mdp.n_states * mdp.n_actions, maps.max_size)
    for h in steps:
        probabilities = mdp.probabilities[h % len(mdp.probabilities)]
        yield sparse.csr_array((probabilities, (rows, labels)), shape)


def errors(mdp: MDP, maps: Maps, pairs: Array) -> tuple[float, float]:
    """ε_p and ε_r among the states and actions that have the same number in `pairs`, (S, A).

    Those must all be available at a step, or none of them. Rounding error counts as 0.
    """
    groups = pairs.ravel()
    if groups.max() + 1 == len(groups):
        return 0.0, 0.0
    kernels = collapsed_kernels(mdp, maps, range(len(mdp.probabilities)))
    widest = max(diameter(kernel, groups) for kernel in kernels)
    return round(widest, DECIMALS), _reward_error(mdp, groups)


def _reward_error(mdp: MDP, groups: Array) -> float:
    order = np.argsort(groups, kind="stable")
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    error = 0.0
    for rewards in mdp.rewards:
        grouped = rewards.ravel()[order]
        highest = np.maximum.reduceat(grouped, starts)
        lowest = np.minimum.reduceat(grouped, starts)
        available = lowest > -np.inf
        spread = highest[available] - lowest[available]
        real = spread > reward_noise(mdp, highest[available])
        error = max(error, float(spread.max(where=real, initial=0)))
    return error
