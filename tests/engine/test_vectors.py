"""Arithmetic on a group of runs gives each run what NumPy gives it."""

import numba
import numpy as np
import pytest

from hrlcore._engine.vectors import anywhere, group, hidden, lanes_for, read_each, repeat, zeros

EXPRESSIONS = [
    lambda x, y: x + y,
    lambda x, y: 2 - x,
    lambda x, y: -x * y,
    lambda x, y: x / y,
    lambda x, y: x**2,
    lambda x, y: np.sqrt(abs(x)),
    lambda x, y: np.exp(x) + np.log(abs(y)),
    lambda x, y: np.minimum(x, y),
    lambda x, y: np.maximum(x, 0),
    lambda x, y: np.where(x > y, x, 7),
    lambda x, y: (x == y) + 2.0 * (x < y) + 4.0 * (x != y) + 8.0 * (x >= y) + 16.0 * (x <= y),
]


def evaluated(expression):
    inner = numba.njit(expression)

    @numba.njit
    def loop(data, out, lanes):
        for first in range(0, out.shape[1], len(lanes)):
            runs = group(first, out.shape[1], lanes)
            out[0, runs] = inner(data[0, runs], data[1, runs])

    return loop


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_each_operation_acts_on_each_run(expression):
    data, out = np.random.default_rng(0).normal(size=(2, 13)), np.zeros((1, 13))
    data[1, :3] = data[0, :3]
    evaluated(expression)(data, out, lanes_for(13))
    np.testing.assert_allclose(out[0], expression(*data), rtol=1e-14)


@pytest.mark.parametrize("n_runs", [1, 3, 5, 11, 17, 70])
def test_groups_cover_every_run_and_touch_no_other_row(n_runs):
    data, out = np.random.default_rng(0).normal(size=(2, n_runs)), np.full((2, n_runs), 9.0)
    evaluated(lambda x, y: min(x, y) * max(x, y))(data, out, lanes_for(n_runs, episodes=10**6))
    np.testing.assert_array_equal(out, [data[0] * data[1], np.full(n_runs, 9)])


@numba.njit
def mixed(tables, flags, out, lanes):
    runs = group(0, len(lanes), lanes)
    by_run, by_step, by_place, other = read_each(tables, 1, 2, runs)
    total = 0
    total += by_run + by_step + by_place + repeat(other, runs)
    out[0, runs] = total
    flags[1, runs] = flags[0, runs] == 0
    return anywhere(by_run), anywhere(by_run * 0), anywhere(1 / by_run == np.inf), hidden(5)


def test_tables_bytes_and_padding():
    rng, flags, out = np.random.default_rng(0), np.zeros((2, 10), np.uint8), np.zeros((1, 10))
    tables = rng.random(10), rng.random((1, 10)), rng.random((3, 4, 10)), 5.0
    flags[0, 3] = 2
    # Ten runs are padded to sixteen with zeros, whose inverses must not be seen.
    assert mixed(tables, flags, out, lanes_for(10)) == (True, False, False, 5)
    np.testing.assert_allclose(out[0], tables[0] + tables[1][0] + tables[2][1, 2] + 5)
    assert flags[1].tolist() == [1, 1, 1, 0, 1, 1, 1, 1, 1, 1]


def test_zeros_start_on_a_cache_line():
    arrays = [zeros((3, n)) for n in range(1, 9)]
    assert all(a.ctypes.data % 64 == 0 and a.flags.c_contiguous and not a.any() for a in arrays)
