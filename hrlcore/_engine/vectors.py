"""Arithmetic on several runs at once.

Independent runs lie along the last axis of every array. In a compiled loop `runs = group(...)`
behaves like a slice of that axis: `x[h, s, runs]` reads one number per run into vector registers,
where arithmetic acts on each run separately. So the loops read like the equations, and a run gets
the same bits whatever it is grouped with. A comparison gives 1.0 or 0.0.

With NUMBA_DISABLE_JIT=1 a group is a single run, and a vector is an ordinary number. So the six
short Python functions below say all that `lowering` teaches the compiler.

Nothing here concerns reinforcement learning, and no index is checked.
"""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from hrlcore._support.checks import Array

WIDEST = 32  # runs in a group; more gain nothing
LONG_RUN = 2000  # episodes. A group of 32 beats two of 16 by a twentieth, but must be compiled too

Lanes = tuple[int, ...]  # only its length matters, which numba knows when it compiles
Vector = Any  # one float for each run of a group


def _primitive(function: Callable[..., Any]) -> Callable[..., Any]:
    vars(function)["is_primitive"] = True
    return function


@_primitive
def group(first: int, n_runs: int, lanes: Lanes) -> Any:
    """The group that starts at run `first`; the last one overlaps the one before, to fit."""
    return min(first, n_runs - len(lanes))


@_primitive
def repeat(number: float, runs: Any) -> Vector:
    """The same number for every run of the group."""
    return np.float64(number)


@_primitive
def anywhere(x: Vector) -> bool:
    """Whether x is other than 0 in some run."""
    return bool(x != 0)


@_primitive
def read_each(arguments: tuple[Any, ...], h: int, i: int, runs: Any) -> tuple[Any, ...]:
    """The runs' numbers from arrays (runs,), (steps, runs) or (steps, n, runs), at step h and
    place i. Whatever is not an array stays as it is."""
    return tuple(
        x[(min(h, len(x) - 1), i)[: x.ndim - 1] + (runs,)] if isinstance(x, np.ndarray) else x
        for x in arguments
    )


@_primitive
def scratch(room: Array, actions: Lanes, runs: Any) -> Any:
    """A list with a vector for each action. It is in registers if they are `unrolled`, and else in
    `room`, which holds one vector more, each padded to twice its width."""
    return room.ravel()


@_primitive
def hidden(number: Any) -> Any:
    """A whole number that the compiler cannot see into. Otherwise it would unroll a loop over a
    row of three, or turn arithmetic on a random draw into a branch."""
    return number


def unrolled(n_actions: int) -> Lanes:
    """A tuple that tells the compiler the number of actions if that is 2, and is empty if not.

    It saves a sixth of the time, but each number would need its own machine code.
    """
    return (0, 0) if n_actions == 2 else ()


def lanes_for(n_runs: int, episodes: int = 1) -> Lanes:
    """The best size of group for so many runs. Compiled code takes a size of 1 to mean one run."""
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return (0,)
    widest = WIDEST if episodes >= LONG_RUN else 16
    return (0,) * next(width for width in (widest, 16, 10, 4, 2, 1) if width <= n_runs)


def zeros(shape: tuple[int, ...]) -> Array:
    """Like `np.zeros`, but starting on a cache line, so that a vector does not straddle two."""
    padded = np.zeros(math.prod(shape) + 8)
    skip = -padded.ctypes.data % 64 // 8
    return padded[skip : skip - 8].reshape(shape)
