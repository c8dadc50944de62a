"""The default rules. The first tests are the quick part of `benchmarks/defaults.py`."""

import math
import sys
from pathlib import Path

import numpy as np
import pytest

import hrlcore as hrl
from hrlcore._learning.task import Task
from hrlcore.agents import (
    LSVIPHE,
    LSVIUCB,
    PSRL,
    UCHRL,
    UCRLVTR,
    AdaptiveHRL,
    CappedHRL,
    UCMatrixRL,
)
from tests.agents.lockstep import assert_same_values
from tests.examples import random_mdp, ring

sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))
from defaults import AGENTS, count_stuck
from ordinary import Case, bandit, garnet, inventory, lock, machine, short_queue, with_penalty

both_ways = pytest.mark.parametrize("pool_steps", [False, True])
BANDIT = Case(lambda: bandit([0.5, 0.6, 0.7], 2), 1500)
POOLED = [
    Case(lambda: machine(0, summed=True), 300),
    Case(lambda: short_queue(0.4, 10, 30), 250),
    Case(lambda: with_penalty(garnet(1), 1e6, reachable=False), 200),
]


@pytest.mark.parametrize("name", [name for name in AGENTS if name != "one-beta"])
def test_no_default_is_stuck(name):
    assert count_stuck(BANDIT, AGENTS[name], pool_steps=False).stuck <= 1
    for case in POOLED:
        assert count_stuck(case, AGENTS[name], pool_steps=True).stuck <= 1


def test_the_check_flags_one_small_beta():
    assert count_stuck(BANDIT, AGENTS["one-beta"], pool_steps=False).stuck > 8
    assert count_stuck(POOLED[1], AGENTS["one-beta"], pool_steps=True).stuck > 1


@pytest.mark.parametrize("name", ["UCHRL", "LSVIPHE", "UCRLVTR", "AdaptiveHRL", "PSRL"])
def test_unknown_rewards_are_learned(name):
    mdp = garnet(0)
    agent = AGENTS[name](mdp, True)
    late = hrl.run(mdp, agent, 600, range(4), known_rewards=False).regret[:, -100:]
    assert late.mean() < 0.15 * (hrl.optimal_value(mdp) - hrl.policy_value(mdp))


def sharing_problems():
    yield ring(seed=1)[:2]  # many-to-one, and different at every step
    for mdp in hrl.envs.queue(5, 6), hrl.envs.deep_sea(4), inventory(3, 1.5, 1):
        yield mdp, hrl.discover(mdp, reward_tolerance=math.inf, rename_actions=True)


@both_ways
@pytest.mark.parametrize(("mdp", "aggregation"), list(sharing_problems()))
def test_matches_the_reference(mdp, aggregation, pool_steps):
    plain = hrl.reference.SpreadHRL(aggregation, pool_steps=pool_steps)
    # The square root of a variance near zero has only half the digits.
    assert_same_values(mdp, UCHRL(aggregation, pool_steps=pool_steps), plain, 40, tolerance=1e-7)


@both_ways
def test_matches_the_reference_with_features(pool_steps):
    mdp, aggregation, features = hrl.envs.low_rank_blocks(2, 6, 2, horizon=12)
    settings = {"lam": 1e-4, "features": features, "pool_steps": pool_steps}
    plain = hrl.reference.SpreadHRL(aggregation, **settings)
    assert_same_values(mdp, UCHRL(aggregation, **settings), plain, 60, tolerance=1e-7)


@pytest.mark.parametrize(
    ("n", "L"),
    [
        (100, 1 + 0.7 * math.log(1 + 101 / 8)),
        (1599, 1 + 0.7 * math.log(1 + 200) + 2 * math.log(2)),
    ],
)
def test_the_bonus_by_hand(n, L):
    mdp = bandit([0.5], 2)
    *_, last = hrl.watch(mdp, LSVIUCB(), n)
    m = last.agent.model()[0, 0, 1]
    expected = m + 0.85 * math.sqrt(m * (1 - m) * L / n) + (1 - m) * L / n
    assert last.agent.q_values()[0, 0, 0] == pytest.approx(expected)


