import numpy as np
import pytest

import hrlcore as hrl
from hrlcore.envs import hallway


def test_moves_from_a_corner_and_from_the_middle():
    P = hallway(3, 4, slip=0.4)[0].dense()
    assert P[0, 0, [0, 1, 3]] == pytest.approx([0.2, 0.1, 0.7])  # two slips hit a wall
    assert P[4, 2, [1, 3, 5, 7]] == pytest.approx([0.1, 0.7, 0.1, 0.1])
    assert P[10, :, 10] == pytest.approx(1)


def test_without_slips_the_walk_takes_one_step_a_row():
    assert hrl.optimal_value(hallway(5, 4, horizon=10, slip=0)[0]) == pytest.approx(10 - 3)


def test_sizes():
    found = {
        name: (a.n_submdps, a.n_classes, a.max_size, a.n_aggregated_states)
        for name, a in hallway(5, 7)[1].items()
    }
    assert found == {
        "state aggregation": (1, 1, 7, 7),
        "equivalence mapping": (7, 3, 15, 15),
        "dynamics aggregation": (7, 3, 3, 3),
    }


@pytest.mark.parametrize("slip", [0, 0.3, 1])
@pytest.mark.parametrize("shape", [(1, 2), (2, 3), (4, 6)])
def test_all_three_are_exact_and_the_column_never_matters(shape, slip):
    mdp, aggregations = hallway(*shape, slip=slip)
    assert all(a.transition_error == a.reward_error == 0 for a in aggregations.values())
    assert np.ptp(hrl.optimal_values(mdp)[0].reshape(shape[::-1]), axis=1).max() < 1e-12


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"width": 0}, "width"),
        ({"length": 1}, "length"),
        ({"slip": 1.5}, "slip"),
        ({"width": 10**5, "length": 10**5}, "memory"),
    ],
)
def test_bad_settings_are_named(setting, cause):
    with pytest.raises(ValueError, match=cause):
        hallway(**setting)
