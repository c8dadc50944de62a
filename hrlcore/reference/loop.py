"""The loop in which an agent meets an MDP, with the exact regret of every episode."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np


def run(
    P: np.ndarray, r: np.ndarray, start: np.ndarray, agent: Any, episodes: int, seed: int = 0
) -> Iterator[tuple[float, float]]:
    """Yield each episode's regret and return, drawing the random numbers that `hrl.run` draws.

    `P` is (H, S, A, S), `r` is (H, S, A), and `start` is a distribution over the states. The
    rewards are known, and the task has no `known_rewards`, `reward_gap` or `stationary`.
    """
    H, S, A = map(int, r.shape)
    streams = np.random.SeedSequence(seed).spawn(3)
    world, ties, own = (np.random.Generator(np.random.SFC64(stream)) for stream in streams)
    available = r > -np.inf
    task = SimpleNamespace(n_states=S, n_actions=A, horizon=H, episodes=episodes)
    task.rewards = (r - r[available].min()) / (np.ptp(r[available]) or 1)
    task.reward_range = (r[available].min(), r[available].max())
    task.available = available
    task.start = start
    task.successors = P.any(axis=(0, 2))
    agent.reset(task, own)

    best = np.zeros(S)  # V*
    for h in reversed(range(H)):
        best = (r[h] + P[h] @ best).max(axis=1)

    for _ in range(episodes):
        policy = np.asarray(agent.policy())
        policy = np.eye(A)[policy] if policy.ndim == 2 else policy
        V = np.zeros(S)  # the policy's value
        for h in reversed(range(H)):
            V = (policy[h] * np.where(policy[h] > 0, r[h] + P[h] @ V, 0)).sum(axis=1)

        chance = world.random(H + 1)
        choice = ties.random(H)
        states = [draw(start, chance[H])]
        actions: list[int] = []
        for h in range(H):
            actions.append(draw(policy[h, states[h]], choice[h]))
            states.append(draw(P[h, states[h], actions[h]], chance[h]))
        agent.update(np.array(states), np.array(actions))
        yield best[states[0]] - V[states[0]], r[range(H), states[:-1], actions].sum()


def draw(probabilities: np.ndarray, uniform: float) -> int:
    """The choice into whose share of [0, 1) a uniform number falls."""
    cumulative = probabilities.cumsum()
    return int(cumulative.searchsorted(uniform * cumulative[-1], side="right"))
