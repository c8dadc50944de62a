"""Running agents on an MDP, with finished runs taken from the cache."""

import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hrlcore._support.checks import require_memory, whole
from hrlcore.experiments.batches import Job, Run, result_bytes
from hrlcore.experiments.cache import Cache, describe_agent, describe_problem
from hrlcore.experiments.loop import Problem, read_agent, read_problem
from hrlcore.experiments.provenance import is_covered, library_is_patched
from hrlcore.experiments.results import Result, Results
from hrlcore.mdp import MDP

Folder = bool | str | os.PathLike[str]


def run(
    mdp: MDP,
    agent: Any,
    episodes: int,
    seeds: Iterable[int] = (0,),
    *,
    starts: Any = None,
    known_rewards: bool = True,
    n_jobs: int | None = None,
    cache: Folder = False,
    progress: bool = True,
) -> Result:
    """Let a copy of `agent` learn `mdp` for so many episodes, once per seed.

    A run depends on its seed and settings only. `starts` fixes each episode's first state.
    With `known_rewards=False` the agent sees only rewards of 0 or 1, with the right means.
    `n_jobs` is joblib's worker count: -1 for all cores, None for what `joblib.parallel_config`
    says. `cache` is a folder in which to keep finished runs, or True for the default folder.
    `progress` shows a bar once the work has taken two seconds.
    """
    problem = read_problem(mdp, episodes, starts, known_rewards)
    return run_all(problem, [agent], seeds, n_jobs, cache, progress)[0]


def compare(
    mdp: MDP,
    agents: Mapping[str, Any],
    episodes: int,
    seeds: Iterable[int] = range(10),
    *,
    starts: Any = None,
    known_rewards: bool = True,
    n_jobs: int | None = None,
    cache: Folder = True,
    progress: bool = True,
) -> Results:
    """Like `run`, for several named agents on the same seeds, and cached by default."""
    if not isinstance(agents, Mapping) or not agents:
        raise ValueError('agents must be a dict of named agents, such as {"PSRL": PSRL()}')
    problem = read_problem(mdp, episodes, starts, known_rewards)
    results = run_all(problem, list(agents.values()), seeds, n_jobs, cache, progress)
    return Results(zip(agents, results, strict=True))


def read_seeds(seeds: Any, name: str = "seeds") -> tuple[int, ...]:
    """Distinct, non-negative seeds."""
    if not isinstance(seeds, Iterable) or isinstance(seeds, str):
        raise ValueError(f"{name} must be a list or a range, such as range(10), not {seeds!r}")
    listed = list(itertools.islice(seeds, 10**6 + 1))
    if not 0 < len(listed) <= 10**6:
        raise ValueError(f"{name} must hold between one and a million seeds")
    checked = tuple(whole("a seed", seed, at_least=0) for seed in listed)
    if len(set(checked)) < len(checked):
        raise ValueError(f"{name} repeats a seed, which would count one run twice")
    return checked


def run_all(
    problem: Problem,
    agents: Sequence[Any],
    seeds: Iterable[int],
    n_jobs: int | None,
    cache: Folder,
    progress: bool,
) -> list[Result]:
    """Every agent on every seed."""
    seeds = read_seeds(seeds)
    agents = [read_agent(agent) for agent in agents]
    require_memory(result_bytes(problem, len(agents) * len(seeds)), "holding these results")
    about = describe_problem(problem)
    settings = [{"agent": describe_agent(agent), "mdp": about} for agent in agents]
    results = np.empty((len(agents), 2, len(seeds), problem.episodes))  # regrets and returns

    store = Cache(cache) if cache and not library_is_patched() else None
    todo = []
    files = {}
    for i, j in np.ndindex(len(agents), len(seeds)):
        if store and is_covered(agents[i]):
            files[i, j] = store.path(settings[i], problem.episodes, seeds[j])
        stored = Cache.read(files[i, j]) if (i, j) in files else None
        if stored is None:
            todo.append(Run(agent=i, seed=j))
        else:
            results[i, :, j] = stored
    for (i, j), played in Job(problem, agents, seeds).play(todo, n_jobs, progress):
        results[i, :, j] = played
        if store and (i, j) in files:
            store.write(files[i, j], played)
    return [
        Result(regret, returns, seeds, described)
        for (regret, returns), described in zip(results, settings, strict=True)
    ]
