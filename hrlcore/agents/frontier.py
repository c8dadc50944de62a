"""How `AdaptiveHRL` gets far into the unknown in one episode.

A policy is fixed for the episode, so one wrong guess would hold the agent up until the end. So the
guess changes from step to step, and the policy tries something else in time.
"""

from collections.abc import Mapping

import numpy as np
from scipy.sparse.csgraph import dijkstra

from hrlcore.agents.belief import Belief
from hrlcore.checks import Array
from hrlcore.lanes import compiled
from hrlcore.task import Task

LEAD = 16  # a guess changes earlier by patience / LEAD steps for each move further out
HALFWAY = 3  # how many moves into the unknown earn half of the largest bonus


def guess_ahead(
    task: Task,
    belief: Belief,
    patience: int,
    rngs: Mapping[int, np.random.Generator],
    rows: Array,
    bonus: Array,
) -> tuple[Array, Array]:
    """Tables in which each subMDP without data passes for the known classes in turn.

    A further subMDP changes its guess a little before a nearer one. That makes a ratchet: the
    door ahead opens while the guess underfoot is still right. The bonus rises with the distance
    from any visited state, which draws the agent on. Only the runs in `rngs` guess.
    """
    jobs = [
        (run, family, seats[run])
        for family, seats in zip(belief.families, belief.seats, strict=True)
        for run in np.flatnonzero(seats.min(axis=1) < 0).tolist()
        if run in rngs and _mostly_repeats(seats[run])
    ]
    if not jobs:
        return rows, bonus
    H, pair_of = task.horizon, belief.data.layout.pairs
    rows, bonus = (table[np.arange(H) % len(table)] for table in (rows, bonus))
    visited = belief.data.visits()[0, pair_of].any(axis=1)
    for run, (_, pairs, cells, _), seats in jobs:
        known, depth = np.flatnonzero(visited[:, run]), np.zeros(bonus.shape[1])
        moves = dijkstra(task.successors, indices=known, unweighted=True, min_only=True)
        depth[pair_of] = np.minimum(moves, H)[:, None]
        new, examples = np.flatnonzero(seats < 0), np.unique(seats, return_index=True)[1][1:]
        lead = depth[pairs[new]].min(axis=1).astype(int) * patience // LEAD
        turn = (np.arange(H)[:, None] + lead) // patience
        guesses = examples[
            (turn + rngs[run].integers(len(examples), size=len(new))) % len(examples)
        ]
        least = task.reward_gap * depth / (depth + HALFWAY)
        _copy(new, guesses, cells, np.zeros(rows.shape[1]), rows, run)
        _copy(new, guesses, pairs, least, bonus, run)
    return rows, bonus


def _mostly_repeats(seats: Array) -> bool:
    """Whether most subMDPs with data have a classmate. If not, a guess would be a poor bet."""
    sizes = np.bincount(seats[seats >= 0])
    return bool(2 * np.count_nonzero(sizes == 1) < sizes.sum())


@compiled
def _copy(new: Array, guesses: Array, places: Array, least: Array, table: Array, run: int) -> None:
    for h in range(len(table)):
        for n, i in enumerate(new):
            for j, place in enumerate(places[i]):
                table[h, place, run] = max(table[h, places[guesses[h, n], j], run], least[place])
