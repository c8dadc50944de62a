"""All the subMDPs of a partition as one graph, with hashes that stand for their numbers."""

import numpy as np
from scipy import sparse

from hrlcore._support.checks import Array
from hrlcore._support.rows import row_of_entry, spans
from hrlcore.aggregation.hashing import mix, summed
from hrlcore.aggregation.maps import distinct, find_exits
from hrlcore.aggregation.rounding import probability_hashes
from hrlcore.mdp import MDP

ROUNDS = 64  # of colour refinement; canonical labelling tells apart what these do not


class Graph:
    """The first S nodes are the states. After them comes a node for each exit of each subMDP.

    Node v stands for the state `states[v]`, as seen by the subMDP `owners[v]`. `edges` is the
    kernel, (S·A, nodes), with a hash in place of each probability. So `edges @ colours` hashes
    where each action leads, whatever the order of its successors.

    The methods take `actions`, (S, A): a hash of whatever else two actions must have in common.
    """

    def __init__(self, mdp: MDP, partition: Array) -> None:
        self.n_states = S = mdp.n_states
        self.n_submdps = int(partition.max()) + 1
        exit_owners, exit_states = find_exits(mdp, partition)
        self.owners = np.r_[partition, exit_owners]
        self.states = np.r_[np.arange(S), exit_states]
        self.is_exit = np.arange(len(self.owners)) >= S
        self.sizes = np.bincount(self.owners)  # each subMDP's number of nodes

        heads = mdp.targets.astype(np.int64)
        owners = partition[row_of_entry(mdp.offsets) // mdp.n_actions]
        leaves = owners != partition[heads]
        wanted = owners[leaves] * S + heads[leaves]
        heads[leaves] = S + np.searchsorted(exit_owners * S + exit_states, wanted)
        shape = (S * mdp.n_actions, len(self.owners))
        self.edges = sparse.csr_array((probability_hashes(mdp), heads, mdp.offsets), shape)

    def colours(self, actions: Array) -> Array:
        """A hash for each node that does not depend on the numbering: colour refinement.

        Each round recolours a node by its neighbours, until no subMDP gains a colour.
        """
        S = self.n_states
        colours = mix(self.is_exit)
        n_colours = 0
        for _ in range(ROUNDS):
            rows = mix(actions + colours[:S, None] + (self.edges @ colours).reshape(S, -1))
            neighbours = self.edges.T @ rows.ravel()
            neighbours[:S] += rows.sum(axis=1)
            colours = mix(colours + neighbours)
            before = n_colours
            n_colours = len(distinct(mix(self.owners, colours)))
            if n_colours in (before, len(colours)):
                break
        return colours

    def numbered(self, keys: Array) -> Array:
        """Number each subMDP's nodes from 0: states before exits, then by key, then as they are."""
        order = np.lexsort((keys, self.is_exit, self.owners))
        labels = np.empty_like(order)
        labels[order] = spans(self.sizes)[1]
        return labels

    def rows(self, actions: Array, labels: Array) -> Array:
        """A hash of each state and action, (S, A), when the nodes go by these labels."""
        return mix(actions + (self.edges @ mix(labels)).reshape(actions.shape))

    def signatures(self, actions: Array, labels: Array) -> Array:
        """A hash of each subMDP, when its nodes go by these labels."""
        S = self.n_states
        states = mix(labels[:S], self.rows(actions, labels).sum(axis=1))
        return summed(states, self.owners[:S], self.n_submdps)
