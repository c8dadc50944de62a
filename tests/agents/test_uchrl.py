import numpy as np
import pytest

import hrlcore as hrl
from hrlcore.agents import UCHRL
from tests.examples import random_mdp, ring


class Algorithm1:
    """The paper's pseudocode word for word: stored datasets, dense matrices, explicit inverses."""

    def __init__(self, mdp, partition, classes, maps, phi, beta, lam, pool_steps):
        self.mdp, self.partition, self.classes, self.maps = mdp, partition, classes, maps
        self.phi, self.beta, self.lam, self.pool_steps = phi, beta, lam, pool_steps
        self.names = sorted(
            {(n, x) for n, psi in zip(classes, maps, strict=True) for x in psi.values()}
        )
        self.data = []

    def bar(self, i, s):
        return self.names.index((self.classes[i], self.maps[i][s]))

    def observe(self, states, actions):
        for h, a in enumerate(actions):
            i = self.partition[states[h]]
            sample = self.phi[states[h], a], np.eye(len(self.names))[self.bar(i, states[h + 1])]
            self.data.append((self.classes[i], h, *sample))

    def solve(self):
        H, S, A = self.mdp.horizon, self.mdp.n_states, self.mdp.n_actions
        Q, bonus, d = np.zeros((H + 1, S, A)), np.zeros((H, S, A)), self.phi.shape[-1]
        own = np.array([self.bar(self.partition[s], s) for s in range(S)])
        for h in reversed(range(H)):
            for i, n in enumerate(self.classes):
                Lambda, total = self.lam * np.eye(d), np.zeros((d, len(self.names)))
                for m, step, phi, delta in self.data:
                    if m == n and (step == h or self.pool_steps):
                        Lambda, total = Lambda + np.outer(phi, phi), total + np.outer(phi, delta)
                inverse, V = np.linalg.inv(Lambda), np.zeros(len(self.names))
                for s in self.maps[i]:
                    V[self.bar(i, s)] = Q[h + 1, s].max()
                for s in np.flatnonzero(self.partition == i):
                    for a, phi in enumerate(self.phi[s]):
                        r = self.mdp.rewards[h, own == own[s], a].mean()
                        bonus[h, s, a] = self.beta * np.sqrt(phi @ inverse @ phi)
                        Q[h, s, a] = min(r + phi @ inverse @ total @ V + bonus[h, s, a], H)
        return Q[:H], bonus


@pytest.mark.parametrize("pool_steps", [False, True])
@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("shared", [True, False])
def test_matches_algorithm_1_word_for_word(shared, dense, pool_steps):
    mdp, aggregation, partition, classes, maps = ring(seed=1)
    if not shared:
        aggregation, classes = aggregation.unshared(), [0, 1, 2]
    n = aggregation.n_aggregated_states
    table = (
        np.random.default_rng(0).normal(size=(n, 2, 3))
        if dense
        else np.eye(2 * n).reshape(n, 2, -1)
    )
    settings = {"beta": 0.4, "lam": 0.05, "pool_steps": pool_steps}
    slow = Algorithm1(
        mdp, partition, classes, maps, table[aggregation.aggregated_state], **settings
    )
    fast = UCHRL(aggregation, features=table if dense else None, **settings)
    Q, below_the_cap = slow.solve()[0], 0
    for episode in hrl.watch(mdp, fast, 40, seed=3):
        played = Q[range(mdp.horizon), episode.states[:-1]]
        assert (played[range(mdp.horizon), episode.actions] >= played.max(axis=1) - 1e-9).all()
        slow.observe(episode.states, episode.actions)
        Q, bonus = slow.solve()
        np.testing.assert_allclose(episode.agent.q_values(), Q, rtol=0, atol=1e-9)
        np.testing.assert_allclose(episode.agent.bonuses(), bonus, rtol=0, atol=1e-9)
        below_the_cap += (mdp.horizon > Q).mean() / 40
    assert below_the_cap > 0.5


def test_first_update_by_hand():
    mdp = hrl.MDP.from_arrays([[[0, 1]], [[0, 1]]], [[0], [1]], horizon=3)
    agent = UCHRL(hrl.Aggregation.from_partition(mdp, [0, 0]), beta=0.1, lam=1, pool_steps=True)
    agent = next(hrl.watch(mdp, agent, 1)).agent
    assert agent.visits()[0, :, 0].tolist() == [1, 2]
    np.testing.assert_allclose(agent.model()[:, 0], [[0, 1 / 2], [0, 2 / 3]])
    last = 1 + 0.1 / 3**0.5
    np.testing.assert_allclose(agent.q_values()[1, :, 0], [last / 2 + 0.1 / 2**0.5, last * 5 / 3])


