"""The one loop in which agents meet an MDP. `hrlcore.reference.run` has it plain."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hrlcore._engine import playing
from hrlcore._engine.compiling import Repeated
from hrlcore._engine.vectors import lanes_for, unrolled, zeros
from hrlcore._learning.agent import Agent
from hrlcore._learning.single import OneByOne
from hrlcore._learning.task import Episodes, Task, scaled_rewards
from hrlcore._support.checks import Array, flag, frozen, indices, require_memory, whole
from hrlcore._support.rows import row_of_entry
from hrlcore.aggregation import Maps
from hrlcore.mdp import MDP, require_mdp
from hrlcore.mdp.policies import invalid_weights
from hrlcore.mdp.values import optimal_start_values, world_of


class Problem(NamedTuple):
    """What all the runs of one call have in common."""

    mdp: MDP
    episodes: int
    starts: Array | None
    known_rewards: bool

    def task(self) -> Task:
        """What the agent is told of it."""
        return Task.of(self.mdp, self.episodes, self.known_rewards)


def read_problem(mdp: Any, episodes: Any, starts: Any = None, known_rewards: Any = True) -> Problem:
    """The caller's arguments, checked."""
    require_mdp(mdp)
    episodes = whole("episodes", episodes)
    if starts is not None:
        starts = indices("starts", starts, mdp.n_states)
        if starts.shape != (episodes,):
            raise ValueError(
                f"starts must list one state for each of the {episodes} episodes, "
                f"but its shape is {starts.shape}"
            )
    return Problem(mdp, episodes, starts, flag("known_rewards", known_rewards))


def read_agent(agent: Any) -> Agent:
    """A copy of the caller's agent with its settings checked, as a batch agent."""
    if not isinstance(agent, Agent):
        return OneByOne(agent)
    fresh = copy_of(agent)
    fresh.__post_init__()
    return fresh


def copy_of(agent: Agent) -> Agent:
    """A deep copy, but for the aggregations and read-only arrays, which cannot change."""
    shared = {
        id(value): value
        for value in vars(agent).values()
        if isinstance(value, Maps) or (isinstance(value, np.ndarray) and not value.flags.writeable)
    }
    return copy.deepcopy(agent, shared)


class Memory(NamedTuple):
    """The bytes that a batch needs."""

    shared: float
    per_run: float
    per_row: float  # a run's share for each step, state and action

    @property
    def least(self) -> float:
        """With a single run."""
        return self.shared + self.per_run


def memory_needed(problem: Problem, agent: Agent, task: Task) -> Memory:
    """The agent's memory, plus the loop's own for the task, values, paths and random numbers."""
    mdp = problem.mdp
    shared = 40.0 * len(mdp.targets) + mdp.probabilities.nbytes + 32.0 * mdp.rewards.size
    per_run = 16.0 * mdp.n_states + 48.0 * mdp.horizon + 40_000
    shared += agent.bytes_per_batch(task)
    per_run += agent.bytes_per_run(task)
    return Memory(shared, per_run, per_run / task.rewards.size)


def interact(
    problem: Problem, agent: Agent, seeds: Sequence[int]
) -> Iterator[tuple[Array, playing.Paths]]:
    """Let the agent play one run per seed, and yield each episode once it has been learned.

    The policy is (H, S, A, runs) weights. It and the paths are overwritten by the next episode.
    """
    mdp = problem.mdp
    H, S, A = mdp.horizon, mdp.n_states, mdp.n_actions
    n_runs = len(seeds)
    world_rngs, tie_rngs, agent_rngs, reward_rngs = zip(*map(_streams, seeds), strict=True)
    agent.reset(problem.task(), agent_rngs)

    world = world_of(mdp)
    sampler = playing.sampler_for(world, _edges(mdp))
    best = optimal_start_values(mdp).copy()
    cumulative = np.cumsum(mdp.start)
    cumulative /= cumulative[-1]
    starts = problem.starts
    if starts is None and np.count_nonzero(mdp.start) == 1:
        starts = np.broadcast_to(mdp.start.argmax(), problem.episodes)
    means = None if problem.known_rewards else scaled_rewards(mdp)
    lanes = lanes_for(n_runs, problem.episodes)
    actions = unrolled(A)
    V = zeros((2, S, n_runs))
    paths = playing.Paths(
        states=np.zeros((H + 1, n_runs), np.uint32),
        actions=np.zeros((H, n_runs), np.uint32),
        edges=np.zeros((H, n_runs), np.uint32),
        regret=np.zeros(n_runs),
        returns=np.zeros(n_runs),
    )
    episodes = Episodes(paths.states, paths.actions, paths.edges, None)
    chances = _uniforms(world_rngs, H + 1)
    choices = _uniforms(tie_rngs, H)
    reward_draws = _uniforms(reward_rngs, H)

    evaluate, roll_out = Repeated(playing.evaluate), Repeated(playing.roll_out)
    evaluated = b""
    for k, chance, choice in zip(range(problem.episodes), chances, choices, strict=False):
        policy = _read_weights(agent.policy(), (H, S, A, n_runs))
        # A single run that has settled plays one policy again and again.
        latest = policy.tobytes() if n_runs == 1 and policy.dtype == np.uint8 else b""
        if not latest or latest != evaluated:
            fault = evaluate(policy.dtype, world, policy, V, lanes, actions)
            if fault != playing.VALID:
                raise invalid_weights(mdp, policy, *fault)
        evaluated = latest

        if starts is None:
            paths.states[0] = cumulative.searchsorted(chance[:, H], side="right")
        else:
            paths.states[0] = starts[k]
        roll_out(policy.dtype, world, sampler, policy, V, best, chance, choice, paths, actions)
        if means is not None:
            episodes = episodes._replace(rewards=_noisy_rewards(means, paths, next(reward_draws)))
        agent.update(episodes)
        yield policy, paths


