"""Drawing transitions by bisection."""

import numpy as np
import pytest

import hrlcore as hrl
from hrlcore._engine import playing
from hrlcore.mdp.values import world_of
from tests.examples import from_steps


def next_states(mdp, state, draws):
    """Where the first step leads from `state`, for each uniform draw."""
    H, S, n = mdp.horizon, mdp.n_states, len(draws)
    world = world_of(mdp)
    sampler = playing.sampler_for(world, np.zeros(len(mdp.targets), np.uint32))
    states = np.full((H + 1, n), state, np.uint32)
    paths = playing.Paths(states, states[1:].copy(), states[1:].copy(), np.zeros(n), np.zeros(n))
    chance = np.repeat(np.reshape(draws, (n, 1)), H, axis=1)
    policy, V = np.ones((H, S, 1, n)), np.zeros((2, S, n))
    playing.roll_out(world, sampler, policy, V, np.zeros(S), chance, chance, paths, ())
    return paths.states[1]


@pytest.mark.parametrize("S", [1, 2, 3, 4, 5, 16, 17])
def test_rows_of_every_length_agree_with_numpy(S):
    rng = np.random.default_rng(S)
    P = np.tril(rng.random((S, S)))
    P /= P.sum(axis=1, keepdims=True)
    mdp = hrl.MDP.from_arrays(P, np.zeros((S, 1)), 1)
    draws = rng.random(200)
    for s in range(S):
        expected = P[s].cumsum().searchsorted(draws, side="right")
        np.testing.assert_array_equal(next_states(mdp, s, draws), expected)


def test_what_only_another_step_allows_is_never_drawn():
    row = np.array([0, *[0.1] * 5, 0, *[0.1] * 5, 0, 0])
    P = np.stack([np.tile(row, (14, 1, 1)), np.full((14, 1, 14), 1 / 14)])
    mdp = from_steps(P, np.zeros((2, 14, 1)))
    assert next_states(mdp, 0, [0, 0.5, np.nextafter(1, 0), 1]).tolist() == [1, 7, 11, 11]
