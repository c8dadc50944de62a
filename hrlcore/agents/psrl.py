"""Posterior sampling: PSRL (Osband et al., 2013)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hrlcore._engine.dirichlet import BYTES_PER_RUN, Dirichlet
from hrlcore._engine.row import Row
from hrlcore._engine.vectors import Vector, zeros
from hrlcore._learning.agent import Rngs
from hrlcore._learning.counts import Counts
from hrlcore._learning.index import count_outcomes
from hrlcore._learning.planner import Planner, Rule
from hrlcore._learning.task import Episodes, Task
from hrlcore._support.checks import Array, flag, number


def backup(row: Row, bonus: Vector) -> Vector:
    """The Bellman equation on the model that was drawn: Q = r + PV. The bonus is 0."""
    q = row.reward + bonus
    for probability, value in row.outcomes():
        q += probability * value
    return q


@dataclass(eq=False, kw_only=True)
class PSRL(Planner):
    """Each episode, draws a model from a Dirichlet posterior and acts optimally for it.

    `prior` is the pseudo-count of each possible successor. It defaults to 1 with pooled steps, and
    otherwise to 0.2: a flat prior all but never draws a long path that is sure at every step, so
    such a path may go untried. `data_weight` is what an observation counts for: 1 is Bayes' rule,
    as published, and more narrows the posterior as a smaller β narrows a bonus. An unknown reward
    is drawn from a Beta posterior with a uniform prior.
    """

    prior: float | None = None
    data_weight: float = 1.0
    pool_steps: bool = False
    per_run = ("prior", "data_weight")

    def __post_init__(self) -> None:
        if self.prior is not None:
            self.prior = number("prior", self.prior, above=0, at_most=1e100)
        self.data_weight = number("data_weight", self.data_weight, above=0, at_most=1e100)
        self.pool_steps = flag("pool_steps", self.pool_steps)

    def rule(self) -> Rule:
        bayes = np.all(self.data_weight == 1)
        return Rule("Bayes' rule" if bayes else "weighted observations", backup=backup)

    def reset(self, task: Task, rngs: Rngs) -> None:
        super().reset(task, rngs)
        self.data = Counts(self.index, self.steps, len(rngs))
        self.drawn = zeros(self.data.counts.shape)
        usual = 1 if self.pool_steps else 0.2
        prior = self.each_run(usual if self.prior is None else self.prior)
        self.posterior = Dirichlet(rngs, prior, self.each_run(self.data_weight))

    def policy(self) -> Array:
        self.posterior.draw(self.index.outcome_offsets, self.data.counts, self.drawn)
        return super().policy()

    def update(self, episodes: Episodes) -> None:
        super().update(episodes)
        self.data.add(episodes)

    def tables(self) -> dict[str, Any]:
        return {"probabilities": self.drawn, "visits": self.data.visits}

    def estimate_rewards(self) -> Array:
        counts = self.reward_counts
        paid = 1 + self.data_weight * counts.successes
        unpaid = 1 + self.data_weight * (counts.tries - counts.successes)
        draws = [rng.beta(paid[..., run], unpaid[..., run]) for run, rng in enumerate(self.rngs)]
        return np.stack(draws, axis=-1)

    def bytes_per_run(self, task: Task) -> float:
        maps = self.maps(task)
        numbers = 2 * count_outcomes(task, maps) + maps.n_aggregated_states * task.n_actions
        return super().bytes_per_run(task) + BYTES_PER_RUN + 8.0 * self.n_models(task) * numbers
