"""Time per episode of `hrl.run`, exact regret included, beside rlberry 0.6.0 on the same core.

    python benchmarks/throughput.py PEER_PYTHON [TEXT]    # only the cases that contain TEXT

The two take turns three times, and each keeps its best CPU time. The peer is timed both with one
model per step and pooled, and gets the faster of the two.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import hrlcore as hrl
from hrlcore._learning.task import Task
from hrlcore.agents import LSVIPHE, LSVIUCB, PSHRL, PSRL, UCHRL, UCRLVTR, CertifiedHRL, UCMatrixRL

MODES = {"pooled": True, "per step": False}
WATCH = "1, watched"  # in place of a number of seeds


class Bernstein(UCHRL):
    @staticmethod
    def bonus(row, beta):
        mean = square = 0.0
        for probability, value in row.outcomes():
            mean += probability * value
            square += probability * value**2
        n = max(row.visits, 1)
        bonus = beta * (np.sqrt(max(square - mean**2, 0) / n) + (row.horizon - row.step) / n)
        return np.where(row.visits > 0, bonus, row.horizon)


def cases():
    """Each case's name, MDP, agent, seeds and episodes, and rlberry's nearest agent."""
    river, blocks = hrl.envs.block_riverswim(8, horizon=104)
    rng = np.random.default_rng(0)
    dense = hrl.MDP.from_arrays(rng.dirichlet(np.ones(50), 200), rng.random((50, 4)), 50)
    shapes = {
        "FrozenLake 8x8, H=100": (hrl.MDP.from_gymnasium("FrozenLake8x8-v1", 100), 500),
        "Taxi, H=200": (hrl.MDP.from_gymnasium("Taxi-v4", 200), 100),
        "dense, S=50, A=4, H=50": (dense, 500),
    }
    for mode, pool in MODES.items():
        paper = UCHRL(blocks, 0.3, pool_steps=pool)
        yield f"UC-HRL, {mode}", river, paper, 64, 2000, "UCBVIAgent"
        yield f"UC-HRL, {mode}", river, paper, 1, 2000, "UCBVIAgent"
        yield f"UC-HRL, {mode}", river, paper, WATCH, 2000, "UCBVIAgent"
        informed = {"neighbours": True, "sum_to_one": True}
        for name, agent, peer in [
            ("UC-HRL, default rule", UCHRL(blocks, pool_steps=pool), "UCBVIAgent"),
            ("UC-HRL, an own bonus", Bernstein(blocks, 0.3, pool_steps=pool), "UCBVIAgent"),
            ("CertifiedHRL", CertifiedHRL(blocks, pool_steps=pool), "UCBVIAgent"),
            ("LSVI-UCB", LSVIUCB(0.3, pool_steps=pool), "UCBVIAgent"),
            ("UC-MatrixRL", UCMatrixRL(0.3, pool_steps=pool), "UCBVIAgent"),
            ("UCRL-VTR (informed)", UCRLVTR(1, pool_steps=pool, **informed), "UCBVIAgent"),
            ("LSVI-PHE", LSVIPHE(0.1, pool_steps=pool), "RLSVIAgent"),
            ("PSHRL", PSHRL(blocks, pool_steps=pool), "PSRLAgent"),
            ("PSRL", PSRL(pool_steps=pool), "PSRLAgent"),
        ]:
            yield f"{name}, {mode}", river, agent, 64, 200, peer
        for name, (mdp, episodes) in shapes.items():
            beta = 0.3 * Task.of(mdp, 1).reward_gap
            agent = UCHRL(hrl.discover(mdp).unshared(), beta, pool_steps=pool)
            yield f"{name}, {mode}", mdp, agent, 10, episodes, "UCBVIAgent"


def ours(mdp, agent, seeds, episodes):
    began = time.process_time()
    if seeds == WATCH:
        played = sum(1 for _ in hrl.watch(mdp, agent, episodes))
    else:
        played = hrl.run(mdp, agent, episodes, range(seeds), n_jobs=1, progress=False).regret.size
    return (time.process_time() - began) / played


def theirs(peer, *request):
    print(json.dumps(request), file=peer.stdin, flush=True)
    return float(next(line for line in peer.stdout if line.startswith("seconds")).split()[1])


def main(peer_python, text=""):
    if hasattr(os, "sched_setaffinity"):  # the peer inherits it
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    command = [peer_python, Path(__file__).with_name("peer.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    print("| Case | Seeds | hrlcore, µs | rlberry, µs | Ratio |\n|:--|--:|--:|--:|--:|")
    with subprocess.Popen(command, **pipes) as peer, tempfile.TemporaryDirectory() as folder:
        for name, mdp, agent, seeds, episodes, rival in cases():
            if text not in name:
                continue
            path, r = f"{folder}/mdp.npz", Task.of(mdp, 1).rewards[0]
            np.savez(path, P=mdp.dense(), r=r, start=mdp.start, horizon=mdp.horizon)
            ours(mdp, agent, seeds, 2)  # compiles
            # Drawing a model per step is PSRL's main cost, so it meets its like.
            modes = [not agent.pool_steps] if rival == "PSRLAgent" else [False, True]
            rounds = [
                (
                    ours(mdp, agent, seeds, episodes),
                    min(theirs(peer, path, rival, m) for m in modes),
                )
                for _ in range(3)
            ]
            fast, slow = 1e6 * np.min(rounds, axis=0)
            print(
                f"| {name} | {seeds} | {fast:,.1f} | {slow:,.0f} | {slow / fast:,.0f}× |",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
