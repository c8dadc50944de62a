import numpy as np
import pytest

import hrlcore as hrl
from hrlcore.agents import LSVIUCB, PSRL

BANDIT = hrl.MDP.from_arrays(np.ones((1, 2, 1)), [[1, 0]], horizon=1)


class Sloppy:
    """Its regret per episode is known: 0.1 + |x - 0.3| + |y|."""

    def __init__(self, x, y=0):
        self.loss = 0.1 + abs(x - 0.3) + abs(y)

    def reset(self, task, rng):
        pass

    def policy(self):
        return [[[1 - self.loss, self.loss]]]

    def update(self, states, actions):
        pass


def test_the_winner_and_its_edges():
    grids = {
        "inside": hrl.Grid(Sloppy, x=[0.3, 0.5, 0.1], y=[-0.1, 0, 0.1]),
        "edges": hrl.Grid(Sloppy, x=[0.4, 0.6, 0.8], y=[0, 0.01, 0.02]),
    }
    inside, edges = hrl.tune(BANDIT, grids, 10, cache=False).values()
    assert (inside.best, inside.edges) == ({"x": 0.3, "y": 0}, {})
    assert inside.scores[:, 1] == pytest.approx([3, 1, 3])
    assert edges.edges == pytest.approx({"x": 0.5, "y": 1 - 0.2 / 0.21})
    assert edges.steep_edges == ["x"]


def test_the_winner_is_rerun_on_fresh_seeds(tmp_path):
    mdp, grid = hrl.envs.riverswim(), hrl.Grid(LSVIUCB, beta=[0.2, 50], pool_steps=True)
    tuned = hrl.tune(mdp, {"a": grid}, 100, [1, 2], cache=tmp_path)["a"]
    direct = hrl.run(mdp, LSVIUCB(0.2, pool_steps=True), 100, [1, 2])
    np.testing.assert_array_equal(tuned.result.regret, direct.regret)
    with pytest.raises(ValueError, match="seed 2 is also a tuning seed"):
        hrl.tune(mdp, {"a": grid}, 100, [1, 2], tuning_seeds=[2, 3])


def test_unequal_budgets_are_refused():
    grids = {"a": hrl.Grid(LSVIUCB, beta=[0.1, 1]), "b": hrl.Grid(PSRL, prior=[1])}
    with pytest.raises(ValueError, match="as many settings"):
        hrl.tune(BANDIT, grids, 10)
