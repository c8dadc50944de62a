"""Which subMDPs are the same up to renumbering: isomorphism of coloured graphs.

Numbering the nodes by colour lines up almost all equivalent subMDPs at once. Those that have the
same colours and still fail to line up are symmetric, and get a canonical labelling from igraph.
"""

from typing import NamedTuple

import numpy as np
lazy import igraph

from hrlcore._support.checks import Array, require_memory
from hrlcore._support.rows import spans
from hrlcore.aggregation.graph import Graph
from hrlcore.aggregation.hashing import first_equal, mix, summed


class Matching(NamedTuple):
    """The arrays that `Maps` takes after the partition."""

    classes: Array
    labels: Array
    exits: Array
    action_labels: Array | None

    @property
    def n_classes(self) -> int:
        return int(np.count_nonzero(np.bincount(self.classes)))


def match(graph: Graph, rewards: Array, rename_actions: bool) -> Matching:
    """Maps under which equivalent subMDPs coincide. `rewards` is a hash of each state and action.

    A class takes its name, and those of its labels and actions, from its first subMDP.
    """
    S, A = rewards.shape
    actions = rewards if rename_actions else mix(rewards, np.arange(A))
    labels, leaders = _line_up(graph, actions)

    counterparts = _counterparts(graph, labels, leaders)
    names = graph.states[counterparts]
    exits = np.c_[graph.owners[S:], graph.states[S:], names[S:]]
    if not rename_actions:
        return Matching(leaders, names[:S], exits, None)

    # Two states with one label have the same rows, so sorting those pairs off their actions.
    order = np.argsort(graph.rows(actions, labels), axis=1, kind="stable")
    action_labels = np.empty_like(order)
    np.put_along_axis(action_labels, order, order[counterparts[:S]], axis=1)
    return Matching(leaders, names[:S], exits, action_labels)


def _line_up(graph: Graph, actions: Array) -> tuple[Array, Array]:
    """A label for each node, and for each subMDP the first that equals it under those labels."""
    colours = graph.colours(actions)
    labels = graph.numbered(colours)
    leaders = first_equal(graph.signatures(actions, labels))

    # Leaders with different colours are not equivalent. The others may yet be.
    candidates = np.flatnonzero(leaders == np.arange(graph.n_submdps))
    palettes = summed(colours, graph.owners, graph.n_submdps)[candidates]
    _, palette, counts = np.unique(palettes, return_inverse=True, return_counts=True)
    in_doubt = candidates[counts[palette] > 1]
    if len(in_doubt) == 0:
        return labels, leaders

    rows = graph.rows(actions, labels)
    by_submdp = np.argsort(graph.owners, kind="stable")
    starts = np.r_[0, np.cumsum(graph.sizes)]
    keys = labels.copy()
    for i in in_doubt:
        nodes = by_submdp[starts[i] : starts[i + 1]]
        keys[nodes] = _canonical_places(graph, nodes, colours, actions, rows)
    labels = graph.numbered(keys[_counterparts(graph, labels, leaders)])
    return labels, first_equal(graph.signatures(actions, labels))


def _counterparts(graph: Graph, labels: Array, leaders: Array) -> Array:
    """For each node, the one with the same label in its subMDP's leader."""
    starts = np.cumsum(graph.sizes) - graph.sizes
    node_at = np.empty_like(labels)
    node_at[starts[graph.owners] + labels] = np.arange(len(labels))
    return node_at[starts[leaders[graph.owners]] + labels]


def _canonical_places(
    graph: Graph, nodes: Array, colours: Array, actions: Array, rows: Array
) -> Array:
    """Where each node of one subMDP stands in an order that any equivalent subMDP shares."""
    # A state's interchangeable actions would only give the search more to try: keep one of each.
    states = nodes[nodes < graph.n_states]
    A = actions.shape[1]
    keys = rows[states] + states[:, None].astype(np.uint64)
    _, kept, copies = np.unique(keys, return_index=True, return_counts=True)
    pairs = states[kept // A] * A + kept % A
    offsets = graph.edges.indptr
    pair, place = spans(offsets[pairs + 1] - offsets[pairs])
    entries = offsets[pairs[pair]] + place
    require_memory(1000.0 * (len(pairs) + len(entries)), "matching a symmetric subMDP")

    # igraph colours vertices only, so each transition is a path: state, action, entry, successor.
    action_vertices = len(nodes) + np.arange(len(pairs))
    entry_vertices = len(nodes) + len(pairs) + np.arange(len(entries))
    successors = np.searchsorted(nodes, graph.edges.indices[entries])
    tails = np.concatenate([kept // A, action_vertices[pair], entry_vertices])
    heads = np.concatenate([action_vertices, entry_vertices, successors])
    action_colours = actions.ravel()[pairs] + copies.astype(np.uint64)
    hashes = np.concatenate([colours[nodes], action_colours, graph.edges.data[entries]])

    submdp = igraph.Graph(len(hashes), list(zip(tails.tolist(), heads.tolist(), strict=True)))
    submdp.vs["vertex"] = range(len(hashes))
    palette = np.unique(hashes, return_inverse=True)[1].tolist()
    canonical = submdp.permute_vertices(submdp.canonical_permutation(color=palette))
    return np.argsort(canonical.vs["vertex"])[: len(nodes)]
