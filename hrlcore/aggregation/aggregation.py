"""Dynamics aggregation (Definition 4): maps ψ checked against an MDP, with their errors."""

import copy
import math
from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from hrlcore._support.checks import Array, digest, flag, indices, number, require_memory
from hrlcore.aggregation.by_hand import read_action_maps, read_maps
from hrlcore.aggregation.equivalence import match
from hrlcore.aggregation.errors import collapsed_kernels, errors
from hrlcore.aggregation.graph import Graph
from hrlcore.aggregation.maps import Maps, read_partition
from hrlcore.aggregation.rounding import reward_hashes
from hrlcore.aggregation.validation import check_actions, check_exits, check_values_are_defined
from hrlcore.mdp import MDP, require_mdp


def working_memory(mdp: MDP) -> float:
    """The bytes that it takes to match subMDPs, or to check maps. Steps are read one at a time."""
    pairs = mdp.n_states * mdp.n_actions
    return 170.0 * len(mdp.targets) + 50 * pairs + 200 * mdp.n_states + 2 * mdp.rewards.size


def read_reward_tolerance(value: Any) -> float:
    """A number from 0 up, where infinity is allowed."""
    if isinstance(value, Real) and value == math.inf:
        return math.inf
    return number("reward_tolerance", value, at_least=0)


