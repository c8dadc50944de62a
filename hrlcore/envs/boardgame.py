"""Tic-tac-toe against an opponent who moves at random (Example 3)."""

from functools import cache

import numpy as np
from scipy import sparse

from hrlcore._support.checks import whole
from hrlcore.mdp import MDP

MOST_SQUARES = 12
OVER = "over"


def tic_tac_toe(rows: int = 3, columns: int = 3) -> tuple[MDP, list[str]]:
    """The game in which three in a line win, and the board of each state, such as "x...o....".

    The agent plays x and moves first. State 0 is the empty board and state 1 is "over", where
    every finished game ends; the others are the boards on which x is to move. Action a marks
    square a, and forfeits the game if it is taken. A winning move pays 1.
    """
    rows = whole("rows", rows)
    columns = whole("columns", columns)
    A = rows * columns
    if A > MOST_SQUARES:
        raise ValueError(f"a board may have at most {MOST_SQUARES} squares, not {rows}×{columns}")
    lines = _lines(rows, columns)

    @cache
    def won(board: str) -> bool:
        return any(board[line] in ("xxx", "ooo") for line in lines)

    @cache
    def replies(board: str) -> list[str]:
        boards = [_mark(board, square, "o") for square in range(A) if board[square] == "."]
        return [OVER if won(after) or "." not in after else after for after in boards]

    def play(board: str, square: int) -> tuple[bool, list[str]]:
        """Whether x wins by marking this square, and the equally likely boards that follow."""
        if board == OVER or board[square] != ".":
            return False, [OVER]
        marked = _mark(board, square, "x")
        if won(marked):
            return True, [OVER]
        return False, replies(marked) or [OVER]

    boards = ["." * A, OVER]
    state_of = {board: s for s, board in enumerate(boards)}
    entries = []
    r = []
    for s, board in enumerate(boards):  # the list grows as new boards are met
        for a in range(A):
            wins, following = play(board, a)
            r.append(wins)
            for after in following:
                if after not in state_of:
                    state_of[after] = len(boards)
                    boards.append(after)
                entries.append((1 / len(following), s * A + a, state_of[after]))
    chances, *where = zip(*entries, strict=True)
    P = sparse.coo_array((chances, where), shape=(len(boards) * A, len(boards)))
    return MDP.from_arrays(P, np.reshape(r, (-1, A)), (A + 1) // 2), boards


def _lines(rows: int, columns: int) -> list[slice]:
    """Each line of three squares, as a slice of the board."""
    lines = []
    for i, j in np.ndindex(rows, columns):
        for down, across in (0, 1), (1, 0), (1, 1), (1, -1):
            if i + 2 * down < rows and 0 <= j + 2 * across < columns:
                first = i * columns + j
                stride = down * columns + across
                lines.append(slice(first, first + 2 * stride + 1, stride))
    return lines


def _mark(board: str, square: int, player: str) -> str:
    return board[:square] + player + board[square + 1 :]
