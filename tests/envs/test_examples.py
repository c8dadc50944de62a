"""The environments of Section 4."""

import math

import numpy as np
import pytest

import hrlcore as hrl
from hrlcore import envs


def test_gridworld_pays_from_the_end_of_the_shortest_path():
    assert hrl.optimal_value(envs.gridworld(4, horizon=10)) == 10 - 6


def test_gridworld_slips_and_stops_at_the_edge():
    east_from_corner = envs.gridworld(2, slip=0.5).dense()[0, 0]
    assert east_from_corner == pytest.approx([0.3, 0.1, 0.6, 0])


def test_robot_needs_four_moves_and_a_turn():
    assert hrl.optimal_value(envs.navigation(3, horizon=8, stall=0)) == 8 - 5


def test_robot_stops_at_walls_and_pillars():
    P = envs.navigation(3).dense()
    assert P[2, 0, 2] == 1  # (0, 0) facing west
    assert P[4, 0, 4] == 1  # (0, 1) facing east, towards the pillar
    assert P[0, 0, [0, 12]] == pytest.approx([0.2, 0.8])


def test_tic_tac_toe_against_a_plain_search():
    lines = ["012", "345", "678", "036", "147", "258", "048", "246"]

    def won(marks):
        return any(set(line) <= marks for line in lines)

    def chance(mine, theirs):
        free = set("012345678") - mine - theirs
        if won(theirs) or any(won(mine | {move}) for move in free):
            return float(not won(theirs))
        if len(free) == 1:
            return 0.0
        return max(
            np.mean([chance(mine | {move}, theirs | {reply}) for reply in free - {move}])
            for move in free
        )

    mdp, boards = envs.tic_tac_toe()
    values = hrl.optimal_values(mdp)[0]
    for board in boards[2:74:9] + boards[100::150]:
        mine, theirs = ({str(k) for k in range(9) if board[k] == mark} for mark in "xo")
        assert values[boards.index(board)] == pytest.approx(chance(mine, theirs))


def test_pendulum_follows_its_equation_on_average():
    bins, i, j = 21, 3, 14
    angles, speeds = 2 * np.pi * np.arange(bins) / bins, np.linspace(-2.5, 2.5, bins)
    row = envs.pendulum(bins).dense()[i * bins + j, 2].reshape(bins, bins)
    speed = speeds[j] + 0.4 * (0.3 - np.sin(angles[i]))
    assert row.sum(axis=0) @ speeds == pytest.approx(speed, abs=0.25 / 20)
    assert row.sum(axis=1) @ angles == pytest.approx(angles[i] + 0.4 * speed, abs=0.3 / 20)


def test_pendulum_must_swing():
    mdp = envs.pendulum(41)
    always_push = np.full((mdp.horizon, mdp.n_states), 2)
    assert hrl.policy_value(mdp, always_push) < 0.01 * hrl.optimal_value(mdp)


@pytest.mark.parametrize(("S", "U"), [(1, 1), (7, 3), (12, 4), (12, 9), (12, 12)])
def test_ranks_of_rings_and_islands(S, U):
    assert hrl.dimension_bound(envs.islands(S, U)).rank == math.ceil(S / U)
    # A circulant: its eigenvalues are sums of U roots of unity, of which gcd - 1 vanish.
    assert hrl.dimension_bound(envs.ring(S, U)).rank == S - math.gcd(S, U) + 1


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: envs.gridworld(3, slip=1.5), "slip must be at most 1"),
        (lambda: envs.gridworld(10**6), "memory"),
        (lambda: envs.navigation(0), "side must be at least 1"),
        (lambda: envs.tic_tac_toe(4, 4), "at most 12 squares"),
        (lambda: envs.pendulum(1), "bins must be at least 2"),
        (lambda: envs.ring(3, 4), "width must be at most the 3 states"),
    ],
)
def test_bad_input(build, message):
    with pytest.raises(ValueError, match=message):
        build()
