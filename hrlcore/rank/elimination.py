"""The rank of a sparse matrix of probabilities, exactly where that is possible.

Neither obvious method is right. Singular values miss rows: those of a chain with a drift shrink
exponentially with its length. Exact arithmetic on floats invents rows: 0.1 + 0.2 is not 0.3.
So we first remove the pivots that need no arithmetic, and read what is left as fractions.
"""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
lazy import flint

from hrlcore._engine.compiling import compiled
from hrlcore._support.checks import Array, require_memory

WORK_LIMIT = 2e10  # rows · columns · the smaller of the two: some seconds of elimination
ROW_WORK = 1e5  # the least that a row costs, in the same units
DENOMINATOR = 10**6  # the largest in a fraction that counts as simple


def matrix_rank(matrix: sparse.csr_array, limit: float = WORK_LIMIT) -> tuple[int, bool]:
    """The rank of a matrix that stores no zeros, and whether it is exact or numerical."""
    graph = _rows_and_columns(matrix)
    degree = np.diff(graph.indptr)
    rank = _peel(graph.indptr, graph.indices, degree)
    rows, columns = np.split(degree > 0, [matrix.shape[0]])
    if not rows.any():
        return rank, True
    _require_time(ROW_WORK * rows.sum(), limit, rows.sum(), columns.sum())
    ranks = [_block_rank(block) for block in _blocks(matrix[rows][:, columns], limit)]
    return rank + sum(size for size, _ in ranks), all(exact for _, exact in ranks)


def _require_time(work: float, limit: float, rows: int, columns: int) -> None:
    if work > limit:
        raise ValueError(
            f"the rank would take too long: {rows:,} rows by {columns:,} columns need "
            "elimination; the bound and its certificate work at any size"
        )


def _rows_and_columns(matrix: sparse.csr_array) -> sparse.csr_array:
    """A graph with a node for each row, then each column, and an edge for each entry."""
    by_column = matrix.astype(bool).tocsc()
    offsets = np.concatenate([matrix.indptr, matrix.nnz + by_column.indptr[1:]], dtype=np.int32)
    others = np.concatenate([matrix.shape[0] + matrix.indices, by_column.indices], dtype=np.int32)
    return sparse.csr_array((np.ones(len(others), bool), others, offsets), (len(offsets) - 1,) * 2)


@compiled
def _peel(offsets: Array, neighbours: Array, degree: Array) -> int:
    """Count the entries that are alone in a row or a column, crossing out both each time."""
    pivots = 0
    alone = list(np.flatnonzero(degree == 1))
    while alone:
        node = alone.pop()
        for partner in neighbours[offsets[node] : offsets[node + 1]]:
            if degree[node] == 1 and degree[partner] > 0:
                pivots += 1
                degree[node] = degree[partner] = 0
                for other in neighbours[offsets[partner] : offsets[partner + 1]]:
                    degree[other] -= 1
                    if degree[other] == 1:
                        alone.append(other)
    return pivots


def _blocks(matrix: sparse.csr_array, limit: float) -> list[sparse.csr_array]:
    """The parts that share no row or column, whose ranks add up."""
    _, labels = connected_components(_rows_and_columns(matrix), directed=False)
    of_row, of_column = np.split(labels, [matrix.shape[0]])
    heights, widths = np.bincount(of_row), np.bincount(of_column)
    areas = heights * widths.astype(float)
    _require_time((areas * np.minimum(heights, widths)).sum(), limit, *matrix.shape)
    require_memory(48 * areas.max(), "the rank")
    matrix = matrix[np.argsort(of_row, stable=True)][:, np.argsort(of_column, stable=True)]
    ends = zip(heights.cumsum(), heights, widths.cumsum(), widths, strict=True)
    return [matrix[i - height : i, j - width : j] for i, height, j, width in ends]


def _block_rank(block: sparse.csr_array) -> tuple[int, bool]:
    fractions = {}
    for value in np.unique(block.data).tolist():
        fraction = Fraction(value).limit_denominator(DENOMINATOR)
        if not fraction or abs(fraction - value) > 1e-15:
            return _numerical_rank(block.toarray())
        fractions[value] = fraction
    integers = flint.fmpz_mat(*block.shape)
    for i, (first, end) in enumerate(pairwise(block.indptr)):
        row = [fractions[value] for value in block.data[first:end].tolist()]
        scale = math.lcm(*(entry.denominator for entry in row))
        for j, entry in zip(block.indices[first:end].tolist(), row, strict=True):
            integers[i, j] = entry.numerator * (scale // entry.denominator)
    # FLINT confirms a rank by solving for the other columns, so they should be the fewer.
    return (integers.transpose() if block.shape[0] < block.shape[1] else integers).rank(), True


def _numerical_rank(block: Array) -> tuple[int, bool]:
    """By singular values; exact after all if the block is too far from singular for doubt."""
    sizes = np.linalg.svd(block, compute_uv=False)
    rank = np.count_nonzero(sizes > sizes[0] * max(block.shape) * np.finfo(float).eps)
    return int(rank), bool(sizes[-1] > 1e-6 * sizes[0])
