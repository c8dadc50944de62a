"""The chapters on sharing, rerun by plain papermill from a reader's folder."""

import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest

import hrlcore as hrl
from hrlbook.own.agent import load_agent

BOOK = Path(__file__).parents[2] / "book"
AGENT = """
import numpy as np
class Still:
    def reset(self, task, rng): self.shape = task.horizon, task.n_states
    def policy(self): return np.zeros(self.shape, int)
    def update(self, states, actions): pass
"""
ROOMS = """
import math
import hrlcore as hrl
from hrlcore.envs.fourrooms import POSITIONS
def make(horizon):
    mdp = hrl.envs.four_rooms(horizon)
    return mdp, hrl.discover(mdp, reward_tolerance=math.inf), POSITIONS
"""


def papermill(folder, chapter="own_mdp", **parameters):
    """The exit code, and all that the chapter printed."""
    flags = [word for pair in parameters.items() for word in ("-p", *map(str, pair))]
    command = [sys.executable, "-m", "papermill", BOOK / f"{chapter}.ipynb", "out.ipynb", *flags]
    code = subprocess.run(command, cwd=folder, capture_output=True).returncode
    cells = nbformat.read(folder / "out.ipynb", as_version=4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    text = [o.get("data", {}).get("text/markdown", o.get("evalue", "")) for o in outputs]
    return code, " ".join(" ".join(text).split())


def test_a_file_with_no_structure_and_an_agent_beside_it(tmp_path):
    rng = np.random.default_rng(0)
    P = rng.dirichlet(np.ones(9), (4, 9, 2))
    np.savez(tmp_path / "my mdp.npz", P=P, r=rng.normal(size=(9, 2)), horizon=4)
    (tmp_path / "still.py").write_text(AGENT)
    code, report = papermill(tmp_path, env="my mdp.npz", agent="still.py:Still", episodes=5)
    assert code == 0, report
    assert "npz: no repeated structure" in report and "| your agent | 1 |" in report
    assert "Sharing cannot help here" in report and "Sharing helps" not in report


def test_on_taxi_a_baseline_that_has_not_learned_is_no_yardstick(tmp_path):
    code, report = papermill(tmp_path, env="Taxi-v4", horizon=20, episodes=30, seeds=2, betas=0.1)
    assert code == 0, report
    assert "| $V^*$ | 7.93 |" in report and "reveal all 3,006 transitions" in report
    assert "LSVI-UCB has not learned this MDP" in report and "Going from LSVI-UCB" not in report


def test_a_function_with_maps_and_positions_and_the_files_for_a_paper(tmp_path):
    (tmp_path / "rooms.py").write_text(ROOMS)
    small = {"horizon": 40, "episodes": 10, "seeds": 2, "betas": 0.1}
    code, report = papermill(tmp_path, env="rooms.py:make", output_dir="for/paper", **small)
    assert code == 0, report
    assert "| renamed actions | 104 | 3 |" in report and "| your maps | 104 | 11 |" in report

    folder = tmp_path / "for" / "paper"
    results = hrl.Results.load(folder / "results.npz")
    assert {"LSVI-UCB", "UC-HRL", "UC-HRL (your maps)", "PSHRL", "CertifiedHRL"} < set(results)
    latex = (folder / "table.tex").read_text()
    assert all(f"\n{name} & " in latex for name in [*results, "random play"])
    figures = [path.read_bytes() for path in folder.glob("*.pdf")]
    assert len(figures) == 4
    assert all(b"/FontFile2" in figure and b"/Type3" not in figure for figure in figures)


def test_an_environment_that_its_table_does_not_describe(tmp_path):
    code, report = papermill(tmp_path, env="Taxi-v4", options="{fickle_passenger: true}")
    assert code == 1 and "does not describe it" in report


def test_the_aggregation_chapter_claims_no_gain_where_there_is_none(tmp_path):
    # A hallway of one column and two rows has nothing to merge and no rows alike.
    hallway = {"hallway_width": 1, "hallway_length": 2, "hallway_episodes": 20}
    blocks = {"block_sizes": 3, "low_rank_episodes": 1}
    code, report = papermill(tmp_path, "aggregation", seeds=2, betas=0.1, **hallway, **blocks)
    assert code == 0, report
    assert "Merging columns makes no difference that matters" in report
    assert "divides the regret" not in report


def test_an_agent_is_loaded_from_a_file_afresh(tmp_path):
    file = tmp_path / "my agent.py"
    for action in (0, 1):
        file.write_text(f"ACTION = {action}\nclass Mine:\n    def policy(self): return ACTION")
        assert load_agent(f"{file}:Mine")().policy() == action
    for place, message in ((f"{file}:Other", "no class 'Other'"), (str(file), "named like")):
        with pytest.raises(ValueError, match=message):
            load_agent(place)
