import json
import os
import subprocess
import sys

import numpy as np

import hrlcore as hrl

RUNS = """
import hrlcore as hrl
from hrlcore.agents import PSHRL, UCHRL, UCRLVTR
mdp, maps = hrl.envs.block_riverswim(1, horizon=8)
agents = UCHRL(maps, 0.3), UCHRL(maps), UCRLVTR(1.0, pool_steps=True), PSHRL(maps)
regrets = [hrl.run(mdp, agent, 12, range(2)).regret.tolist() for agent in agents]
"""


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def test_without_the_compiler_the_same_loops_run_as_python():
    stepped = """
import sys
from hrlcore.agents.uchrl import backup
seen = set()
sys.setprofile(lambda frame, *_: seen.add(frame.f_code))
hrl.run(mdp, agents[0], 1)
sys.setprofile(None)
assert backup.__code__ in seen
print(regrets)
"""
    compiled = {}
    exec(RUNS, compiled)
    plain = json.loads(python(RUNS + stepped, NUMBA_DISABLE_JIT="1"))
    np.testing.assert_allclose(plain, compiled["regrets"], rtol=0, atol=1e-12)


def test_the_package_works_where_nothing_can_be_written():
    # Root may write anywhere, so we refuse the file with which numba tries each folder.
    code = """
import tempfile
def refuse(*args, **keywords):
    raise PermissionError("read-only")
tempfile.TemporaryFile = refuse
import hrlcore as hrl
from hrlcore._engine.playing import evaluate
assert evaluate.stats.cache_path is None
print(hrl.policy_value(hrl.envs.riverswim(3)))
"""
    assert float(python(code)) == hrl.policy_value(hrl.envs.riverswim(3))


def test_processes_that_start_together_compile_a_loop_once(tmp_path):
    code = """
import pathlib, sys, time
import numpy as np
from hrlcore._engine.least_squares import triangular_update as loop
folder = pathlib.Path(sys.argv[1])
(folder / sys.argv[2]).touch()
while len(list(folder.glob("ready*"))) < 2:
    time.sleep(0.001)
loop(np.ones(1), np.ones(1), np.ones(1))
print(loop.stats.cache_misses.total())
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    commands = [[sys.executable, "-c", code, tmp_path, f"ready{n}"] for n in range(2)]
    both = [subprocess.Popen(c, env=environment, stdout=subprocess.PIPE) for c in commands]
    assert sorted(int(process.communicate()[0]) for process in both) == [0, 1]
