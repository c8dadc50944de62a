"""Rivers whose blocks are not all alike."""

from typing import Any

import numpy as np
from scipy import sparse

from hrlcore._support.checks import Array, indices, numbers, require_memory, whole
from hrlcore.aggregation import Aggregation
from hrlcore.aggregation.maps import find_exits
from hrlcore.envs.outcomes import along_a_line, kernel_of
from hrlcore.envs.riverswim import CURRENT, LEFT, RIGHT, riverswim
from hrlcore.mdp import MDP

# A kind of block lists, for each of its states and each action, (back, stay, advance).
PLAIN = (((1.0, 0.0, 0.0), CURRENT),) * 3  # Appendix H's block
SWAPPED = ((CURRENT, (1.0, 0.0, 0.0)),) * 3  # the two actions trade places
SHORTCUT = (((0.0, 0.0, 1.0), CURRENT),) * 3  # like PLAIN until LEFT is tried
TRAP = ((CURRENT, (0.3, 0.4, 0.3)),) * 3  # RIGHT still gets through, but LEFT is faster


def mixed_river(
    blocks: Any, horizon: int | None = None, *, kinds: Any = (PLAIN, SWAPPED)
) -> tuple[MDP, Aggregation]:
    """Block-RiverSwim in which block i is of kind `kinds[blocks[i]]`, and its true aggregation.

    `kinds` is (kinds, states of a block, 2 actions, 3). Labels go by position in the block, so
    `aggregation.unshared()` keeps no trace of the kinds. H defaults to 4S.
    """
    kinds = numbers("kinds", kinds)
    if kinds.ndim != 4 or kinds.shape[2:] != (2, 3) or kinds.size == 0:
        raise ValueError(f"kinds must have shape (kinds, states, 2, 3), not {kinds.shape}")
    if numbers("blocks", blocks).ndim != 1 or len(blocks) == 0:
        raise ValueError("blocks must list the kind of each block, such as [0, 1, 1, 0]")
    blocks = indices("blocks", blocks, len(kinds))
    size = kinds.shape[1]
    S = len(blocks) * size + 2
    require_memory(2000 * S, "this river")
    river = riverswim(S, horizon)  # for its two ends and its rewards
    chances = np.zeros((S, 2, 3))
    chances[1:-1] = np.concatenate(kinds[blocks])
    middle = kernel_of(along_a_line(S), chances).tocsr()[2:-2]
    P = sparse.vstack([river.kernel()[:2], middle, river.kernel()[-2:]])
    mdp = MDP.from_arrays(P, river.rewards[0], river.horizon)

    partition = np.r_[0, np.repeat(np.arange(1, len(blocks) + 1), size), len(blocks) + 1]
    first = np.searchsorted(partition, np.arange(len(blocks) + 2))
    owners, exits = find_exits(mdp, partition)
    sides = size + (exits > first[owners])  # one label for the left exit, one for the right
    classes = np.r_[0, blocks + 1, len(kinds) + 1]
    labels = np.arange(S) - first[partition]
    return mdp, Aggregation(mdp, partition, classes, labels, np.c_[owners, exits, sides])


def random_kinds(count: int, seed: int = 0) -> Array:
    """Kinds of block that all differ: each state has its own current and its own way forward."""
    count = whole("count", count)
    require_memory(1000 * count, "these kinds")
    draws = np.random.default_rng(whole("seed", seed, at_least=0)).random((3, count, 3))
    back = 0.02 + 0.08 * draws[0]
    advance = 0.25 + 0.4 * draws[1]
    swapped = draws[2] < 0.5
    kinds = np.zeros((count, 3, 2, 3))
    kinds[:, :, LEFT, 0] = 1
    kinds[:, :, RIGHT] = np.stack([back, 1 - back - advance, advance], axis=-1)
    kinds[swapped] = kinds[swapped][:, ::-1]
    return kinds
