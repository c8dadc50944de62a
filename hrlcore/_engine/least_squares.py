"""One more sample for a ridge regression.

Both updates work on a square root R of the inverse Gram matrix, RRᵀ = Λ⁻¹. That keeps Λ⁻¹ positive
definite, and halves the digits that a tiny λ costs.
"""

import numpy as np

from hrlcore._engine.compiling import allocation_free
from hrlcore._support.checks import Array


@allocation_free
def rank_one_update(whitened: Array, sample: Array, gains: Array) -> None:
    """Add φφᵀ to Λ by Potter's update, given `whitened` = ΦR and `sample` = Rᵀφ.

    Updates `whitened`, and fills `gains` with ΦΛ⁻¹φ for the new Λ.
    """
    growth = 1.0
    for x in sample:
        growth += x * x
    shrink = 1 / (growth + np.sqrt(growth))
    for i in range(len(whitened)):
        overlap = 0.0
        for j in range(len(sample)):
            overlap += whitened[i, j] * sample[j]
        for j in range(len(sample)):
            whitened[i, j] -= shrink * overlap * sample[j]
        gains[i] = overlap / growth


@allocation_free
def triangular_update(root: Array, x: Array, gains: Array) -> float:
    """Add xxᵀ to Λ by Carlson's update, which keeps R upper triangular and so half the size.

    `root` holds R's triangle column by column. Updates it, fills `gains` with Λ⁻¹x for the new Λ,
    and returns the factor by which det Λ grew.
    """
    growth = 1.0
    for j in range(len(x)):
        column = root[j * (j + 1) // 2 :]
        overlap = 0.0
        for i in range(j + 1):
            overlap += column[i] * x[i]
        before = growth
        growth += overlap * overlap
        shrink = np.sqrt(before / growth)
        turn = shrink * overlap / before
        gains[j] = 0
        for i in range(j + 1):
            entry = column[i]
            column[i] = shrink * entry - turn * gains[i]
            gains[i] += overlap * entry
    for j in range(len(x)):
        gains[j] /= growth
    return growth
