import copy
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pytest

import hrlcore as hrl
from hrlcore._engine.vectors import LONG_RUN, lanes_for
from hrlcore.agents import LSVIPHE, LSVIUCB, PSHRL, PSRL, UCHRL, UCRLVTR, UCMatrixRL
from tests.agents.lockstep import assert_same_values
from tests.examples import random_mdp

MDP, AGGREGATION = hrl.envs.block_riverswim(2)
FEATURES = np.random.default_rng(0).random((8, 2, 3))
AGENTS = {
    "UC-HRL": UCHRL(AGGREGATION),
    "pooled": UCHRL(AGGREGATION, pool_steps=True),
    "features": LSVIUCB(features=FEATURES),
    "LSVI-PHE": LSVIPHE(),
    "PHE features": LSVIPHE(features=FEATURES),
    "UC-MatrixRL": UCMatrixRL(),
    "UCRL-VTR": UCRLVTR(),
    "PSHRL": PSHRL(AGGREGATION),
}


def assert_same(first, second):
    assert list(first) == list(second)
    for name in first:
        np.testing.assert_array_equal(first[name].regret, second[name].regret)
        np.testing.assert_array_equal(first[name].returns, second[name].returns)


@pytest.mark.parametrize("name", AGENTS)
def test_a_run_depends_on_its_seed_alone(name):
    alone = hrl.run(MDP, AGENTS[name], 140, [7])
    for seeds in ([9, 8, 7, 6, 5], range(3, 14), range(21), range(70)):
        batch = hrl.run(MDP, AGENTS[name], 150, seeds)
        np.testing.assert_array_equal(batch.regret[list(seeds).index(7), :140], alone.regret[0])
        np.testing.assert_array_equal(batch.returns[list(seeds).index(7), :140], alone.returns[0])
    assert len(np.unique(batch.total_regret)) > 30


def test_settings_that_share_a_batch_do_not_mix():
    agents = {
        str(i): LSVIUCB(beta, lam=lam)
        for i, (beta, lam) in enumerate([(0.1, 1e-6), (1, 0.01), (None, None), (2, None)])
    }
    agents |= {
        "a": PSRL(prior=0.3),
        "b": PSRL(data_weight=4),
        "c": UCRLVTR(1, lam=3),
        "d": UCRLVTR(2, lam=5),
    }
    together = hrl.compare(MDP, agents, 100, range(3), cache=False)
    assert_same(together, {name: hrl.run(MDP, a, 100, range(3)) for name, a in agents.items()})


def test_regret_is_exact_and_watch_shows_the_same_run():
    mdp, starts = random_mdp(0), np.arange(30) % 4
    result, best = hrl.run(mdp, LSVIUCB(), 30, [5], starts=starts), hrl.optimal_values(mdp)[0]
    for k, episode in enumerate(hrl.watch(mdp, LSVIUCB(), 30, 5, starts=starts)):
        assert episode.states[0] == starts[k]
        gap = best - hrl.policy_values(mdp, episode.policy)[0]
        assert result.regret[0, k] == episode.regret == pytest.approx(gap[starts[k]])
        paid = mdp.rewards[range(3), episode.states[:-1], episode.actions].sum()
        assert result.returns[0, k] == episode.total_reward == pytest.approx(paid)
    assert result.regret.max() > 0.1


def test_each_watched_episode_keeps_its_own_policy():
    at_once = [episode.policy for episode in hrl.watch(MDP, LSVIUCB(), 20)]
    later = [episode.policy for episode in list(hrl.watch(MDP, LSVIUCB(), 20))]
    np.testing.assert_array_equal(at_once, later)
    assert (at_once[0] != at_once[-1]).any()


def test_a_watched_agent_can_be_copied_and_still_plan():
    agent = list(hrl.watch(random_mdp(0, A=3), LSVIUCB(0.3), 5))[-1].agent
    for other in copy.deepcopy(agent), pickle.loads(pickle.dumps(agent)):
        np.testing.assert_array_equal(other.policy(), agent.policy())


def test_long_rows_skip_only_what_no_run_has_seen_at_that_step():
    mdp = random_mdp(0, S=12, A=3, density=1)
    assert_same_values(mdp, LSVIUCB(0.1, lam=0.01), hrl.reference.LSVIUCB(0.1, lam=0.01), 60)
    agent = next(hrl.watch(mdp, LSVIUCB(0.1), 1)).agent
    listed = agent.lookup.end_entries - agent.lookup.first_entries
    assert listed.sum(axis=1).tolist() == [1, 1, 1]
    alone, together = (hrl.run(mdp, LSVIUCB(0.1), 100, seeds) for seeds in ([3], range(4)))
    np.testing.assert_array_equal(alone.regret[0], together.regret[3])


