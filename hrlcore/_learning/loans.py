"""How a subMDP of `AdaptiveHRL` borrows its classmates' samples."""

import numpy as np

from hrlcore._engine.compiling import compiled
from hrlcore._learning.belief import Family
from hrlcore._support.checks import Array


@compiled
def lend(
    family: Family, classes: Array, limit: Array, own: Array, counts: Array, visits: Array
) -> None:
    """Give each member its `own` counts plus its classmates', the latter scaled down to `limit`.

    `classes` is (runs, members), and `limit` is (pairs, runs).
    """
    _, pairs, outcomes, offsets = family
    n_runs, n_members = classes.shape
    totals = np.empty((classes.max() + 2, outcomes.shape[1], n_runs))  # the last is for class -1
    others = np.empty(totals.shape[1:])
    offered = np.empty(n_runs)
    for h in range(len(own)):
        totals[:] = 0
        for i in range(n_members):
            for j, outcome in enumerate(outcomes[i]):
                for run in range(n_runs):
                    totals[classes[run, i], j, run] += own[h, outcome, run]
        for i in range(n_members):
            for p, pair in enumerate(pairs[i]):
                offered[:] = 0
                for j in range(offsets[p], offsets[p + 1]):
                    mine = own[h, outcomes[i, j]]
                    for run in range(n_runs):
                        others[j, run] = totals[classes[run, i], j, run] - mine[run]
                        offered[run] += others[j, run]
                visits[h, pair] = 0
                for j in range(offsets[p], offsets[p + 1]):
                    mine = own[h, outcomes[i, j]]
                    pooled = counts[h, outcomes[i, j]]
                    for run in range(n_runs):
                        share = min(limit[pair, run] / max(offered[run], 1.0), 1.0)
                        pooled[run] = mine[run] + share * others[j, run]
                        visits[h, pair, run] += pooled[run]
