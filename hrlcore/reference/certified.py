"""CertifiedHRL, which is ours and not the paper's. The lemmas are those of its chapter."""

from math import comb, exp, lgamma, log
from typing import Any

import numpy as np


def ball(counts: np.ndarray, loss: float, chance: float) -> tuple[np.ndarray, float]:
    """Lemma 1: KL(p̂ ‖ p) ≤ ε, for samples on which a forecaster's log loss was `loss`."""
    n = counts.sum()
    if n == 0:
        return np.full(len(counts), 1 / len(counts)), np.inf
    least_loss = -sum(c * log(c / n) for c in counts if c)
    return counts / n, max(loss - least_loss - log(chance), 0) / n


def own_loss(counts: np.ndarray) -> float:
    """The first forecaster names the k outcomes that will occur, then follows Laplace's rule."""
    U = len(counts)
    k = max(int(np.count_nonzero(counts)), 1)
    laplace = lgamma(counts.sum() + k) - lgamma(k) - sum(lgamma(c + 1) for c in counts)
    return log(k * (k + 1) * comb(U, k) * U / (U + 1)) + laplace


def greatest_mean(p: np.ndarray, radius: float, values: np.ndarray) -> float:
    """Lemma 2: no distribution in the ball gives `values` a greater mean."""
    gaps = values.max() - values
    b = p @ gaps
    if b == 0 or radius == np.inf:
        return values.max()
    variance = p @ (gaps - b) ** 2
    theta = 1 - exp(-radius) if p.max() == 1 else 12 * radius / (9 + 8 * radius)
    skew = theta * (b - variance / b) / 2
    return values.max() - max(b - skew - np.sqrt(skew**2 + 1.5 * theta * variance), 0)


class CertifiedHRL:
    """For an exact aggregation, which it does not check."""

    def __init__(self, aggregation: Any, delta: float = 0.05, pool_steps: bool = False) -> None:
        self.maps, self.delta, self.pool_steps = aggregation, delta, pool_steps

    def reset(self, task: Any, rng: np.random.Generator) -> None:
        maps = self.maps
        H, S, A = task.rewards.shape
        self.task = task
        self.pairs = maps.pairs(A)
        self.label = maps.psi(maps.partition[:, None], np.arange(S))  # [s, t]: ψ(t), as s sees it
        self.behind = maps.behind(maps.partition[:, None], np.arange(maps.max_size))
        self.possible = np.zeros((self.pairs.max() + 1, maps.max_size), bool)  # [pair, label]
        for s, after in zip(*task.successors.nonzero(), strict=True):
            self.possible[self.pairs[s], self.label[s, after]] = True
        steps = 1 if self.pool_steps else H
        self.counts = np.zeros((steps, *self.possible.shape))
        self.later_counts = np.zeros_like(self.counts)  # those that the second test uses
        self.later_loss = np.zeros(self.counts.shape[:2])
        self.warm_up = 1000 if steps == 1 else 0  # samples that the second test leaves out
        self.second_part = 0.5 if steps == 1 else 0.9  # its share of a row's chance of error
        shares = np.maximum(self.possible.sum(axis=1) - 1, 1)
        self.chance = self.delta * shares / (steps * shares.sum())  # that a row ever errs

    def smaller_ball(self, step: int, pair: int) -> tuple[np.ndarray, float]:
        """The centre and radius of a row's confidence set."""
        row = (step, pair, self.possible[pair])
        chance = self.chance[pair]
        first = ball(self.counts[row], own_loss(self.counts[row]), chance * (1 - self.second_part))
        second = ball(self.later_counts[row], self.later_loss[row[:2]], chance * self.second_part)
        return second if second[1] < first[1] else first

    def plan(self, rewards: np.ndarray, policy: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """Upper limits for Q and for the first step's V: of `policy`, or else of any policy."""
        H, S, A = rewards.shape
        Q = np.zeros((H, S, A))
        V = np.zeros(S)
        for h in reversed(range(H)):
            for s, a in np.ndindex(S, A):
                pair = self.pairs[s, a]
                p, radius = self.smaller_ball(h % len(self.counts), pair)
                values = V[self.behind[s, self.possible[pair]]]
                Q[h, s, a] = rewards[h, s, a] + greatest_mean(p, radius, values)
            V = Q[h].max(axis=1) if policy is None else (policy[h] * Q[h]).sum(axis=1)
        return Q, V

    def q_values(self) -> np.ndarray:
        """The optimistic action values, (H, S, A)."""
        return self.plan(self.task.rewards)[0]

    def policy(self) -> np.ndarray:
        Q = self.q_values()
        best = np.equal(Q, Q.max(axis=2, keepdims=True))
        return best / best.sum(axis=2, keepdims=True)  # ties are broken at random

    def certificate(self) -> tuple[float, float]:
        """(low, high): the next policy is worth at least `low`, and no policy more than `high`."""
        task = self.task
        least, greatest = task.reward_range
        costs = np.where(task.available, 1 - task.rewards, 0)
        cost = task.start @ self.plan(costs, self.policy())[1]
        gain = task.start @ self.plan(task.rewards)[1]
        H = task.horizon
        unit = greatest - least
        return H * greatest - unit * cost, H * least + unit * gain

    def update(self, states: np.ndarray, actions: np.ndarray) -> None:
        for h, (s, a, after) in enumerate(zip(states, actions, states[1:], strict=False)):
            step = h % len(self.counts)
            pair = self.pairs[s, a]
            label = self.label[s, after]
            if self.counts[step, pair].sum() >= self.warm_up:
                weights = (self.counts[:, pair].sum(axis=0) + 1 / 2) * self.possible[pair]
                self.later_loss[step, pair] -= log(weights[label] / weights.sum())
                self.later_counts[step, pair, label] += 1
            self.counts[step, pair, label] += 1
