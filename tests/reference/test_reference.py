"""The plain statements: against a case solved by hand, and against the fast run loop."""

import ast
from pathlib import Path

import numpy as np
import pytest

import hrlcore as hrl
from hrlcore import reference
from hrlcore._learning.task import Task
from tests.examples import random_mdp, ring

RIVER, BLOCKS = hrl.envs.block_riverswim(1, horizon=10)
AGENTS = [
    reference.UCHRL(BLOCKS, pool_steps=True),
    reference.LSVIUCB(pool_steps=True),
    reference.LSVIPHE(0.3, pool_steps=True),
    reference.UCMatrixRL(pool_steps=True),
    reference.UCRLVTR(sum_to_one=True, pool_steps=True),
    reference.PSRL(pool_steps=True),
    reference.PSHRL(BLOCKS, pool_steps=True),
]


def test_algorithm_1_after_one_episode_by_hand():
    mdp = hrl.MDP.from_arrays([[[0, 1]], [[0, 1]]], [[0], [1]], horizon=3)
    maps = hrl.Aggregation.from_partition(mdp, [0, 0])
    agent = next(hrl.watch(mdp, reference.UCHRL(maps, 0.1, 1, pool_steps=True), 1)).agent
    # State 0 was tried once and state 1 twice, so Λ = diag(2, 3).
    last = 1 + 0.1 / 3**0.5
    np.testing.assert_allclose(agent.q_values()[1, :, 0], [last / 2 + 0.1 / 2**0.5, last * 5 / 3])


def test_classmates_share_a_model_but_not_their_values():
    mdp, maps = hrl.envs.block_riverswim(2, horizon=3, block=[(0, 0, 1)])
    agent = reference.UCHRL(maps, 0, 1, pool_steps=True)
    agent.reset(Task.of(mdp, 1), None)
    agent.update(np.array([1, 2]), np.array([1]))
    # One step right from state 1 gives state 2 the estimate ½ too; only it is by the reward.
    np.testing.assert_allclose(agent.q_values()[1, 1:3, 1], [0, 0.5])


@pytest.mark.parametrize("agent", AGENTS, ids=lambda agent: type(agent).__name__)
def test_each_keeps_the_protocol_and_learns_under_hrl_run(agent):
    hrl.check_agent(agent, RIVER, episodes=3)
    regret = hrl.run(RIVER, agent, 60).regret[0]
    assert regret[-20:].mean() < 0.5 * (hrl.optimal_value(RIVER) - hrl.policy_value(RIVER))


@pytest.mark.parametrize("seed", range(3))
def test_the_plain_loop_makes_the_runs_of_the_fast_one(seed):
    mdp, maps, *_ = ring(seed)
    P = np.array([mdp.dense(h) for h in range(mdp.horizon)])
    for agent in reference.UCHRL(maps, lam=0.1), reference.PSRL():
        fast = hrl.run(mdp, agent, 30, [seed])
        regret, returns = np.transpose([*reference.run(P, mdp.rewards, mdp.start, agent, 30, seed)])
        np.testing.assert_allclose(regret, fast.regret[0], atol=1e-12)
        np.testing.assert_allclose(returns, fast.returns[0], atol=1e-12)
    assert regret.max() > 0.01


def test_the_plain_loop_tells_an_agent_enough_for_its_certificate():
    mdp = hrl.MDP.from_arrays(RIVER.kernel(), 3 * RIVER.rewards - 1, 6, start=3)
    agent = reference.CertifiedHRL(BLOCKS.on(mdp), pool_steps=True)
    *_, last = hrl.watch(mdp, agent, 10)
    P = np.array([mdp.dense()] * 6)
    list(reference.run(P, mdp.rewards.repeat(6, axis=0), mdp.start, agent, 10))
    assert agent.certificate() == pytest.approx(last.agent.certificate())


def test_one_submdp_makes_uc_hrl_lsvi_ucb():
    mdp = random_mdp(0)
    flat = hrl.Aggregation.from_partition(mdp, [0] * 4)
    agents = reference.UCHRL(flat, lam=0.1), reference.LSVIUCB(lam=0.1)
    for first, second in zip(*(hrl.watch(mdp, agent, 20) for agent in agents), strict=True):
        np.testing.assert_allclose(first.agent.q_values(), second.agent.q_values())


def test_they_stand_on_numpy_alone():
    for path in Path(reference.__file__).parent.glob("[!_]*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        names = {a.name for node in nodes if isinstance(node, ast.Import) for a in node.names}
        names |= {n.module for n in nodes if isinstance(n, ast.ImportFrom) and not n.level}
        assert names - {"typing", "types", "collections.abc", "math"} == {"numpy"}, path.name
