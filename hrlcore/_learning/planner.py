"""What all built-in agents are: a model kept in tables, and a rule for planning on it."""

import inspect
import math
from abc import abstractmethod
from annotationlib import Format, get_annotations
from collections.abc import Callable
from numbers import Real
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numba.core.errors import NumbaError

from hrlcore._engine import planning
from hrlcore._engine.compiling import Repeated, specialised
from hrlcore._engine.vectors import Vector, lanes_for, unrolled
from hrlcore._learning.agent import Agent, Rngs
from hrlcore._learning.index import BYTES_PER_ENTRY, ModelIndex
from hrlcore._learning.level import Level, growth
from hrlcore._learning.rewards import RewardCounts, known_rewards
from hrlcore._learning.task import Episodes, Task
from hrlcore._support.checks import Array, indices, require_memory, signature_of
from hrlcore._support.rows import row_of_entry
from hrlcore.aggregation import Maps


class Rule(NamedTuple):
    """How an action value is found: Q = backup(row, bonus(row, ...), ...).

    Any further parameter of either function is named after a table or a setting of the agent.
    """

    name: str
    bonus: Callable[..., Vector] = planning.bonus
    backup: Callable[..., Vector] = planning.backup


_STATE = (
    "task",
    "rngs",
    "episode",
    "steps",
    "index",
    "lookup",
    "plan",
    "regression",
    "reward_table",
)


