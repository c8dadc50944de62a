"""Where a shared model is stored, and how each original state reads it (Definition 5)."""

from typing import NamedTuple

import numpy as np

from hrlcore._engine.compiling import allocation_free
from hrlcore._engine.planning import Lookup
from hrlcore._learning.task import Task
from hrlcore._support.checks import Array, frozen, require_memory
from hrlcore._support.rows import offsets_of, row_of_entry, spans
from hrlcore.aggregation import Maps
from hrlcore.aggregation.maps import distinct

BYTES_PER_ENTRY = 80  # at the peak of building an index


class _Successors(NamedTuple):
    """The states whose values each state reads, as in a sparse matrix."""

    offsets: Array
    states: Array
    places: Array  # which of a pair's outcomes leads there


class ModelIndex:
    """The numbering of a model's tables.

    A *pair* is an aggregated state and an action, numbered s̄·A + ā. Its *outcomes* are the labels
    that it may lead to, and have the numbers `outcome_offsets[pair]:outcome_offsets[pair + 1]`.
    One-hot estimates are zero for labels that cannot follow; with other features any label of the
    class can get weight, which `every_label` makes room for.
    """

    def __init__(self, task: Task, maps: Maps, every_label: bool = False) -> None:
        A = task.n_actions
        M = maps.max_size
        aggregated = maps.aggregated_state
        class_of_aggregated = spans(maps.internal_sizes)[0]
        edge_keys = _edge_keys(task, maps)
        keys = distinct(edge_keys)
        n_labels = maps.sizes[class_of_aggregated] if every_label else np.bincount(keys // M)
        require_memory(
            BYTES_PER_ENTRY * A * float(n_labels[aggregated].sum()), "this agent's model"
        )
        if every_label:
            owner, label = spans(n_labels)
            keys = owner * M + label
        first_key = np.cumsum(n_labels) - n_labels

        self.horizon = task.horizon
        self.pairs = frozen(maps.pairs(A), np.uint32)  # (S, A)
        self.n_pairs = len(n_labels) * A
        self.class_of_pair = frozen(np.repeat(class_of_aggregated, A))
        self.pair_offsets = offsets_of(maps.internal_sizes * A)  # each class's pairs
        self.outcome_offsets = offsets_of(np.repeat(n_labels, A))
        self.n_outcomes = int(self.outcome_offsets[-1])
        self.has_long_rows = has_long_rows(task, self.n_outcomes)
        self.pair_of_outcome, place = spans(np.repeat(n_labels, A))
        self.label_of_outcome = keys[first_key[self.pair_of_outcome // A] + place] % M
        # Which of its pair's outcomes each s → s' is.
        place_of_edge = np.searchsorted(keys, edge_keys) - first_key[edge_keys // M]
        self.place_of_edge = frozen(place_of_edge, np.uint32)

        # Each subMDP reads a label's value from its own state behind that label, exits included.
        states, places = spans(n_labels[aggregated])
        labels = keys[first_key[aggregated[states]] + places] % M
        targets = maps.behind(maps.partition[states], labels)
        order = np.lexsort((targets, states))  # so that rounding does not depend on the labels
        order = order[targets[order] >= 0]  # a label with no state behind it is worth 0
        self._successors = _Successors(
            offsets=offsets_of(np.bincount(states[order], minlength=task.n_states)),
            states=frozen(targets[order], np.uint32),
            places=frozen(places[order], np.uint32),
        )

    def lookup(self, seen: Array | None = None) -> Lookup:
        """The planner's view. Outcomes that are not `seen`, (steps, outcomes), must be zero, and
        are skipped."""
        seen = np.ones((1, self.n_outcomes), bool) if seen is None else seen
        A = self.pairs.shape[1]
        offsets = offsets_of(np.repeat(np.diff(self._successors.offsets), A))
        lookup = Lookup(
            pairs=self.pairs.ravel(),
            first_entries=offsets[:-1],
            end_entries=np.tile(offsets[:-1], (len(seen), 1)),
            outcome_of_entry=np.empty((len(seen), offsets[-1]), np.uint32),
            target_of_entry=np.empty((len(seen), offsets[-1]), np.uint32),
            successor_offsets=self._successors.offsets,
            successors=self._successors.states,
        )
        self.relist(lookup, seen, np.ones((len(seen), self.n_pairs), bool))
        return lookup

    def relist(self, lookup: Lookup, seen: Array, changed: Array) -> None:
        """Bring a lookup up to date for the pairs that have `changed`, (steps, pairs)."""
        _list_entries(self._successors, self.outcome_offsets, seen, changed, lookup)


def has_long_rows(task: Task, n_outcomes: int) -> bool:
    """Whether rows fill so slowly that it pays to note, step by step, which outcomes were seen."""
    return n_outcomes > 8 * task.n_states * task.n_actions


def count_outcomes(task: Task, maps: Maps) -> int:
    """`ModelIndex(task, maps).n_outcomes`, without building the index."""
    return task.n_actions * len(distinct(_edge_keys(task, maps)))


def _edge_keys(task: Task, maps: Maps) -> Array:
    """For each possible s → s', a number that stands for ψ(s) and the label of s'."""
    states = row_of_entry(task.successors.indptr)
    labels = maps.psi(maps.partition[states], task.successors.indices)
    return maps.aggregated_state[states] * maps.max_size + labels


@allocation_free
def _list_entries(
    successors: _Successors, outcome_offsets: Array, seen: Array, changed: Array, lookup: Lookup
) -> None:
    """Each state's successors, once for each action, without the outcomes that were not seen."""
    n_actions = len(lookup.pairs) // (len(successors.offsets) - 1)
    for h in range(len(seen)):
        for i, pair in enumerate(lookup.pairs):
            if not changed[h, pair]:
                continue
            s = i // n_actions
            entry = lookup.first_entries[i]
            for j in range(successors.offsets[s], successors.offsets[s + 1]):
                outcome = outcome_offsets[pair] + successors.places[j]
                lookup.outcome_of_entry[h, entry] = outcome
                lookup.target_of_entry[h, entry] = successors.states[j]
                entry += np.uint32(seen[h, outcome])
            lookup.end_entries[h, i] = entry