class Aggregation(Maps):
    """Maps ψ for one MDP. It keeps none of that MDP's probabilities, so an agent may hold it.

    `n_submdps`, `n_classes` and `max_size` are the paper's L, N and M; `transition_error` and
    `reward_error` are the smallest ε_p and ε_r for which Definition 4 holds, once the actions are
    renamed by `action_labels`. `from_partition` and `from_maps` are the easy ways to build one;
    see `Maps` for the constructor's arrays.

    Definition 5 gives each label one value, so states that a subMDP merges must lie in one subMDP
    that merges them too. Other maps are refused; `allow_ambiguous` lets them through to show what
    goes wrong, and such a label takes the value of its first state. States with one label must
    also have the same actions available.
    """

    def __init__(
        self,
        mdp: MDP,
        partition: Any,
        classes: Any,
        labels: Any,
        exits: Any,
        action_labels: Any = None,
        *,
        allow_ambiguous: bool = False,
    ) -> None:
        require_mdp(mdp)
        if np.shape(labels) != (mdp.n_states,):
            raise ValueError(f"labels must have shape ({mdp.n_states},), not {np.shape(labels)}")
        require_memory(working_memory(mdp), "an aggregation of this MDP")
        super().__init__(partition, classes, labels, exits, action_labels)
        self.n_actions = mdp.n_actions
        pairs = self.pairs(mdp.n_actions)
        check_exits(mdp, self)
        if not allow_ambiguous:
            check_values_are_defined(mdp, self)
        check_actions(mdp, pairs)
        self._made_for = mdp.fingerprint
        self.transition_error, self.reward_error = errors(mdp, self, pairs)
        merged = np.unique(self.partition * self.max_size + self.labels, return_inverse=True)[1]
        unshared_pairs = merged[:, None] * mdp.n_actions + self.action_labels
        self._unshared_errors = errors(mdp, self, unshared_pairs)

    @classmethod
    def from_partition(
        cls,
        mdp: MDP,
        partition: Any,
        *,
        reward_tolerance: float = 0.0,
        rename_actions: bool = False,
    ) -> Aggregation:
        """Cut `mdp` into subMDPs, state s going to `partition[s]`, and find the equivalent ones.

        Two subMDPs are equivalent if some one-to-one renumbering of their states and exits makes
        their transitions and rewards equal, up to rounding error. With `rename_actions`, each
        state's actions may be renumbered too. The result has ε_r ≤ `reward_tolerance`, and
        `math.inf` matches on the dynamics alone.
        """
        require_mdp(mdp)
        partition = read_partition(partition, mdp.n_states)
        reward_tolerance = read_reward_tolerance(reward_tolerance)
        rename_actions = flag("rename_actions", rename_actions)
        require_memory(working_memory(mdp), "matching these subMDPs")
        rewards = reward_hashes(mdp, reward_tolerance)
        return cls(mdp, partition, *match(Graph(mdp, partition), rewards, rename_actions))

    @classmethod
    def from_maps(
        cls,
        mdp: MDP,
        partition: Any,
        classes: Sequence[Hashable],
        maps: Sequence[Mapping[int, Hashable]],
        action_maps: Sequence[Any] | None = None,
        *,
        allow_ambiguous: bool = False,
    ) -> Aggregation:
        """Give ψ yourself: subMDP i is of class `classes[i]` and sends state s to `maps[i][s]`.

        Classes and labels may be any names. Each map covers the subMDP's states and its exits,
        and may be many-to-one. Labels are numbered in the order in which they first appear.

        Action a of subMDP i is action `action_maps[i][a]` of its class. Where the states of a
        subMDP differ in this, give a dictionary from each of them to such a list.
        """
        require_mdp(mdp)
        partition = read_partition(partition, mdp.n_states)
        arrays = read_maps(mdp, partition, classes, maps)
        renamed = None if action_maps is None else read_action_maps(mdp, partition, action_maps)
        return cls(mdp, partition, *arrays, renamed, allow_ambiguous=allow_ambiguous)

    @property
    def action_labels(self) -> Array:
        """The number that each state's class gives to each of its actions, (S, A)."""
        if self._action_labels is None:
            return np.broadcast_to(np.arange(self.n_actions), (self.n_states, self.n_actions))
        return self._action_labels

    def on(self, mdp: MDP) -> Aggregation:
        """The same maps on another MDP with the same exits, with their errors there."""
        require_mdp(mdp)
        if mdp.n_states != self.n_states:
            raise ValueError(f"these maps are for {self.n_states} states, not {mdp.n_states}")
        arrays = (self.partition, self.classes, self.labels, self.exits, self._action_labels)
        # Ambiguity lies in the maps alone, and these have been accepted once.
        return Aggregation(mdp, *arrays, allow_ambiguous=True)

    def unshared(self) -> Aggregation:
        """The same subMDPs and local labels, each in a class of its own: N = L."""
        alone = copy.copy(self)
        alone.__dict__.pop("aggregated_state", None)
        classes = np.arange(self.n_submdps)
        Maps.__init__(alone, self.partition, classes, self.labels, self.exits, self._action_labels)
        alone.transition_error, alone.reward_error = self._unshared_errors
        return alone

    def aggregated_submdp(self, mdp: MDP, n: int, step: int = 0) -> tuple[Array, Array]:
        """Class n's transitions, (internal labels, A, labels), and rewards, (internal labels, A).

        Each is the mean over the states with that label, as in Lemma F.1. Actions go by their
        labels, and an unavailable one has a row of zeros and the reward −inf.
        """
        self.check_made_for(mdp)
        n = int(indices("the class", n, self.n_classes))
        step = int(indices("the step", step, mdp.horizon))
        A = mdp.n_actions
        require_memory(16.0 * self.internal_sizes[n] * A * self.sizes[n], "this aggregated subMDP")
        states = np.flatnonzero(self.classes[self.partition] == n)
        labels = self.labels[states]
        # For each of these states, the row of the kernel behind each of the class's actions.
        rows = states[:, None] * A + np.argsort(self.action_labels[states], axis=1)

        mean = sparse.csr_array((1 / np.bincount(labels)[labels], (labels, range(len(states)))))
        kernel = next(collapsed_kernels(mdp, self, [step]))[:, : self.sizes[n]]
        P = np.stack([(mean @ kernel[rows[:, a]]).toarray() for a in range(A)], axis=1)
        rewards = mdp.rewards[step % len(mdp.rewards)].ravel()[rows]
        return P, _mean_rewards(rewards, labels)

    def check_made_for(self, mdp: Any) -> None:
        """Refuse an MDP or task whose transitions or rewards differ from this one's own."""
        if mdp.fingerprint != self._made_for:
            raise ValueError(
                f"this aggregation was made for another MDP, of {self.n_states} states; the one "
                f"given has {mdp.n_states} states and other transitions or rewards"
            )

    @property
    def fingerprint(self) -> str:
        """A hash of the maps and of the MDP they were made for."""
        arrays = [self.partition, self.classes, self.labels, self.exits, np.array(self._made_for)]
        if self.renames_actions:
            arrays.append(self.action_labels)
        return digest(*arrays)

    def __repr__(self) -> str:
        renamed = ", actions renamed" if self.renames_actions else ""
        return (
            f"Aggregation(L={self.n_submdps}, N={self.n_classes}, M={self.max_size}, "
            f"ε_p={self.transition_error:.3g}, ε_r={self.reward_error:.3g}{renamed})"
        )


def _mean_rewards(rewards: Array, labels: Array) -> Array:
    """The mean of `rewards`, (states, A), over the states with each label: (labels, A)."""
    first = rewards[np.unique(labels, return_index=True)[1]]
    # Averaging the differences from one member keeps equal rewards exactly as they are. Where that
    # member lacks an action, so do the others, and the mean stays −inf.
    differences = rewards - np.where(first > -np.inf, first, 0)[labels]
    totals = np.zeros(first.shape)
    np.add.at(totals, labels, differences)
    return first + totals / np.bincount(labels)[:, None]
