"""The memory estimate against the measured peak, for every agent and entry point.

    python benchmarks/memory.py [TEXT]    # only the cases that contain TEXT

Each case runs under the lowest HRLCORE_MEMORY_GB that admits it. It fails if that limit is less
than two thirds of its peak. Peaks are traced allocations; with workers, their resident memory too.
"""

import multiprocessing
import os
import re
import sys
import threading
import tracemalloc
from functools import partial

import numpy as np
import psutil

import hrlcore as hrl
from hrlcore import agents


def by_step(mdp):
    r = np.random.default_rng(0).random((mdp.horizon, mdp.n_states, mdp.n_actions))
    return hrl.MDP.from_arrays(mdp.kernel(), r, mdp.horizon, reward_axes="step state action")


class Uniform:
    def reset(self, task, rng):
        self.weights = np.broadcast_to(1 / task.n_actions, task.rewards.shape)

    def policy(self):
        return self.weights

    def update(self, states, actions):
        pass


def cases():
    """Each case's name and work."""
    run = partial(hrl.run, episodes=3, seeds=range(4), progress=False)
    river, blocks = hrl.envs.block_riverswim(2000, horizon=40)
    short, few = hrl.envs.block_riverswim(200, horizon=40)
    for name in agents.__all__:
        cls = getattr(agents, name)
        mdp, maps = (short, few) if name == "AdaptiveHRL" else (river, blocks)
        given = [maps.unshared()] if "aggregation" in cls.__dataclass_fields__ else []
        for mode, pool in {"pooled": True, "per step": False}.items():
            yield f"{name}, {mode}", partial(run, mdp, cls(*given, pool_steps=pool))

    rng, S = np.random.default_rng(0), 100
    small = hrl.envs.riverswim(S, 10)
    kernels = rng.dirichlet(np.ones(S), (40, S, 2))
    phi = rng.random((short.n_states, 2, 20))
    yield "UCRLVTR as published, pooled", partial(run, small, agents.UCRLVTR(1, pool_steps=True))
    yield "UCRLVTR with features", partial(run, small, agents.UCRLVTR(1, features=kernels))
    yield "LSVIUCB with features", partial(run, short, agents.LSVIUCB(1, features=phi))
    yield (
        "LSVIPHE with features",
        partial(run, short, agents.LSVIPHE(1, 500, features=phi, pool_steps=True)),
    )
    matrix = agents.UCMatrixRL(1, next_features=phi[:, 0], pool_steps=True)
    yield "UCMatrixRL with next features", partial(run, short, matrix)
    dense = hrl.MDP.from_arrays(kernels[0], rng.random((S, 2)), 100)
    yield "LSVIUCB on a dense MDP, per step", partial(run, dense, agents.LSVIUCB(1))

    shared, varying = agents.UCHRL(blocks, pool_steps=True), by_step(river)
    flat = agents.LSVIUCB(pool_steps=True)
    yield "UCHRL, shared", partial(run, river, shared)
    yield "an own agent", partial(run, river, Uniform())
    yield "rewards by step", partial(run, varying, flat)
    yield "rewards by step, an own agent", partial(run, varying, Uniform())
    yield "unknown rewards", partial(run, river, agents.PSRL(), known_rewards=False)
    yield "unknown rewards by step", partial(run, varying, flat, known_rewards=False)
    yield "watch", lambda: [e.regret for e in hrl.watch(river, shared, 3)]
    yield "watch, q_values", lambda: [e.agent.q_values().sum() for e in hrl.watch(river, shared, 3)]
    yield "check_agent", partial(hrl.check_agent, Uniform(), river, 20)
    yield (
        "many episodes",
        partial(run, hrl.envs.riverswim(2, 1), flat, episodes=10_000, seeds=range(64)),
    )
    grid = {"flat": hrl.Grid(agents.LSVIUCB, beta=[0.1, 0.3, 1])}
    yield "tune", partial(hrl.tune, river, grid, 3, range(4), cache=False, progress=False)
    for solve in hrl.optimal_values, hrl.optimal_q_values, hrl.optimal_policy, hrl.policy_values:
        yield solve.__name__, partial(solve, river)


def peak_of(work):
    """Traced allocations here, plus the most that any workers and their helpers held at once.

    Without workers the only child is Python's resource tracker, which tqdm's lock starts. Like the
    interpreter itself, it is no part of a job.
    """
    done, children = threading.Event(), [0]

    def sample():
        while not done.wait(0.05):
            if not multiprocessing.active_children():
                continue
            held = 0
            for child in psutil.Process().children(recursive=True):
                held += child.memory_full_info().pss if child.is_running() else 0
            children.append(held)

    sampler = threading.Thread(target=sample)
    sampler.start()
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] + max(children)
    finally:
        tracemalloc.stop()
        done.set()
        sampler.join()


def at_lowest_limit(work, limit):
    while True:
        os.environ["HRLCORE_MEMORY_GB"] = str(limit / 1e9)
        try:
            work()  # compiles for this size of batch
            return limit, peak_of(work)
        except ValueError as error:
            needed = re.search(r"needs about ([\d.]+) GB", str(error))
            if not needed:
                raise
            limit = max(1.1 * limit, 1e9 * float(needed[1]))
        finally:
            del os.environ["HRLCORE_MEMORY_GB"]


def main(text=""):
    print("| Case | Limit, MB | Peak, MB | Ratio |\n|:--|--:|--:|--:|")
    found = [(name, work, 5e6) for name, work in cases()]
    job = hrl.envs.riverswim(30_000, 40), agents.LSVIUCB(), 3, range(8)
    workers = partial(hrl.run, *job, n_jobs=4, progress=False)
    found += [(f"four workers, {gb} GB", workers, gb * 1e9) for gb in (0.9, 2)]
    low = []
    for name, work, least in found:
        if text in name:
            limit, peak = at_lowest_limit(work, least)
            print(
                f"| {name} | {limit / 1e6:,.0f} | {peak / 1e6:,.0f} | {limit / peak:.2f} |",
                flush=True,
            )
            low += [name] * (limit < 2 / 3 * peak)
    sys.exit(f"The estimate is too low for: {'; '.join(low)}" if low else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
