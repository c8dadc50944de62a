"""Each baseline against a slow transcription that keeps the whole history."""

import numpy as np
import pytest
from scipy import stats

import hrlcore as hrl
from hrlcore.agents import LSVIPHE, LSVIUCB, PSHRL, PSRL, UCHRL, UCRLVTR, UCMatrixRL
from tests.examples import random_mdp, ring

S, A, H, BETA, LAM = 4, 2, 3, 0.3, 0.2
MDP = random_mdp(2, S, A, H)
ONE_HOT = np.eye(S * A).reshape(S, A, -1)
DENSE = np.random.default_rng(0).random((S, A, 3))
both_ways = pytest.mark.parametrize("pool_steps", [False, True])
both_features = pytest.mark.parametrize("features", [None, DENSE], ids=["one-hot", "dense"])


def histories(agent, episodes=25, mdp=MDP):
    """After each episode: the agent, and for each step the transitions it may use."""
    history = []
    for episode in hrl.watch(mdp, agent, episodes):
        history += zip(
            range(mdp.horizon), episode.states, episode.actions, episode.states[1:], strict=False
        )
        yield (
            episode.agent,
            [
                [sample[1:] for sample in history if agent.pool_steps or sample[0] == h]
                for h in range(mdp.horizon)
            ],
        )


def widths(phi, inverse):
    return np.sqrt(np.einsum("sai,ij,saj->sa", phi, inverse, phi).clip(0))


def inverse_gram(phi, samples):
    gram = sum(np.outer(phi[s, a], phi[s, a]) for s, a, _ in samples)
    return np.linalg.inv(LAM * np.eye(phi.shape[-1]) + gram)


@both_ways
@both_features
def test_lsvi_ucb(features, pool_steps):
    phi = ONE_HOT if features is None else features
    for agent, data in histories(LSVIUCB(BETA, lam=LAM, features=features, pool_steps=pool_steps)):
        Q = np.zeros((H + 1, S, A))
        for h in reversed(range(H)):
            inverse = inverse_gram(phi, data[h])
            w = inverse @ sum(phi[s, a] * Q[h + 1, after].max() for s, a, after in data[h])
            Q[h] = np.minimum(MDP.rewards[h] + phi @ w + BETA * widths(phi, inverse), H)
        np.testing.assert_allclose(agent.q_values(), Q[:H], rtol=0, atol=1e-9)


@both_ways
@both_features
@pytest.mark.parametrize("next_features", [None, np.random.default_rng(1).normal(size=(S, 2))])
def test_uc_matrix_rl(next_features, features, pool_steps):
    phi = ONE_HOT if features is None else features
    psi = np.eye(S) if next_features is None else next_features
    fast = UCMatrixRL(
        BETA, lam=LAM, features=features, next_features=next_features, pool_steps=pool_steps
    )
    for agent, data in histories(fast):
        Q = np.zeros((H + 1, S, A))
        for h in reversed(range(H)):
            inverse = inverse_gram(phi, data[h])
            total = sum(np.outer(phi[s, a], psi[after]) for s, a, after in data[h])
            M = inverse @ total @ np.linalg.inv(psi.T @ psi)
            expected = phi @ M @ psi.T @ Q[h + 1].max(axis=1)
            Q[h] = np.clip(MDP.rewards[h] + expected + BETA * widths(phi, inverse), 0, H)
        np.testing.assert_allclose(agent.q_values(), Q[:H], rtol=0, atol=1e-9)


@both_ways
@pytest.mark.parametrize("basis", ["neighbours", "sum to one", "full", "kernels"])
def test_ucrl_vtr(basis, pool_steps):
    near, normalised = basis in ("neighbours", "sum to one"), basis == "sum to one"
    mdp = ring(0, H)[0] if near else MDP
    n = mdp.n_states
    if basis == "kernels":
        kernels = np.stack([random_mdp(seed, S, A, H).dense() for seed in range(3)])
    else:
        kernels = np.eye(n * A * n).reshape(-1, n, A, n)
        if near:
            kernels = kernels[np.repeat(mdp.successors.toarray()[:, None], A, axis=1).ravel()]
    features = kernels if basis == "kernels" else None
    fast = UCRLVTR(
        BETA,
        lam=LAM,
        features=features,
        neighbours=near,
        sum_to_one=normalised,
        pool_steps=pool_steps,
    )
    samples, sums = [], kernels.sum(axis=-1).reshape(len(kernels), -1).T

    def solve():
        Q = np.zeros((H + 1, n, A))
        for h in reversed(range(H)):
            own = [(x, y) for step, x, y in samples if pool_steps or step == h]
            inverse = np.linalg.inv(
                LAM * np.eye(len(kernels)) + sum(np.outer(x, x) for x, _ in own)
            )
            theta = inverse @ sum((x * y for x, y in own), np.zeros(len(kernels)))
            if normalised:  # least squares under the constraints sums @ theta = 1
                pull = inverse @ sums.T @ np.linalg.inv(sums @ inverse @ sums.T)
                theta, inverse = theta + pull @ (1 - sums @ theta), inverse - pull @ sums @ inverse
            x = np.moveaxis(kernels @ Q[h + 1].max(axis=1), 0, -1)
            Q[h] = np.clip(mdp.rewards[h] + x @ theta + BETA * widths(x, inverse), 0, H)
        return Q

    Q = solve()
    for episode in hrl.watch(mdp, fast, 20):
        for h, (s, a) in enumerate(zip(episode.states, episode.actions, strict=False)):
            V = Q[h + 1].max(axis=1)
            samples.append((h, kernels[:, s, a] @ V, V[episode.states[h + 1]]))
        Q = solve()
        # The square root of the constrained form's zero variances has only half the digits.
        tolerance = 1e-6 if normalised else 1e-9
        np.testing.assert_allclose(episode.agent.q_values(), Q[:H], rtol=0, atol=tolerance)


