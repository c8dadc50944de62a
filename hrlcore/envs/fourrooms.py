"""Four rooms joined by doorways: walls and corners that are alike only once turned."""

import numpy as np

from hrlcore._support.checks import number
from hrlcore.envs.outcomes import kernel_of
from hrlcore.envs.rooms import COMPASS
from hrlcore.mdp import MDP

FLOOR_PLAN = """
#############
#     #     #
#     #     #
#           #
#     #     #
#     #     #
## ####     #
#     ### ###
#     #     #
#     #     #
#           #
#     #     #
#############
"""
OPEN = np.array([list(row) for row in FLOOR_PLAN.strip().splitlines()]) == " "
CELLS = np.argwhere(OPEN)  # the row and column of each state
POSITIONS = np.c_[CELLS[:, 1], -CELLS[:, 0]]  # its x and y, for drawing


def four_rooms(horizon: int = 100, *, success: float = 2 / 3) -> MDP:
    """Four rooms and their doorways in an 11 × 11 square: 104 cells, numbered in reading order.

    The actions are north, east, south and west. A move goes as intended with chance `success`, and
    otherwise in one of the other three directions; a wall stops it. The agent starts in the top
    left corner, and each step taken from the bottom right one pays 1.
    """
    success = number("success", success, at_least=0, at_most=1)
    states = np.arange(len(CELLS))
    state_at = np.full(OPEN.shape, -1)
    state_at[OPEN] = states
    rows, columns = (CELLS[:, None] + COMPASS).transpose(2, 0, 1)
    after = np.where(OPEN[rows, columns], state_at[rows, columns], states[:, None])
    chances = np.where(np.eye(4), success, (1 - success) / 3)
    r = np.zeros((len(states), 4))
    r[-1] = 1
    return MDP.from_arrays(kernel_of(after[:, None], chances), r, horizon)
