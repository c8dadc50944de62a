"""The chapter "Your own MDP", run by plain papermill from a reader's folder."""

import subprocess
import sys
from pathlib import Path

import numpy as np

CHAPTER = Path(__file__).parents[1] / "book" / "own_mdp.ipynb"
AGENT = """
import numpy as np
class Still:
    def reset(self, task, rng): self.shape = task.horizon, task.n_states
    def policy(self): return np.zeros(self.shape, int)
    def update(self, states, actions): pass
"""


def papermill(folder, **parameters):
    flags = [word for pair in parameters.items() for word in ("-p", *map(str, pair))]
    command = [sys.executable, "-m", "papermill", CHAPTER, "out.ipynb", *flags]
    code = subprocess.run(command, cwd=folder, capture_output=True).returncode
    return code, (folder / "out.ipynb").read_text(encoding="utf-8")


def test_a_file_with_no_structure_and_an_agent_beside_it(tmp_path):
    rng = np.random.default_rng(0)
    P = rng.dirichlet(np.ones(9), (4, 9, 2))
    np.savez(tmp_path / "my mdp.npz", P=P, r=rng.normal(size=(9, 2)), horizon=4)
    (tmp_path / "still.py").write_text(AGENT)
    code, report = papermill(tmp_path, env="my mdp.npz", agent="still.py:Still", episodes=5)
    assert code == 0
    assert "npz: no repeated structure" in report and "| your agent | 1 |" in report


def test_taxi(tmp_path):
    code, report = papermill(tmp_path, env="Taxi-v4", horizon=20, episodes=5)
    assert code == 0
    assert "| $V^*$ | 7.93 |" in report and "reveal all 3,006 transitions" in report


def test_an_environment_that_its_table_does_not_describe(tmp_path):
    code, report = papermill(tmp_path, env="Taxi-v4", options="{fickle_passenger: true}")
    assert code == 1 and "does not describe it" in report
