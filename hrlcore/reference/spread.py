"""The default rule of the fast agents. It is ours, not the paper's, and has no regret bound."""

from typing import Any

import numpy as np

from .uchrl import UCHRL


class SpreadHRL(UCHRL):
    """UC-HRL with no β: each row's bonus comes from the spread of its own next values."""

    def __init__(
        self,
        aggregation: Any,
        lam: float = 1e-30,
        *,
        features: Any = None,
        pool_steps: bool = False,
    ) -> None:
        super().__init__(aggregation, lam=lam, features=features, pool_steps=pool_steps)

    def reset(self, task: Any, rng: np.random.Generator) -> None:
        super().reset(task, rng)
        self.episode = 1
        models = 1 if self.pool_steps else task.horizon
        self.rows = models * self.maps.n_aggregated_states * task.n_actions
        self.possible = self.behind >= 0  # [s, label]: whether it can follow
        if self.features is None:
            s, t = task.successors.nonzero()
            follows = np.zeros_like(self.possible)
            follows[self.maps.aggregated_state[s], self.label[s, t]] = True
            self.possible &= follows[self.maps.aggregated_state]

    def q_values(self) -> np.ndarray:
        """Q = r + min(m + 0.85·σ·√(ℓ/n) + (v − m)·ℓ/n, v), (H, S, A)."""
        H, S, A = self.r.shape
        inverse = np.linalg.inv(self.Lambda)
        P = self.phi @ (inverse @ self.phi_delta)[:, self.n]
        per_sample = (self.phi @ inverse[:, self.n] * self.phi).sum(axis=-1)  # 1/n
        x = self.episode / self.rows
        level = (2 if self.pool_steps else 1) + 0.7 * np.log(1 + x) + 2 * np.log(max(x / 100, 1))
        Q = np.zeros((H + 1, S, A))
        for h in reversed(range(H)):
            V = np.where(self.possible, Q[h + 1].max(axis=1)[self.behind], 0)
            v = V.max(axis=1, keepdims=True)  # the best successor's value
            below = np.where(self.possible, v - V, 0)[:, None]
            shortfall = (P[h] * below).sum(axis=-1).clip(0, v)  # v − m
            variance = ((P[h] * below**2).sum(axis=-1) - shortfall**2).clip(0)  # σ²
            trust = level * per_sample[h]  # ℓ/n
            bonus = 0.85 * np.sqrt(variance * trust) + shortfall * trust
            Q[h] = self.r[h] + v - (shortfall - bonus).clip(0)
        return Q[:H]

    def update(self, states: np.ndarray, actions: np.ndarray) -> None:
        super().update(states, actions)
        self.episode += 1
