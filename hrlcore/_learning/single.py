"""Your own agent: three methods for a single run, and no base class."""

import copy
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from hrlcore._learning.agent import Agent, Rngs
from hrlcore._learning.task import Episodes, Task
from hrlcore._support.checks import Array, signature_of
from hrlcore.mdp.policies import read_policy

# The forms that each method may take.
METHODS: dict[str, list[tuple[str, ...]]] = {
    "reset": [("task", "rng")],
    "policy": [()],
    "update": [("states", "actions"), ("states", "actions", "rewards")],
}


class SingleAgent(Protocol):
    """What `hrl.run` needs from an agent. Each run gets a deep copy of the object."""

    def reset(self, task: Task, rng: np.random.Generator) -> None:
        """Forget everything. Draw all randomness from `rng`, so that a seed fixes the run."""

    def policy(self) -> Any:
        """The next episode's policy: (H, S) actions or (H, S, A) probabilities."""

    def update(self, states: Array, actions: Array) -> None:
        """Learn from an episode's H + 1 states and H actions, and H `rewards` if it takes them."""


@dataclass(eq=False)
class OneByOne(Agent):
    """Runs copies of a single-run agent side by side, and checks every policy they return."""

    agent: SingleAgent

    def __post_init__(self) -> None:
        if isinstance(self.agent, type):
            raise ValueError(f"pass an agent, not its class: write {self.agent.__name__}(...)")
        for method, forms in METHODS.items():
            if not callable(getattr(self.agent, method, None)):
                raise ValueError(
                    f"{self.name} is not an agent: it has no method {method}; an "
                    "agent needs reset(task, rng), policy() and update(states, actions)"
                )
            if not any(self._takes(method, form) for form in forms):
                raise ValueError(
                    f"{self.name}.{method} must take ({', '.join(('self', *forms[0]))})"
                )
        try:
            copy.deepcopy(self.agent)
        except TypeError as error:
            raise ValueError(
                f"each run needs a copy of {self.name}, which cannot be copied: {error}; "
                "create that part in reset"
            ) from error

    @property
    def name(self) -> str:
        """The name of the agent's class."""
        return type(self.agent).__name__

    def reset(self, task: Task, rngs: Rngs) -> None:
        self.task = task
        self.copies = [copy.deepcopy(self.agent) for _ in rngs]
        self._episode = 0
        self._weights = np.empty((*task.rewards.shape, len(rngs)))
        without, with_rewards = (self._takes("update", form) for form in METHODS["update"])
        self._gets_rewards = with_rewards and not (without and task.known_rewards)
        for agent, rng in zip(self.copies, rngs, strict=True):
            self._call(agent, "reset", copy.deepcopy(task), rng)

    def policy(self) -> Array:
        H, S, A, _ = self._weights.shape
        for run, agent in enumerate(self.copies):
            policy = self._call(agent, "policy")
            try:
                if policy is None:
                    raise ValueError("the policy is None; is a return missing?")
                self._weights[..., run] = read_policy(policy, (H, S, A))
            except ValueError as error:
                hint = "" if self.task.known_rewards else " (task.rewards is NaN: they are unknown)"
                raise ValueError(f"{self._where('policy')}: {error}{hint}") from None
        return self._weights

    def update(self, episodes: Episodes) -> None:
        for run, agent in enumerate(self.copies):
            states = episodes.states[:, run].astype(int)
            actions = episodes.actions[:, run].astype(int)
            if not self._gets_rewards:
                self._call(agent, "update", states, actions)
            elif episodes.rewards is None:
                rewards = self.task.rewards[np.arange(len(actions)), states[:-1], actions]
                self._call(agent, "update", states, actions, rewards)
            else:
                self._call(agent, "update", states, actions, episodes.rewards[:, run].copy())
        self._episode += 1

    def _takes(self, method: str, arguments: tuple[str, ...]) -> bool:
        try:
            signature_of(getattr(self.agent, method)).bind(*arguments)
        except TypeError, ValueError:
            return False
        return True

    def _call(self, agent: SingleAgent, method: str, *arguments: Any) -> Any:
        try:
            return getattr(agent, method)(*arguments)
        except Exception as error:
            error.add_note(f"in {self._where(method)}")
            raise

    def _where(self, method: str) -> str:
        return f"{self.name}.{method}(), episode {self._episode}"

    def bytes_per_run(self, task: Task) -> float:
        # Its own memory is unknown. Allowing for a dense model per step keeps batches small.
        return 8.0 * task.rewards.size * min(task.n_states + 2, 10)
