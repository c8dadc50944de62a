"""UC-HRL that learns its classes. This method is ours, not the paper's, and has no regret bound."""

import math
from dataclasses import dataclass, field
from typing import Any

from hrlcore._learning.agent import Rngs
from hrlcore._learning.belief import Belief
from hrlcore._learning.counts import Counts
from hrlcore._learning.frontier import guess_ahead
from hrlcore._learning.index import count_outcomes
from hrlcore._learning.level import Level
from hrlcore._learning.loans import lend
from hrlcore._learning.optimism import default_rule
from hrlcore._learning.planner import Planner, Rule
from hrlcore._learning.regression import OneHotRegression
from hrlcore._learning.ridge import default_lam
from hrlcore._learning.settings import SMALLEST_LAM, read_aggregation, read_scale
from hrlcore._learning.task import Episodes, Task
from hrlcore._support.checks import Array, flag, number, whole
from hrlcore.agents.capped import CAPPED
from hrlcore.aggregation import Aggregation

# Classes, loans and guesses are renewed when the episodes have grown by one part in so many. A
# model per step is H times the work, so it waits longer.
STALE_POOLED, STALE_PER_STEP = 32, 8
HALFWAY = 3  # how many steps into the unknown earn half of the largest bonus


@dataclass(eq=False)
class AdaptiveHRL(Planner):
    """UC-HRL told the subMDPs and their labels, but not their classes, which it never reads.

    It draws the classes from a posterior (`belief`), and regresses each subMDP on its own counts
    plus a loan of its classmates'. After k episodes a pair that was tried n times borrows at most
    `trust`·(n + 1)/√k samples, so the bonus of a neglected action grows until it is tried; 0 turns
    sharing off. A subMDP not yet entered passes for each known class in turn, for `patience` steps
    (`frontier`). With no `beta` it plans by our spread bonus, as `UCHRL` does; with a number, by
    Eq. 2 capped at H − h. `pool_steps` is as in `UCHRL`; the classes are inferred from the counts
    of all steps together either way.
    """

    aggregation: Aggregation
    beta: Any = None
    trust: float = field(default=30.0, kw_only=True)
    patience: int = field(default=56, kw_only=True)
    pool_steps: bool = field(default=False, kw_only=True)
    per_run = ("beta", "trust")
    starting_level = Level(per_step=1, pooled=1)

    def __post_init__(self) -> None:
        read_aggregation(self.aggregation)
        self.beta = read_scale("beta", self.beta)
        self.trust = number("trust", self.trust, at_least=0, at_most=1e100)
        number("patience", self.patience, at_most=1e9)
        self.patience = whole("patience", self.patience)
        self.pool_steps = flag("pool_steps", self.pool_steps)

    def maps(self, task: Task) -> Aggregation:
        self.aggregation.check_made_for(task)
        return self.aggregation.unshared()

    def rule(self) -> Rule:
        return default_rule(self) if self.beta is None else CAPPED

    def reset(self, task: Task, rngs: Rngs) -> None:
        super().reset(task, rngs)
        self.own = Counts(self.index, self.steps, len(rngs))
        self.belief = Belief(self.index, len(rngs))
        beta = self.each_run(1 if self.beta is None else self.beta)
        lam = self.each_run(SMALLEST_LAM if self.beta is None else default_lam(beta, task.horizon))
        self.regression = OneHotRegression(self.index, self.steps, beta, lam)
        self._model = self.regression.probabilities, self.regression.radius
        self.regression.data.seen[:] = True  # a loan can fill any outcome
        self._due = 0

    def tables(self) -> dict[str, Any]:
        probabilities, radius = self._model
        return {
            "probabilities": probabilities,
            "visits": self.regression.data.visits,
            "radius": radius,
        }

    def update(self, episodes: Episodes) -> None:
        super().update(episodes)
        for learner in self.own, self.belief.data, self.regression:
            learner.add(episodes)
        self._model = self.regression.probabilities, self.regression.radius
        played = self.episode - 1
        if played >= self._due:
            stale = STALE_POOLED if self.pool_steps else STALE_PER_STEP
            self._due = played + 1 + played // stale
            self._renew(played)

    def _renew(self, played: int) -> None:
        """Draw the classes, borrow from classmates, and guess at what has not been entered."""
        self.belief.redraw(self.rngs)
        trust = self.each_run(self.trust)
        limit = trust * (self.belief.data.visits[0] + 1) / math.sqrt(played)
        data = self.regression.data
        for family, classes in zip(self.belief.families, self.belief.classes, strict=True):
            lend(family, classes, limit, self.own.counts, data.counts, data.visits)
        self.regression.refit()
        sharing = {run: rng for run, rng in enumerate(self.rngs) if trust[run]}

        def least_radius(run: int, distance: Array) -> Any:
            if self.beta is None:  # a guess counts for no more than a loan to an untried pair
                return math.sqrt(math.sqrt(played) / trust[run])
            return self.task.reward_gap * distance / (distance + HALFWAY)  # draws the agent on

        self._model = guess_ahead(
            self.task, self.belief, self.patience, sharing, least_radius, *self._model
        )

    def same_class(self, run: int = 0, sweeps: int = 200) -> Array:
        """The posterior probability that two subMDPs share their dynamics, (L, L).

        It is estimated from so many Gibbs sweeps, which leave the agent as it was.
        """
        return self.belief.same_class(self.read_run(run), whole("sweeps", sweeps))

    def bytes_per_run(self, task: Task) -> float:
        outcomes = count_outcomes(task, self.maps(task))
        pairs = task.n_states * task.n_actions
        learned = self.n_models(task) * (3 * outcomes + 3 * pairs)
        guessed = task.horizon * (2 * outcomes + 2 * pairs)
        return super().bytes_per_run(task) + 8.0 * (learned + guessed)
