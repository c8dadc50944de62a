"""Small MDPs that meet Theorem 2's printed assumptions, on which regret grows linearly.

As Section 3 asks, every state can be reached from another.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hrlcore._support.checks import Array, flag, indices, number, whole
from hrlcore.aggregation import Aggregation
from hrlcore.mdp import MDP

# The states of `wrong_slope`. Those of its second copy are COPY + U, and so on.
U, W, Z = 0, 1, 2
COPY = 3
GOOD, BAD = 6, 7


class Example(NamedTuple):
    """An MDP, its aggregation, and features under which Assumption 1 holds (None: one-hot)."""

    mdp: MDP
    aggregation: Aggregation
    features: Array | None


def _deterministic(successors: Any, rewards: Any, horizon: int, start: Any = 0) -> MDP:
    """The MDP in which action a takes state s to `successors[s][a]`."""
    return MDP.from_arrays(np.eye(len(successors))[np.ravel(successors)], rewards, horizon, start)


def _fork(prize: float) -> MDP:
    """Action 0 pays half the prize and leads to state 2; action 1 leads to the prize in state 1."""
    rewards = [[prize / 2, 0], [prize, prize], [0, 0]]
    return _deterministic([[2, 1], [0, 0], [0, 0]], rewards, horizon=2)


def merged_exits(merge: bool = True) -> Example:
    """Counterexample A: an exact aggregation that gives a good and a bad exit one label. H = 2.

    In state 0, action 0 pays ½ and leads to state 2, which pays nothing; action 1 pays nothing
    and leads to state 1, which pays 1. Both lead back. Each state is a subMDP and a class. With
    the exits merged, φ = 1 describes every transition. `merge=False` is the repair: two labels,
    one-hot features.
    """
    merge = flag("merge", merge)
    mdp = _fork(prize=1)
    maps = [
        {0: "in", 1: "out", 2: "out" if merge else "other"},
        {1: "in", 0: "out"},
        {2: "in", 0: "out"},
    ]
    aggregation = Aggregation.from_maps(mdp, range(3), range(3), maps, allow_ambiguous=merge)
    return Example(mdp, aggregation, np.ones((3, 2, 1)) if merge else None)


def wrong_slope(eta: float = 0.2) -> Example:
    """Counterexample B: a small error ε_p = 2η that the regression extrapolates. d = H = N = 2.

    A state and action with features (1 − t, t) leads to state 6, which pays 1, with probability
    ½ + t/2, and otherwise to state 7. State u has t = 0 and w has t = η; in z, action 0 has t = 0
    and action 1 has t = 1. A second copy of {u, w, z} differs only in w's chance, ½ − η/2.
    States 6 and 7 lead back to any of those six states.
    """
    eta = number("eta", eta, at_least=1e-9, at_most=1)
    t = np.array([[0, 0], [eta, eta], [0, 1], [0, 0], [1, 1]])  # u, w, z, GOOD, BAD
    chance = np.tile(0.5 + t[:3] / 2, (2, 1))
    chance[COPY + W] = 0.5 - eta / 2
    P = np.zeros((8, 2, 8))
    P[:GOOD, :, GOOD] = chance
    P[:GOOD, :, BAD] = 1 - chance
    P[GOOD:, :, :GOOD] = 1 / 6
    r = np.zeros((8, 2))
    r[GOOD] = 1
    mdp = MDP.from_arrays(P, r, horizon=2, start=Z)
    copies = [{i + U: U, i + W: W, i + Z: Z, GOOD: GOOD, BAD: BAD} for i in (0, COPY)]
    maps = [*copies, {s: s for s in range(8)}]
    aggregation = Aggregation.from_maps(mdp, [0, 0, 0, 1, 1, 1, 2, 2], [0, 0, 1], maps)
    return Example(mdp, aggregation, np.stack([1 - t, t], axis=-1))


def wrong_slope_starts(n: int) -> Array:
    """The adversary's first states: n episodes each at u, w and z of the second copy."""
    return np.repeat([COPY + U, COPY + W, COPY + Z], whole("n", n))