def assert_same_distribution(draw_fast, draw_slow, n=1500):
    """Two-sample Kolmogorov-Smirnov tests on every entry of a random Q table."""
    fast, slow = (
        np.round([draw().ravel() for _ in range(n)], 9) for draw in (draw_fast, draw_slow)
    )
    assert (slow.std(axis=0) > 0.01).mean() > 0.5
    assert stats.ks_2samp(fast, slow, method="asymp").pvalue.min() > 1e-4


def redrawn(agent):
    agent.policy()
    return agent.q_values()


@both_ways
@both_features
def test_lsvi_phe_is_distributed_as_perturbing_every_target(features, pool_steps):
    phi, rng, M = ONE_HOT if features is None else features, np.random.default_rng(0), 3
    fast = LSVIPHE(BETA, M, lam=LAM, features=features, pool_steps=pool_steps)
    *_, (agent, data) = histories(fast)
    inverses = [inverse_gram(phi, samples) for samples in data]

    def slow():
        Q = np.zeros((H + 1, S, A))
        for h in reversed(range(H)):
            s, a, after = np.array(data[h]).T
            targets = Q[h + 1, after].max(axis=1)[:, None] + BETA * rng.normal(size=(len(s), M))
            centre = BETA * rng.normal(size=(phi.shape[-1], M))
            w = inverses[h] @ (phi[s, a].T @ targets + np.sqrt(LAM) * centre)
            Q[h] = np.clip(MDP.rewards[h] + (phi @ w).max(axis=-1), 0, H - h)
        return Q[:H]

    assert_same_distribution(lambda: redrawn(agent), slow)


@both_ways
@pytest.mark.parametrize("shared", [False, True])
def test_posterior_sampling_is_distributed_as_one_dirichlet_draw_per_class(shared, pool_steps):
    mdp, aggregation = hrl.envs.block_riverswim(blocks=2, horizon=5, block=[(0.2, 0.3, 0.5)])
    kind, rng = [0, 1, 1, 2] if shared else [0, 1, 2, 3], np.random.default_rng(0)
    settings = {"prior": 0.5, "data_weight": 2, "pool_steps": pool_steps}
    fast = PSHRL(aggregation, **settings) if shared else PSRL(**settings)
    *_, (agent, data) = histories(fast, 8, mdp)
    alpha = np.full((5, 4, 2, 3), 0.5)  # the last axis: back, stay, advance
    alpha[:, kind[0], :, 0] = alpha[:, kind[3], :, 2] = 0
    for h in range(5):
        for s, a, after in data[h]:
            alpha[h, kind[s], a, after - s + 1] += 2
    if shared:  # a lone state that cannot stay has no such label; these all can
        assert mdp.successors.diagonal().all()

    def slow():
        gamma, Q = rng.gamma(alpha), np.zeros((6, 4, 2))
        rows = gamma / gamma.sum(axis=-1, keepdims=True)
        for h in reversed(range(5)):
            V = np.pad(Q[h + 1].max(axis=1), 1)
            for s in range(4):
                Q[h, s] = mdp.rewards[0, s] + rows[0 if pool_steps else h, kind[s]] @ V[s : s + 3]
        return Q[:5]

    assert_same_distribution(lambda: redrawn(agent), slow)


def test_a_tiny_prior_still_gives_distributions():
    model = next(hrl.watch(MDP, PSRL(prior=1e-9), 1)).agent.model()
    np.testing.assert_allclose(model.sum(axis=-1), 1)


@both_ways
def test_one_hot_features_make_three_algorithms_one(pool_steps):
    mdp, aggregation = hrl.envs.block_riverswim(2)
    settings = {"beta": 0.2, "lam": 1e-6, "pool_steps": pool_steps}
    first, second = (hrl.run(mdp, Agent(**settings), 300) for Agent in (LSVIUCB, UCMatrixRL))
    np.testing.assert_array_equal(first.regret, second.regret)
    # UC-HRL adds up successors in the order of its labels, which can round differently.
    runs = [
        hrl.watch(mdp, a, 30)
        for a in (LSVIUCB(**settings), UCHRL(aggregation.unshared(), **settings))
    ]
    for flat, unshared in zip(*runs, strict=True):
        np.testing.assert_allclose(flat.agent.q_values(), unshared.agent.q_values(), atol=1e-12)


@both_ways
@pytest.mark.parametrize("make", [LSVIUCB, LSVIPHE, UCMatrixRL, UCRLVTR, PSRL, PSHRL])
def test_defaults_learn_riverswim(make, pool_steps):
    mdp = hrl.envs.riverswim(6)
    maps = [hrl.Aggregation.from_partition(mdp, range(6))] if make is PSHRL else []
    result = hrl.run(mdp, make(*maps, pool_steps=pool_steps), 1500, range(16))
    assert result.regret[:, -100:].mean() < 0.05 * hrl.optimal_value(mdp)


def test_regret_published_by_ayoub_et_al():
    river = {"current": (0.1, 0.6, 0.3), "first": 0.7, "last": 0.9, "small_reward": 0.05}
    assert hrl.optimal_value(hrl.envs.riverswim(3, **river)) == pytest.approx(
        5.7245640812, abs=1e-9
    )
    mdp = hrl.envs.riverswim(5, **river)
    for agent, plotted in [
        (UCRLVTR("published", neighbours=False, sum_to_one=False, pool_steps=True), 1.0e5),
        (UCMatrixRL("published", pool_steps=True), 2.6e5),
    ]:
        assert hrl.run(mdp, agent, 50_000).total_regret[0] == pytest.approx(plotted, rel=0.1)
