"""Transition-targeted ridge regression (Section 6; lines 2 and 9 to 11 of Algorithm 1).

Whatever the features, a planner needs just two tables from it: the `probabilities` φᵀμ̂,
(steps, outcomes, runs), and the `radius` β‖φ‖ in the norm of Λ⁻¹, (steps, pairs, runs). Both are
kept current as data arrives, so an episode costs the same however many came before.
"""

import numpy as np

from hrlcore._engine.compiling import allocation_free, compiled
from hrlcore._engine.least_squares import rank_one_update
from hrlcore._engine.vectors import hidden, zeros
from hrlcore._learning.counts import Counts
from hrlcore._learning.index import ModelIndex
from hrlcore._learning.task import Episodes
from hrlcore._support.checks import Array


class OneHotRegression:
    """Λ is diagonal: a pair tried n times has the row counts / (n + λ) and radius β / √(n + λ)."""

    def __init__(self, index: ModelIndex, steps: int, beta: Array, lam: Array) -> None:
        self.beta, self.lam = beta, lam
        self.data = Counts(index, steps, len(beta))
        self.probabilities = zeros(self.data.counts.shape)
        self.radius = zeros(self.data.visits.shape)
        self.radius[:] = beta / np.sqrt(lam)

    def add(self, episodes: Episodes) -> None:
        """Learn from one episode of each run."""
        pairs, _ = self.data.add(episodes)
        # A small pooled table is refitted whole: an episode visits its pairs many times over.
        small = len(self.radius) == 1 and self.data.index.n_pairs <= len(pairs)
        self.refit(None if small else pairs)

    def refit(self, pairs: Array | None = None) -> None:
        """Bring the tables up to date with the counts: for these pairs, (H, runs), or for all."""
        data = self.data
        _refit(
            pairs,
            data.index.outcome_offsets,
            data.counts,
            data.visits,
            data.seen,
            self.beta,
            self.lam,
            self.probabilities,
            self.radius,
        )


@allocation_free
def _refit(
    pairs: Array | None,
    offsets: Array,
    counts: Array,
    visits: Array,
    seen: Array,
    beta: Array,
    lam: Array,
    probabilities: Array,
    radius: Array,
) -> None:
    steps, n_pairs, n_runs = radius.shape
    for i in range(steps * n_pairs if pairs is None else len(pairs)):
        h = i // n_pairs if pairs is None else min(i, steps - 1)
        for run in range(n_runs):
            pair = np.uint32(i - h * n_pairs) if pairs is None else pairs[i, run]
            gram = visits[h, pair, run] + lam[run]  # Λ's entry
            outcome = np.uint64(offsets[pair])
            while outcome < offsets[pair + np.uint32(1)]:
                if seen[min(h, len(seen) - 1), outcome]:
                    probabilities[h, outcome, run] = counts[h, outcome, run] / gram
                outcome = hidden(outcome + np.uint64(1))
            radius[h, pair, run] = beta[run] / np.sqrt(gram)


class FeatureRegression:
    """Any features φ, (pairs, d), by rank-one updates. The index must hold every label.

    Λ⁻¹ is never formed. `whitened`, (steps, runs, pairs, d), holds ΦR for a square root
    RRᵀ = Λ⁻¹, so a radius is β times the length of a row. Row j of `targets` replaces δ(j) as
    what is regressed when label j follows.
    """

    def __init__(
        self,
        index: ModelIndex,
        steps: int,
        beta: Array,
        lam: Array,
        features: Array,
        targets: Array | None = None,
    ) -> None:
        self.beta, self.lam = beta, lam
        self.data = Counts(index, steps, len(beta))
        self.targets = np.zeros((0, 0)) if targets is None else targets
        self.whitened = np.tile(features / np.sqrt(lam)[:, None, None], (steps, 1, 1, 1))
        self.probabilities = zeros(self.data.counts.shape)
        self.radius = zeros(self.data.visits.shape)
        self.radius[:] = np.sqrt((features**2).sum(axis=1))[:, None] * (beta / np.sqrt(lam))

    def add(self, episodes: Episodes) -> None:
        """Learn from one episode of each run."""
        index = self.data.index
        pairs, outcomes = self.data.add(episodes)
        _absorb(
            pairs,
            outcomes,
            index.class_of_pair,
            index.pair_offsets,
            index.outcome_offsets,
            self.targets,
            self.beta,
            self.whitened,
            self.probabilities,
            self.radius,
        )


@compiled
def _absorb(
    pairs: Array,
    outcomes: Array,
    class_of_pair: Array,
    pair_offsets: Array,
    outcome_offsets: Array,
    targets: Array,
    beta: Array,
    whitened: Array,
    probabilities: Array,
    radius: Array,
) -> None:
    """Recursive least squares: each sample moves its class's rows by a gain times its error."""
    gains = np.empty(radius.shape[1])
    for run in range(pairs.shape[1]):
        for step in range(len(pairs)):
            h = min(step, len(radius) - 1)
            pair = pairs[step, run]
            start, end = outcome_offsets[pair], outcome_offsets[pair + 1]
            label = outcomes[step, run] - start
            error = -probabilities[h, start:end, run]
            if len(targets):
                error += targets[label]
            else:
                error[label] += 1
            first, last = pair_offsets[class_of_pair[pair]], pair_offsets[class_of_pair[pair] + 1]
            sample = whitened[h, run, pair].copy()
            rank_one_update(whitened[h, run, first:last], sample, gains[first:last])
            for other in range(first, last):
                for j in range(len(error)):
                    probabilities[h, outcome_offsets[other] + j, run] += gains[other] * error[j]
                length = 0.0
                for x in whitened[h, run, other]:
                    length += x * x
                radius[h, other, run] = beta[run] * np.sqrt(length)
