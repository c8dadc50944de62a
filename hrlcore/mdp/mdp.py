"""The episodic MDP of Section 3. States, actions and steps count from 0."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from hrlcore._support.checks import Array, digest, frozen, require_memory, whole
from hrlcore._support.extras import require_extra
from hrlcore.mdp import arrays, npz
from hrlcore.mdp.mapping import read_mapping
from hrlcore.mdp.table import build
from hrlcore.mdp.validation import Fields
lazy from hrlcore.mdp import gym_table  # Gymnasium is optional
lazy from hrlcore.mdp.frame import read_frame  # pandas is slow to import


class MDP(Fields):
    """An episodic MDP, validated once and immutable. Build one with a `from_` method.

    The kernel is stored by rows: state s and action a own the entries `offsets[s·A + a]` up to
    `offsets[s·A + a + 1]`, and at step h entry e leads to `targets[e]` with probability
    `probabilities[h, e]`. `probabilities` and `rewards`, (steps, S, A), hold a single step when
    they do not vary. `start` is a distribution over states. An action that a state lacks has
    the reward −inf and no successor. `state_names` and `action_names` hold the names from a
    table, or None if those are 0, 1, 2, ...
    """

    def __init__(self, P: Any, r: Any, horizon: int, start: Any = 0, **axes: Any) -> None:
        self.__setstate__(vars(arrays.read(P, r, horizon, start, **axes)))

    @classmethod
    def from_arrays(
        cls,
        P: Any,
        r: Any,
        horizon: int,
        start: Any = 0,
        *,
        axes: str | None = None,
        reward_axes: str | None = None,
    ) -> MDP:
        """Build an MDP from copies of dense or sparse arrays, or of nested lists.

        `P` is (S, A, S), a matrix (S·A, S) with row s·A + a, H of either, or a list of one (S, S)
        matrix per action. `axes` states any other order, such as "action state next". `r` is
        (S,), (S, A), (H, S, A), or shaped like P, in any units; `reward_axes` states its axes,
        such as "step state action". Arrays that can be read as two different MDPs are refused.

        A reward of −inf or a row of zeros marks an action that the state lacks. Other rows must
        sum to 1 within 1e-6. `start` is a state or a distribution.
        """
        return cls(P, r, horizon, start, axes=axes, reward_axes=reward_axes)

    @classmethod
    def from_table(cls, table: Any, horizon: int, start: Any = None) -> MDP:
        """Build an MDP from its outcomes, keeping the names of its states and actions.

        `table[state][action]` lists (probability, next state, reward[, terminated]), or `table`
        is a DataFrame with the columns state, action, next_state, probability and reward. An
        action with no rows is unavailable, and a state with none is terminal. `start` is a name,
        or a mapping from names to probabilities; by default, the first state that has rows.
        """
        if isinstance(table, Mapping | list | tuple):
            return cls._of(build(read_mapping(table), horizon, start))
        return cls._of(build(read_frame(table), horizon, start))

    @classmethod
    def from_gymnasium(cls, env: Any, horizon: int | None = None, **options: Any) -> MDP:
        """Read the table `env.unwrapped.P` of an environment, or of an id made with `options`.

        `horizon` replaces the environment's time limit. Rewards become their expected values, and
        termination leads to an absorbing state that pays 0, added as the last state if need be.
        An environment that its table does not describe is refused.
        """
        require_extra("gymnasium", "gymnasium")
        return cls._of(gym_table.read(env, horizon, options))

    @classmethod
    def from_npz(cls, path: str | os.PathLike[str], horizon: int | None = None) -> MDP:
        """Read a file from `to_npz`, or from `np.savez(path, P=P, r=r, horizon=H, start=start)`.

        `horizon` replaces the file's. Nothing is unpickled.
        """
        return cls._of(npz.read(path, horizon))

    def to_npz(self, path: str | os.PathLike[str]) -> None:
        """Write this MDP to exactly that path, with its kernel kept sparse."""
        npz.write(self, path)

    def kernel(self, step: int = 0) -> sparse.csr_array:
        """A copy of the transition matrix at a step: sparse, (S·A, S), with row s·A + a."""
        if whole("step", step, at_least=0) >= self.horizon:
            raise ValueError(f"step must be below the horizon {self.horizon}, not {step}")
        matrix = self._matrix(self.probabilities[int(step) % len(self.probabilities)])
        matrix.eliminate_zeros()
        return matrix

    def dense(self, step: int = 0) -> Array:
        """The transition probabilities at a step as an (S, A, S) array."""
        require_memory(8 * self.n_states**2 * self.n_actions, "a dense kernel")
        return self.kernel(step).toarray().reshape(self.n_states, self.n_actions, self.n_states)

    @cached_property
    def successors(self) -> sparse.csr_array:
        """Sparse and boolean, (S, S): whether s can lead to s' under some action at some step."""
        entries = self._matrix(np.ones(len(self.targets), bool)).tocoo()
        where = (entries.row // self.n_actions, entries.col)
        matrix = sparse.csr_array((entries.data, where), shape=(self.n_states, self.n_states))
        matrix.indices, matrix.indptr = frozen(matrix.indices), frozen(matrix.indptr)
        return matrix

    @cached_property
    def available(self) -> Array:
        """Whether a state has an action, shaped like `rewards`, which is −inf where it has not."""
        return frozen(self.rewards > -np.inf)

    @cached_property
    def reward_range(self) -> tuple[float, float]:
        """The least and the greatest reward of any available action."""
        least = self.rewards.min(where=self.available, initial=np.inf)
        return float(least), float(self.rewards.max())

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the transitions and rewards; the start and the horizon are left out."""
        return digest(self.offsets, self.targets, self.probabilities, self.rewards)

    @classmethod
    def _of(cls, fields: Fields) -> MDP:
        mdp = cls.__new__(cls)
        mdp.__setstate__(vars(fields))
        return mdp

    def _matrix(self, data: Array) -> sparse.csr_array:
        shape = (self.n_states * self.n_actions, self.n_states)
        return sparse.csr_array((data, self.targets, self.offsets), shape=shape, copy=True)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Also called on unpickling, which forgets that arrays were read-only.
        for name, value in state.items():
            self.__dict__[name] = frozen(value) if isinstance(value, np.ndarray) else value

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("an MDP cannot be changed; build another with MDP.from_arrays")

    def __repr__(self) -> str:
        return f"MDP(S={self.n_states}, A={self.n_actions}, H={self.horizon})"


def require_mdp(mdp: Any) -> None:
    """Refuse anything but an MDP. Many functions in `hrl.envs` return one with its aggregation."""
    if not isinstance(mdp, MDP):
        hint = "; unpack the pair first: mdp, aggregation = ..." if isinstance(mdp, tuple) else ""
        raise ValueError(f"mdp must be an MDP, not {type(mdp).__name__}{hint}")
