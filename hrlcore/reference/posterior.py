"""Posterior sampling: PSHRL (Wen et al., 2020), and PSRL (Osband et al., 2013) as its flat case."""

from typing import Any

import numpy as np


class PSHRL:
    """Each episode, draws each class's kernel from its Dirichlet posterior and plans on the draw.

    `prior` is the pseudo-count of each possible successor. A `data_weight` of 1 is Bayes' rule.
    """

    def __init__(
        self,
        aggregation: Any,
        prior: float = 1.0,
        *,
        data_weight: float = 1.0,
        pool_steps: bool = False,
    ) -> None:
        self.maps, self.prior = aggregation, prior
        self.data_weight, self.pool_steps = data_weight, pool_steps

    def reset(self, task: Any, rng: np.random.Generator) -> None:
        maps = self.maps
        H, S, A = task.rewards.shape
        self.r = task.rewards
        self.rng = rng
        self.pairs = np.arange(S * A).reshape(S, A)  # the row of the model for each (s, a)
        self.label = self.behind = np.tile(np.arange(S), (S, 1))  # as in UC-HRL
        if maps is not None:
            self.pairs = maps.pairs(A)
            self.label = maps.psi(maps.partition[:, None], np.arange(S))
            self.behind = maps.behind(maps.partition[:, None], np.arange(maps.max_size))
        steps = 1 if self.pool_steps else H
        self.alpha = np.zeros((steps, self.pairs.max() + 1, self.behind.shape[1]))
        for s, after in zip(*task.successors.nonzero(), strict=True):
            self.alpha[:, self.pairs[s], self.label[s, after]] = self.prior

    def q_values(self) -> np.ndarray:
        """The optimal values of a freshly drawn model, (H, S, A)."""
        H, S, A = self.r.shape
        gammas = self.rng.gamma(self.alpha)
        P = gammas / gammas.sum(axis=-1, keepdims=True)
        Q = np.zeros((H + 1, S, A))
        for h in reversed(range(H)):
            V = np.where(self.behind >= 0, Q[h + 1].max(axis=1)[self.behind], 0)
            Q[h] = self.r[h] + (P[h % len(P), self.pairs] * V[:, None]).sum(axis=-1)
        return Q[:H]

    def policy(self) -> np.ndarray:
        Q = self.q_values()
        best = np.equal(Q, Q.max(axis=2, keepdims=True))
        return best / best.sum(axis=2, keepdims=True)  # ties are broken at random

    def update(self, states: np.ndarray, actions: np.ndarray) -> None:
        for h, (s, a, after) in enumerate(zip(states, actions, states[1:], strict=False)):
            step = h % len(self.alpha)
            self.alpha[step, self.pairs[s, a], self.label[s, after]] += self.data_weight


class PSRL(PSHRL):
    """The same, with a row of its own for every state and action."""

    def __init__(self, prior: float = 1.0, **settings: Any) -> None:
        super().__init__(None, prior, **settings)