def _streams(seed: int) -> list[np.random.Generator]:
    """Separate generators for transitions, the choice among actions, the agent, and rewards."""
    return [np.random.Generator(np.random.SFC64(s)) for s in np.random.SeedSequence(seed).spawn(4)]


def _uniforms(rngs: Sequence[np.random.Generator], count: int) -> Iterator[Array]:
    """So many uniform draws for each run, (runs, count), again and again."""
    ahead = np.empty((len(rngs), max(1024 // count, 1), count))  # one call fills many episodes
    while True:
        for rng, draws in zip(rngs, ahead, strict=True):
            rng.random(out=draws)
        yield from ahead.swapaxes(0, 1)


def _edges(mdp: MDP) -> Array:
    """For each entry of the kernel, the place of its s → s' among the MDP's successors."""
    S = mdp.n_states
    successors = mdp.successors
    entries = row_of_entry(mdp.offsets) // mdp.n_actions * S + mdp.targets
    edges = row_of_entry(successors.indptr) * S + successors.indices
    return frozen(np.searchsorted(edges, entries), np.uint32)


def _noisy_rewards(means: Array, paths: playing.Paths, draws: Array) -> Array:
    """1 with the chance that is each step's reward on the 0-to-1 scale, else 0: (H, runs)."""
    steps = np.arange(len(paths.actions))[:, None] % len(means)
    return np.ascontiguousarray(means[steps, paths.states[:-1], paths.actions] > draws.T, float)


def _read_weights(policy: Any, shape: tuple[int, ...]) -> Array:
    """A batch's policy as the compiled loops take it. `playing.evaluate` checks its numbers."""
    policy = np.asarray(policy)
    if policy.shape != shape:
        raise ValueError(f"a batch's policy must have shape {shape}, not {policy.shape}")
    return np.ascontiguousarray(policy, np.uint8 if policy.dtype == np.uint8 else float)


@dataclass(frozen=True)
class Episode:
    """One episode of one run. `agent` has learned from it, and goes on changing."""

    number: int
    states: Array  # (H + 1,)
    actions: Array  # (H,)
    regret: float
    total_reward: float
    agent: Any
    _weights: Array = field(repr=False)

    @cached_property
    def policy(self) -> Array:
        """The probability of each action, (H, S, A)."""
        return self._weights / np.einsum("hsa->hs", self._weights, dtype=float)[..., None]


def watch(
    mdp: MDP,
    agent: Any,
    episodes: int,
    seed: int = 0,
    *,
    starts: Any = None,
    known_rewards: bool = True,
) -> Iterator[Episode]:
    """Step through the run that `hrl.run` makes for this seed, to look inside the agent."""
    problem = read_problem(mdp, episodes, starts, known_rewards)
    agent = read_agent(agent)
    seed = whole("seed", seed, at_least=0)
    task = problem.task()
    policies = 40.0 * task.rewards.size  # this episode's and the last, as weights and probabilities
    require_memory(memory_needed(problem, agent, task).least + policies, "one run of this agent")
    return (
        _episode(k, *played, agent) for k, played in enumerate(interact(problem, agent, [seed]))
    )


def _episode(number: int, policy: Array, paths: playing.Paths, agent: Agent) -> Episode:
    return Episode(
        number=number,
        states=paths.states[:, 0].astype(int),
        actions=paths.actions[:, 0].astype(int),
        regret=max(float(paths.regret[0]), 0.0),
        total_reward=float(paths.returns[0]),
        agent=agent.copies[0] if isinstance(agent, OneByOne) else agent,
        _weights=policy[..., 0].copy(),
    )
