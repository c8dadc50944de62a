"""A policy on the true MDP: its exact value, and one episode of it.

A policy is a weight for each (step, state, action, run), and actions are drawn in proportion to
their weights. These loops trust their indices, so their callers check every shape.
"""

from typing import NamedTuple

import numpy as np

from hrlcore._engine.compiling import allocation_free
from hrlcore._engine.vectors import Lanes, anywhere, group, hidden, repeat
from hrlcore._support.checks import Array

VALID = (-1, -1)


class World(NamedTuple):
    """An MDP's arrays."""

    offsets: Array  # state s and action a own the entries from offsets[s·A + a] to the next
    targets: Array  # the state that each entry leads to
    probabilities: Array  # (steps, entries)
    rewards: Array  # (steps, S, A)


class Paths(NamedTuple):
    """One episode of each run."""

    states: Array  # (H + 1, runs)
    actions: Array  # (H, runs)
    edges: Array  # (H, runs): `edge_of_entry` for the entry of the kernel that each step took
    regret: Array  # (runs,)
    returns: Array  # (runs,)


@allocation_free
def evaluate(
    world: World, policy: Array, V: Array, lanes: Lanes, actions: Lanes
) -> tuple[int, int]:
    """The Bellman equation of Section 3. Fills V, which holds H + 1 steps or the latest 2.

    Returns `VALID`, or a step and state whose weights are no distribution over its actions.
    """
    horizon, n_states, n_actions, n_runs = policy.shape
    n_actions = len(actions) or n_actions  # see `unrolled`
    for first in range(0, n_runs, len(lanes)):
        runs = group(first, n_runs, lanes)
        for s in range(n_states):
            V[horizon % len(V), s, runs] = 0.0
        for h in range(horizon - 1, -1, -1):
            r = world.rewards[min(h, len(world.rewards) - 1)]
            p = world.probabilities[min(h, len(world.probabilities) - 1)]
            values = V[h % len(V)]
            next_values = V[(h + 1) % len(V)]
            for s in range(n_states):
                value = total = repeat(0.0, runs)
                for a in range(n_actions):
                    weight = policy[h, s, a, runs]
                    if not anywhere(weight):
                        continue
                    if r[s, a] == -np.inf or anywhere(weight < 0):
                        return h, s
                    q = repeat(r[s, a], runs)
                    entry = np.uint64(world.offsets[s * n_actions + a])
                    end = world.offsets[s * n_actions + a + 1]
                    while entry < end:
                        q += p[entry] * next_values[world.targets[entry], runs]
                        entry = hidden(entry + np.uint64(1))
                    value += weight * q
                    total += weight
                if anywhere(total != 1):  # only with ties, and a division is slow
                    if anywhere(total != min(max(total, 1e-100), 1e100)):
                        return h, s
                    value /= total
                values[s, runs] = value
    return VALID


class Sampler(NamedTuple):
    """How transitions are drawn. Each row of the kernel shares out [0, 1) among its entries."""

    thresholds: Array  # (steps, entries): where an entry's share starts
    depth: int  # how many halvings find an entry in the longest row
    edge_of_entry: Array


def sampler_for(world: World, edge_of_entry: Array) -> Sampler:
    """The thresholds of an MDP's kernel."""
    thresholds = np.empty(world.probabilities.shape)
    _accumulate(world, thresholds)
    return Sampler(thresholds, int(np.diff(world.offsets).max() - 1).bit_length(), edge_of_entry)


@allocation_free
def _accumulate(world: World, thresholds: Array) -> None:
    for h, p in enumerate(world.probabilities):
        for row in range(len(world.offsets) - 1):
            first, end = world.offsets[row], world.offsets[row + 1]
            total = 0.0
            for entry in range(first, end):
                thresholds[h, entry] = total
                total += p[entry]
            # The total may round below 1, and a draw above it must still be possible.
            for entry in range(end - 1, first, -1):
                if p[entry] > 0:
                    break
                thresholds[h, entry] = np.inf


@allocation_free
def roll_out(
    world: World,
    sampler: Sampler,
    policy: Array,
    V: Array,
    optimal_values: Array,
    chance: Array,
    choice: Array,
    paths: Paths,
    actions: Lanes,
) -> None:
    """Play one episode of each run from `paths.states[0]`. The policy is valid, and worth V.

    `chance` and `choice`, (runs, H or more), are uniform draws for the transitions and actions.
    """
    horizon, _, n_actions, n_runs = policy.shape
    n_actions = len(actions) or n_actions
    for run in range(n_runs):
        s = paths.states[0, run]
        paths.regret[run] = optimal_values[s] - V[0, s, run]
        paths.returns[run] = 0
    for h in range(horizon):
        r = world.rewards[min(h, len(world.rewards) - 1)]
        thresholds = sampler.thresholds[min(h, len(sampler.thresholds) - 1)]
        for run in range(n_runs):
            s = paths.states[h, run]
            total = 0.0
            for a in range(n_actions):
                total += policy[h, s, a, run]
            # Both draws avoid branches, which the processor could not predict.
            action = 0
            left = choice[run, h] * total
            for a in range(n_actions):
                action = a if (left >= 0) & (policy[h, s, a, run] > 0) else action
                left -= policy[h, s, a, run]
            taken = np.uint64(world.offsets[s * n_actions + action])  # found by bisection
            size = world.offsets[s * n_actions + action + 1] - taken
            depth = sampler.depth
            while depth:
                depth = hidden(depth - 1)
                half = size >> np.uint64(1)
                taken += half * hidden(np.uint64(chance[run, h] >= thresholds[taken + half]))
                size -= half
            paths.states[h + 1, run] = world.targets[taken]
            paths.actions[h, run] = action
            paths.edges[h, run] = sampler.edge_of_entry[taken]
            paths.returns[run] += r[s, action]
