"""SubMDPs (Definition 3) and their maps ψ (Definition 4), with no probabilities attached."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from hrlcore._support.checks import Array, frozen, indices, numbers, whole
from hrlcore.mdp import MDP


def read_partition(partition: Any, n_states: int) -> Array:
    """SubMDP numbers 0, 1, ... for each state, in the sorted order of the caller's names."""
    names = np.asarray(partition)
    if names.dtype == object:  # as a column of text from pandas is
        names = np.asarray(names.tolist())
    if names.shape != (n_states,):
        raise ValueError(
            f"the partition must name one subMDP for each of the {n_states} states, "
            f"but its shape is {names.shape}"
        )
    if names.dtype.kind != "U":
        fractional = numbers("the partition", names) != np.floor(names)
        if fractional.any():
            s = fractional.argmax()
            raise ValueError(f"the partition gives state {s} the subMDP {names[s]}")
    return np.unique(names, return_inverse=True)[1]


def read_action_labels(action_labels: Any, n_states: int) -> Array | None:
    """A permutation of the actions for each state, (S, A), or None if no action is renamed."""
    if action_labels is None:
        return None
    table = indices("action_labels", action_labels)
    if table.ndim != 2 or len(table) != n_states:
        raise ValueError(f"action_labels must have shape ({n_states}, A), not {table.shape}")
    actions = np.arange(table.shape[1])
    wrong = (np.sort(table, axis=1) != actions).any(axis=1)
    if wrong.any():
        s = wrong.argmax()
        raise ValueError(
            f"the actions of state {s} are renamed to {table[s].tolist()}, "
            f"but each of 0 to {len(actions) - 1} must be used once"
        )
    return None if (table == actions).all() else frozen(table)


def distinct(keys: Array) -> Array:
    """The distinct keys in order. Asking for counts makes NumPy sort, far faster than its hash."""
    return np.unique(keys, return_counts=True)[0]


def find_exits(mdp: MDP, partition: Array) -> tuple[Array, Array]:
    """Definition 3's exit sets, as sorted pairs of a subMDP and one of its exit states."""
    s, after = mdp.successors.nonzero()
    leaves = partition[s] != partition[after]
    return np.divmod(distinct(partition[s[leaves]] * mdp.n_states + after[leaves]), mdp.n_states)


def search(keys: Array, wanted: Any) -> Array:
    """Where each wanted key is in the sorted `keys`, or -1."""
    place = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[place] == wanted, place, -1)


