"""How optimistic the default rules are, about transitions and about rewards."""

import math
from typing import NamedTuple


class Level(NamedTuple):
    """ℓ, the number of samples of the best outcome that a row is given on trust, at the start.

    It is higher with pooled steps, where a mistake recurs at every step. Some agents start lower,
    which keeps them quick on the river.
    """

    per_step: float = 1
    pooled: float = 2


def growth(episode: int, rows: int) -> float:
    """What ℓ has gained by now. Every row is tried some ℓ times, so many rows can afford less.

    Late on, the square of the bonus in standard errors, 0.85²·ℓ, grows nearly as 2 ln k, the rate
    of a bandit algorithm. Any slower, and the better of two close actions can be dropped for long.
    """
    per_row = episode / rows
    return 0.7 * math.log1p(per_row) + 2 * math.log(max(per_row / 100, 1))
