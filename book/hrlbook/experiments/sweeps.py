"""Tuning the agents on rivers, and the tests that a run or a river must pass to count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from filelock import FileLock

import hrlcore as hrl
from hrlcore.envs.riverswim import LEFT
from hrlcore.experiments import study
from hrlcore.experiments.cache import Cache
from hrlcore.experiments.intervals import Judgement, judge_difference
from hrlcore.experiments.tune import Tuning

COSTLY = ("UCRL-VTR",)  # an episode costs it S³H operations, and the others SH
COSTLY_PER_STEP = (*COSTLY, "PSRL", "PSRL (weighted)")  # they draw H whole models an episode
POOLED_EPISODES = 300
TUNING_SEEDS = range(10_000, 10_004)
# Pooled steps and short rivers can afford more. With few, a bold setting may win by luck.
MORE_TUNING_SEEDS = range(10_000, 10_008)
SHORT = 8  # states
STUCK = 0.5  # the share of V* that a stuck run still loses


@dataclass(frozen=True)
class Sweep:
    """Some agents, each tuned on one river and rerun on fresh seeds."""

    mdp: hrl.MDP
    tunings: Mapping[str, Tuning]

    def __contains__(self, name: str) -> bool:
        return name in self.tunings

    def result(self, name: str) -> hrl.Result:
        return self.tunings[name].result

    def regret(self, name: str) -> float:
        """The mean total regret on the fresh seeds."""
        return float(self.result(name).total_regret.mean())

    def judge(self, name: str, against: str) -> Judgement:
        return judge_difference(self.result(name), self.result(against))

    def stuck(self, name: str) -> int:
        """How many runs still lose half of V* in the last tenth of their episodes."""
        regret = self.result(name).regret
        late = regret[:, -max(regret.shape[1] // 10, 1) :].mean(axis=1)
        return int((late > STUCK * hrl.optimal_value(self.mdp)).sum())

    def has_learnt(self, name: str) -> bool:
        """Whether most of an agent's runs are not stuck."""
        return self.stuck(name) < len(self.result(name).seeds) / 2

    def obstacle(self) -> str | None:
        """Why this river cannot tell good explorers from bad ones, if it cannot."""
        if not is_worth_crossing(self.mdp):
            return f"in {self.mdp.horizon} steps the far bank is too seldom reached to be the goal"
        if not any(map(self.has_learnt, self.tunings)):
            return "no agent learns to cross in so few episodes"
        return None


Sweeps = Mapping[int, Sweep]  # by number of states, in rising order


def informative(sweeps: Sweeps) -> dict[int, Sweep]:
    """The rivers from which conclusions may be drawn."""
    return {S: sweep for S, sweep in sweeps.items() if sweep.obstacle() is None}


def is_worth_crossing(river: hrl.MDP) -> bool:
    """Whether an agent that stays by the small reward counts as stuck."""
    stay = np.full((river.horizon, river.n_states), LEFT)
    return hrl.policy_value(river, stay) < (1 - STUCK) * hrl.optimal_value(river)


def first_episodes(result: hrl.Result, episodes: int, runs: int | None = None) -> hrl.Result:
    """The start of a result's first `runs` runs."""
    return replace(
        result,
        regret=result.regret[:runs, :episodes],
        returns=result.returns[:runs, :episodes],
        seeds=result.seeds[:runs],
    )


@dataclass(frozen=True)
class Design:
    """The study's parameters. The defaults are the chapter's, and the ledger judges by them."""

    sizes: Sequence[int] = (8, 14, 26)
    horizon: int | None = None
    episodes: int = 1000
    seeds: Sequence[int] = range(100, 116)
    agents: Sequence[str] = study.ALL_AGENTS
    costly_up_to: int = 14
    n_jobs: int = -1

    def sweep(self, S: int, names: Sequence[str], pool_steps: bool = False, **river: Any) -> Sweep:
        """Tune the named agents on the river of S states, and rerun each winner."""
        mdp, aggregation = hrl.envs.block_riverswim((S - 2) // 3, self.horizon, **river)
        tunings = hrl.tune(
            mdp,
            study.grids(aggregation, pool_steps, self.affordable(names, S, pool_steps)),
            min(self.episodes, POOLED_EPISODES) if pool_steps else self.episodes,
            self.seeds,
            tuning_seeds=MORE_TUNING_SEEDS if pool_steps or S <= SHORT else TUNING_SEEDS,
            n_jobs=self.n_jobs,
        )
        return Sweep(mdp, tunings)

    def affordable(self, names: Sequence[str], S: int, pool_steps: bool) -> list[str]:
        """Those of `names` that run on the river of S states."""
        costly = COSTLY if pool_steps else COSTLY_PER_STEP
        return [name for name in names if name not in costly or self.costly_up_to >= S]

    def among(self, names: Sequence[str]) -> list[str]:
        """Those of `names` that take part."""
        return [name for name in names if name in self.agents]

    def figure_3(self) -> dict[int, Sweep]:
        """The paper's agents in the paper's setting: as published, with one model per step."""
        # Two chapters need these runs. The second to ask waits, and finds them in the cache.
        with FileLock(Cache(True).folder / "figure-3.lock"):
            return {S: self.sweep(S, self.among(study.PAPERS_AGENTS)) for S in self.sizes}
