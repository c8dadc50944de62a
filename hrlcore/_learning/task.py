"""All that an agent gets to see: the task before it starts, and each episode it plays."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hrlcore._support.checks import Array, frozen
from hrlcore._support.rows import row_of_entry
from hrlcore.mdp import MDP

ROUNDING = 1e-14  # as a share of the rewards' size, what two ways of computing one may differ by


def scaled_rewards(mdp: MDP) -> Array:
    """The rewards moved and stretched to span [0, 1], as in the paper."""
    least, greatest = mdp.reward_range
    return frozen((mdp.rewards - least) / (greatest - least or 1))


def is_stationary(mdp: MDP) -> bool:
    """Whether each action has the same transitions at every step at which it is available."""
    if len(mdp.probabilities) == 1:
        return True
    rows = row_of_entry(mdp.offsets)
    greatest = mdp.probabilities.max(axis=0)
    return all(
        (p == greatest)[mdp.available[h % len(mdp.available)].ravel()[rows]].all()
        for h, p in enumerate(mdp.probabilities)
    )


@dataclass(frozen=True, eq=False)
class Task:
    """An MDP without its transition probabilities.

    `successors`, sparse and (S, S), says which states can follow which, but neither under which
    action nor how likely that is. An aggregation discloses as much, so every agent is told.
    """

    n_states: int
    n_actions: int
    horizon: int
    episodes: int
    known_rewards: bool
    reward_table: Array  # `rewards`, but with one step if they do not vary
    successors: sparse.csr_array
    fingerprint: str
    reward_range: tuple[float, float]  # what 0 and 1 in `rewards` are in the user's units
    start: Array  # the distribution of the first state
    stationary: bool  # whether the transitions are the same at every step

    @classmethod
    def of(cls, mdp: MDP, episodes: int, known_rewards: bool = True) -> Task:
        """The task of playing `mdp` for so many episodes."""
        rewards = scaled_rewards(mdp) if known_rewards else np.where(mdp.available, np.nan, -np.inf)
        return cls(
            n_states=mdp.n_states,
            n_actions=mdp.n_actions,
            horizon=mdp.horizon,
            episodes=episodes,
            known_rewards=known_rewards,
            reward_table=frozen(rewards),
            successors=mdp.successors.copy(),
            fingerprint=mdp.fingerprint,
            reward_range=mdp.reward_range,
            start=mdp.start,
            stationary=is_stationary(mdp),
        )

    @property
    def rewards(self) -> Array:
        """(H, S, A), between 0 and 1. NaN if unknown, and −inf for an action that a state lacks."""
        return np.broadcast_to(self.reward_table, (self.horizon, self.n_states, self.n_actions))

    @property
    def available(self) -> Array:
        """Whether a state has an action, (H, S, A)."""
        return np.broadcast_to(self.reward_table != -np.inf, self.rewards.shape)

    @cached_property
    def reward_gap(self) -> float:
        """How far a typical reward falls short of the best: the scale on which choices matter.

        It is 1 on RiverSwim, and far less where one rare penalty dwarfs every other reward.
        """
        shortfalls = 1 - self.reward_table[np.isfinite(self.reward_table)]
        least, greatest = self.reward_range
        size = max(abs(least), abs(greatest))
        shortfalls = shortfalls[shortfalls * (greatest - least) > ROUNDING * size]
        return float(np.median(shortfalls)) if len(shortfalls) else 1.0


class Episodes(NamedTuple):
    """One episode of each run in a batch. The arrays are overwritten by the next episode."""

    states: Array  # (H + 1, runs)
    actions: Array  # (H, runs)
    edges: Array  # (H, runs): the place of s → s' among the entries of `Task.successors`
    rewards: Array | None  # (H, runs), each 0 or 1; None if the rewards are known