def test_matches_the_reference_late_in_a_run():
    mdp = bandit([0.5], 2)
    maps = hrl.discover(mdp).unshared()
    plain = hrl.reference.SpreadHRL(maps, pool_steps=True)
    assert_same_values(mdp, UCHRL(maps, pool_steps=True), plain, 450, tolerance=1e-7)


def test_psrl_tries_a_long_sure_path_that_a_flat_prior_misses():
    mdp = lock(10, 0, 4)
    usual, flat = (hrl.run(mdp, PSRL(prior=p), 600, range(32)).regret for p in (None, 1))
    assert (usual[:, -100:].mean(axis=1) > 0.5).sum() <= 1
    assert (flat[:, -100:].mean(axis=1) > 0.5).sum() > 1


def test_the_benchmark_need_not_run_the_agents_that_coincide():
    mdp, aggregation = hrl.envs.block_riverswim(1)
    for pair in (UCHRL(aggregation), CappedHRL(aggregation)), (LSVIUCB(), UCMatrixRL()):
        first, second = (hrl.run(mdp, agent, 100).regret for agent in pair)
        np.testing.assert_array_equal(first, second)


def test_ucrl_vtr_generalises_through_its_kernels():
    kernels = np.stack([random_mdp(i, S=6, H=5).dense() for i in range(2)])
    rewards = np.random.default_rng(0).random(6)
    mdp = hrl.MDP.from_arrays(0.3 * kernels[0] + 0.7 * kernels[1], rewards, 5)
    informed, tabular = (
        hrl.run(mdp, UCRLVTR(features=features), 300, range(64)) for features in (kernels, None)
    )
    assert hrl.judge_difference(informed, tabular) == "better"


def test_results_say_which_rule_ran():
    mdp, aggregation = hrl.envs.block_riverswim(1)
    for make in LSVIUCB, LSVIPHE, UCMatrixRL, UCRLVTR, UCHRL, CappedHRL, AdaptiveHRL:
        maps = [aggregation] if "HRL" in make.__name__ else []
        assert make(*maps).rule_name().startswith("spread bonus")
        assert "spread" not in make(*maps, 0.3).rule_name()
    assert hrl.run(mdp, UCHRL(aggregation), 1).settings["agent"]["rule"] == "spread bonus"


class OwnBonus(LSVIUCB):
    @staticmethod
    def bonus(row):
        return 0.1 / np.sqrt(row.visits)


class OwnBackup(LSVIUCB):
    @staticmethod
    def backup(row, bonus):
        q = row.reward + bonus
        for probability, value in row.outcomes():
            q += probability * value
        return min(q, row.horizon - row.step)


@pytest.mark.parametrize("make", [OwnBonus, OwnBackup])
def test_half_a_rule_still_values_an_untried_action_at_the_steps_left(make):
    agent = next(hrl.watch(hrl.envs.riverswim(4, 6), make(), 1)).agent
    steps_left = np.broadcast_to(np.arange(6, 0, -1)[:, None, None], (6, 4, 2))
    untried = agent.visits() == 0
    np.testing.assert_array_equal(agent.q_values()[untried], steps_left[untried])
    assert (agent.q_values() < steps_left).any()


def test_the_reward_gap_ignores_rounding_errors():
    exact, summed = machine(0), machine(0, summed=True)
    assert (exact.rewards != summed.rewards).any()
    assert Task.of(exact, 1).reward_gap == Task.of(summed, 1).reward_gap == 1


@pytest.mark.parametrize("offset", [0, 1000])
def test_the_reward_gap_ignores_the_rounding_of_large_rewards(offset):
    P = machine(0).dense()
    rewards = offset + (np.arange(9) < 8)[:, None, None]
    mdp = hrl.MDP.from_arrays(P, (P * rewards).sum(axis=-1), 20)
    assert Task.of(mdp, 1).reward_gap == pytest.approx(1)


@pytest.mark.parametrize("beta", [0.0069, 0.007, 0.0071, 0.04, 0.05, 0.3])
def test_under_the_default_lam_an_untried_action_is_clear_of_the_cap(beta):
    mdp = hrl.envs.riverswim(4, horizon=50)
    agent = next(hrl.watch(mdp, LSVIUCB(beta), 1)).agent
    assert agent.bonuses()[agent.visits() == 0].min() > mdp.horizon + 0.5
