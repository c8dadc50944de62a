"""The rewards that an agent plans with: each subMDP's own, whether known or learned."""

import numpy as np

from hrlcore._learning.level import growth
from hrlcore._learning.task import Episodes, Task
from hrlcore._support.checks import Array, frozen
from hrlcore.aggregation import Maps


def own_pairs(maps: Maps, n_actions: int) -> Array:
    """A number for each state and action, (S, A), shared only by what one subMDP's map merges."""
    pairs = maps.pairs(n_actions)
    keys = maps.partition[:, None] * (int(pairs.max()) + 1) + pairs
    return np.unique(keys, return_inverse=True)[1].reshape(pairs.shape)


def known_rewards(task: Task, maps: Maps) -> Array:
    """r(s̄, a) of Eq. 2, (steps, S, A): states that ψ merges within a subMDP get their mean."""
    groups = own_pairs(maps, task.n_actions).ravel()
    available = task.reward_table != -np.inf
    table = np.where(available, np.nan_to_num(task.reward_table), 0.0)
    if groups.max() + 1 < len(groups):
        _, first, sizes = np.unique(groups, return_index=True, return_counts=True)
        for rewards in table.reshape(len(table), -1):
            # Averaging the differences from one member keeps equal rewards exactly as they are.
            example = rewards[first]
            rewards[:] = (example + np.bincount(groups, rewards - example[groups]) / sizes)[groups]
    return frozen(np.where(available, table, -np.inf))


class RewardCounts:
    """How often each group of states and actions was tried and paid: (steps, groups, runs).

    A class shares its rewards only if its maps are exact in them, ε_r = 0.
    """

    def __init__(self, task: Task, maps: Maps, pool_steps: bool, n_runs: int) -> None:
        shared = getattr(maps, "reward_error", 0) == 0
        self.groups = maps.pairs(task.n_actions) if shared else own_pairs(maps, task.n_actions)
        steps = len(task.reward_table) if pool_steps else task.horizon
        self.tries = np.zeros((steps, self.groups.max() + 1, n_runs))
        self.successes = np.zeros_like(self.tries)

    def add(self, episodes: Episodes) -> None:
        """Count one episode of each run."""
        steps, n_groups, n_runs = self.tries.shape
        groups = self.groups[episodes.states[:-1], episodes.actions]
        h = np.arange(len(groups))[:, None] % steps
        places = ((h * n_groups + groups) * n_runs + np.arange(n_runs)).ravel()
        np.add.at(self.tries.ravel(), places, 1.0)
        np.add.at(self.successes.ravel(), places, np.ravel(episodes.rewards))  # type: ignore[arg-type]

    def optimistic(self, episode: int) -> Array:
        """The upper end of Wilson's interval for each mean, at √ℓ standard errors."""
        n = self.tries
        paid = self.successes
        z2 = 1 + growth(episode, rows=n[..., 0].size)
        spread = np.sqrt(z2 * paid * (n - paid) / np.maximum(n, 1) + z2**2 / 4)
        return (paid + z2 / 2 + spread) / (n + z2)
