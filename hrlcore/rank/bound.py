"""Theorem 1 for one MDP, with the rows that prove it (Appendix B)."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hrlcore._support.checks import Array, frozen
from hrlcore.mdp import MDP
from hrlcore.rank.approximate import ApproximateBound, approximate_bound
from hrlcore.rank.elimination import WORK_LIMIT, matrix_rank


class Certificate(NamedTuple):
    """Rows s·A + a of a kernel P, each with a column that it reaches and no earlier row does.

    So `P[rows][:, columns]` is lower triangular with a positive diagonal, which proves that the
    rows are linearly independent.
    """

    rows: Array
    columns: Array


@dataclass(frozen=True, eq=False)
class DimensionBound:
    """Theorem 1 for one MDP: d ≥ rank ≥ len(certificate.rows) ≥ bound = ⌈entered / U_at_step⌉.

    `U` is the most states that one action can lead to, at any step (Definition 2). `step` is the
    step whose kernel gives the best bound: that kernel enters `entered` states, and one of its
    rows reaches at most `U_at_step`.
    """

    bound: int
    U: int
    entered: int
    step: int = field(repr=False)
    U_at_step: int = field(repr=False)
    mdp: MDP = field(repr=False)

    @cached_property
    def certificate(self) -> Certificate:
        """At least `bound` independent rows of `mdp.kernel(step)`."""
        return independent_rows(self.mdp.kernel(self.step))

    def approximate(self, error: float = 1.0) -> ApproximateBound:
        """A bound on d, with its certificate, for features that need not be exact.

        It holds for every linear model whose rows are all less than `error` from the true ones in
        L1 distance. `error` is above 0 and at most 1.
        """
        return approximate_bound(self.mdp, error)

    @property
    def rank(self) -> int:
        """The largest rank of any step's kernel. Raises ValueError if that would take too long.

        That many features suffice if the kernel does not vary; if it does, one φ may need more.
        """
        return self._rank[0]

    @property
    def rank_is_exact(self) -> bool:
        """False if `rank` counts singular values, as the probabilities are not simple fractions."""
        return self._rank[1]

    @cached_property
    def _rank(self) -> tuple[int, bool]:
        steps = len(self.mdp.probabilities)
        # Rounding can hide a singular value, but not a row of the certificate.
        rank = len(self.certificate.rows)
        exact = True
        for step in range(steps):
            if rank == self.mdp.n_states:
                break
            found, is_exact = matrix_rank(self.mdp.kernel(step), WORK_LIMIT / steps)
            rank = max(rank, found)
            # No other step can beat a full rank, so then only this one needs to be exact.
            exact = is_exact and (exact or found == self.mdp.n_states)
        return rank, exact


def dimension_bound(mdp: MDP) -> DimensionBound:
    """A lower bound on the dimension d of any features with P_h(s'|s,a) = φ(s,a)ᵀμ_h(s').

    Theorem 1 gives ⌊S/U⌋ if every state can be entered. Counting only the states that are
    entered, one step at a time, makes it true of every MDP, and the ratio may be rounded up.
    """
    if not isinstance(mdp, MDP):
        raise ValueError(f"dimension_bound takes an MDP, not a {type(mdp).__name__}")
    # Unavailable actions have empty rows, for which reduceat would not give 0.
    starts = mdp.offsets[:-1][np.diff(mdp.offsets) > 0]
    entered = []
    U = []
    for probabilities in mdp.probabilities:
        possible = probabilities > 0
        entered.append(int(np.count_nonzero(np.bincount(mdp.targets[possible]))))
        U.append(int(np.add.reduceat(possible, starts, dtype=np.uint32).max()))
    bounds = [-(-states // width) for states, width in zip(entered, U, strict=True)]
    step = int(np.argmax(bounds))
    return DimensionBound(bounds[step], max(U), entered[step], step, U[step], mdp)


def independent_rows(kernel: sparse.csr_array) -> Certificate:
    """The proof of Theorem 1: go down the rows, and keep each that reaches a new column."""
    by_column = sparse.csc_array(kernel > 0)
    entered = np.flatnonzero(np.diff(by_column.indptr))
    first_to_enter = by_column.indices[by_column.indptr[entered]]
    rows, witness = np.unique(first_to_enter, return_index=True)
    return Certificate(frozen(rows, np.int64), frozen(entered[witness]))
