"""UCRL-VTR (Ayoub et al., 2020): value-targeted regression for linear mixture models."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hrlcore._engine.planning import step_in
from hrlcore._engine.row import Row
from hrlcore._engine.vectors import Vector, zeros
from hrlcore._learning import value_targets
from hrlcore._learning.agent import Rngs
from hrlcore._learning.index import count_outcomes
from hrlcore._learning.level import Level
from hrlcore._learning.mixture import (
    Mixture,
    count_numbers,
    estimated_kernel,
    learn,
    prior,
    regressor,
    weighted_norm,
)
from hrlcore._learning.planner import Planner, Rule
from hrlcore._learning.regression import OneHotRegression
from hrlcore._learning.settings import SMALLEST_LAM, read_features, read_lam, read_scale
from hrlcore._learning.task import Episodes, Task
from hrlcore._support.checks import Array, flag

LAM = 10.0  # under a numeric β, in units of the square of the task's reward gap


def bonus(row: Row, mixture: Mixture, radius: Vector) -> Vector:
    """β‖x‖ in the norm of G⁻¹, where x_j = (P_j V)(s, a)."""
    for j in range(mixture.sizes[row.state, row.action]):
        mixture.x[j, row.runs] = regressor(row, mixture, j, 0.0)
    return radius * weighted_norm(row, mixture)


def backup(row: Row, bonus: Vector, mixture: Mixture) -> Vector:
    """Q = clip(r + θᵀx + β‖x‖, 0, H)."""
    theta = mixture.theta[step_in(mixture.theta, row.step)]
    first = mixture.first_theta[row.state, row.action]
    q = row.reward
    for j in range(mixture.sizes[row.state, row.action]):
        q += theta[first + j, row.runs] * regressor(row, mixture, j, 0.0)
    return max(min(q + bonus, row.horizon), 0)


@dataclass(eq=False)
class UCRLVTR(Planner):
    """Models P = Σ θ_j P_j. Regresses V(s′) on x = (P_j V)(s,a), with that episode's own V, and
    plans with Q = clip(r + θᵀx + β‖x‖, 0, H) in the norm of G⁻¹, where G = λI + Σ xxᵀ.

    `features` holds the kernels P_j, (d, S, A, S). None means the tabular basis, one kernel for
    each (s, a, s′), and then two switches add knowledge that the published algorithm lacks.
    `neighbours` keeps only the possible successors, which UC-HRL knows from ψ. `sum_to_one` holds
    each row's sum at 1; otherwise an error in that sum compounds over the steps. Left at None,
    both are off if `beta` is given, and on if it is not.

    `beta="published"` takes λ = 1 and β = √(SA) + ½(H − h)√(2 ln K + ln det G), as the authors'
    RiverSwim experiments do. With no `beta` it runs a rule of ours: every sample is scaled to
    |x| = 1, β grows slowly, and Q is at most what `UCHRL`'s spread bonus makes of plain counts.
    With the tabular basis that limit is usually what decides.
    """

    beta: Any = None
    lam: float | None = field(default=None, kw_only=True)
    features: Any = field(default=None, kw_only=True)
    neighbours: bool | None = field(default=None, kw_only=True)
    sum_to_one: bool | None = field(default=None, kw_only=True)
    pool_steps: bool = field(default=False, kw_only=True)
    per_run = ("beta", "lam")
    starting_level = Level(per_step=0.25, pooled=1)

    def __post_init__(self) -> None:
        self.beta = read_scale("beta", self.beta, "published")
        self.lam = read_lam(self.lam)
        axes = ("kernel", "state", "action", "next state")
        self.features = read_features("features", self.features, axes)
        self.pool_steps = flag("pool_steps", self.pool_steps)
        self._switches()

    def rule(self) -> Rule:
        added = [name for name, on in self._switches().items() if on and self.features is None]
        published = Rule("UCRL-VTR", bonus, backup)
        rule = value_targets.default_rule(self) if self.beta is None else published
        return rule._replace(name=" + ".join([rule.name, *added]))

    def reset(self, task: Task, rngs: Rngs) -> None:
        super().reset(task, rngs)
        lam = self.each_run(self._usual_lam(task) if self.lam is None else self.lam)
        self.mixture = prior(task, self.features, **self._switches(), steps=self.steps, lam=lam)
        # Every step's values are kept, as the regression's targets.
        self.plan = self.plan._replace(V=zeros((task.horizon + 1, task.n_states, len(rngs))))
        # Plain counts too, for a rule that reads the row's visits and outcomes.
        ones = self.each_run(1)
        self.counted = OneHotRegression(self.index, self.steps, ones, SMALLEST_LAM * ones)

    def update(self, episodes: Episodes) -> None:
        super().update(episodes)
        learn(self.mixture, episodes, self.plan.V, self.lookup if self.beta is None else None)
        self.counted.add(episodes)

    def tables(self) -> dict[str, Any]:
        H, S, A = self.task.rewards.shape
        if isinstance(self.beta, str):
            spread = np.sqrt(2 * np.log(self.task.episodes) + self.mixture.log_det)
            radius = np.sqrt(S * A) + (H - np.arange(H))[:, None] / 2 * spread
        else:
            radius = self.counted.radius if self.beta is None else self.each_run(self.beta)[None]
        return {
            "probabilities": self.counted.probabilities,
            "visits": self.counted.data.visits,
            "mixture": self.mixture,
            "radius": radius,
        }

    def dense_model(self, step: int, run: int) -> Array:
        return estimated_kernel(self.mixture, step, run)

    def bytes_per_run(self, task: Task) -> float:
        counted = 2 * count_outcomes(task, self.maps(task)) + 2 * task.n_states * task.n_actions
        regressed = count_numbers(task, self.features, self._switches()["neighbours"])
        numbers = self.n_models(task) * (regressed + counted) + (task.horizon + 1) * task.n_states
        return super().bytes_per_run(task) + 8.0 * numbers

    def bytes_per_batch(self, task: Task) -> float:
        regressed = count_numbers(task, self.features, self._switches()["neighbours"])
        return super().bytes_per_batch(task) + 48.0 * (regressed + np.size(self.features))

    def _usual_lam(self, task: Task) -> float:
        if self.beta is None:
            return value_targets.LAM
        return 1.0 if isinstance(self.beta, str) else LAM * task.reward_gap**2

    def _switches(self) -> dict[str, bool]:
        given = {"neighbours": self.neighbours, "sum_to_one": self.sum_to_one}
        return {
            name: self.beta is None if value is None else flag(name, value)
            for name, value in given.items()
        }
