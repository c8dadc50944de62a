import os
import subprocess
import sys
import threading

import numpy as np
import pytest

import hrlcore as hrl

RIVER = hrl.envs.riverswim(4, 6)


class Wanderer:
    """Keeps the protocol, and uses both its random numbers and its experience."""

    def reset(self, task, rng):
        self.task, self.rng = task, rng
        self.counts = np.zeros(task.rewards.shape)

    def policy(self):
        return (self.counts + 3 * self.rng.random(self.counts.shape)).argmin(axis=-1)

    def update(self, states, actions):
        self.counts[np.arange(len(actions)), states[:-1], actions] += 1


def variant(**members):
    return type("Mine", (Wanderer,), members)()


def always(policy):
    return variant(policy=lambda self: policy)


@pytest.mark.parametrize("policy", [np.ones((6, 4), int), [[[0.25, 0.75]] * 4] * 6])
def test_regret_is_that_of_the_policy_returned(policy):
    gap = hrl.optimal_value(RIVER) - hrl.policy_value(RIVER, policy)
    assert hrl.run(RIVER, always(policy), 3).regret == pytest.approx(np.full((1, 3), gap))


def test_a_run_does_not_depend_on_its_neighbours_or_change_the_callers_agent():
    agent = Wanderer()
    together, alone = hrl.run(RIVER, agent, 20, range(5)), hrl.run(RIVER, agent, 20, [3])
    assert np.array_equal(together.regret[3], alone.regret[0])
    assert not vars(agent)


def test_scribbling_on_the_arguments_changes_no_result():
    def update(self, states, actions):
        Wanderer.update(self, states, actions)
        states[:], actions[:], self.task.reward_table[:] = 99, 99, 99

    wild, tame = (hrl.run(RIVER, a, 9, [0, 1]) for a in (variant(update=update), Wanderer()))
    assert np.array_equal(wild.regret, tame.regret) and np.array_equal(wild.returns, tame.returns)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (None, "is a return missing"),
        (np.full((6, 4), 2), "is 2, not a whole number from 0 to 1"),
        (np.full((6, 4), -1), "is -1"),
        (np.full((6, 4), 0.5), "is 0.5"),
        (np.zeros((4, 6), int), r"not an array of shape \(4, 6\)"),
        (np.zeros(4, int), r"shape \(4,\)"),
        (np.full((6, 4, 2), 0.4), "state 0 at step 0 .* sum to 1"),
        (np.full((6, 4, 2), np.nan), "nan"),
        (np.full((6, 4, 2), [2, -1]), "non-negative"),
        ("right", "real numbers"),
    ],
)
def test_an_invalid_policy_is_an_error_that_names_the_episode(policy, message):
    agent = variant(policy=lambda self: policy if self.counts.any() else Wanderer.policy(self))
    with pytest.raises(ValueError, match=rf"Mine.policy\(\), episode 1: .*{message}"):
        hrl.run(RIVER, agent, 3)


@pytest.mark.parametrize("agent", [Wanderer(), hrl.agents.PSRL(), hrl.agents.LSVIUCB()])
def test_the_checker_passes_sound_agents(agent):
    assert hrl.check_agent(agent) is None


def unseeded(self, task, rng):
    Wanderer.reset(self, task, np.random.default_rng())


def sharing(self, task, rng):
    Wanderer.reset(self, task, rng)
    type(self).counts = vars(self).pop("counts")


def remembering(self, task, rng):
    self.task, self.rng = task, rng
    vars(self).setdefault("counts", np.zeros(task.rewards.shape))


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        (Wanderer, r"write Wanderer\(...\)"),
        (variant(update=None), "no method update"),
        (variant(reset=lambda self, task: None), r"Mine.reset must take \(self, task, rng\)"),
        (variant(policy=lambda self, state: 0), r"Mine.policy must take \(self\)"),
        (variant(policy=lambda self: self.counts.argmin(-1).T), r"shape \(5, 7\)"),
        (variant(update=lambda self, s, a: self.counts[s, a]), r"IndexError in Mine.update\(\)"),
        (variant(reset=unseeded), "two different runs with one seed"),
        (variant(reset=sharing), "its copies share something"),
        (variant(reset=remembering), "does not forget"),
        (variant(lock=threading.Lock()), "cannot be sent to a worker"),
        (variant(__init__=lambda self: setattr(self, "lock", threading.Lock())), "be copied"),
    ],
)
def test_the_checker_names_each_mistake(agent, message):
    with pytest.raises(ValueError, match=message):
        hrl.check_agent(agent)


SCRIPT = '''
import importlib, pathlib
import numpy as np
import hrlcore as hrl
from hrlcore.plots.curves import learning_curves

CELL = """
class Mine:
    def __init__(self, action): self.action = action
    def reset(self, task, rng): self.shape = task.horizon, task.n_states
    def policy(self): return np.full(self.shape, self.action ^ ({} & helper.FLIP))
    def update(self, states, actions): pass
"""
mdp = hrl.envs.riverswim(4)
for flip in (0, 1):  # the actions swap only if the edits to the class and its helper both arrive
    pathlib.Path("helper.py").write_text(f"FLIP = {bool(flip)}")
    importlib.invalidate_caches()
    helper = importlib.reload(importlib.import_module("helper"))
    exec(CELL.format(flip))
    assert Mine.__module__ == "__main__"
    tuned = hrl.tune(mdp, {"mine": hrl.Grid(Mine, action=[0, 1])}, 5, n_jobs=2, cache="runs")
    assert tuned["mine"].best == {"action": 1 - flip}, tuned
    serial = hrl.run(mdp, Mine(1 - flip), 5, range(10))
    assert np.array_equal(tuned["mine"].result.returns, serial.returns)
    drawn = learning_curves(tuned).axes[0].lines[0].get_ydata()
    assert np.allclose(drawn, serial.returns.mean(axis=0))
'''


def test_an_edited_agent_in_main_is_tuned_in_parallel_and_plotted_afresh(tmp_path):
    command = [sys.executable, "-c", SCRIPT]
    subprocess.run(command, check=True, cwd=tmp_path, env=os.environ | {"MPLBACKEND": "agg"})
