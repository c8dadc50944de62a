"""The agents that learn by ridge regression of transitions on features φ."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from hrlcore._learning.agent import Rngs
from hrlcore._learning.index import BYTES_PER_ENTRY, ModelIndex, count_outcomes, has_long_rows
from hrlcore._learning.planner import Planner
from hrlcore._learning.regression import FeatureRegression, OneHotRegression
from hrlcore._learning.settings import SMALLEST_LAM, read_features, read_lam
from hrlcore._learning.task import Episodes, Task
from hrlcore._support.checks import Array, flag


def default_lam(beta: Any, horizon: int) -> Array:
    """Small, since ridge shrinks a row by n / (n + λ) at each of the H steps; and small enough
    that an untried action's bonus, β / √λ, passes H by more than any rounding error."""
    return np.clip((beta / (horizon + 1)) ** 2, SMALLEST_LAM, 1e-6)


@dataclass(eq=False, kw_only=True)
class Ridge(Planner):
    """Regresses the next state on φ. Its rule may name the table `radius`, β‖φ‖ in Λ⁻¹'s norm.

    Under the default rule β is 1. `lam` is λ. `features` is φ, (states, A, d), and None means
    one-hot. `pool_steps` learns one model for all steps instead of one for each.
    """

    lam: float | None = None
    features: Any = None
    pool_steps: bool = False

    def __post_init__(self) -> None:
        self.lam = read_lam(self.lam)
        self.features = read_features("features", self.features, ("state", "action", "feature"))
        self.pool_steps = flag("pool_steps", self.pool_steps)

    @abstractmethod
    def choose_beta(self, task: Task) -> Any:
        """β: a number, or one for each run; None under the default rule."""

    def choose_lam(self, beta: Any) -> Any:
        """λ: a number, or one for each run."""
        if self.lam is not None:
            return self.lam
        if beta is not None:
            return default_lam(beta, self.task.horizon)
        if self.is_tabular():
            return SMALLEST_LAM
        # The default rule needs only enough to keep Λ invertible, in the features' own units.
        longest = 1 if self.features is None else (self.features**2).sum(axis=-1).max()
        return max(1e-12 * longest, SMALLEST_LAM)

    def regression_targets(self, task: Task) -> Array | None:
        """What is regressed when each label follows, as rows. None means δ(s′)."""
        return None

    def is_tabular(self) -> bool:
        """Whether the regression is just counting."""
        return self.features is None

    def build_index(self, task: Task) -> ModelIndex:
        maps = self.maps(task)
        shape = (maps.n_aggregated_states, task.n_actions)
        if self.features is not None and self.features.shape[:2] != shape:
            raise ValueError(
                f"features must have shape ({shape[0]}, {shape[1]}, d), a vector for each "
                f"(aggregated) state and action, not {self.features.shape}"
            )
        return ModelIndex(task, maps, every_label=not self.is_tabular())

    def reset(self, task: Task, rngs: Rngs) -> None:
        """Line 2 of Algorithm 1: Λ = λI and μ̂ = 0."""
        super().reset(task, rngs)
        chosen = self.choose_beta(task)
        beta = self.each_run(1 if chosen is None else chosen)
        lam = self.each_run(self.choose_lam(None if chosen is None else beta))
        self.regression: OneHotRegression | FeatureRegression
        if self.is_tabular():
            self.regression = OneHotRegression(self.index, self.steps, beta, lam)
        else:
            n = self.index.n_pairs
            phi = np.eye(n) if self.features is None else self.features.reshape(n, -1)
            targets = self.regression_targets(task)
            self.regression = FeatureRegression(self.index, self.steps, beta, lam, phi, targets)
        # A caller's own rule sees every outcome: what is unseen depends on the other runs.
        self._skips_unseen = self.is_tabular() and not (self.bonus or self.backup)
        if self._skips_unseen:
            self.lookup = self.index.lookup(self.regression.data.seen)

    def update(self, episodes: Episodes) -> None:
        """Lines 9 to 11 of Algorithm 1."""
        super().update(episodes)
        self.regression.add(episodes)
        data = self.regression.data
        if data.any_changed and self._skips_unseen:
            self.index.relist(self.lookup, data.seen, data.changed)

    def tables(self) -> dict[str, Any]:
        return {
            "probabilities": self.regression.probabilities,
            "visits": self.regression.data.visits,
            "radius": self.regression.radius,
        }

    def bytes_per_run(self, task: Task) -> float:
        maps = self.maps(task)
        A = task.n_actions
        n_pairs = maps.n_aggregated_states * A
        if self.is_tabular():
            numbers = 2 * count_outcomes(task, maps) + 2 * n_pairs
        else:
            d = n_pairs if self.features is None else self.features.shape[-1]
            numbers = 2 * A * int(maps.internal_sizes @ maps.sizes) + (d + 2) * n_pairs
        return super().bytes_per_run(task) + 8.0 * self.n_models(task) * numbers

    def bytes_per_batch(self, task: Task) -> float:
        maps = self.maps(task)
        if self.is_tabular():
            lists = self.n_models(task) if has_long_rows(task, count_outcomes(task, maps)) else 0
            return (
                super().bytes_per_batch(task) + 9.0 * lists * task.n_actions * task.successors.nnz
            )
        entries = task.n_actions * float(maps.sizes[maps.classes[maps.partition]].sum())
        d = maps.n_aggregated_states * task.n_actions if self.features is None else 0
        return super().bytes_per_batch(task) + BYTES_PER_ENTRY * entries + 24.0 * d**2
