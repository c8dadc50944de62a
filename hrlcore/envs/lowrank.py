"""Large blocks whose kernel has low rank: Assumption 1 with features that are not one-hot."""

import numpy as np
from scipy import sparse

from hrlcore._support.checks import Array, frozen, require_memory, whole
from hrlcore.aggregation import Aggregation
from hrlcore.mdp import MDP


def low_rank_blocks(
    blocks: int = 3,
    size: int = 24,
    dimension: int = 3,
    horizon: int | None = None,
    *,
    actions: int = 4,
    seed: int = 0,
) -> tuple[MDP, Aggregation, Array]:
    """A chain of identical blocks from a start to a goal, its aggregation, and features φ.

    A block has `size` states, and `dimension` currents: the rows of μ. Each current sweeps the
    agent to the first state of the previous or the next block, or scatters it over its own part
    of this one; the later the current, the more it helps. Each state and action blends two
    currents, drawn from `seed`, and φ holds the shares. So a block's kernel φᵀμ has rank
    `dimension`. The start leads into the first block; the goal cannot be left and pays 1 a step.

    φ is (size + 2, actions, dimension), as `UCHRL(aggregation, features=φ)` takes it. The classes
    are the start, the block and the goal. H defaults to 5·blocks + 1.
    """
    blocks = whole("blocks", blocks)
    d = whole("dimension", dimension, at_least=2)
    size = whole("size", size)
    A = whole("actions", actions)
    if d > size:
        raise ValueError(f"dimension must be at most the size of a block, {size}, not {d}")
    require_memory(200.0 * blocks * size * A * (size + 2), "this chain of blocks")
    rng = np.random.default_rng(whole("seed", seed, at_least=0))
    mu = _currents(size, d, rng)
    phi = _blends(size, A, d, rng)
    # Term by term, since a matrix product rounds differently from one processor to the next.
    block = sparse.coo_array(sum(np.outer(phi[..., k], mu[k]) for k in range(d)))

    S = blocks * size + 2
    doors = np.r_[0, 1 + size * np.arange(blocks + 1)]  # each subMDP's first state
    rows = [np.arange(A), A * (S - 1) + np.arange(A)]
    columns = [np.full(A, 1), np.full(A, S - 1)]
    exits = [(0, 1, 1)]
    for i in range(1, blocks + 1):
        rows.append(A * doors[i] + block.row)
        columns.append(np.r_[doors[i] : doors[i + 1], doors[i - 1], doors[i + 1]][block.col])
        exits += [(i, doors[i - 1], size), (i, doors[i + 1], size + 1)]
    chances = np.r_[np.ones(2 * A), np.tile(block.data, blocks)]
    P = sparse.coo_array((chances, (np.concatenate(rows), np.concatenate(columns))), (S * A, S))
    r = np.zeros((S, A))
    r[-1] = 1
    mdp = MDP.from_arrays(P, r, 5 * blocks + 1 if horizon is None else horizon)

    partition = np.searchsorted(doors, np.arange(S), side="right") - 1
    classes = [0, *[1] * blocks, 2]
    labels = np.arange(S) - doors[partition]
    end = np.tile(np.eye(d)[0], (1, A, 1))  # at either end, all actions do the same
    features = frozen(np.concatenate([end, phi, end]))
    return mdp, Aggregation(mdp, partition, classes, labels, exits), features


def _currents(size: int, d: int, rng: np.random.Generator) -> Array:
    """μ, (d, size + 2): the block's states, then the exits back and on."""
    helps = np.arange(d) / (d - 1)
    back = 0.4 * (1 - helps)
    on = 0.6 * helps
    own_part = np.arange(size) * d // size == np.arange(d)[:, None]  # disjoint, so μ has rank d
    weights = rng.integers(1, 5, size) * own_part
    return np.c_[weights * ((1 - back - on) / weights.sum(axis=1))[:, None], back, on]


def _blends(size: int, A: int, d: int, rng: np.random.Generator) -> Array:
    """φ, (size, A, d). Every current has the larger share somewhere, which gives it rank d."""
    main = rng.permutation(size * A) % d
    other = (main + rng.integers(1, d, size * A)) % d
    share = rng.integers(9, 17, (size * A, 1)) / 16
    return (share * np.eye(d)[main] + (1 - share) * np.eye(d)[other]).reshape(size, A, d)
