"""Value-targeted regression for a linear mixture P = Σ θ_j P_j, as UCRL-VTR learns it."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from hrlcore._engine.compiling import compiled
from hrlcore._engine.least_squares import triangular_update
from hrlcore._engine.planning import Lookup, step_in
from hrlcore._engine.row import Row
from hrlcore._engine.vectors import Vector, zeros
from hrlcore._learning.task import Episodes, Task
from hrlcore._support.checks import Array, frozen
from hrlcore._support.rows import offsets_of, spans


class Mixture(NamedTuple):
    """The basis kernels P_j, and the regression of θ on x = (P_j V)(s, a).

    General kernels share one θ and one Gram matrix G. The tabular G is block diagonal, so each
    state and action has a block of its own. G⁻¹ is kept as RRᵀ, with R upper triangular.
    """

    sizes: Array  # (S, A): the dimension d of its block
    first_kernel: Array  # (S, A): where its d rows start among the kernels' rows
    first_theta: Array  # (S, A): where its block starts in `theta`
    first_root: Array  # (S, A): and in `roots`, column by column, as planning reads it
    offsets: Array  # the kernels' rows, as in a sparse matrix
    targets: Array
    weights: Array
    theta: Array  # (steps, all blocks, runs)
    roots: Array  # (steps, all blocks' triangles, runs)
    log_det: Array  # (steps, runs), of G / λ
    x: Array  # (largest d, runs): room for one regressor


def prior(
    task: Task, kernels: Array | None, neighbours: bool, sum_to_one: bool, steps: int, lam: Array
) -> Mixture:
    """θ = 0 and R = I/√λ, for kernels (d, S, A, S) or, if there are none, the tabular basis.

    With `sum_to_one`, a tabular θ starts uniform, and R's columns sum to 0 so that θ's stays 1.
    """
    S, A = task.n_states, task.n_actions
    if kernels is None:
        possible = task.successors if neighbours else sparse.csr_array(np.ones((S, S)))
        rows = possible[np.repeat(np.arange(S), A)]
        sizes = blocks = np.diff(rows.indptr).astype(np.int64)
        basis = sparse.eye_array(S, format="csr")[rows.indices]
    elif kernels.shape[1:] == (S, A, S):
        sizes = np.full(S * A, len(kernels))
        blocks = np.array([len(kernels)])
        basis = sparse.csr_array(kernels.transpose(1, 2, 0, 3).reshape(-1, S))
    else:
        raise ValueError(f"features must have shape (d, {S}, {A}, {S}), not {kernels.shape}")

    block, columns = spans(blocks)
    column, i = spans(columns + 1)
    j = columns[column]
    theta = zeros((steps, len(block), len(lam)))
    root = i == j
    if sum_to_one and kernels is None:
        theta[:] = 1 / blocks[block, None]
        # Helmert's matrix: RRᵀ is the projection onto the vectors that sum to 0.
        root = np.where(i == j, -j, 1) / np.sqrt(np.maximum(j * (j + 1), 1))
    roots = zeros((steps, len(root), len(lam)))
    roots[:] = root[:, None] / np.sqrt(lam)

    def starts(lengths: Array) -> Array:
        return frozen(np.resize(offsets_of(lengths)[:-1], (S, A)))

    return Mixture(
        sizes=frozen(sizes.reshape(S, A), np.uint32),
        first_kernel=starts(sizes),
        first_theta=starts(blocks),
        first_root=starts(blocks * (blocks + 1) // 2),
        offsets=frozen(basis.indptr, np.uint32),
        targets=frozen(basis.indices, np.uint32),
        weights=frozen(basis.data),
        theta=theta,
        roots=roots,
        log_det=np.zeros((steps, len(lam))),
        x=zeros((int(sizes.max()), len(lam))),
    )


def count_numbers(task: Task, kernels: Array | None, neighbours: bool) -> float:
    """How many numbers θ and R hold for one step."""
    if kernels is not None:
        return len(kernels) * (len(kernels) + 3) / 2
    sizes = np.where(neighbours, np.diff(task.successors.indptr), float(task.n_states))
    return float(task.n_actions * (sizes * (sizes + 3) / 2).sum())


def regressor(row: Row, mixture: Mixture, j: int, origin: Vector) -> Vector:
    """x_j = (P_j V)(s, a), with V measured from `origin`."""
    kernel = mixture.first_kernel[row.state, row.action] + j
    x = 0.0
    for e in range(mixture.offsets[kernel], mixture.offsets[kernel + 1]):
        x += mixture.weights[e] * (row.next_values[mixture.targets[e], row.runs] - origin)
    return x


def weighted_norm(row: Row, mixture: Mixture) -> Vector:
    """‖x‖ in the norm of G⁻¹, which is |Rᵀx|, for the x that `mixture.x` holds."""
    d = mixture.sizes[row.state, row.action]
    first = mixture.first_root[row.state, row.action]
    root = mixture.roots[step_in(mixture.roots, row.step)]
    squares = 0.0
    for j in range(d):
        entry = 0.0
        for i in range(j + 1):
            entry += root[first + j * (j + 1) // 2 + i, row.runs] * mixture.x[i, row.runs]
        squares += entry * entry
    return np.sqrt(squares)


def estimated_kernel(mixture: Mixture, step: int, run: int) -> Array:
    """Σ θ_j P_j, (S, A, S)."""
    S, A = mixture.sizes.shape
    rows, j = spans(mixture.sizes.ravel().astype(int))
    theta = mixture.theta[step % len(mixture.theta), mixture.first_theta.ravel()[rows] + j, run]
    basis = sparse.csr_array((mixture.weights, mixture.targets, mixture.offsets), (len(rows), S))
    return (
        (sparse.csr_array((theta, (rows, np.arange(len(rows))))) @ basis).toarray().reshape(S, A, S)
    )


@compiled
def learn(mixture: Mixture, episodes: Episodes, V: Array, lookup: Lookup | None = None) -> None:
    """Add each step's sample (x, V(s′)) to its block, by a rank-one update.

    Given a `lookup`, V is measured from the best successor's value, and the sample is scaled to
    make |x| = 1. Otherwise the early episodes, whose values are far apart, outweigh all the rest.
    """
    offsets = mixture.offsets
    x = np.empty(len(mixture.x))
    gains = np.empty(len(mixture.x))
    horizon, n_runs = episodes.actions.shape
    for step in range(horizon):
        h = min(step, len(mixture.theta) - 1)
        for run in range(n_runs):
            s, a = episodes.states[step, run], episodes.actions[step, run]
            d = mixture.sizes[s, a]
            kernel = mixture.first_kernel[s, a]
            theta = mixture.theta[h, mixture.first_theta[s, a] :, run]
            root = mixture.roots[h, mixture.first_root[s, a] :, run]
            origin = 0.0
            if lookup is not None:
                for e in range(lookup.successor_offsets[s], lookup.successor_offsets[s + 1]):
                    origin = max(origin, V[step + 1, lookup.successors[e], run])
            error = V[step + 1, episodes.states[step + 1, run], run] - origin
            squares = 0.0
            for j in range(d):
                x[j] = 0
                for e in range(offsets[kernel + j], offsets[kernel + j + 1]):
                    x[j] += mixture.weights[e] * (V[step + 1, mixture.targets[e], run] - origin)
                squares += x[j] * x[j]
                error -= theta[j] * x[j]
            if lookup is not None and squares > 0:
                error /= np.sqrt(squares)
                for j in range(d):
                    x[j] /= np.sqrt(squares)
            mixture.log_det[h, run] += np.log(triangular_update(root, x[:d], gains))
            for j in range(d):
                theta[j] += gains[j] * error
