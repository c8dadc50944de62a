"""The one check that every form of an MDP goes through, once its axes are in our order."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from hrlcore._support.checks import Array, indices, numbers, require_memory
from hrlcore.mdp.names import Names, label

TOLERANCE = 1e-6  # the rounding error allowed in a probability or a row's sum: enough for float32


@dataclass(frozen=True, eq=False)
class Fields:
    """What an `MDP` holds. Its docstring says what each field means."""

    n_states: int
    n_actions: int
    horizon: int
    offsets: Array
    targets: Array
    probabilities: Array
    rewards: Array
    start: Array
    state_names: Names
    action_names: Names


def validate(
    kernels: list[Any],
    r: Array,
    horizon: int,
    start: Any,
    state_names: Names = None,
    action_names: Names = None,
) -> Fields:
    """Check and copy 1 or H kernels, (S·A, S), and rewards, (1 or H, S, A).

    An action is unavailable if its reward is −inf or its row is zero. Whatever else was given for
    it is ignored, and both are true of it in the result.
    """
    S, A = r.shape[1:]
    allowed = _once_if_constant(r != -np.inf)
    n_steps = max(len(kernels), len(allowed))
    counts = [n_entries(P) for P in kernels]
    per_step = 24 * np.mean(counts) + 12 * S * A
    require_memory(n_steps * per_step + 8 * max(counts) + 16 * r.size, "this transition table")

    def state(s: int) -> str:
        return f"state {label(state_names, s)}"

    def pair(h: int, row: int, steps: int = n_steps) -> str:
        return f"{state(row // A)}, action {label(action_names, row % A)}{_when(h, steps)}"

    checked = []
    for h in range(n_steps):
        P = kernels[h % len(kernels)]
        checked.append(_distributions("P", P, allowed[h % len(allowed)], partial(pair, h), state))
    available = _once_if_constant(np.reshape([np.diff(P.indptr) > 0 for P in checked], (-1, S, A)))
    has_action = available.any(axis=-1)
    if not has_action.all():
        h, s = np.argwhere(~has_action)[0]
        raise ValueError(
            f"{state(s)} has no available action{_when(h, len(available))}: each has a reward of "
            "-inf or probabilities that sum to 0. A terminal state leads to itself and pays 0"
        )

    rewards = np.where(available, r.astype(float, copy=False), -np.inf)
    valid = (abs(rewards) < 1e300 / horizon) | ~available
    if not valid.all():
        h, s, a = np.argwhere(~valid)[0]
        raise ValueError(
            f"the reward for {pair(h, s * A + a, len(rewards))} is {rewards[h, s, a]}: rewards "
            "and their sums must be finite and not NaN, or -inf for an unavailable action"
        )

    support, probabilities = _on_one_support(checked)
    return Fields(
        n_states=S,
        n_actions=A,
        horizon=horizon,
        offsets=support.indptr.astype(np.uint32),
        targets=support.indices.astype(np.uint32),
        probabilities=probabilities,
        rewards=_once_if_constant(rewards),
        start=_start(start, S, state),
        state_names=state_names,
        action_names=action_names,
    )


def expected_rewards(rows: Array, chances: Array, rewards: Array, n_rows: int) -> Array:
    """Each row's mean reward, from the row, probability and reward of each outcome.

    An impossible outcome counts for nothing, even if its reward is infinite or NaN.
    """
    possible = chances > 0
    if not possible.all():
        rows, chances, rewards = rows[possible], chances[possible], rewards[possible]
    # Averaging the differences from one outcome keeps a certain reward exactly as it is.
    base = np.zeros(n_rows)
    base[rows] = np.where(np.isfinite(rewards), rewards, 0)
    totals = np.bincount(rows, chances, n_rows)
    with np.errstate(invalid="ignore", over="ignore"):  # `validate` names what is not finite
        differences = np.bincount(rows, chances * (rewards - base[rows]), n_rows)
        return base + differences / np.where(abs(totals - 1) < 1e-13, 1, totals)


def entries_of(matrix: Any) -> sparse.coo_array:
    """The entries of a dense or sparse matrix, which may share the caller's memory."""
    if matrix.dtype == np.float16:  # which scipy does not take
        matrix = matrix.astype(float)
    return sparse.coo_array(matrix, dtype=float)


def n_entries(array: Any) -> int:
    """How many entries a sparse copy of an array, or of a list of arrays, would hold."""
    if isinstance(array, list):
        return sum(map(n_entries, array))
    return array.nnz if sparse.issparse(array) else int(np.count_nonzero(array))


def _when(step: int, n_steps: int) -> str:
    return f" at step {step}" if n_steps > 1 else ""


def _once_if_constant(by_step: Array) -> Array:
    constant = len(by_step) > 1 and (by_step == by_step[0]).all()
    return by_step[:1].copy() if constant else by_step


def _distributions(
    name: str,
    matrix: Any,
    allowed: Array,
    place: Callable[[int], str],
    state: Callable[[int], str],
) -> sparse.csr_array:
    """A copy of the allowed rows of `matrix`, each a distribution or empty. Repeats are added."""
    entries = entries_of(matrix)
    if not allowed.all():
        entries.data = np.where(allowed.ravel()[entries.row], entries.data, 0)
    valid = np.isfinite(entries.data) & (entries.data > -TOLERANCE)
    if not valid.all():
        bad = np.argmin(valid)
        cause = "negative" if entries.data[bad] < 0 else "NaN or infinite"
        raise ValueError(
            f"{name} has a {cause} probability for {place(int(entries.row[bad]))}: "
            f"{entries.data[bad]} for reaching {state(int(entries.col[bad]))}"
        )
    rows = entries.tocsr(copy=True)
    np.maximum(rows.data, 0, out=rows.data)
    rows.eliminate_zeros()
    totals = rows @ np.ones(rows.shape[1])
    valid = (abs(totals - 1) <= TOLERANCE) | (totals == 0)
    if not valid.all():
        row = int(np.argmin(valid))
        raise ValueError(
            f"the probabilities in {name} for {place(row)} sum to {totals[row]:.9g}, not 1"
        )
    totals[abs(totals - 1) < 1e-13] = 1  # leave the digits of correct rows alone
    rows.data /= np.repeat(totals, np.diff(rows.indptr))
    return rows


def _on_one_support(kernels: list[sparse.csr_array]) -> tuple[sparse.csr_array, Array]:
    """The entries possible at any step, and their probabilities, (1 or H, entries)."""
    first, *others = kernels
    if all((first != P).nnz == 0 for P in others):
        return first, first.data[None]
    support = sum(others, first)
    held = sum(16 * P.nnz + 8 * P.shape[0] for P in kernels)
    require_memory(held + 8 * len(kernels) * support.nnz, "this transition table")
    entries = support.nonzero()
    probabilities = np.empty((len(kernels), support.nnz))
    for h, P in enumerate(kernels):
        probabilities[h] = P[entries]
    return support, probabilities


def _start(start: Any, n_states: int, state: Callable[[int], str]) -> Array:
    """The start distribution, (S,), from a state or a distribution."""
    start = numbers("start", start)
    if start.ndim == 0:
        return (np.arange(n_states) == indices("start", start, n_states)).astype(float)
    if start.shape != (n_states,):
        raise ValueError(
            f"start must be a state or a distribution over the {n_states} states, "
            f"not an array of shape {start.shape}"
        )
    row = _distributions("start", start[None], np.ones(1, bool), lambda _: "the first step", state)
    if row.nnz == 0:
        raise ValueError("the probabilities in start sum to 0, not 1")
    return row.toarray()[0]
