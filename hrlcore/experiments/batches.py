"""Runs gathered into batches that advance together, and batches spread over workers."""

import uuid
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
lazy from joblib import Parallel, delayed, effective_n_jobs
lazy from joblib.parallel import get_active_backend
lazy from tqdm import tqdm

from hrlcore._engine.vectors import WIDEST
from hrlcore._learning.agent import Agent
from hrlcore._support.checks import Array, digest, memory_limit, require_memory, whole
from hrlcore.aggregation import Aggregation
from hrlcore.experiments.loop import Memory, Problem, copy_of, interact, memory_needed
from hrlcore.experiments.provenance import is_covered, library_is_patched

# More runs share Python's cost per episode, but slow down once they outgrow the processor's cache.
MANY_RUNS = {64: 3e6, 32: 8e6}  # and the most bytes that so many should take
FEW_RUNS = 16
# Long rows are read faster from the last cache, four runs at a time, than from main memory.
DENSE_RUNS = 4
DENSE_ROW_BYTES = 500
LAST_CACHE_BYTES = 1.6e7  # our share of it
BATCH_BYTES = 2e8  # the most that one batch takes
WORKER_BYTES = 1.5e8  # a process that has imported hrlcore and loaded its compiled code
LOCAL_BACKENDS = ("LokyBackend", "MultiprocessingBackend", "ThreadingBackend")


class Run(NamedTuple):
    """One agent on one seed, as places in a job's lists."""

    agent: int
    seed: int


@dataclass(frozen=True, eq=False)
class Batch:
    """Runs that one agent advances together."""

    runs: list[Run]
    problem: Problem
    agent: Agent
    seeds: list[int]

    def play(self, report: Callable[[int], Any] | None = None) -> tuple[list[Run], Array]:
        """The runs, and their regrets and returns, (runs, 2, episodes)."""
        agent = copy_of(self.agent)  # so that its tables are freed as soon as the batch is done
        results = np.empty((2, self.problem.episodes, len(self.seeds)))
        regret, returns = results
        for k, (_, paths) in enumerate(interact(self.problem, agent, self.seeds)):
            regret[k] = paths.regret
            returns[k] = paths.returns
            if report:
                report(len(self.seeds))
        np.maximum(regret, 0, out=regret)  # averaging over ties can round past V*
        return self.runs, results.transpose(2, 0, 1)


