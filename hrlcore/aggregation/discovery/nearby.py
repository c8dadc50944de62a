"""Joining classes of single states whose dynamics are nearly the same.

The first state of each class stands for it. Their actions and exits are lined up by scores that
noise changes little. Then all of them start in one group, which is split until it is narrow.
"""

import math
from itertools import product

import numpy as np
from scipy import sparse

from hrlcore._support.checks import Array, require_memory
from hrlcore._support.rows import row_of_entry, spans
from hrlcore.aggregation.aggregation import working_memory
from hrlcore.aggregation.discovery.splitting import split
from hrlcore.aggregation.equivalence import Matching
from hrlcore.aggregation.errors import collapsed_kernels
from hrlcore.aggregation.hashing import first_equal, mix
from hrlcore.aggregation.maps import Maps
from hrlcore.aggregation.rounding import PROBABILITY_NOISE, reward_hashes
from hrlcore.mdp import MDP

EXACT_LABELS = 5  # L1 distances are exact over so many labels, and bounded from above beyond


def join_nearby(
    mdp: MDP, exact: Matching, tolerance: float, reward_tolerance: float, rename_actions: bool
) -> Matching:
    """Coarser classes than the `exact` ones, with ε_p and ε_r within the tolerances."""
    maps = Maps(np.arange(mdp.n_states), *exact)
    A = mdp.n_actions
    require_memory(_memory(mdp, maps), "discovery within a tolerance")
    leaders = np.unique(maps.classes, return_index=True)[1]
    pairs = leaders[:, None] * A + np.arange(A)

    action_labels = None
    if rename_actions:
        order = np.argsort(_action_scores(mdp, reward_tolerance)[pairs], axis=1, kind="stable")
        pairs = np.take_along_axis(pairs, order, axis=1)
        action_labels = np.argsort(order, axis=1).ravel()[maps.pairs(A)]

    # Row (h·A + a)·N + n is class n's action a at step h.
    kernels = collapsed_kernels(mdp, maps, range(len(mdp.probabilities)))
    rows = sparse.vstack([kernel[pairs.T.ravel()] for kernel in kernels], format="csr")
    exits = _line_up_exits(rows, maps)

    groups = _by_reward(mdp, pairs, reward_tolerance)
    coordinates, n_sums = _coordinates(maps.max_size)
    groups = split(groups, rows @ coordinates, n_sums, tolerance + PROBABILITY_NOISE)
    return Matching(first_equal(groups[maps.classes]), maps.labels, exits, action_labels)


def _memory(mdp: MDP, maps: Maps) -> float:
    n_sums = 2 ** (min(maps.max_size, EXACT_LABELS) - 1)
    pairs = maps.n_classes * mdp.n_actions
    transitions = pairs * len(mdp.probabilities) * (24 * n_sums + 40)
    rewards = 60 * pairs * len(mdp.rewards)
    return working_memory(mdp) + 60 * mdp.probabilities.size + transitions + rewards


def _action_scores(mdp: MDP, reward_tolerance: float) -> Array:
    """A number for each state and action that does not depend on how the exits are numbered."""
    rows = row_of_entry(mdp.offsets)
    stays = mdp.targets == rows // mdp.n_actions
    p = mdp.probabilities.mean(axis=0)
    scores = np.bincount(rows, p**2 + math.e * p * stays, mdp.n_states * mdp.n_actions)
    if reward_tolerance < math.inf:
        least, greatest = mdp.reward_range
        rewards = np.maximum(mdp.rewards, least).mean(axis=0).ravel()
        scores += (rewards - least) / (greatest - least)
    return scores


def _line_up_exits(rows: sparse.csr_array, maps: Maps) -> Array:
    """Renumber each class's exits by a score, in `rows` too, and return the new `maps.exits`."""
    owner, place = spans(maps.sizes)  # of every label of every class
    starts = np.flatnonzero(place == 0)
    action, n = np.divmod(row_of_entry(rows.indptr), maps.n_classes)
    entries = starts[n] + rows.indices
    scores = np.bincount(entries, rows.data * (action + 1) ** 2, len(owner))
    scores[starts] = np.inf  # the state itself keeps the label 0
    labels = np.empty_like(place)
    labels[np.lexsort((-scores, owner))] = place

    rows.indices[:] = labels[entries]
    rows.has_sorted_indices = False
    submdps, states, old = maps.exits.T
    return np.c_[submdps, states, labels[starts[maps.classes[submdps]] + old]]


def _by_reward(mdp: MDP, pairs: Array, tolerance: float) -> Array:
    """Groups of classes with the same actions available, and rewards within the tolerance."""
    hashes = reward_hashes(mdp, math.inf if tolerance > 0 else 0).ravel()[pairs]
    groups = first_equal(mix(hashes, np.arange(mdp.n_actions)).sum(axis=1))
    if tolerance in (0, math.inf):
        return groups
    rewards = mdp.rewards.reshape(len(mdp.rewards), -1)[:, pairs.T]
    rewards[rewards == -np.inf] = 0
    return split(groups, sparse.csr_array(rewards.reshape(-1, 1)), 1, tolerance)


def _coordinates(n_labels: int) -> tuple[sparse.csr_array, int]:
    """A matrix that takes a row to the coordinates that `split` measures, and how many are sums.

    ‖x‖₁ is the largest x₁ ± x₂ ± ..., so the first few labels become all of these sums.
    """
    head = min(n_labels, EXACT_LABELS)
    signs = np.array([(1.0, *rest) for rest in product((1, -1), repeat=head - 1)])
    blocks = [sparse.csr_array(signs.T), sparse.eye_array(n_labels - head)]
    return sparse.block_diag(blocks, format="csr"), len(signs)
