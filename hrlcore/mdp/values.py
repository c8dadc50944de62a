"""Exact values of an MDP, in the caller's reward units (Section 3)."""

import math
from typing import Any

import numpy as np

from hrlcore._engine import planning, playing
from hrlcore._engine.compiling import specialised
from hrlcore._engine.vectors import lanes_for
from hrlcore._support.checks import Array, frozen, require_memory
from hrlcore.mdp.mdp import MDP, require_mdp
from hrlcore.mdp.policies import invalid_weights, read_any_policy


def optimal_value(mdp: MDP) -> float:
    """V* at the first step, averaged over the start distribution."""
    return float((optimal_start_values(mdp) * mdp.start).sum())


def optimal_start_values(mdp: MDP) -> Array:
    """V* at the first step for each state, (S,), in memory that does not grow with H."""
    return _solve(mdp, every_step=False).V[0, :, 0]


def optimal_values(mdp: MDP) -> Array:
    """V* at every step, (H + 1, S); the last row is zero."""
    return _solve(mdp, every_step=True).V[..., 0]


def optimal_q_values(mdp: MDP) -> Array:
    """Q* at every step, (H, S, A). It is −inf for an action that a state lacks."""
    require_mdp(mdp)
    shape = (2, mdp.horizon, mdp.n_states, mdp.n_actions, 1)
    require_memory(9 * math.prod(shape), "solving this MDP")
    history = np.full(shape, -np.inf)
    _solve(mdp, every_step=False, history=history)
    return history[0, ..., 0]


def optimal_policy(mdp: MDP) -> Array:
    """Action probabilities, (H, S, A), that are uniform over the optimal actions."""
    greedy = _solve(mdp, every_step=True).greedy[..., 0]
    return greedy / greedy.sum(axis=-1, keepdims=True)


def _solve(mdp: MDP, every_step: bool, history: Array | None = None) -> planning.Plan:
    """The agents' planner, on the true kernel and with no bonus."""
    require_mdp(mdp)
    S, A = mdp.n_states, mdp.n_actions
    steps = mdp.horizon if every_step else 1
    require_memory(steps * S * (9 * A + 16), "solving this MDP")
    lookup = planning.Lookup(
        pairs=frozen(np.zeros(S * A, np.uint32)),
        first_entries=mdp.offsets[:-1],
        end_entries=mdp.offsets[None, 1:],
        outcome_of_entry=frozen(np.arange(len(mdp.targets), dtype=np.uint32)[None]),
        target_of_entry=mdp.targets[None],
        successor_offsets=frozen(mdp.offsets[::A]),
        successors=mdp.targets,
    )
    probabilities = frozen(mdp.probabilities[..., None])
    visits = np.zeros((1, 1, 1))
    model = planning.Model(mdp.horizon, 1, mdp.rewards, None, probabilities, visits, (), ())
    plan = planning.blank_plan(steps, S, A, 1, values=steps + 1)._replace(history=history)
    specialised(planning.backward_induction)(lookup, model, plan, lanes_for(1), ())
    return plan


def policy_value(mdp: MDP, policy: Any = None) -> float:
    """A policy's value at the first step, averaged over the start distribution.

    `policy` is actions, (H, S) or (S,), or probabilities, (H, S, A) or (S, A). The shorter shapes
    hold for every step. None draws uniformly from the actions that each state has.
    """
    return float((policy_values(mdp, policy)[0] * mdp.start).sum())


def policy_values(mdp: MDP, policy: Any = None) -> Array:
    """A policy's value at every step, (H + 1, S). See `policy_value`."""
    require_mdp(mdp)
    H, S, A = mdp.horizon, mdp.n_states, mdp.n_actions
    require_memory(8 * H * S * (A + 2), "evaluating this policy")
    weights = np.empty((H, S, A, 1))
    weights[..., 0] = mdp.available if policy is None else read_any_policy(policy, (H, S, A))
    V = np.empty((H + 1, S, 1))
    fault = playing.evaluate(world_of(mdp), weights, V, lanes_for(1), ())
    if fault != playing.VALID:
        raise invalid_weights(mdp, weights, *fault)
    return V[..., 0]


def world_of(mdp: MDP) -> playing.World:
    """The MDP as the compiled loops take it."""
    return playing.World(mdp.offsets, mdp.targets, mdp.probabilities, mdp.rewards)