class Maps:
    """The maps ψ of all subMDPs, the same at every step.

    State s lies in subMDP `partition[s]`, whose map gives it `labels[s]`; subMDP i belongs to
    class `classes[i]`. Each row of `exits` is (subMDP, exit state, label). Within a class, equal
    labels mean the same aggregated state. Labels are renumbered from 0 in the order given, the
    internal ones first.

    Our extension of Definition 4: action a of state s is action `action_labels[s, a]` of its
    aggregated state. By default every action keeps its number.
    """

    def __init__(
        self, partition: Any, classes: Any, labels: Any, exits: Any, action_labels: Any = None
    ) -> None:
        labels = indices("labels", labels).ravel()
        classes = indices("classes", classes).ravel()
        self.n_states = S = len(labels)
        self._action_labels = read_action_labels(action_labels, S)
        self.partition = frozen(read_partition(partition, S))
        self.n_submdps = int(self.partition.max()) + 1
        if len(classes) != self.n_submdps:
            raise ValueError(f"there are {self.n_submdps} subMDPs but {len(classes)} classes")
        self.classes = frozen(np.unique(classes, return_inverse=True)[1])
        self.n_classes = int(self.classes.max()) + 1
        exits = indices("exits", exits)
        if exits.size and exits.shape[1:] != (3,):
            raise ValueError("each row of exits must be (subMDP, exit state, label)")
        exits = exits.reshape(-1, 3)

        # All the maps as one list: the internal states, then the exits.
        owners = np.r_[self.partition, indices("an exit's subMDP ", exits[:, 0], self.n_submdps)]
        states = np.r_[np.arange(S), indices("an exit's state ", exits[:, 1], S)]
        labels = self._renumber(self.classes[owners], np.r_[labels, exits[:, 2]])

        self._keys, order = np.unique(owners * S + states, return_index=True)
        if len(order) < len(owners):
            twice = np.setdiff1d(np.arange(len(owners)), order)[0]
            raise ValueError(f"subMDP {owners[twice]} maps state {states[twice]} twice")
        self._labels = labels[order]
        self._label_keys, first = np.unique(owners * self.max_size + labels, return_index=True)
        self._first_states = states[first]
        self.labels = frozen(labels[:S])
        self.exits = frozen(np.c_[owners, states, labels][order[order >= S]])

    def _renumber(self, classes: Array, labels: Array) -> Array:
        """Labels as 0, 1, ... within each class. Records the classes' sizes."""
        labels = np.unique(labels, return_inverse=True)[1]
        keys, inverse = np.unique(classes * len(labels) + labels, return_inverse=True)
        owner = keys // len(labels)
        is_exit = np.ones(len(keys), bool)
        is_exit[inverse[: self.n_states]] = False
        self.sizes = frozen(np.bincount(owner))  # |S⁽ⁿ⁾ ∪ E⁽ⁿ⁾| for each class
        self.internal_sizes = frozen(np.bincount(owner[~is_exit]))  # |S⁽ⁿ⁾|
        self.max_size = int(self.sizes.max())
        self.n_aggregated_states = int(self.internal_sizes.sum())
        rank = np.argsort(np.lexsort((is_exit, owner)))
        return (rank - np.searchsorted(owner, owner))[inverse]

    @staticmethod
    def identity(n_states: int) -> Maps:
        """One subMDP in which every state is itself: the flat MDP, N = L = 1."""
        return Maps(np.zeros(n_states, int), [0], np.arange(n_states), [])

    @cached_property
    def aggregated_state(self) -> Array:
        """For each state, ψ(s) numbered across all classes: class by class, then by label."""
        first = np.cumsum(self.internal_sizes) - self.internal_sizes
        return frozen(first[self.classes[self.partition]] + self.labels)

    @property
    def renames_actions(self) -> bool:
        """Whether any action has another number in its class."""
        return self._action_labels is not None

    def pairs(self, n_actions: int) -> Array:
        """For each state and action, (S, A), the number of its row in the shared model.

        That is s̄·A + ā, where ā is the name that the state's class gives to the action.
        """
        actions = np.arange(n_actions) if self._action_labels is None else self._action_labels
        if actions.shape[-1] != n_actions:
            raise ValueError(
                f"these maps rename {actions.shape[-1]} actions, but the MDP has {n_actions}"
            )
        return frozen(self.aggregated_state[:, None] * n_actions + actions)

    def psi(self, submdp: Any, state: Any) -> Array:
        """ψ: the label that a subMDP gives a state, or -1 if neither internal nor an exit."""
        keys = indices("submdp", submdp, self.n_submdps) * self.n_states
        place = search(self._keys, keys + indices("state", state, self.n_states))
        return np.where(place < 0, -1, self._labels[place])

    def behind(self, submdp: Any, label: Any) -> Array:
        """The first state to which a subMDP gives this label, or -1 if there is none."""
        keys = indices("submdp", submdp, self.n_submdps) * self.max_size
        place = search(self._label_keys, keys + indices("label", label, self.max_size))
        return np.where(place < 0, -1, self._first_states[place])

    def internal_states(self, submdp: int) -> Array:
        """Sⁱ, the states of a subMDP."""
        return np.flatnonzero(self.partition == indices("submdp", submdp, self.n_submdps))

    def exit_states(self, submdp: int) -> Array:
        """Eⁱ, the outside states that a subMDP can step into."""
        return self.exits[self.exits[:, 0] == indices("submdp", submdp, self.n_submdps), 1]

    def psi_matrix(self, submdp: int) -> sparse.csr_array:
        """Definition 4's kernel Ψ for a subMDP: 1 at (state, its label), (S, class size)."""
        states = np.r_[self.internal_states(submdp), self.exit_states(submdp)]
        shape = (self.n_states, self.sizes[self.classes[whole("submdp", submdp, at_least=0)]])
        return sparse.csr_array((np.ones(len(states)), (states, self.psi(submdp, states))), shape)
