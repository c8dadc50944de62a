"""Continuous problems cut into cells: a pendulum (Example 4) and a ring (Corollaries 1 to 3)."""

import numpy as np

from hrlcore._support.checks import Array, require_memory, whole
from hrlcore.envs.outcomes import kernel_of
from hrlcore.mdp import MDP

TOP_SPEED, TORQUE, TIME_STEP = 2.5, 0.3, 0.4  # in units where gravity's largest torque is 1


def pendulum(bins: int = 16, horizon: int = 50) -> MDP:
    """A pendulum whose motor is too weak to lift it without swinging.

    State i·bins + j has angle 2πi/bins from the bottom, and the j-th of `bins` evenly spaced
    speeds. The actions push one way, not at all, or the other way. The next point is rounded to
    a tenth of a cell and shared among the four grid points around it, so U is at most 4. The
    pendulum starts at the bottom at the middle speed, and each step within 30° of the top pays 1.
    """
    bins = whole("bins", bins, at_least=2)
    require_memory(1500 * bins**2, "this pendulum")
    i, j = np.indices((bins, bins)).reshape(2, -1, 1)
    angle = 2 * np.pi * i / bins
    speed = TOP_SPEED * (2 * j / (bins - 1) - 1)
    speed = speed + TIME_STEP * (TORQUE * np.array([-1, 0, 1]) - np.sin(angle))
    speed = np.clip(speed, -TOP_SPEED, TOP_SPEED)
    i_below, i_tenths = _split((angle + TIME_STEP * speed) * bins / (2 * np.pi))
    j_below, j_tenths = _split((speed / TOP_SPEED + 1) * (bins - 1) / 2)
    # The four grid points around the next point lie along the last axis.
    i_above = np.array([0, 0, 1, 1])
    j_above = np.array([0, 1, 0, 1])
    next_i = (i_below + i_above) % bins
    next_j = np.minimum(j_below + j_above, bins - 1)
    i_share = np.where(i_above, i_tenths, 10 - i_tenths)
    j_share = np.where(j_above, j_tenths, 10 - j_tenths)
    P = kernel_of(next_i * bins + next_j, i_share * j_share / 100)
    near_top = 6 * abs(2 * i - bins) <= bins
    return MDP.from_arrays(P, np.repeat(near_top, 3, axis=1), horizon, start=bins // 2)


def _split(position: Array) -> tuple[Array, Array]:
    """The grid point below each position, and how many tenths of a cell lie between them."""
    # The nudge sends exact halves upwards, whatever the last bit of the sine.
    return np.divmod(np.floor(10 * position[..., None] + 0.5 + 1e-9).astype(int), 10)


def ring(states: int, width: int, horizon: int = 1) -> MDP:
    """A circle cut into cells, with one action and no reward.

    The next state is uniform on an arc of U = `width` cells that begins at the present one.
    """
    S, width = _sizes(states, width)
    targets = (np.arange(S)[:, None, None] + np.arange(width)) % S
    return MDP.from_arrays(kernel_of(targets, 1 / width), np.zeros((S, 1)), horizon)


def islands(states: int, width: int, horizon: int = 1) -> MDP:
    """Runs of `width` states, the last perhaps shorter, with one action and no reward.

    The next state is uniform on the present run, so the rank is ⌈S/U⌉ and Theorem 1 is tight.
    """
    S, width = _sizes(states, width)
    targets = np.arange(S)[:, None, None] // width * width + np.arange(width)
    chances = (targets < S) / (targets < S).sum(axis=-1, keepdims=True)
    P = kernel_of(np.minimum(targets, S - 1), chances)
    return MDP.from_arrays(P, np.zeros((S, 1)), horizon)


def _sizes(states: int, width: int) -> tuple[int, int]:
    states = whole("states", states)
    width = whole("width", width)
    if width > states:
        raise ValueError(f"width must be at most the {states} states, not {width}")
    require_memory(100 * states * width, "this kernel")
    return states, width
