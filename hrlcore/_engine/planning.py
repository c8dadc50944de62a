"""Backward induction: the one planning loop, for any bonus and any backup.

Arrays end in an axis of independent runs (see `vectors`). A table may hold one step in place of H,
which then serves every step. The loop trusts its indices, so its callers check every shape.
"""

from typing import Any, NamedTuple

import numpy as np

from hrlcore._engine.row import Row
from hrlcore._engine.vectors import (
    WIDEST,
    Lanes,
    Vector,
    anywhere,
    group,
    read_each,
    repeat,
    scratch,
    zeros,
)
from hrlcore._support.checks import Array


class Lookup(NamedTuple):
    """Where each state and action finds its part of a model that may be shared (Definition 5)."""

    pairs: Array  # (S·A,): its place in a table with a number per pair
    first_entries: Array  # (S·A,): it owns the entries from this one
    end_entries: Array  # (steps, S·A): up to this one
    outcome_of_entry: Array  # (steps, entries): the place in a table with a number per outcome
    target_of_entry: Array  # (steps, entries): the state that it leads to
    successor_offsets: Array  # the states that can follow each state, as in a sparse matrix
    successors: Array


class Model(NamedTuple):
    """What is planned on."""

    horizon: int
    episode: int
    rewards: Array  # (steps, S, A), and −inf for an action that a state lacks
    learned_rewards: Array | None  # (steps, S, A, runs), in place of the finite ones
    probabilities: Array  # (steps, outcomes, runs)
    visits: Array  # (steps, pairs, runs)
    bonus_arguments: tuple[Any, ...]  # see `read_each`
    backup_arguments: tuple[Any, ...]


class Plan(NamedTuple):
    """What planning fills in."""

    V: Array  # (H + 1, S, runs); or (2, S, runs), to keep the first step alone
    greedy: Array  # (steps, S, A, runs): 1 for every best action, so that ties are drawn at random
    room: Array  # for one state's action values: see `scratch`
    history: Array | None = None  # (2, H, S, A, runs): every action value, and every bonus


def blank_plan(steps: int, n_states: int, n_actions: int, n_runs: int, values: int = 2) -> Plan:
    """A plan that keeps so many steps of the best actions, and so many of the `values`."""
    return Plan(
        V=zeros((values, n_states, n_runs)),
        greedy=np.zeros((steps, n_states, n_actions, n_runs), np.uint8),
        room=np.empty((n_actions + 1, 2 * min(n_runs, WIDEST))),
    )


def backward_induction(
    lookup: Lookup, model: Model, plan: Plan, lanes: Lanes, actions: Lanes = ()
) -> bool:
    """Fill in `plan`, and return whether every action value was a finite number.

    Compile it with `specialised(backward_induction, bonus=..., backup=...)`.
    """
    _, n_states, n_actions = model.rewards.shape
    n_actions = len(actions) or n_actions  # see `unrolled`
    V = plan.V
    horizon = model.horizon
    n_runs = V.shape[-1]
    finite = True
    for first in range(0, n_runs, len(lanes)):
        runs = group(first, n_runs, lanes)
        state_q = scratch(plan.room, actions, runs)
        total = repeat(0.0, runs)
        for s in range(n_states):
            V[horizon % len(V), s, runs] = 0.0
        for h in range(horizon - 1, -1, -1):
            rewards = model.rewards[step_in(model.rewards, h)]
            greedy = plan.greedy[step_in(plan.greedy, h)]
            values = V[h % len(V)]
            next_values = V[(h + 1) % len(V)]
            for s in range(n_states):
                best_next = _best_next(lookup, next_values, s, runs)
                best = repeat(-np.inf, runs)
                for a in range(n_actions):
                    q = repeat(-np.inf, runs)
                    if rewards[s, a] > -np.inf:
                        i = s * n_actions + a
                        pair = lookup.pairs[i]
                        row = _row(lookup, model, next_values, best_next, h, s, a, i, runs)
                        added = bonus(row, *read_each(model.bonus_arguments, h, pair, runs))
                        q = backup(row, added, *read_each(model.backup_arguments, h, pair, runs))
                        _record(plan.history, row, q, added)
                        total += q
                    state_q[a] = q
                    best = max(best, q)
                values[s, runs] = best
                for a in range(n_actions):
                    greedy[s, a, runs] = state_q[a] >= best
        finite &= not anywhere(total - total)  # which is 0 unless the total is NaN or infinite
    return finite


def bonus(row: Row) -> Vector:
    """No bonus. An agent's own function takes the place of this one."""
    return 0.0


def backup(row: Row, bonus: Vector) -> Vector:
    """The Bellman equation, Q = r + PV. An agent's own function takes the place of this one."""
    q = row.reward + bonus
    for probability, value in row.outcomes():
        q += probability * value
    return q


def step_in(table: Array, h: int) -> int:
    """Where a table keeps step h."""
    return min(h, len(table) - 1)


def _row(
    lookup: Lookup,
    model: Model,
    next_values: Array,
    best_next: Vector,
    h: int,
    s: int,
    a: int,
    i: int,
    runs: Any,
) -> Row:
    """The compiler drops whatever the bonus and the backup do not read."""
    listed = step_in(lookup.end_entries, h)
    return Row(
        reward=_reward(model.rewards, model.learned_rewards, h, s, a, runs),
        visits=model.visits[step_in(model.visits, h), lookup.pairs[i], runs],
        best_next=best_next,
        step=h,
        horizon=model.horizon,
        episode=model.episode,
        state=s,
        action=a,
        first_entry=lookup.first_entries[i],
        end_entry=lookup.end_entries[listed, i],
        outcome_of_entry=lookup.outcome_of_entry[listed],
        target_of_entry=lookup.target_of_entry[listed],
        probabilities=model.probabilities[step_in(model.probabilities, h)],
        next_values=next_values,
        runs=runs,
    )


def _reward(known: Array, learned: Array | None, h: int, s: int, a: int, runs: Any) -> Vector:
    if learned is None:
        return repeat(known[step_in(known, h), s, a], runs)
    return learned[step_in(learned, h), s, a, runs]


def _best_next(lookup: Lookup, next_values: Array, s: int, runs: Any) -> Vector:
    best = repeat(-np.inf, runs)
    for entry in range(lookup.successor_offsets[s], lookup.successor_offsets[s + 1]):
        best = max(best, next_values[lookup.successors[entry], runs])
    return best


def _record(history: Array | None, row: Row, q: Vector, added: Vector) -> None:
    if history is not None:
        history[0, row.step, row.state, row.action, row.runs] = q
        history[1, row.step, row.state, row.action, row.runs] = added
