"""A researcher's agent may use annotations that are never evaluated, lazy imports and slices."""

import subprocess
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pytest

import hrlcore as hrl
from hrlcore._engine.compiling import fingerprint
from hrlcore.agents import UCHRL

if TYPE_CHECKING:
    from numpy.typing import NDArray

MDP, MAPS = hrl.envs.block_riverswim(1, horizon=6)
SCALES = (0.25, 0.5, 1.0)

LAZY = """
lazy import numpy as np
lazy from helper import half
import hrlcore as hrl

class Mine(hrl.agents.UCHRL):
    @staticmethod
    def bonus(row):
        return half(np.sqrt(row.visits + 9))

mdp, maps = hrl.envs.block_riverswim(1, horizon=6)
print(next(hrl.watch(mdp, Mine(maps, 0.3), 1)).agent.bonuses().min())
"""


def test_a_rule_with_slices_and_types_known_only_to_a_checker():
    @dataclass(eq=False)
    class Mine(UCHRL):
        weight: float | NDArray = 3.0

        @staticmethod
        def bonus(row, weight: NDArray) -> NDArray:
            small, large = SCALES[:2]
            return weight * (small + large)

    assert (next(hrl.watch(MDP, Mine(MAPS, 0.3), 1)).agent.bonuses() == 2.25).all()


def test_an_agent_with_types_known_only_to_a_checker():
    class Left:
        def reset(self, task, rng): ...

        def policy(self) -> NDArray:
            return np.zeros((MDP.horizon, MDP.n_states), int)

        def update(self, states: NDArray, actions: NDArray): ...

    gap = hrl.optimal_value(MDP) - hrl.policy_value(MDP, Left().policy())
    assert hrl.run(MDP, Left(), 2).total_regret == pytest.approx([2 * gap])


def test_a_rule_that_reads_lazy_imports(tmp_path):
    (tmp_path / "helper.py").write_text("def half(x):\n    return x / 2\n")
    (tmp_path / "mine.py").write_text(LAZY)
    assert float(subprocess.check_output([sys.executable, tmp_path / "mine.py"])) == 1.5


def test_compiled_code_is_shared_only_by_equal_functions():
    sources = [
        "lambda x: x[:2]",
        "lambda x: x[:3]",
        "lambda x: x(None, 1.5)",
        "lambda x: x(1.5, None)",
        "lambda x: lambda: x[1:, 0]",
        "lambda x: lambda: x[2:, 0]",
    ]
    first, again = ([eval(source) for source in sources] for _ in range(2))
    assert list(map(fingerprint, first)) == list(map(fingerprint, again))
    assert len(set(map(fingerprint, first))) == len(sources)
