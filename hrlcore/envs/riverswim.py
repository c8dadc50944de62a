"""RiverSwim (Appendix C) and Block-RiverSwim (Appendix H)."""

from typing import Any

import numpy as np

from hrlcore._support.checks import number, numbers, require_memory, whole
from hrlcore.aggregation import Aggregation
from hrlcore.envs.outcomes import along_a_line, kernel_of
from hrlcore.mdp import MDP

LEFT, RIGHT = 0, 1
CURRENT = (0.05, 0.6, 0.35)  # Eq. C.1: swimming right goes back, stays, or advances


def riverswim(
    states: int = 6,
    horizon: int | None = None,
    *,
    current: Any = CURRENT,
    first: float = 0.6,
    last: float = 0.6,
    small_reward: float = 0.005,
) -> MDP:
    """A chain in which left (action 0) always succeeds and right (action 1) fights the current.

    `current` gives the chances that swimming right goes back, stays and advances: one triple, or
    one for each state between the two ends. It leaves the first state with probability `first` and
    stays in the last with probability `last`. Left in the first state pays `small_reward`, and
    right in the last pays 1. H defaults to 4S.
    """
    S = whole("states", states, at_least=2)
    current = numbers("current", current)
    if current.shape not in ((3,), (S - 2, 3)):
        raise ValueError(f"current must have shape (3,) or ({S - 2}, 3), not {current.shape}")
    require_memory(400 * S, "this river")
    chances = np.zeros((S, 2, 3))
    chances[:, LEFT, 0] = 1
    chances[0, RIGHT, 1:] = 1 - number("first", first), first
    chances[1:-1, RIGHT] = current
    chances[-1, RIGHT, :2] = 1 - number("last", last), last
    r = np.zeros((S, 2))
    r[0, LEFT] = number("small_reward", small_reward)
    r[-1, RIGHT] = 1
    P = kernel_of(along_a_line(S), chances)
    return MDP.from_arrays(P, r, 4 * S if horizon is None else horizon)


def block_riverswim(
    blocks: int = 4, horizon: int | None = None, *, block: Any = (CURRENT,) * 3
) -> tuple[MDP, Aggregation]:
    """A river of identical blocks between a first and a last state, and its aggregation.

    `block` has one row (back, stay, advance) for each state of a block; by default three rows
    of Eq. C.1, so S = 3·blocks + 2. The classes are the first state, the block and the last state.
    """
    blocks = whole("blocks", blocks)
    block = numbers("block", block)
    if block.ndim != 2 or block.shape[1] != 3 or block.size == 0:
        raise ValueError(f"block must be rows of (back, stay, advance), not shape {block.shape}")
    require_memory(2000 * blocks * len(block), "this river")
    mdp = riverswim(blocks * len(block) + 2, horizon, current=np.tile(block, (blocks, 1)))
    partition = np.r_[0, np.repeat(np.arange(1, blocks + 1), len(block)), blocks + 1]
    return mdp, Aggregation.from_partition(mdp, partition)