def test_one_blocks_data_is_used_in_blocks_never_entered():
    mdp, aggregation = hrl.envs.block_riverswim(blocks=8, horizon=6)
    *_, episode = hrl.watch(mdp, UCHRL(aggregation, pool_steps=True), 50)
    model = episode.agent.model()
    assert model[22, 1].sum() > 0.99
    np.testing.assert_array_equal(model[22, :, 21:24], model[1, :, 0:3])


def mirrored(mdp, aggregation):
    swapped = hrl.MDP.from_arrays(mdp.dense()[:, ::-1], mdp.rewards[0, :, ::-1], mdp.horizon)
    return swapped, hrl.Aggregation.from_partition(swapped, aggregation.partition)


@pytest.mark.parametrize("blocks", [2, 4, 8])
def test_defaults_learn_whichever_action_comes_first(blocks):
    river, results = hrl.envs.block_riverswim(blocks), []
    for mdp, aggregation in (river, mirrored(*river)):
        results.append(hrl.run(mdp, UCHRL(aggregation), 2000, range(16)))
        assert results[-1].returns[:, -100:].mean() > 0.95 * hrl.optimal_value(mdp)
        assert results[-1].regret[:, -100:].mean(axis=1).max() < 0.05 * hrl.optimal_value(mdp)
    gap = results[0].total_regret - results[1].total_regret
    assert abs(gap.mean()) < 3 * gap.std(ddof=1) / 4


def test_ties_are_uniform():
    mdp = hrl.MDP.from_arrays(np.ones((1, 3, 1)), np.zeros((1, 3)), horizon=3000)
    episode = next(hrl.watch(mdp, UCHRL(hrl.Aggregation.from_partition(mdp, [0])), 1))
    assert (episode.policy == 1 / 3).all()
    assert (abs(np.bincount(episode.actions) - 1000) < 100).all()


def test_theorem_2s_beta():
    mdp, aggregation = hrl.envs.block_riverswim(blocks=4, horizon=40)
    episode = next(hrl.watch(mdp, UCHRL(aggregation, beta="theory", lam=1), 10_000))
    assert episode.agent.bonuses().max() == pytest.approx(4411, abs=0.5)  # 6·40·ln(9.6e7)


def test_rank_one_updates_stay_accurate_for_100_000_episodes():
    mdp = random_mdp(0, S=3, H=2, density=1)
    phi = np.random.default_rng(1).random((3, 2, 4))
    agent = UCHRL(hrl.Aggregation.from_partition(mdp, [0, 0, 0]), features=phi, pool_steps=True)
    counts = np.zeros((3, 2, 3))
    for episode in hrl.watch(mdp, agent, 100_000):
        for h in range(2):
            counts[episode.states[h], episode.actions[h], episode.states[h + 1]] += 1
    fit, Phi = episode.agent, phi.reshape(6, 4)
    inverse = np.linalg.inv(1e-6 * np.eye(4) + Phi.T * counts.sum(axis=2).ravel() @ Phi)
    rows = Phi @ inverse @ Phi.T @ counts.reshape(6, 3)
    widths = np.sqrt(np.diag(Phi @ inverse @ Phi.T))
    np.testing.assert_allclose(fit.model().reshape(6, 3), rows, rtol=0, atol=1e-9)
    np.testing.assert_allclose(fit.bonuses()[0].ravel(), fit.regression.beta * widths, rtol=1e-9)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lam": 0}, "lam .* greater than 0"),
        ({"lam": -1}, "lam .* greater than 0"),
        ({"beta": -0.1}, "beta must be at least 0"),
        ({"beta": float("nan")}, "beta must be a finite number"),
        ({"beta": "0.3"}, "beta must be a number, None or 'theory'"),
        ({"pool_steps": "false"}, "pool_steps must be True or False"),
        ({"features": np.ones((5, 2))}, "features must have shape"),
        ({"features": np.ones((14, 2, 3))}, r"features must have shape \(5, 2, d\)"),
        ({"features": np.full((5, 2, 1), np.nan)}, "nan at state index 0, action index 0"),
    ],
)
def test_bad_settings(settings, message):
    mdp, aggregation = hrl.envs.block_riverswim()
    with pytest.raises(ValueError, match=message):
        hrl.run(mdp, UCHRL(aggregation, **settings), 1)


def test_an_aggregation_fits_its_own_dynamics_only():
    mdp, aggregation = hrl.envs.block_riverswim(4)
    for other in (hrl.envs.riverswim(8), mirrored(mdp, aggregation)[0]):
        with pytest.raises(ValueError, match="made for another MDP"):
            hrl.run(other, UCHRL(aggregation), 1)
    assert hrl.run(hrl.envs.riverswim(14, horizon=5), UCHRL(aggregation), 2).regret.shape == (1, 2)
