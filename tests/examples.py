"""Small MDPs that several test modules use."""

import numpy as np

import hrlcore as hrl


def random_arrays(seed, S=4, A=2, H=3, density=0.6):
    """P and r that vary by step, with rewards spanning [0, 1] so that agents see them as given."""
    rng = np.random.default_rng(seed)
    P = rng.random((H, S, A, S)) * (rng.random((H, S, A, S)) < density)
    P[..., 0] += P.sum(axis=-1) == 0
    r = rng.random((H, S, A))
    return P / P.sum(axis=-1, keepdims=True), (r - r.min()) / (np.ptp(r) or 1)


def random_mdp(seed, S=4, A=2, H=3, density=0.6):
    P, r = random_arrays(seed, S, A, H, density)
    return hrl.MDP.from_arrays(P, r, H, start=np.full(S, 1 / S))


def ring(seed, H=4):
    """Three subMDPs of three states in a ring, with probabilities that differ everywhere.

    The first two share a class. In each of those, the last two states are merged; the second
    has no exit to the left, so one label of its class has no state behind it.
    """
    P, r = random_arrays(seed, S=9, H=H, density=1)
    partition = np.repeat([0, 1, 2], 3)
    allowed = partition[:, None] == partition
    for s, exit_state in [(0, 6), (1, 4), (2, 5), (4, 6), (5, 6), (7, 3), (8, 0)]:
        allowed[s, exit_state] = True
    P = P * allowed[:, None]
    mdp = hrl.MDP.from_arrays(P / P.sum(-1, keepdims=True), r, H, start=np.full(9, 1 / 9))
    maps = [
        {0: "a", 1: "b", 2: "b", 4: "right", 5: "right", 6: "left"},
        {3: "a", 4: "b", 5: "b", 6: "right"},
        {6: "x", 7: "y", 8: "z", 3: "left", 0: "right"},
    ]
    classes = [0, 0, 1]
    return mdp, hrl.Aggregation.from_maps(mdp, partition, classes, maps), partition, classes, maps
