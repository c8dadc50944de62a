"""The wide hallway of Appendix D.1, and its three aggregations."""

import numpy as np

from hrlcore._support.checks import number, require_memory, whole
from hrlcore.aggregation import Aggregation
from hrlcore.envs.outcomes import kernel_of
from hrlcore.mdp import MDP

MOVES = np.array([(0, 1), (0, -1), (-1, 0), (1, 0)])  # up, down, left, right, as (x, y)


def hallway(
    width: int = 3, length: int = 4, horizon: int | None = None, *, slip: float = 0.4
) -> tuple[MDP, dict[str, Aggregation]]:
    """A grid to be walked from its first row to its last, and three exact aggregations by name.

    State y·width + x is cell (x, y), and the actions are up, down, left and right. With chance
    `slip` a move takes one of the four directions at random; a wall stops it. An episode starts
    anywhere in row 0. The last row cannot be left and pays 1 a step. H defaults to 3·length.

    "state aggregation" merges the cells of each row, in one subMDP. "equivalence mapping" makes
    each row a subMDP and merges nothing within it. "dynamics aggregation" does both.
    """
    width = whole("width", width)
    length = whole("length", length, at_least=2)
    slip = number("slip", slip, at_least=0, at_most=1)
    S = width * length
    require_memory(4000 * S, "this hallway")
    y, x = np.divmod(np.arange(S), width)
    arrived = y == length - 1
    next_x = np.clip(x[:, None] + MOVES[:, 0], 0, width - 1)
    next_y = np.clip(y[:, None] + MOVES[:, 1], 0, length - 1)
    after = np.where(arrived[:, None], np.arange(S)[:, None], next_y * width + next_x)
    P = kernel_of(after[:, None], slip / 4 + (1 - slip) * np.eye(4))
    r = np.repeat(arrived[:, None], 4, axis=1).astype(float)
    mdp = MDP.from_arrays(P, r, 3 * length if horizon is None else horizon, (y == 0) / width)

    rows = Aggregation.from_partition(mdp, y)
    owners, exits, _ = rows.exits.T
    behind_or_ahead = np.c_[owners, exits, 1 + (y[exits] > owners)]
    return mdp, {
        "state aggregation": Aggregation(mdp, np.zeros(S, int), [0], y, []),
        "equivalence mapping": rows,
        "dynamics aggregation": Aggregation(
            mdp, y, rows.classes, np.zeros(S, int), behind_or_ahead
        ),
    }
