import numpy as np
import pytest

from hrlcore._engine.least_squares import triangular_update


@pytest.mark.parametrize(("d", "lam"), [(1, 1.0), (5, 0.3), (14, 1e-12)])
def test_the_triangle_stays_a_root_of_the_inverse_gram_matrix(d, lam):
    samples = 1 + np.random.default_rng(d).random((2000, d)) / 10  # all but parallel, as values are
    triangle = np.tril_indices(d)
    root = np.eye(d)[triangle] / np.sqrt(lam)
    gains = np.empty(d)
    log_det = sum(np.log(triangular_update(root, x, gains)) for x in samples)

    gram = lam * np.eye(d) + samples.T @ samples
    transposed = np.zeros((d, d))
    transposed[triangle] = root
    np.testing.assert_allclose(transposed.T @ transposed @ gram, np.eye(d), atol=1e-8)
    np.testing.assert_allclose(gains, np.linalg.solve(gram, samples[-1]), rtol=1e-6)
    assert log_det == pytest.approx(np.linalg.slogdet(gram / lam)[1])
