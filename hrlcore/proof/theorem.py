"""The inequalities in the proof of the repaired theorem, measured on a recorded run."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from hrlcore import bounds
from hrlcore._support.checks import Array, require_memory
from hrlcore.aggregation.errors import collapsed_kernels
from hrlcore.mdp.values import optimal_q_values
from hrlcore.proof.lemmas import decomposition, potential
from hrlcore.proof.recording import Recording


class Ratios(NamedTuple):
    """The largest left side over right side of each inequality. Above 1, it failed on this run."""

    noise: float  # Lemma 3
    model_error: float  # Lemma 4
    optimism: float  # Lemma 5
    surplus: float  # Lemma 6
    martingale: float  # Lemma 7
    widths: float  # Lemma 8
    regret: float  # the theorem


def check_theorem(run: Recording, *, delta: float = 0.05) -> Ratios:
    """Measure each inequality at every episode, step, state and action to which it applies.

    Lemmas 4 to 6 and the bound are measured with the bonus that the agent used, so they show
    whether it was enough. Lemma 3 tries 2^M vertices, which needs a small M.
    """
    if run.lam != 1:
        raise ValueError(f"the repaired theorem is about lam = 1, not {run.lam:g}")
    maps = run.aggregation
    K, H = run.actions.shape
    d = run.features.shape[1]
    sizes = d, maps.max_size, maps.n_classes, H, K
    eps_p = maps.transition_error
    eps_r = maps.unshared().reward_error  # only states merged inside one subMDP count
    bound = bounds.proved_bound(*sizes, eps_p, eps_r, delta=delta)
    scale = run.beta / bounds.proved_beta(*sizes, delta=delta)
    bound = bound._replace(bonuses=scale * bound.bonuses)

    bonus = run.bonus[..., run.pair_of]
    bias = H * eps_p / 2
    steps_left = np.arange(H, 0, -1)[:, None, None]
    regressions = list(product(range(H), range(maps.n_classes)))
    noise = max(_largest_noise(run, h, n) for h, n in regressions)
    squared_widths = max(potential(run, h, n)[0][-1] for h, n in regressions)
    return Ratios(
        noise=_ratio(noise, bounds.noise_radius(*sizes, delta=delta)),
        model_error=_ratio(_largest_error(run), bonus + bias),
        optimism=_ratio(optimal_q_values(run.mdp), run.Q + steps_left * (bias + eps_r)),
        surplus=_ratio(_surplus(run), 2 * bonus + bias + eps_r),
        martingale=_ratio(decomposition(run).luck.sum(), bound.luck),
        widths=_ratio(squared_widths, 2 * bounds.log_determinant_bound(d, K)),
        regret=_ratio(run.regret.sum(), bound.total),
    )


def _ratio(left: Array | float, right: Array | float) -> float:
    return float(np.max(left / np.maximum(right, 1e-12)))


def _label_chances(run: Recording, step: int) -> Array:
    """The true law of the next label from each state and action, (S, A, M)."""
    mdp = run.mdp
    (rows,) = collapsed_kernels(mdp, run.aggregation, [step])
    return rows.toarray().reshape(mdp.n_states, mdp.n_actions, -1)


def _largest_noise(run: Recording, step: int, n: int) -> float:
    """The most that ‖Σ φ·ηᵀv‖ in the norm of Λ⁻¹ ever is in one regression, for v in [0, H]^M."""
    k, pairs, labels = run.dataset(step, n)
    M = run.aggregation.max_size
    size = 24.0 * (len(k) + 1) * M * 2.0 ** min(M, 100)
    require_memory(size, f"trying the 2^{M} vertices")
    vertices = np.array(list(product((0, run.mdp.horizon), repeat=M))).T
    chances = _label_chances(run, step)[run.states[k, step], run.actions[k, step]]
    eta = np.eye(M)[labels] - chances
    sums = np.cumsum(run.features[pairs, :, None] * eta[:, None], axis=0)
    quadratic_forms = sums.swapaxes(1, 2) @ np.linalg.solve(run.gram(pairs)[1:], sums)
    squared = ((quadratic_forms @ vertices) * vertices).sum(axis=1)
    return math.sqrt(squared.max(initial=0))


def _largest_error(run: Recording) -> Array:
    """The most that the estimate of P·v is off for any v in [0, H]^M, (K, H, S, A)."""
    H = run.mdp.horizon
    errors = np.empty_like(run.Q)
    for h in range(H):
        wrong = run.rows[:, h, run.pair_of] - _label_chances(run, h)
        # The worst v is H where the estimate is too high, or H where it is too low.
        errors[:, h] = H * np.maximum(wrong.clip(min=0).sum(-1), -wrong.clip(max=0).sum(-1))
    return errors


def _surplus(run: Recording) -> Array:
    """Q̂ − r − PV̂, (K, H, S, A)."""
    steps = range(run.mdp.horizon)
    expected = [np.tensordot(run.V[:, h + 1], run.mdp.dense(h), (1, 2)) for h in steps]
    return run.Q - run.mdp.rewards - np.stack(expected, axis=1)
