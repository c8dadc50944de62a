import copy

import numpy as np
import pytest
from scipy import stats

from hrlcore._engine.dirichlet import PIECE, Dirichlet, _exp, _next_bits
from hrlcore._engine.sampling import LEVELS, best_of


def posterior(priors, seeds=None):
    rngs = [np.random.default_rng(seed) for seed in seeds or range(len(priors))]
    return Dirichlet(rngs, np.array(priors, float), np.ones(len(priors)))


def drawn(posterior, counts, steps):
    """So many draws for one row with these counts, (steps, outcomes, runs)."""
    table = np.zeros((steps, len(counts), len(posterior.prior) // PIECE))
    table[:] = np.array(counts)[:, None]
    out = np.empty_like(table)
    posterior.draw(np.array([0, len(counts)], np.uint32), table, out)
    return out


def test_the_streams_are_splitmix64():
    streams = np.array([1234567], np.uint64)
    published = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert [_next_bits(streams, 0) for _ in published] == published


@pytest.mark.parametrize("shape", [0.03, 0.3, 0.999, 1, 1.5, 4, 300, 1e9])
def test_gamma_draws_have_scipys_distribution(shape):
    gammas = np.empty(400_000)
    posterior([shape]).gammas(np.zeros_like(gammas), gammas)
    assert stats.kstest(gammas, stats.gamma(shape).cdf).pvalue > 0.001
    assert gammas.var() == pytest.approx(shape, rel=0.1 if shape < 1 else 0.02)
    ranks = stats.rankdata(gammas)
    for lag in 1, PIECE:  # the next stream, and the same stream's next draw
        assert abs(np.corrcoef(ranks[lag:], ranks[:-lag])[0, 1]) < 0.006


def test_each_run_draws_from_its_own_posterior():
    priors, counts = [0.2, 3], [0, 1, 5]
    rows = drawn(posterior(priors), counts, 50_000)
    for run, prior in enumerate(priors):
        marginal = stats.beta(prior, 2 * prior + sum(counts))
        assert stats.kstest(rows[:, 0, run], marginal.cdf).pvalue > 0.001


def test_a_vanishing_prior_puts_a_whole_row_on_any_one_outcome():
    rows = drawn(posterior([1e-300]), [0, 0, 0], 30_000)[..., 0]
    assert (np.sort(rows) == [0, 0, 1]).all()
    np.testing.assert_allclose(rows.mean(axis=0), 1 / 3, atol=0.01)


def test_a_runs_draws_depend_on_no_other_run_and_survive_a_copy():
    together = posterior([1e-3, 2, 0.5], seeds=[5, 6, 7])
    alone = [posterior([1e-3], seeds=[5]), posterior([2], seeds=[6])]
    for _ in range(2):
        apart = np.concatenate([drawn(one, [0, 0], 1000) for one in alone], axis=-1)
        np.testing.assert_array_equal(drawn(together, [0, 0], 1000)[..., :2], apart)
        together = copy.deepcopy(together)


def test_the_quick_exponential_keeps_its_bound():
    x = np.geomspace(1e-6, 700, 200)
    np.testing.assert_allclose(np.log([_exp(one) for one in x]), x, rtol=1e-5)
    assert _exp(0.0) == 1


@pytest.mark.parametrize("samples", [1, 8])
def test_the_table_holds_the_quantiles_of_the_largest_draw(samples):
    chances = stats.norm.cdf(best_of(samples).astype(float)) ** samples
    np.testing.assert_allclose(chances, (np.arange(LEVELS) + 0.5) / LEVELS, atol=1e-6)
