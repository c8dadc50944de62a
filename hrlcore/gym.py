"""MDPs as Gymnasium environments. Importing this module registers every family in `hrl.envs`.

`gymnasium.make("hrlcore.gym:hrlcore/riverswim-v0", states=10)` does the import too.
"""

import inspect
from functools import cached_property
from typing import Any

import numpy as np

from hrlcore import envs
from hrlcore._support.checks import Array, indices
from hrlcore._support.extras import require_extra
from hrlcore.mdp import MDP, require_mdp
from hrlcore.mdp.names import label

require_extra("gymnasium", "gymnasium")
import gymnasium  # noqa: E402

Outcome = tuple[float, int, float, bool]  # probability, next state, reward, terminated

# For the arguments that have no default in `hrl.envs`: an id must work without options.
DEFAULTS: dict[str, dict[str, Any]] = {
    "crosscurrent": {"eps_p": 0.1},
    "islands": {"states": 12, "width": 3},
    "mixed_river": {"blocks": (0, 1, 1, 0)},
    "random_layout": {"world": "16 blocks, two kinds"},
    "ring": {"states": 12, "width": 3},
    "rooms": {"turns": ((0, 1), (1, 0))},
}


class Env(gymnasium.Env[int, int]):
    """Plays an MDP. The observation is the state, and an episode is truncated after H steps.

    If H is 1 it terminates instead, since Gymnasium does not allow truncation at the first step.
    `info["action_mask"]` is 1 for each action that the state has, and any other is an error.
    """

    def __init__(self, mdp: MDP) -> None:
        require_mdp(mdp)
        self.mdp = mdp
        self.initial_state_distrib = mdp.start
        self.observation_space: Any = gymnasium.spaces.Discrete(mdp.n_states)
        self.action_space: Any = gymnasium.spaces.Discrete(mdp.n_actions)
        self._state = 0
        self._step = mdp.horizon

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._state = int(self.np_random.choice(self.mdp.n_states, p=self.mdp.start))
        self._step = 0
        return self._state, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        mdp = self.mdp
        if self._step == mdp.horizon:
            raise gymnasium.error.ResetNeeded("no episode is under way; call reset()")
        if np.ndim(action):
            raise ValueError(f"the action must be one number, not {action!r}")
        action = int(indices("the action", action, mdp.n_actions))
        if not self._action_mask()[action]:
            raise ValueError(
                f"the action {label(mdp.action_names, action)} is unavailable in state "
                f"{label(mdp.state_names, self._state)} at step {self._step}; "
                'choose with env.action_space.sample(info["action_mask"])'
            )
        outcomes = self._outcomes(self._step, self._state, action)
        drawn = self.np_random.choice(len(outcomes), p=[outcome[0] for outcome in outcomes])
        _, self._state, reward, _ = outcomes[drawn]
        self._step += 1
        terminated = mdp.horizon == 1
        truncated = self._step == mdp.horizon and not terminated
        return self._state, reward, terminated, truncated, self._info()

    @cached_property
    def P(self) -> dict[int, dict[int, list[Outcome]]]:
        """The table of Gymnasium's toy-text environments. An unavailable action has no outcome."""
        if len(self.mdp.probabilities) > 1 or len(self.mdp.rewards) > 1:
            raise AttributeError("an MDP that varies with the step has no single table P")
        actions = range(self.mdp.n_actions)
        return {s: {a: self._outcomes(0, s, a) for a in actions} for s in range(self.mdp.n_states)}

    @property
    def _table_horizon(self) -> int:
        """Tells `MDP.from_gymnasium` the horizon, and that `P` is what this class plays."""
        return self.mdp.horizon

    def _info(self) -> dict[str, Any]:
        return {"step": self._step, "action_mask": self._action_mask()}

    def _action_mask(self) -> Array:
        available = self.mdp.available
        return available[min(self._step, len(available) - 1), self._state].astype(np.int8)

    def _outcomes(self, h: int, s: int, a: int) -> list[Outcome]:
        mdp = self.mdp
        row = s * mdp.n_actions + a
        entries = slice(mdp.offsets[row], mdp.offsets[row + 1])
        chances = mdp.probabilities[h % len(mdp.probabilities), entries].tolist()
        reward = float(mdp.rewards[h % len(mdp.rewards), s, a])
        targets = mdp.targets[entries].tolist()
        return [(p, after, reward, False) for p, after in zip(chances, targets, strict=True)]


def _make(family: str, render_mode: None = None, **options: Any) -> Env:
    if render_mode is not None:
        raise ValueError(f"hrlcore's environments do not render; leave out {render_mode=}")
    built = getattr(envs, family)(**options)
    return Env(built[0] if isinstance(built, tuple) else built)


for _name in envs.__all__:
    if inspect.isfunction(getattr(envs, _name)):
        _options = {"family": _name} | DEFAULTS.get(_name, {})
        gymnasium.register(f"hrlcore/{_name}-v0", f"{__name__}:_make", kwargs=_options)
