"""LSVI-PHE (Ishfaq et al., 2021)."""

from dataclasses import dataclass
from typing import Any

from hrlcore._engine.compiling import allocation_free
from hrlcore._engine.row import Row
from hrlcore._engine.sampling import best_of, levels
from hrlcore._engine.vectors import Vector, zeros
from hrlcore._learning.agent import Rngs
from hrlcore._learning.level import Level
from hrlcore._learning.optimism import default_rule, shortfall, unless_untried
from hrlcore._learning.planner import Rule
from hrlcore._learning.regression import FeatureRegression
from hrlcore._learning.ridge import Ridge
from hrlcore._learning.settings import read_scale
from hrlcore._learning.task import Task
from hrlcore._support.checks import Array, whole


def bonus(row: Row, noise: Vector) -> Vector:
    """max_j φᵀ(w_j − ŵ): the largest of this episode's perturbations."""
    return noise


def backup(row: Row, bonus: Vector) -> Vector:
    """Q = clip(r + max_j φᵀw_j, 0, H − h)."""
    q = row.reward + bonus
    for probability, value in row.outcomes():
        q += probability * value
    return max(min(q, row.horizon - row.step), 0)


def default_bonus(row: Row, noise: Vector, radius: Vector, root_level: Vector) -> Vector:
    """The perturbation at the row's own deviation, plus (v − m)·ℓ/n for an outcome not yet seen."""
    below, deviation = shortfall(row)
    width = root_level * radius
    return unless_untried(row, radius, deviation * noise + below * width * width)


@dataclass(eq=False)
class LSVIPHE(Ridge):
    """Q = clip(r + max_j φᵀw_j, 0, H − h) over `samples` regressions on perturbed history.

    Adding noise of scale `sigma` to every target and to the regulariser is the same as drawing
    w_j from N(ŵ, σ²Λ⁻¹), so the perturbation acts as a random bonus. With one-hot features the
    largest of the draws is sampled at once, from a table of its 65,536 quantiles. The authors
    leave `samples` free, and 8 is our choice.

    With no `sigma` it runs a rule of ours. Each row is perturbed by the deviation of its own next
    values, and keeps the part of `UCHRL`'s spread bonus that covers outcomes not yet seen.
    """

    sigma: Any = None
    samples: int = 8
    per_run = ("sigma", "lam")
    starting_level = Level(per_step=0.25, pooled=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.sigma = read_scale("sigma", self.sigma)
        self.samples = whole("samples", self.samples)

    def rule(self) -> Rule:
        if self.sigma is None:
            return default_rule(self, "spread bonus, perturbed", default_bonus)
        return Rule("LSVI-PHE", bonus, backup)

    def choose_beta(self, task: Task) -> Any:
        return self.sigma

    def reset(self, task: Task, rngs: Rngs) -> None:
        super().reset(task, rngs)
        self.noise = zeros((task.horizon, self.index.n_pairs, len(rngs)))

    def policy(self) -> Array:
        fit = self.regression
        H, n_pairs, _ = self.noise.shape
        if isinstance(fit, FeatureRegression):
            for run, rng in enumerate(self.rngs):
                z = rng.standard_normal((H, fit.whitened.shape[-1], self.samples))
                self.noise[..., run] = fit.beta[run] * (fit.whitened[:, run] @ z).max(axis=-1)
        else:
            _perturb(levels(self.rngs, H * n_pairs), best_of(self.samples), fit.radius, self.noise)
        return super().policy()

    def bytes_per_run(self, task: Task) -> float:
        return super().bytes_per_run(task) + 12.0 * task.rewards.size

    def bytes_per_batch(self, task: Task) -> float:
        draws = 0 if self.features is None else task.rewards.size + self.features.shape[-1]
        return super().bytes_per_batch(task) + 8.0 * (self.samples + 2) * draws


@allocation_free
def _perturb(draws: Array, quantiles: Array, radius: Array, noise: Array) -> None:
    """Each pair's noise is σ‖φ‖ times the largest of several standard normal draws."""
    horizon, n_pairs, n_runs = noise.shape
    for h in range(horizon):
        scale = radius[min(h, len(radius) - 1)]
        for pair in range(n_pairs):
            for run in range(n_runs):
                noise[h, pair, run] = scale[pair, run] * quantiles[draws[run, h * n_pairs + pair]]