class Fixed:
    def __init__(self, probabilities):
        self.probabilities = probabilities

    def reset(self, task, rng):
        pass

    def policy(self):
        return self.probabilities

    def update(self, states, actions):
        pass


def test_rollouts_follow_the_start_the_policy_and_each_steps_kernel():
    mdp, policy = random_mdp(1), np.random.default_rng(0).dirichlet([1, 1], size=(3, 4))
    counts, n = np.zeros((3, 4, 2, 4)), 10_000
    for episode in hrl.watch(mdp, Fixed(policy), n):
        counts[range(3), episode.states[:-1], episode.actions, episode.states[1:]] += 1
    where = mdp.start
    for h in range(3):
        expected = n * where[:, None, None] * policy[h, :, :, None] * mdp.dense(h)
        assert (abs(counts[h] - expected) <= 4 * np.sqrt(expected) + (expected > 0)).all()
        where = expected.sum(axis=(0, 1)) / n


def test_any_number_of_workers_gives_the_same_numbers():
    from dask.distributed import Client

    def sweep(**options):
        agents = {name: AGENTS[name] for name in ("UC-HRL", "PSHRL")}
        return hrl.compare(MDP, agents, 50, range(8), cache=False, **options)

    assert_same(sweep(n_jobs=1), sweep(n_jobs=3))
    cluster = Client(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1")
    with cluster, joblib.parallel_config(backend="dask"):
        assert_same(sweep(n_jobs=1), sweep())
        assert sum(cluster.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0


@pytest.mark.parametrize("backend", ["sequential", "threading", "multiprocessing"])
def test_every_back_end_of_joblib_works(backend):
    agents = {"ours": AGENTS["UC-HRL"], "own": hrl.reference.LSVIUCB()}
    with joblib.parallel_config(backend=backend):
        spread = hrl.compare(MDP, agents, 5, range(2), cache=False, n_jobs=2)
    assert_same(spread, hrl.compare(MDP, agents, 5, range(2), cache=False))


def test_the_callers_agent_is_left_alone():
    agent = UCMatrixRL("published")
    before = dict(vars(agent))
    hrl.run(MDP, agent, 2)
    list(hrl.watch(MDP, agent, 2))
    assert vars(agent) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"episodes": 0}, "episodes must be at least 1"),
        ({"episodes": 2.5}, "whole number"),
        ({"episodes": 10**12}, r"GB of memory, over the limit of 4 GB"),
        ({"seeds": 10}, r"range\(10\)"),
        ({"seeds": []}, "between one and a million"),
        ({"seeds": range(10**15)}, "between one and a million"),
        ({"seeds": [1, 1]}, "repeats a seed"),
        ({"seeds": [10**400]}, "a seed"),
        ({"known_rewards": "no"}, "True or False"),
        ({"seeds": [-1]}, "at least 0"),
        ({"starts": [0, 8]}, r"starts\[1\] is 8"),
        ({"starts": [0]}, "each of the 2 episodes"),
        ({"mdp": (MDP, AGGREGATION)}, "unpack the pair"),
        ({"agent": PSRL}, "not its class"),
        ({"mdp": hrl.envs.riverswim(100_000)}, "one run of this agent needs about"),
    ],
)
def test_bad_jobs(arguments, message):
    with pytest.raises(ValueError, match=message):
        hrl.run(**{"mdp": MDP, "agent": PSRL(), "episodes": 2} | arguments)


def test_importing_loads_no_optional_library():
    code = "import sys, hrlcore; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numba" in loaded
    assert not {"matplotlib", "plotly", "IPython", "gymnasium", "pandas", "flint"} & set(loaded)


def test_long_runs_go_in_wider_groups_and_get_the_same_numbers():
    mdp, maps = hrl.envs.block_riverswim(1, horizon=8)
    assert len(lanes_for(40, LONG_RUN)) > len(lanes_for(40, LONG_RUN - 1))
    long, short = (hrl.run(mdp, UCHRL(maps, 0.3), k, range(40)) for k in (LONG_RUN, LONG_RUN - 1))
    np.testing.assert_array_equal(long.regret[:, :-1], short.regret)