class Planner(Agent):
    """Plans by backward induction, and picks uniformly among the best actions.

    A subclass that defines the static method `bonus` or `backup` replaces that part of its rule.
    Values are in the units of `Task.rewards`, which span [0, 1].
    """

    pool_steps: bool
    bonus: ClassVar[Any] = None
    backup: ClassVar[Any] = None
    starting_level: ClassVar[Level] = Level()

    def __init_subclass__(cls) -> None:
        for name in ("bonuses", "model", "q_values", "visits"):
            if name in vars(cls):
                raise ValueError(
                    f"{cls.__name__} overrides {name}(), which only reports and would change no "
                    "run; define bonus(row) or backup(row, bonus) instead"
                )
        for name in get_annotations(cls, format=Format.STRING):
            if name in _STATE or callable(getattr(super(cls, cls), name, None)):
                raise ValueError(f"{cls.__name__} cannot have a setting {name}: the name is taken")

    @abstractmethod
    def rule(self) -> Rule:
        """The bonus and the backup that these settings choose."""

    @abstractmethod
    def tables(self) -> dict[str, Any]:
        """`probabilities`, (steps, outcomes, runs), `visits`, (steps, pairs, runs), and whatever
        else the rule names: (steps, pairs, runs), (steps, runs) or (runs,)."""

    def maps(self, task: Task) -> Maps:
        """Which states share a model: by default, none."""
        return Maps.identity(task.n_states)

    def build_index(self, task: Task) -> ModelIndex:
        """The numbering of the tables."""
        return ModelIndex(task, self.maps(task))

    def reset(self, task: Task, rngs: Rngs) -> None:
        H, S, A = task.rewards.shape
        self.task, self.rngs = task, rngs
        self.episode = 1
        self.steps = self.n_models(task)
        self.index = self.build_index(task)
        self.lookup = self.index.lookup()
        maps = self.maps(task)
        self.reward_table = known_rewards(task, maps)
        self._learned_rewards: Array | None = None
        if not task.known_rewards:
            self.reward_counts = RewardCounts(task, maps, self.pool_steps, len(rngs))

        _, bonus, backup = self._rule()
        self._loop = Repeated(specialised(planning.backward_induction, bonus=bonus, backup=backup))
        self._names = _parameters(bonus)[1:] + _parameters(backup)[2:]
        self._n_for_bonus = len(_parameters(bonus)) - 1
        self._per_outcome = [(steps, self.index.n_outcomes, len(rngs)) for steps in (1, H)]
        self._per_pair = [(steps, self.index.n_pairs, len(rngs)) for steps in (1, H)]
        self._any_shape = [*self._per_pair, (1, len(rngs)), (H, len(rngs)), (len(rngs),)]
        self._lanes = lanes_for(len(rngs), task.episodes)
        self._actions = unrolled(A)
        self.plan = planning.blank_plan(H, S, A, len(rngs))

    def policy(self) -> Array:
        self._learned_rewards = None
        self.solve(self.plan)
        return self.plan.greedy

    def update(self, episodes: Episodes) -> None:
        self.episode += 1
        if not self.task.known_rewards:
            self.reward_counts.add(episodes)
            self._learned_rewards = None

    def estimate_rewards(self) -> Array:
        """What to plan with in place of unknown rewards, shaped like `reward_counts.tries`."""
        return self.reward_counts.optimistic(self.episode)

    def solve(self, plan: planning.Plan) -> None:
        """Fill in `plan` by backward induction on the current tables."""
        if not self.task.known_rewards and self._learned_rewards is None:
            self._learned_rewards = self.estimate_rewards().take(self.reward_counts.groups, axis=1)
        tables = self.tables()
        arguments = tuple([self._argument(name, tables) for name in self._names])
        model = planning.Model(
            self.task.horizon,
            self.episode,
            self.reward_table,
            self._learned_rewards,
            self._checked("probabilities", tables["probabilities"], self._per_outcome),
            self._checked("visits", tables["visits"], self._per_pair),
            arguments[: self._n_for_bonus],
            arguments[self._n_for_bonus :],
        )
        types: Any = (plan.history is None, *[getattr(x, "ndim", type(x)) for x in arguments])
        try:
            finite = self._loop(types, self.lookup, model, plan, self._lanes, self._actions)
        except NumbaError as error:
            raise ValueError(
                f"the bonus or backup of {type(self).__name__} cannot be compiled. It may use "
                "arithmetic, min, max, abs, np.sqrt, np.log, np.exp and np.where, and must "
                "return a number. Write np.where(x > 0, a, b), not `if x > 0`"
            ) from error
        if not finite:
            raise ValueError(
                f"the bonus or backup of {type(self).__name__} gave an action value that is NaN "
                f"or infinite, in episode {self.episode}; mind that row.visits can be 0"
            )

    def q_values(self, run: int = 0) -> Array:
        """The action values under the current model, (H, S, A); −inf if a state lacks one."""
        return self._history(run)[0]

    def bonuses(self, run: int = 0) -> Array:
        """What is added to each action value before it is capped, (H, S, A)."""
        return np.where(self.task.available, self._history(run)[1], 0.0)

    def visits(self, run: int = 0) -> Array:
        """How many samples stand behind each state and action's row, (H, S, A)."""
        visits = self.tables()["visits"][:, self.index.pairs, self.read_run(run)]
        return np.broadcast_to(visits, self.task.rewards.shape).copy()

    def model(self, step: int = 0, run: int = 0) -> Array:
        """The estimated transitions at a step, (S, A, S). Rows need not sum to 1.

        Where ψ merges states, the first of them gets the whole probability.
        """
        H, S, A = self.task.rewards.shape
        require_memory(8.0 * S * A * S, "a dense model")
        return self.dense_model(int(indices("step", step, H)), self.read_run(run))

    def dense_model(self, step: int, run: int) -> Array:
        """What `model` returns, once its arguments are checked."""
        table = self.tables()["probabilities"]
        lookup = self.index.lookup()
        (outcomes,), (targets,) = lookup.outcome_of_entry, lookup.target_of_entry
        S, A = self.index.pairs.shape
        rows = row_of_entry(np.append(lookup.first_entries, len(targets)))
        P = np.zeros((S * A, S))
        P[rows, targets] = table[step % len(table), outcomes, run]
        return P.reshape(S, A, S)

    @property
    def root_level(self) -> float:
        """√ℓ of the default rule, in this episode."""
        start = self.starting_level.pooled if self.pool_steps else self.starting_level.per_step
        return math.sqrt(start + growth(self.episode, self.steps * self.index.n_pairs))

    def n_models(self, task: Task) -> int:
        """How many models are learned: one for each step, or one for all."""
        return 1 if self.pool_steps else task.horizon

    def each_run(self, setting: Any) -> Array:
        """A setting as one float per run."""
        return np.full(len(self.rngs), setting, float)

    def read_run(self, run: int) -> int:
        """The number of one of the batch's runs, checked."""
        return int(indices("run", run, len(self.rngs)))

    def settings_per_run(self) -> tuple[str, ...]:
        own = [name for f in (self.bonus, self.backup) if f for name in _parameters(f)]
        return (*self.per_run, *own)

    def rule_name(self) -> str:
        return self._rule().name

    def bytes_per_run(self, task: Task) -> float:
        learned = 0 if task.known_rewards else max(self.n_models(task), len(task.reward_table))
        return task.rewards.size + (16 + 80.0 * learned * task.n_actions) * task.n_states

    def bytes_per_batch(self, task: Task) -> float:
        return (
            BYTES_PER_ENTRY * task.n_actions * task.successors.nnz + 32.0 * task.reward_table.size
        )

    def _rule(self) -> Rule:
        name, bonus, backup = self.rule()
        own = [part for part in ("bonus", "backup") if getattr(self, part)]
        if any(inspect.ismethod(getattr(self, part)) for part in own):
            raise ValueError(f"the bonus or backup of {type(self).__name__} must be a staticmethod")
        name += f", with the {' and '.join(own)} of {type(self).__name__}" if own else ""
        return Rule(name, self.bonus or bonus, self.backup or backup)

    def _history(self, run: int) -> Array:
        """Plan again, on the side, and keep every action value and bonus."""
        require_memory(17.0 * self.plan.greedy.size, "listing these action values")
        history = np.full((2, *self.plan.greedy.shape), -np.inf)
        self.solve(planning.blank_plan(*self.plan.greedy.shape)._replace(history=history))
        return history[..., self.read_run(run)]

    def _argument(self, name: str, tables: dict[str, Any]) -> Any:
        value = tables[name] if name in tables else getattr(self, name, None)
        if isinstance(value, np.ndarray):
            return self._checked(name, value, self._any_shape)
        if isinstance(value, Real):
            return self.each_run(value)
        if name not in tables:
            raise ValueError(
                f"the bonus or backup of {type(self).__name__} takes {name}, which must be a "
                f"number among its settings, or one of the tables {list(tables)}"
            )
        return value

    def _checked(self, name: str, table: Any, shapes: list[Any]) -> Array:
        """A table that the compiled loop can read without leaving it."""
        table = np.ascontiguousarray(table, float)
        if table.shape not in shapes:
            raise ValueError(
                f"the table {name} of {type(self).__name__} must have one of the shapes "
                f"{shapes}, not {table.shape}"
            )
        return table


def _parameters(function: Callable[..., Any]) -> list[str]:
    return list(signature_of(function).parameters)
