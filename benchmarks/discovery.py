"""CPU time and peak memory of `hrl.discover` at 100,000 states, each case in a fresh process."""

import resource
import subprocess
import sys
import time

import numpy as np
from scipy import sparse

import hrlcore as hrl

S = 100_000


def scattered(actions: int, successors: int) -> hrl.MDP:
    """Random transitions and one paying state, so that only the transitions tell states apart."""
    rng, rows = np.random.default_rng(0), np.repeat(np.arange(S * actions), successors)
    chances = rng.dirichlet(np.ones(successors), S * actions).ravel()
    P = sparse.coo_array((chances, (rows, rng.integers(S, size=len(rows)))), (S * actions, S))
    return hrl.MDP.from_arrays(P, np.eye(S, 1) * np.ones(actions), 10)


def noisy_river() -> hrl.MDP:
    current = [0.05, 0.6, 0.35] + np.random.default_rng(0).uniform(-0.005, 0.005, (S - 2, 3))
    return hrl.envs.riverswim(S, current=current / current.sum(axis=1, keepdims=True))


CASES = {
    "RiverSwim": (lambda: hrl.envs.riverswim(S), 0),
    "noisy RiverSwim": (noisy_river, 0.05),
    "slippery gridworld": (lambda: hrl.envs.gridworld(317, slip=0.2), 0),
    "random": (lambda: scattered(4, 5), 0),
    "random, with a tolerance": (lambda: scattered(4, 5), 0.1),
}

if len(sys.argv) == 1:
    hrl.discover(hrl.envs.riverswim(), 0.1)  # compile once, outside the timings
    for name in CASES:
        subprocess.run([sys.executable, __file__, name], check=True)
else:
    make, tolerance = CASES[sys.argv[1]]
    mdp, began = make(), time.process_time()
    found, seconds = hrl.discover(mdp, tolerance), time.process_time() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9  # KiB on Linux
    print(f"{sys.argv[1]}: {len(mdp.targets):,} entries, {seconds:.1f} s, {peak:.2f} GB, {found}")
