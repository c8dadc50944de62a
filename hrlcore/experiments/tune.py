"""Tuning with an equal budget for every agent, and a rerun of each winner on fresh seeds."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from hrlcore._support.checks import Array
from hrlcore.experiments.loop import read_problem
from hrlcore.experiments.results import Result
from hrlcore.experiments.run import Folder, read_seeds, run_all
from hrlcore.mdp import MDP

STEEP = 0.1  # the share of regret that an edge's last step must save to be worth extending


class Grid:
    """Every combination of some settings: `Grid(LSVIUCB, beta=[0.1, 0.3], lam=[1e-6, 1e-3])`.

    `make` is called with one combination as keywords. A setting that is not a list stays fixed.
    """

    def __init__(self, make: Callable[..., Any], /, **settings: Any) -> None:
        if not callable(make):
            raise ValueError("a Grid takes an agent's class, or a function that returns an agent")
        self.make = make
        self.axes: dict[str, list[Any]] = {}
        self.fixed: dict[str, Any] = {}
        for name, value in settings.items():
            if isinstance(value, list | tuple | range) or np.ndim(value) == 1:
                values = [v.item() if isinstance(v, np.generic) else v for v in value]
                if not values:
                    raise ValueError(f"the grid has no values for {name}")
                self.axes[name] = sorted(values) if _numeric(values) else values
            else:
                self.fixed[name] = value
        self.shape = tuple(map(len, self.axes.values()))

    def settings(self) -> list[dict[str, Any]]:
        """The combinations, the last setting varying fastest."""
        combinations = itertools.product(*self.axes.values())
        return [dict(zip(self.axes, values, strict=True)) for values in combinations]

    def agent(self, setting: dict[str, Any]) -> Any:
        """The agent for one combination."""
        return self.make(**self.fixed, **setting)


def _numeric(values: list[Any]) -> bool:
    return all(isinstance(v, Real) and not isinstance(v, bool) for v in values)


@dataclass(frozen=True, eq=False)
class Tuning:
    """One agent's sweep, and its winner's runs on seeds that played no part in the choice."""

    grid: Grid
    scores: Array  # mean total regret on the tuning seeds, shaped like the grid
    best: dict[str, Any]
    agent: Any
    result: Result

    @property
    def edges(self) -> dict[str, float]:
        """The settings whose winner is first or last in its list, each with the share of regret
        saved by that last step outwards. A large share suggests that the grid is too narrow."""
        at = np.unravel_index(self.scores.argmin(), self.scores.shape)
        saved = {}
        for axis, (name, values) in enumerate(self.grid.axes.items()):
            if _numeric(values) and len(values) > 1 and at[axis] in (0, len(values) - 1):
                inner = self.scores.take(1 if at[axis] == 0 else -2, axis).min()
                saved[name] = float(1 - self.scores[at] / inner) if inner else 0.0
        return saved

    @property
    def steep_edges(self) -> list[str]:
        """The `edges` whose last step saved more than a tenth of the regret: look beyond them."""
        return [name for name, saved in self.edges.items() if saved > STEEP]

    def __repr__(self) -> str:
        regret = self.result.total_regret.mean()
        return f"Tuning(best={self.best}, regret={regret:.4g}, on the edge: {list(self.edges)})"


def tune(
    mdp: MDP,
    grids: Mapping[str, Grid],
    episodes: int,
    seeds: Iterable[int] = range(10),
    *,
    tuning_seeds: Iterable[int] = range(10_000, 10_004),
    starts: Any = None,
    known_rewards: bool = True,
    n_jobs: int | None = None,
    cache: Folder = True,
    progress: bool = True,
) -> dict[str, Tuning]:
    """Pick each agent's setting of least regret on `tuning_seeds`, then rerun it on `seeds`.

    All grids must be equally large. The other arguments are those of `hrl.compare`.
    """
    named = isinstance(grids, Mapping) and len(grids) > 0
    if not named or not all(isinstance(grid, Grid) for grid in grids.values()):
        raise ValueError(
            'grids must be a dict of Grids, such as {"PSRL": Grid(PSRL, prior=[1, 2])}'
        )
    sizes = {name: math.prod(grid.shape) for name, grid in grids.items()}
    if len(set(sizes.values())) > 1:
        raise ValueError(f"a fair sweep gives every agent as many settings, but they have {sizes}")
    seeds = read_seeds(seeds)
    tuning_seeds = read_seeds(tuning_seeds, "tuning_seeds")
    if reused := sorted(set(seeds) & set(tuning_seeds)):
        raise ValueError(f"seed {reused[0]} is also a tuning seed, which would flatter the winner")

    problem = read_problem(mdp, episodes, starts, known_rewards)
    tried = [grid.agent(setting) for grid in grids.values() for setting in grid.settings()]
    swept = run_all(problem, tried, tuning_seeds, n_jobs, cache, progress)
    scores = np.reshape([result.total_regret.mean() for result in swept], (len(grids), -1))
    best = [g.settings()[row.argmin()] for g, row in zip(grids.values(), scores, strict=True)]
    winners = [grid.agent(setting) for grid, setting in zip(grids.values(), best, strict=True)]
    fresh = run_all(problem, winners, seeds, n_jobs, cache, progress)
    return {
        name: Tuning(grid, scores[i].reshape(grid.shape), best[i], winners[i], fresh[i])
        for i, (name, grid) in enumerate(grids.items())
    }
