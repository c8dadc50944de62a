"""Your own agent: three methods for a single run, and no base class."""

import copy
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from hrlcore.agents.base import Agent, Rngs
from hrlcore.checks import Array
from hrlcore.task import Episodes, Task
from hrlcore.values import read_policy


class SingleAgent(Protocol):
    """What `hrl.run` needs from an agent. Each run gets a deep copy of the object."""

    def reset(self, task: Task, rng: np.random.Generator) -> None:
        """Forget everything. Draw all randomness from `rng`, so that a seed fixes the run."""

    def policy(self) -> Any:
        """The next episode's policy: (H, S) actions or (H, S, A) probabilities."""

    def update(self, states: Array, actions: Array) -> None:
        """Learn from an episode's H + 1 states and H actions."""


@dataclass(eq=False)
class OneByOne(Agent):
    """Runs copies of a single-run agent side by side, and checks every policy they return."""

    agent: SingleAgent

    def __post_init__(self) -> None:
        if isinstance(self.agent, type):
            raise ValueError(f"pass an agent, not its class: write {self.agent.__name__}(...)")
        for method in ("reset", "policy", "update"):
            if not callable(getattr(self.agent, method, None)):
                raise ValueError(
                    f"{type(self.agent).__name__} is not an agent: it has no method {method}; an "
                    "agent needs reset(task, rng), policy() and update(states, actions)"
                )

    def reset(self, task: Task, rngs: Rngs) -> None:
        self.copies = [copy.deepcopy(self.agent) for _ in rngs]
        self._weights = np.empty((*task.rewards.shape, len(rngs)))
        for agent, rng in zip(self.copies, rngs, strict=True):
            agent.reset(copy.deepcopy(task), rng)

    def policy(self) -> Array:
        H, S, A, _ = self._weights.shape
        for run, agent in enumerate(self.copies):
            self._weights[..., run] = read_policy(agent.policy(), (H, S, A))
        return self._weights

    def update(self, episodes: Episodes) -> None:
        for run, agent in enumerate(self.copies):
            agent.update(episodes.states[:, run].astype(int), episodes.actions[:, run].astype(int))

    def bytes_per_run(self, task: Task) -> float:
        # Its own memory is unknown. Allowing for a dense model per step keeps batches small.
        return 8.0 * task.rewards.size * min(task.n_states + 2, 10)
