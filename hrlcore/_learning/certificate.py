"""A certificate's two passes, and the assumptions under which it is true.

The proof is Theorem A of the chapter "An agent with a guarantee".
"""

from typing import NamedTuple

import numpy as np

from hrlcore._engine import planning
from hrlcore._engine.compiling import specialised
from hrlcore._engine.row import Row
from hrlcore._engine.vectors import Vector, lanes_for, zeros
from hrlcore._learning.kl_optimism import backup, bonus
from hrlcore._learning.planner import Planner
from hrlcore._support.checks import Array, require_memory
from hrlcore.aggregation import Aggregation
from hrlcore.aggregation.validation import ambiguous_exits

ROUNDING = 1e-13  # what a certificate allows for in each probability and reward


def certify(agent: Planner, learned_costs: Array | None) -> Array:
    """`low` and `high` in the user's units, (2, runs).

    `learned_costs`, (steps, S, A, runs), are upper limits for 1 − r if the rewards are unknown.
    """
    require_memory(48.0 * agent.plan.greedy.size, "a certificate")
    task = agent.task
    H = task.horizon
    plan = planning.blank_plan(*agent.plan.greedy.shape)
    V, greedy = plan.V, plan.greedy
    agent.solve(plan)
    high = task.start @ V[0]
    _solve_costs(agent, plan, greedy / greedy.sum(axis=2, keepdims=True), learned_costs)
    low = H - task.start @ V[0]

    least, greatest = task.reward_range
    margin = ROUNDING * H * (H * (greatest - least) + abs(least))
    return H * least + (greatest - least) * np.array([low, high]) + [[-margin], [margin]]


class Following(NamedTuple):
    """A policy to be evaluated."""

    probabilities: Array  # (H, S, A, runs)
    continues: Array  # (H, S, A): 0 for a state's first available action, and 1 after it
    totals: Array  # (H, S, runs)


def policy_backup(row: Row, bonus: Vector, policy: Following) -> Vector:
    """Σ π(a)·Q(a) over the actions so far. No Q is negative, so the loop's maximum is the sum."""
    # Each sum starts afresh, because the loop plans some runs twice (see `vectors.group`).
    total = policy.totals[row.step, row.state, row.runs]
    total *= policy.continues[row.step, row.state, row.action]
    total += policy.probabilities[row.step, row.state, row.action, row.runs] * backup(row, bonus)
    policy.totals[row.step, row.state, row.runs] = total
    return total


def _solve_costs(
    agent: Planner, plan: planning.Plan, policy: Array, learned_costs: Array | None
) -> None:
    """The pessimistic pass: the most that `policy` can collect of the costs 1 − r."""
    H, S, _, n_runs = policy.shape
    tables = agent.tables()
    rewards = agent.reward_table
    continues = (agent.task.available.cumsum(axis=2) > 1).astype(float, order="C")
    model = planning.Model(
        horizon=H,
        episode=agent.episode,
        rewards=np.where(rewards > -np.inf, 1 - rewards, -np.inf),
        learned_rewards=learned_costs,
        probabilities=tables["probabilities"],
        visits=tables["visits"],
        bonus_arguments=(tables["doubt"],),
        backup_arguments=(Following(policy, continues, zeros((H, S, n_runs))),),
    )
    loop = specialised(planning.backward_induction, bonus=bonus, backup=policy_backup)
    loop(agent.lookup, model, plan, lanes_for(n_runs), ())


def check_exact(aggregation: Aggregation) -> None:
    """Refuse an aggregation that the proof does not cover."""
    if aggregation.transition_error > 0:
        raise ValueError(
            "CertifiedHRL needs an exact aggregation, but this one is inexact: its "
            f"transition_error is ε_p = {aggregation.transition_error:.3g}. Use hrl.discover with "
            "no tolerance, or aggregation.unshared()"
        )
    if error := aggregation.unshared().reward_error:
        raise ValueError(
            "CertifiedHRL needs states that one subMDP merges to have equal rewards, but this "
            f"aggregation is inexact: their reward_error is ε_r = {error:.3g}. Give each its own "
            "label"
        )
    if ambiguous_exits(aggregation).any():
        raise ValueError(
            "CertifiedHRL cannot use ambiguous maps, in which one label stands for states of "
            "different values; build the aggregation without allow_ambiguous"
        )
