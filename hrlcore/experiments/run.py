"""Many runs: taken from the cache, or gathered into batches and spread over workers."""

import copy
import itertools
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from hrlcore.agents.base import Agent
from hrlcore.checks import Array, memory_limit, require_memory, whole
from hrlcore.experiments.cache import Cache, describe_agent, describe_mdp
from hrlcore.experiments.loop import built_in, bytes_per_run, interact, read_agent, read_job
from hrlcore.experiments.results import Result, Results
from hrlcore.mdp import MDP
from hrlcore.task import Task

BATCH_RUNS = 64  # enough to make Python's cost per episode negligible
BATCH_BYTES = 2e8

Folder = bool | str | os.PathLike[str]


class _Run(NamedTuple):
    agent: int  # its place in the list of agents
    row: int  # its place in the list of seeds


def run(
    mdp: MDP,
    agent: Any,
    episodes: int,
    seeds: Iterable[int] = (0,),
    *,
    starts: Any = None,
    n_jobs: int | None = None,
    cache: Folder = False,
    progress: bool = True,
) -> Result:
    """Let a copy of `agent` learn `mdp` for so many episodes, once per seed.

    A run depends on its seed and settings only. `starts` fixes each episode's first state.
    `n_jobs` is joblib's worker count: -1 for all cores, None for what `joblib.parallel_config`
    says. `cache` is a folder in which to keep finished runs, or True for the default folder.
    `progress` shows a bar once the work has taken two seconds.
    """
    return run_all(mdp, [agent], episodes, seeds, starts, n_jobs, cache, progress)[0]


def compare(
    mdp: MDP,
    agents: Mapping[str, Any],
    episodes: int,
    seeds: Iterable[int] = range(10),
    *,
    starts: Any = None,
    n_jobs: int | None = None,
    cache: Folder = True,
    progress: bool = True,
) -> Results:
    """Like `run`, for several named agents on the same seeds, and cached by default."""
    if not isinstance(agents, Mapping) or not agents:
        raise ValueError('agents must be a dict of named agents, such as {"PSRL": PSRL()}')
    results = run_all(mdp, list(agents.values()), episodes, seeds, starts, n_jobs, cache, progress)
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
    mdp: MDP,
    agents: Sequence[Any],
    episodes: int,
    seeds: Iterable[int],
    starts: Any,
    n_jobs: int | None,
    cache: Folder,
    progress: bool,
) -> list[Result]:
    """Every agent on every seed."""
    from joblib import Parallel, delayed, effective_n_jobs
    from tqdm import tqdm

    (episodes, starts), seeds = read_job(mdp, episodes, starts), read_seeds(seeds)
    agents, task = [read_agent(agent) for agent in agents], Task.of(mdp, episodes)
    require_memory(24.0 * len(agents) * len(seeds) * episodes, "holding these results")
    about = describe_mdp(mdp, starts)
    settings = [{"agent": describe_agent(agent), "mdp": about} for agent in agents]
    outcomes = np.empty((len(agents), 2, len(seeds), episodes))
    todo = [_Run(i, row) for i in range(len(agents)) for row in range(len(seeds))]

    # Only hrlcore's own code is fingerprinted, so only its own agents are cached.
    files = {}
    if cache:
        store = Cache(cache)
        kept = [r for r in todo if built_in(agents[r.agent])]
        files = {r: store.path(settings[r.agent], episodes, seeds[r.row]) for r in kept}
        found = set()
        for r, path in files.items():
            if (stored := store.read(path)) is not None:
                outcomes[r.agent, :, r.row] = stored
                found.add(r)
        todo = [r for r in todo if r not in found]

    workers = effective_n_jobs(n_jobs if n_jobs is None else whole("n_jobs", n_jobs, at_least=-999))
    batches = list(_batches(todo, agents, settings, task, workers))
    workers = min(workers, len(batches)) or 1
    with tqdm(total=len(todo) * episodes, unit=" episodes", delay=2, disable=not progress) as bar:
        report = bar.update if workers == 1 else None
        jobs = (
            delayed(_play)(
                b, mdp, _stack(agents, b), [seeds[r.row] for r in b], episodes, starts, report
            )
            for b in batches
        )
        pool = Parallel(
            1 if workers == 1 else n_jobs,
            return_as="generator_unordered",
            batch_size=1,
            max_nbytes=None,
        )
        for batch, played in pool(jobs):
            for column, r in enumerate(batch):
                outcomes[r.agent, :, r.row] = played[..., column]
                if r in files:
                    store.write(files[r], outcomes[r.agent, :, r.row])
            bar.update(0 if report else len(batch) * episodes)
    return [Result(o[0], o[1], seeds, s) for o, s in zip(outcomes, settings, strict=True)]


def _batches(
    todo: list[_Run], agents: list[Agent], settings: list[dict[str, Any]], task: Task, workers: int
) -> Iterator[list[_Run]]:
    """Group the runs that can advance together, in sizes that fit memory and keep workers busy."""
    kinds = []
    for i, (agent, described) in enumerate(zip(agents, settings, strict=True)):
        stackable = [name for name in agent.per_run if isinstance(getattr(agent, name), float)]
        shared = described["agent"] | dict.fromkeys(stackable, "per run")
        kinds.append(json.dumps(shared) if built_in(agent) else str(i))
    groups: dict[str, list[_Run]] = {}
    for r in todo:
        groups.setdefault(kinds[r.agent], []).append(r)

    sizes = {kind: bytes_per_run(agents[runs[0].agent], task) for kind, runs in groups.items()}
    for kind in sorted(groups, key=lambda kind: -sizes[kind] * len(groups[kind])):  # slowest first
        require_memory(sizes[kind], "one run of this agent")
        runs, fit = groups[kind], int(min(BATCH_BYTES, memory_limit()) // sizes[kind])
        n = max(-(-len(runs) // min(BATCH_RUNS, fit or 1)), -(-workers * len(runs) // len(todo)))
        for part in np.array_split(np.arange(len(runs)), min(n, len(runs))):
            yield [runs[j] for j in part]


def _stack(agents: list[Agent], batch: list[_Run]) -> Agent:
    """One agent for the batch, holding an array for each setting that differs between runs."""
    first = agents[batch[0].agent]
    if not built_in(first):
        return copy.deepcopy(first)
    stacked = copy.copy(first)
    for name in first.per_run:
        if isinstance(getattr(first, name), float):
            setattr(stacked, name, np.array([getattr(agents[r.agent], name) for r in batch]))
    return stacked


def _play(
    batch: list[_Run],
    mdp: MDP,
    agent: Agent,
    seeds: list[int],
    episodes: int,
    starts: Array | None,
    report: Callable[[int], Any] | None,
) -> tuple[list[_Run], Array]:
    played = np.empty((2, episodes, len(seeds)))
    for k, (_, _, regret, returns) in enumerate(interact(mdp, agent, episodes, seeds, starts)):
        played[0, k], played[1, k] = regret, returns
        if report:
            report(len(seeds))
    np.maximum(played[0], 0, out=played[0])  # averaging over ties can round past V*
    return batch, played
