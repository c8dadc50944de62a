"""Finding maps ψ from a known kernel. The paper takes them as given."""

import math

import numpy as np
from scipy import sparse

from hrlcore._support.checks import Array, flag, number, require_memory
from hrlcore.aggregation.aggregation import Aggregation, read_reward_tolerance, working_memory
from hrlcore.aggregation.discovery.lumping import lumps
from hrlcore.aggregation.discovery.nearby import join_nearby
from hrlcore.aggregation.equivalence import Matching, match
from hrlcore.aggregation.graph import Graph
from hrlcore.aggregation.maps import Maps, find_exits
from hrlcore.aggregation.rounding import reward_hashes
from hrlcore.mdp import MDP, require_mdp


class Discovered(Aggregation):
    """An aggregation in which each subMDP is one state, or states merged into one."""

    _classes_by_dynamics: int | None = None  # what ignoring the rewards would leave, if fewer

    @property
    def summary(self) -> str:
        """What was found, in words."""
        S = self.n_states
        merged = f", once merged into {self.n_submdps:,}," if self.n_submdps < S else ""
        found = f"{S:,} states{merged} fall into {_classes(self.n_classes)}"
        if self._classes_by_dynamics is not None:
            return (
                f"{found}, but dynamics repeat where rewards do not: "
                f"reward_tolerance=math.inf leaves {_classes(self._classes_by_dynamics)}"
            )
        return "no repeated structure" if self.n_classes == S else found

    def __repr__(self) -> str:
        return f"{super().__repr__()}: {self.summary}"


def _classes(count: int) -> str:
    return "1 class" if count == 1 else f"{count:,} classes"


def discover(
    mdp: MDP,
    tolerance: float = 0.0,
    *,
    reward_tolerance: float = 0.0,
    rename_actions: bool = False,
    merge: bool = True,
) -> Discovered:
    """Find the states of `mdp` that can share one model.

    States share a class if their rewards and transitions agree once their successors are
    renumbered, and with `rename_actions` their actions too. The result has ε_p ≤ `tolerance` and
    ε_r ≤ `reward_tolerance`, in the MDP's reward units; `math.inf` matches on the dynamics alone.
    With `merge`, states that no sequence of rewards can tell apart are first merged into one
    subMDP, unless that leaves more classes. Merging is exact whatever the tolerances.

    This reads the true kernel, so an agent that is given the result has been told part of it.
    """
    require_mdp(mdp)
    tolerance = number("tolerance", tolerance, at_least=0)
    reward_tolerance = read_reward_tolerance(reward_tolerance)
    rename_actions = flag("rename_actions", rename_actions)
    merge = flag("merge", merge)
    quotient_memory = 50 * mdp.probabilities.size + 30 * mdp.rewards.size if merge else 0
    require_memory(working_memory(mdp) + quotient_memory, "discovery in this MDP")

    # Merging two exits of a state can set it apart from states that it was like before, so the
    # states are matched both ways.
    states = np.arange(mdp.n_states)
    blocks = lumps(mdp) if merge else states
    candidates = [mdp] if blocks.max() + 1 == mdp.n_states else [_quotient(mdp, blocks), mdp]
    settings = (tolerance, reward_tolerance, rename_actions)
    matchings, by_dynamics = zip(*(_match_states(m, *settings) for m in candidates), strict=True)
    best = min(matchings, key=lambda matching: matching.n_classes)
    if len(best.classes) == mdp.n_states:
        found = Discovered(mdp, states, *best)
    else:
        found = Discovered(mdp, blocks, *_expanded(mdp, blocks, best))
    if min(by_dynamics) < found.n_classes:
        found._classes_by_dynamics = min(by_dynamics)
    return found


def _match_states(
    mdp: MDP, tolerance: float, reward_tolerance: float, rename_actions: bool
) -> tuple[Matching, int]:
    """Maps for Appendix C's cut, in which every state is a subMDP, and a number of classes.

    That is how many the dynamics alone leave if both tolerances are 0, and else the maps' own.
    """
    graph = Graph(mdp, np.arange(mdp.n_states))
    least, greatest = mdp.reward_range
    if reward_tolerance >= greatest - least:
        reward_tolerance = math.inf
    matching = _within(mdp, graph, tolerance, reward_tolerance, rename_actions)
    if tolerance > 0 or reward_tolerance > 0:
        return matching, matching.n_classes
    return matching, _within(mdp, graph, tolerance, math.inf, rename_actions).n_classes


def _within(
    mdp: MDP, graph: Graph, tolerance: float, reward_tolerance: float, rename_actions: bool
) -> Matching:
    """The exact classes, joined as far as the tolerances allow."""
    rewards = reward_hashes(mdp, math.inf if reward_tolerance == math.inf else 0)
    if tolerance == 0 and reward_tolerance in (0, math.inf):
        return match(graph, rewards, rename_actions)
    # Under noise the best guess at a renaming can be worse than none.
    attempts = (
        join_nearby(mdp, match(graph, rewards, rename), tolerance, reward_tolerance, rename)
        for rename in ([False, True] if rename_actions else [False])
    )
    return min(attempts, key=lambda matching: matching.n_classes)


def _quotient(mdp: MDP, blocks: Array) -> MDP:
    """The MDP whose states are the blocks, each behaving like its first member."""
    first = np.unique(blocks, return_index=True)[1]
    rows = (first[:, None] * mdp.n_actions + np.arange(mdp.n_actions)).ravel()
    member = sparse.csr_array((np.ones(mdp.n_states), (np.arange(mdp.n_states), blocks)))
    P = [mdp.kernel(h)[rows] @ member for h in range(len(mdp.probabilities))]
    r = mdp.rewards[:, first]
    if len(P) == 1:
        return MDP.from_arrays(P[0], r, mdp.horizon, reward_axes="step state action")
    axes = "step state action next"
    return MDP.from_arrays(P, r, mdp.horizon, axes=axes, reward_axes="step state action")


def _expanded(mdp: MDP, blocks: Array, merged: Matching) -> Matching:
    """The quotient's maps on the original states: each takes the labels of its block."""
    maps = Maps(np.arange(blocks.max() + 1), *merged)
    owners, outside = find_exits(mdp, blocks)
    exits = np.c_[owners, outside, maps.psi(owners, blocks[outside])]
    action_labels = None if merged.action_labels is None else merged.action_labels[blocks]
    return Matching(maps.classes, maps.labels[blocks], exits, action_labels)
