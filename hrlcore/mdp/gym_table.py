"""Reading an MDP from a Gymnasium environment's transition table, `env.unwrapped.P`."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers

from hrlcore._support.checks import Array, number
from hrlcore.mdp.gym_probe import Table, check_by_playing, only_start
from hrlcore.mdp.mapping import items, read_mapping, read_outcomes
from hrlcore.mdp.table import Outcomes, build
from hrlcore.mdp.validation import Fields

# These watch or time an environment, and leave its transitions and rewards alone.
_HARMLESS = (
    gymnasium.Wrapper,
    wrappers.Autoreset,
    wrappers.HumanRendering,
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
    wrappers.RecordVideo,
    wrappers.RenderCollection,
    wrappers.TimeLimit,
)


def read(env: Any, horizon: int | None, options: dict[str, Any]) -> Fields:
    """See `MDP.from_gymnasium`."""
    if isinstance(env, str):
        env = _make(env, options)
    elif options:
        raise ValueError(f"the options {options} need an id; this environment is already made")
    try:
        return _read(env, horizon)
    except ValueError as error:
        table, name = _find_table(env)
        if not _is_readable(table):
            raise
        raise ValueError(
            f"{error}. To read the table as it stands, without the environment, use "
            f"MDP.from_table({name}, horizon, start)"
        ) from error


def _find_table(env: Any) -> tuple[Any, str]:
    """What may be the table of something that was refused, and how the caller would write it."""
    if isinstance(env, Mapping | list | tuple):
        return env, "table"
    if hasattr(env, "unwrapped"):
        return getattr(env.unwrapped, "P", None), "env.unwrapped.P"
    return getattr(env, "P", None), "env.P"


def _is_readable(P: Any) -> bool:
    """Whether `MDP.from_table` would take this."""
    try:
        build(read_mapping(P), horizon=1, start=None)
    except ValueError:
        return False
    return True


def _make(name: str, options: dict[str, Any]) -> Any:
    for key, value in options.items():
        if isinstance(value, str) and value.lower() == "false":
            raise ValueError(f"{key} is the text {value!r}, which counts as true; pass False")
    try:
        return gymnasium.make(name.strip(), **options)
    except (gymnasium.error.Error, ImportError, KeyError, TypeError) as error:
        given = f" with the options {options}" if options else ""
        raise ValueError(f"Gymnasium cannot make {name!r}{given}: {error}") from error


def _read(env: Any, horizon: int | None) -> Fields:
    if not isinstance(env, gymnasium.Env):
        raise ValueError(f"env must be a Gymnasium id or environment, not {type(env).__name__}")
    core = env.unwrapped
    layers = _wrappers(env)
    name = env.spec.id if env.spec else type(core).__name__
    table = _table(core, name)
    if getattr(core, "fickle_passenger", False) and getattr(core, "fickle_probability", 1):
        raise ValueError(
            f"the table of {name} does not describe it: a fickle passenger changes destination "
            "inside step(), on a condition that is not part of the state"
        )
    start = getattr(core, "initial_state_distrib", None)
    start = only_start(core, table, name) if start is None else np.asarray(start)
    if start.shape != (len(table),):
        raise ValueError(
            f"initial_state_distrib of {name} must give a probability to each of its "
            f"{len(table)} states, but its shape is {start.shape}"
        )
    limits = [w._max_episode_steps for w in layers if isinstance(w, wrappers.TimeLimit)]
    if hasattr(core, "_table_horizon"):
        limits.append(core._table_horizon)
    if horizon is None and not limits:
        raise ValueError(f"{name} has no time limit to take as the horizon; pass horizon=...")

    outcomes = _outcomes(table, start)
    for wrapper in layers:
        if isinstance(wrapper, gymnasium.RewardWrapper):
            outcomes = outcomes._replace(reward=_transformed(wrapper, outcomes.reward))
    fields = build(outcomes, min(limits) if horizon is None else horizon, start)
    # `hrlcore.gym.Env` plays its table by construction, but a subclass of it may not.
    if "_table_horizon" not in vars(type(core)):
        check_by_playing(core, table, start, name)
    return fields


def _wrappers(env: Any) -> list[Any]:
    """The wrappers from the inside out. Refuses those whose effect a table cannot show."""
    if not isinstance(env, gymnasium.Wrapper):
        return []
    wrapper = type(env)
    known = (*_HARMLESS, gymnasium.RewardWrapper)
    if not any(wrapper.step is other.step and wrapper.reset is other.reset for other in known):
        raise ValueError(
            f"the wrapper {wrapper.__name__} may change what the environment does, and the table "
            "would not show it; pass env.unwrapped to load the environment without its wrappers"
        )
    return [*_wrappers(env.env), env]


def _table(core: Any, name: str) -> Table:
    """P as nested dicts, sorted by state and by action, without its impossible outcomes."""
    P = getattr(core, "P", None)
    if not isinstance(P, Mapping | list | tuple) or not P:
        raise ValueError(
            f"{name} has no transition table: env.unwrapped.P[state][action] must list "
            "(probability, next state, reward, terminated). Use MDP.from_arrays instead"
        )

    table = {}
    for s, row in sorted(items(P, "the table"), key=itemgetter(0)):
        actions = sorted(items(row, f"state {s!r}"), key=itemgetter(0))
        table[s] = {a: read_outcomes(listed, s, a) for a, listed in actions}
    return table


def _outcomes(table: Table, start: Array) -> Outcomes:
    """The table's outcomes. An environment must say when it terminates."""
    for s, row in table.items():
        for a, listed in row.items():
            for _, after, _, terminated in listed:
                if not terminated and not any(table.get(after, {}).values()):
                    raise ValueError(
                        f"state {s!r}, action {a!r} leads to {after!r} without terminating, "
                        "but the table has no actions for that state"
                    )
    outcomes = read_mapping(table)
    # A next state outside the table gets no number of its own. A start state stands in for it,
    # because `build` sends whatever terminates there to the one extra state.
    a_start = list(table)[np.argmax(start)]
    names = [name if name in table else a_start for name in outcomes.next_state.names]
    return outcomes._replace(next_state=outcomes.next_state._replace(names=names))


def _transformed(wrapper: Any, rewards: Array) -> Array:
    """The rewards as a reward wrapper reports them."""
    name = f"the reward from {type(wrapper).__name__}"
    once = [number(name, float(wrapper.reward(r))) for r in rewards]
    again = [number(name, float(wrapper.reward(r))) for r in rewards]
    if once != again:
        raise ValueError(f"{name} is random or depends on the past, so no table describes it")
    return np.array(once)