def merged_rewards(eps_r: float = 0.2) -> Example:
    """Counterexample C: one subMDP gives one label to two states that reward opposite actions.

    They pay (1, 1 − ε_r) and (1 − ε_r, 1), and lead to each other. H = 1 and ε_p = 0.
    """
    less = 1 - number("eps_r", eps_r, above=0, at_most=1)
    mdp = _deterministic([[1, 1], [0, 0]], [[1, less], [less, 1]], horizon=1, start=[0.5, 0.5])
    return Example(mdp, Aggregation.from_maps(mdp, [0, 0], [0], [{0: 0, 1: 0}]), None)


def merged_outcomes(eps_r: float = 0.2) -> Example:
    """Counterexample C with the merged states one step away, so that their rewards are no guide.

    It is `merged_exits` with every reward times ε_r, and with states 1 and 2 in one subMDP that
    merges them too. So each label has one value. H = 2 and ε_p = 0.
    """
    mdp = _fork(prize=number("eps_r", eps_r, above=0, at_most=1))
    maps = [{0: "in", 1: "out", 2: "out"}, {1: "in", 2: "in", 0: "out"}]
    return Example(mdp, Aggregation.from_maps(mdp, [0, 1, 1], [0, 1], maps), np.ones((2, 2, 1)))


def many_exits(patterns: Any = ((0, 1), (1, 0))) -> Example:
    """Counterexample D: an exact, one-to-one aggregation with many exits. d = H = 2 and N = 3.

    `patterns`, (P, E), holds zeros and ones. State 2e + b, for e < E, pays b and stays put. State
    2E + p is the start for pattern p. Its action 0 pays ¼ and leads to the next pattern's start.
    Its action 1 draws e uniformly and leads to 2e + `patterns[p, e]`, an exit with the label e.
    Each state is a subMDP. The classes are the starts, and the states that pay 0 and 1.
    """
    patterns = indices("patterns", patterns, 2)
    if patterns.ndim != 2 or not (patterns.any(axis=0).all() and (1 - patterns).any(axis=0).all()):
        raise ValueError("patterns must be a table with a 0 and a 1 in every column")
    n_patterns, E = patterns.shape
    ends = np.arange(2 * E)
    starts = 2 * E + np.arange(n_patterns)
    S = len(ends) + len(starts)

    P = sparse.lil_array((2 * S, S))  # row 2s + a
    P[2 * ends, ends] = P[2 * ends + 1, ends] = 1
    r = np.zeros((S, 2))
    r[ends[1::2]] = 1
    r[starts, 0] = 0.25
    maps: list[dict[int, Any]] = [{s: "in"} for s in ends]
    for s, following, pattern in zip(starts, np.roll(starts, -1), patterns, strict=True):
        exits = ends[::2] + pattern
        P[2 * s, following] = 1
        P[2 * s + 1, exits] = 1 / E
        maps.append({s: "in", following: "next"} | dict(zip(exits, range(E), strict=True)))
    mdp = MDP.from_arrays(P.tocsr(), r, horizon=2, start=2 * E)
    classes = [0, 1] * E + [2] * n_patterns
    return Example(mdp, Aggregation.from_maps(mdp, range(S), classes, maps), None)


def needle(n_actions: int) -> Example:
    """Many actions and two outcomes, so that the rank is 2 and one-hot features need d = A.

    In state 0 the last action leads to state 1, which pays 1, and the others to state 2, which
    pays nothing. Both lead back. Each state is a subMDP and a class, and H = 2.
    """
    A = whole("n_actions", n_actions, at_least=2)
    successors = [[2] * (A - 1) + [1], [0] * A, [0] * A]
    mdp = _deterministic(successors, [[0] * A, [1] * A, [0] * A], horizon=2)
    maps = [{0: 0, 1: 1, 2: 2}, {1: 0, 0: 1}, {2: 0, 0: 1}]
    return Example(mdp, Aggregation.from_maps(mdp, range(3), range(3), maps), None)
