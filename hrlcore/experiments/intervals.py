"""Confidence intervals over seeds, and whether two agents differ by enough to say so."""

from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.special import stdtrit  # Student's quantiles; scipy.stats is slow to import

from hrlcore._support.checks import number, numbers
from hrlcore.experiments.results import Result

Judgement = Literal["better", "worse", "similar", "unclear"]

ROUNDING = 1e-12  # a regret below this share of the returns is a rounding error


class Interval(NamedTuple):
    """A mean and its 95% confidence interval. Formats as `mean [low, high]`."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def interval(samples: Any) -> Interval:
    """The mean of one number per seed, with Student's t interval. One seed gives none.

    It covers 95% of the time on normal data, from two seeds up. It covers less where a rare run
    loses far more than the others, because a few seeds seldom include one.
    """
    samples = numbers("samples", samples).astype(float)
    if samples.ndim != 1 or len(samples) < 2 or not np.isfinite(samples).all():
        raise ValueError("an interval needs one finite number from each of at least two seeds")
    mean = float(samples.mean())
    standard_error = samples.std(ddof=1) / np.sqrt(len(samples))
    half_width = float(stdtrit(len(samples) - 1, 0.975) * standard_error)
    return Interval(mean, mean - half_width, mean + half_width)


def paired_difference(first: Result, second: Result) -> Interval:
    """How much more total regret `first` has than `second`, compared seed by seed."""
    _require_paired(first, second)
    return interval(first.total_regret - second.total_regret)


def judge_difference(first: Result, second: Result, margin: float = 0.05) -> Judgement:
    """Whether `first` is "better" or "worse" than `second`, "similar" to it, or it is "unclear".

    Better and worse need a difference in regret that is clear (its 95% interval excludes zero)
    and that matters (it exceeds `margin` times the larger regret). Similar means that the whole
    interval is too small to matter. Anything else is unclear, as is any result from one seed.
    """
    margin = number("margin", margin, at_least=0, at_most=1)
    _require_paired(first, second)
    if len(first.seeds) < 2:
        return "unclear"
    larger_regret = max(first.total_regret.mean(), second.total_regret.mean())
    returns = max(np.abs(result.returns).sum(axis=1).mean() for result in (first, second))
    matters = max(margin * larger_regret, ROUNDING * returns)

    difference = paired_difference(first, second)
    if difference.high < 0 and difference.mean < -matters:
        return "better"
    if difference.low > 0 and difference.mean > matters:
        return "worse"
    if -matters <= difference.low and difference.high <= matters:
        return "similar"
    return "unclear"


def _require_paired(first: Result, second: Result) -> None:
    """Refuse two results unless they faced the same problem on the same seeds."""
    for result in first, second:
        if not isinstance(result, Result):
            raise ValueError(
                f"a paired difference needs two Results, not a {type(result).__name__}; "
                'pass results["name"] from compare, or tuned["name"].result from tune'
            )
    if first.seeds != second.seeds or first.regret.shape != second.regret.shape:
        raise ValueError("a paired difference needs the same seeds and the same number of episodes")
    if "mdp" not in first.settings or "mdp" not in second.settings:
        return  # a Result made by hand need not describe its MDP
    one, other = ({"known_rewards": True} | r.settings["mdp"] for r in (first, second))
    if differing := [key for key in one | other if one.get(key) != other.get(key)]:
        raise ValueError(
            "a paired difference needs the same MDP, but these results differ in its "
            + ", ".join(differing)
        )
