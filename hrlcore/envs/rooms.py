"""A two-dimensional world of repeated rooms."""

from typing import Any

import numpy as np

from hrlcore._support.checks import Array, indices, number, require_memory
from hrlcore.aggregation import Aggregation
from hrlcore.aggregation.maps import find_exits
from hrlcore.envs.outcomes import kernel_of
from hrlcore.mdp import MDP

SIDE = 3  # of a room, in cells
COMPASS = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])  # north, east, south, west, as (y, x)


def rooms(turns: Any, horizon: int | None = None, *, slip: float = 0.2) -> tuple[MDP, Aggregation]:
    """A grid of 3 × 3 rooms with a door in the middle of each wall, and its true aggregation.

    In room (i, j) action a heads in direction a + `turns[i][j]`, counted in quarter turns
    clockwise from north. With probability `slip` the direction is random instead. The grid wraps
    around, so that all rooms have one floor plan. An episode starts in the centre of room (0, 0),
    and the centre of the furthest room pays 1. State 9·room + 3·y + x has the label 3·y + x.
    H defaults to three times the distance to the reward.
    """
    turns = indices("turns", turns, 4)
    slip = number("slip", slip, at_least=0, at_most=1)
    if turns.ndim != 2 or min(turns.shape) < 2:
        raise ValueError(f"turns must be a table of at least 2 × 2 rooms, not shape {turns.shape}")
    rows, columns = turns.shape
    S = turns.size * SIDE**2
    require_memory(4000 * S, "this world")
    partition, labels = np.divmod(np.arange(S), SIDE**2)

    headings = (np.arange(4) + turns.ravel()[partition, None]) % 4  # of each state and action
    chances = slip / 4 + (1 - slip) * np.eye(4)[headings]
    P = kernel_of(_neighbours(rows, columns)[:, None], chances)
    centre = SIDE**2 // 2
    goal = rows // 2 * columns + columns // 2
    r = np.zeros((S, 4))
    r[goal * SIDE**2 + centre] = 1
    distance = SIDE * (rows // 2 + columns // 2)
    mdp = MDP.from_arrays(P, r, 3 * distance if horizon is None else horizon, centre)

    classes = turns.ravel()
    classes[goal] = 4  # Definition 4 asks for equal rewards too
    owners, exits = find_exits(mdp, partition)
    doors = np.c_[owners, exits, SIDE**2 + labels[exits]]
    return mdp, Aggregation(mdp, partition, classes, labels, doors)


def _neighbours(rows: int, columns: int) -> Array:
    """Where a step from each state in each direction ends, (S, 4)."""
    states = np.arange(rows * columns * SIDE**2)[:, None]
    shape = (rows, columns, SIDE, SIDE)
    i, j, y, x = np.unravel_index(states, shape)
    down, next_y = np.divmod(y + COMPASS[:, 0], SIDE)
    across, next_x = np.divmod(x + COMPASS[:, 1], SIDE)
    ahead = np.ravel_multi_index((i + down, j + across, next_y, next_x), shape, mode="wrap")
    leaves_room = (down != 0) | (across != 0)
    faces_door = (y == SIDE // 2) | (x == SIDE // 2)
    return np.where(leaves_room & ~faces_door, states, ahead)