@dataclass(frozen=True, eq=False)
class Job:
    """One call's problem, agents and seeds, already checked."""

    problem: Problem
    agents: list[Agent]
    seeds: tuple[int, ...]

    def play(
        self, runs: list[Run], n_jobs: int | None, progress: bool
    ) -> Iterator[tuple[Run, Array]]:
        """Yield each run with its regrets and returns, (2, episodes), as soon as it is finished."""
        n_jobs = None if n_jobs is None else whole("n_jobs", n_jobs, at_least=-(2**20))
        # A worker imports the library afresh, and would not see a patch.
        wanted = 1 if library_is_patched() else effective_n_jobs(n_jobs)
        groups = self._groups(runs)
        needs = [memory for memory, _ in groups]
        held = result_bytes(self.problem, len(self.agents) * len(self.seeds))
        require_memory(held + max((m.least for m in needs), default=0), "one run of this agent")
        room = memory_limit() - held
        workers = self._workers_that_fit(wanted, needs, room)
        batches = [self._batch(part) for part in _split(groups, workers, room)]
        here = workers == 1 or len(batches) < 2
        total = len(runs) * self.problem.episodes
        with tqdm(total=total, unit=" episodes", delay=2, disable=not progress) as bar:
            if here:
                finished = (batch.play(bar.update if progress else None) for batch in batches)
            else:
                finished = self._in_parallel(batches, workers)
            for done, results in finished:
                yield from zip(done, results, strict=True)
                bar.update(0 if here else len(done) * self.problem.episodes)

    def _groups(self, runs: list[Run]) -> list[tuple[Memory, list[Run]]]:
        """The runs that can share a batch, with the memory that it needs. The slowest are first."""
        keys = [_shared_settings(agent) for agent in self.agents]
        groups: dict[Hashable, list[Run]] = {}
        for run in runs:
            groups.setdefault(keys[run.agent], []).append(run)
        task = self.problem.task()
        sized = [
            (memory_needed(self.problem, self.agents[group[0].agent], task), group)
            for group in groups.values()
        ]
        return sorted(sized, key=lambda pair: -pair[0].per_run)

    def _workers_that_fit(self, wanted: int, needs: list[Memory], room: float) -> int:
        """Workers on this machine share the memory limit, and each holds a copy of the MDP."""
        if wanted == 1 or type(get_active_backend()[0]).__name__ not in LOCAL_BACKENDS:
            return wanted
        mdp = self.problem.mdp
        copies = 3 * (mdp.targets.nbytes + mdp.probabilities.nbytes + mdp.rewards.nbytes)
        batch = max((m.shared + _batch_size(m, room) * m.per_run for m in needs), default=0)
        return int(max(min(wanted, room // (batch + copies + WORKER_BYTES)), 1))

    def _batch(self, runs: list[Run]) -> Batch:
        """Gives the runs one agent, which holds an array for each setting in which they differ."""
        agent = copy_of(self.agents[runs[0].agent])
        for name in _numbers_per_run(agent):
            values = [getattr(self.agents[run.agent], name) for run in runs]
            if len(set(values)) > 1:
                setattr(agent, name, np.array(values))
        return Batch(runs, self.problem, agent, [self.seeds[run.seed] for run in runs])

    def _in_parallel(self, batches: list[Batch], workers: int) -> Any:
        backend = get_active_backend()[0]
        options: dict[str, Any] = {"batch_size": 1, "max_nbytes": None}
        if backend.supports_return_generator:
            options["return_as"] = "generator_unordered"
        if type(backend).__name__ == "LokyBackend" and not all(map(is_covered, self.agents)):
            # A worker kept from an earlier call would keep the caller's modules as they were.
            options |= {"initializer": id, "initargs": (uuid.uuid4(),)}
        return Parallel(workers, **options)(delayed(batch.play)() for batch in batches)


def _split(groups: list[tuple[Memory, list[Run]]], workers: int, room: float) -> list[list[Run]]:
    """Cut each group into batches that fit memory and keep the workers busy."""
    share = -(-sum(len(group) for _, group in groups) // workers)
    # Agents differ in cost, so workers finish together only if each takes many batches.
    wanted = share if workers == 1 else min(share, WIDEST * max(share // (8 * WIDEST), 1))
    firsts, rest = [], []
    for memory, group in groups:
        size = min(wanted, _batch_size(memory, room))
        firsts.append(group[:size])
        rest += [group[first : first + size] for first in range(size, len(group), size)]
    return firsts + rest  # so that two workers seldom compile the same loop at once


def _batch_size(memory: Memory, room: float) -> int:
    fastest = next((n for n, most in MANY_RUNS.items() if n * memory.per_run <= most), FEW_RUNS)
    if FEW_RUNS * memory.per_run > LAST_CACHE_BYTES and memory.per_row > DENSE_ROW_BYTES:
        fastest = DENSE_RUNS
    fits = min(BATCH_BYTES, room - memory.shared) // memory.per_run
    return int(max(min(fastest, fits), 1))


def result_bytes(problem: Problem, n_runs: int) -> float:
    """The regrets and returns of so many runs, and a copy of those that are on their way."""
    return 32.0 * n_runs * problem.episodes + 1000.0 * n_runs


def _numbers_per_run(agent: Agent) -> list[str]:
    """The settings that are numbers now, and that the agent also takes as one number per run."""
    values = {name: vars(agent).get(name) for name in agent.settings_per_run()}
    return [name for name, x in values.items() if isinstance(x, Real) and not isinstance(x, bool)]


def _shared_settings(agent: Agent) -> Hashable:
    """Equal for two agents only if they differ in nothing but such numbers."""

    def identity(value: Any) -> Any:
        if isinstance(value, Aggregation):
            return value.fingerprint
        if isinstance(value, np.ndarray) and value.dtype != object:
            return digest(value)
        return (type(value), value) if isinstance(value, Real | str | None) else id(value)

    free = _numbers_per_run(agent)
    settings = {name: "per run" if name in free else identity(x) for name, x in vars(agent).items()}
    return type(agent), frozenset(settings.items())
