"""The datasets of Eq. 1, kept as the number of times that each outcome was seen."""

import numpy as np

from hrlcore._engine.compiling import allocation_free
from hrlcore._engine.vectors import zeros
from hrlcore._learning.index import ModelIndex
from hrlcore._learning.task import Episodes
from hrlcore._support.checks import Array


class Counts:
    """`counts` is (steps, outcomes, runs), and `visits`, (steps, pairs, runs), their sums."""

    def __init__(self, index: ModelIndex, steps: int, n_runs: int) -> None:
        self.index = index
        self.counts = zeros((steps, index.n_outcomes, n_runs))
        self.visits = zeros((steps, index.n_pairs, n_runs))
        records = steps if index.has_long_rows else 1
        self.seen = np.zeros((records, index.n_outcomes), bool)  # by any run
        self.changed = np.zeros((records, index.n_pairs), bool)  # in `seen`, by the last episodes
        self.any_changed = False
        shape = (index.horizon, n_runs)
        self._latest = np.zeros(shape, np.uint32), np.zeros(shape, np.uint32)

    def add(self, episodes: Episodes) -> tuple[Array, Array]:
        """Count one episode of each run, and return its pairs and outcomes, both (H, runs)."""
        index = self.index
        if self.any_changed:
            self.changed[:] = False
        new = _count(
            episodes.states,
            episodes.actions,
            episodes.edges,
            index.pairs,
            index.outcome_offsets,
            index.place_of_edge,
            self.counts,
            self.visits,
            self.seen,
            self.changed,
            self._latest,
        )
        if new < 0:
            raise ValueError("update takes the episodes as the run loop gave them, unchanged")
        self.any_changed = new > 0
        return self._latest


@allocation_free
def _count(
    states: Array,
    actions: Array,
    edges: Array,
    pair_of: Array,
    outcome_offsets: Array,
    place_of_edge: Array,
    counts: Array,
    visits: Array,
    seen: Array,
    changed: Array,
    latest: tuple[Array, Array],
) -> int:
    """Returns how many outcomes were seen for the first time, or -1 for an impossible episode."""
    pairs, outcomes = latest
    horizon, n_runs = pairs.shape
    if not (states.shape == (horizon + 1, n_runs) and actions.shape == edges.shape == pairs.shape):
        return -1
    new = 0
    for h in range(horizon):
        step = min(h, len(counts) - 1)
        record = min(h, len(seen) - 1)
        for run in range(n_runs):
            s, a = np.uint64(states[h, run]), np.uint64(actions[h, run])
            edge = np.uint64(edges[h, run])
            if s >= len(pair_of) or a >= pair_of.shape[1] or edge >= len(place_of_edge):
                return -1
            pair = pair_of[s, a]
            outcome = outcome_offsets[pair] + place_of_edge[edge]
            if outcome >= seen.shape[1]:
                return -1
            counts[step, outcome, run] += 1
            visits[step, pair, run] += 1
            if not seen[record, outcome]:
                seen[record, outcome] = changed[record, pair] = True
                new += 1
            pairs[h, run] = pair
            outcomes[h, run] = outcome
    return new
