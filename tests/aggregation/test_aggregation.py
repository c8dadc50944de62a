import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import pdist

import hrlcore as hrl
from hrlcore import Aggregation
from hrlcore.aggregation.diameter import diameter
from hrlcore.envs.outcomes import kernel_of
from tests.examples import definition_4, random_arrays, renumbered, ring


def sizes(aggregation):
    return aggregation.n_submdps, aggregation.n_classes, aggregation.max_size


def test_the_papers_counts():
    _, aggregation = hrl.envs.block_riverswim(blocks=4)
    assert sizes(aggregation) == (6, 3, 5)
    assert sizes(aggregation.unshared()) == (6, 6, 5)
    assert aggregation.internal_states(2).tolist() == [4, 5, 6]
    assert aggregation.exit_states(2).tolist() == [3, 7]
    assert (aggregation.transition_error, aggregation.reward_error) == (0, 0)
    assert sizes(Aggregation.from_partition(hrl.envs.riverswim(100), range(100))) == (100, 3, 3)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.permutations(range(14)))
def test_equivalence_does_not_depend_on_numbering(order):
    mdp, known = hrl.envs.block_riverswim(
        4, block=[(0.1, 0.6, 0.3), (0.2, 0.2, 0.6), (0, 0.5, 0.5)]
    )
    shuffled = hrl.MDP.from_arrays(mdp.dense()[order][:, :, order], mdp.rewards[0, order], 5)
    found = Aggregation.from_partition(shuffled, known.partition[order])
    assert sizes(found) == (6, 3, 5)
    assert found.transition_error == 0
    assert len(set(zip(found.aggregated_state, known.aggregated_state[order], strict=True))) == 5


def cycles(*submdps):
    """One action; each subMDP is a permutation of its own states. All states look alike."""
    after = np.concatenate([np.add(p, 6 * i) for i, p in enumerate(submdps)])
    mdp = hrl.MDP.from_arrays(np.eye(len(after))[after][:, None], np.zeros((len(after), 1)), 2)
    return Aggregation.from_partition(mdp, np.arange(len(after)) // 6)


def test_symmetric_submdps_are_matched_by_search():
    hexagons = [1, 2, 3, 4, 5, 0], [2, 5, 4, 0, 1, 3]
    triangles = [1, 2, 0, 4, 5, 3], [2, 3, 4, 5, 0, 1]
    found = cycles(*triangles, *hexagons, hexagons[1], triangles[1])
    assert found.classes.tolist() == [0, 0, 1, 1, 1, 0]
    assert found.transition_error == 0


@pytest.mark.parametrize("what", ["reward", "transition"])
def test_a_difference_at_one_step_separates_submdps(what):
    river = hrl.envs.riverswim(6, horizon=3)
    P, r = np.stack([river.dense()] * 3), np.stack([river.rewards[0]] * 3)
    if what == "reward":
        r[2, 3, 0] = 1e-6
    else:
        P[2, 3, 1, 3:5] += 1e-6, -1e-6
    found = Aggregation.from_partition(hrl.MDP.from_arrays(P, r, 3), pd.Series(list("abcdef")))
    assert found.classes.tolist() == [0, 1, 1, 2, 1, 3]


@pytest.mark.parametrize("seed", range(5))
def test_errors_are_those_of_definition_4(seed):
    mdp, aggregation, *_ = ring(seed)
    big = hrl.MDP.from_arrays(*random_arrays(seed, S=40, H=2, density=0.1), 2)
    merged = Aggregation(big, np.zeros(40), [0], np.arange(40) % 3, [])
    for m, a in [(mdp, aggregation), (mdp, aggregation.unshared()), (big, merged)]:
        assert (a.transition_error, a.reward_error) == pytest.approx(definition_4(m, a))


def test_an_aggregated_submdp_is_the_mean_of_its_members():
    mdp = hrl.envs.riverswim(4, current=[(0.1, 0.6, 0.3), (0.3, 0.2, 0.5)])
    maps = [{s: "here", s - 1: "left", s + 1: "right"} for s in range(4)]
    del maps[0][-1], maps[3][4]
    aggregation = Aggregation.from_maps(mdp, range(4), ["first", "mid", "mid", "last"], maps)
    P, r = aggregation.aggregated_submdp(mdp, 1)
    np.testing.assert_allclose(P, [[[0, 1, 0], [0.4, 0.2, 0.4]]])
    assert r.tolist() == [[0, 0]]
    assert aggregation.transition_error == pytest.approx(0.8)


FORK = hrl.MDP.from_arrays(np.eye(3)[[[2, 1], [1, 1], [2, 2]]], [[0.5, 0], [1, 1], [0, 0]], 2)


@pytest.mark.parametrize(
    ("partition", "maps", "message"),
    [
        ([0, 1, 2], [{0: 0, 1: 1, 2: 1}, {1: 0}, {2: 0}], "states 1 and 2 .* different subMDPs"),
        ([0, 1, 1], [{0: 0, 1: 1, 2: 1}, {1: 0, 2: 1}], "states 1 and 2 .* their own subMDP"),
        ([0, 1, 1], [{0: 0, 1: 0, 2: 1}, {1: 0, 2: 1}], "states 0 and 1 .* different subMDPs"),
        ([0, 1, 1], [{0: 0, 1: 1}, {1: 0, 2: 1}], "leaves out its exit, state 2"),
        ([0, 1, 1], [{0: 0, 1: 1, 2: 2}, {1: 0}], "leaves out its state 2"),
        ([0, 1, 1], [{0: 0, 1: 1, 2: 2}, {0: 5, 1: 0, 2: 1}], "state 0, which is not inside"),
        ([0, 0, 0], [{0: 0, 1: 1, 2: 2, 7: 3}], "is 7, not a whole number from 0 to 2"),
        ([0, 0], [{0: 0, 1: 1}], "each of the 3 states"),
        ([0, 0, np.nan], [{}], "gives state 2 the subMDP nan"),
    ],
)
def test_bad_maps(partition, maps, message):
    with pytest.raises(ValueError, match=message):
        Aggregation.from_maps(FORK, partition, range(len(maps)), maps)


def cube(dimension):
    """Each corner's neighbours."""
    return np.arange(2**dimension)[:, None] ^ 2 ** np.arange(dimension)


def torus(side, steps=((0, 1), (1, 0), (0, -1), (-1, 0))):
    cells = np.indices((side, side)).reshape(2, -1).T
    return (cells[:, None] + steps) % side @ (side, 1)


def two_blocks(one, other, walk, rename_actions=False):
    """Two graphs side by side, shuffled: a random walk, or an action for each neighbour."""
    after = np.r_[one, other + len(one)]
    P = kernel_of(after[:, None], 1 / after.shape[1]) if walk else kernel_of(after[..., None], 1)
    r = np.zeros((len(after), 1 if walk else after.shape[1]))
    mdp, order = renumbered(hrl.MDP.from_arrays(P, r, 3), actions=rename_actions)
    return Aggregation.from_partition(mdp, order // len(one), rename_actions=rename_actions)


@pytest.mark.parametrize(("walk", "rename_actions"), [(True, False), (False, False), (False, True)])
@pytest.mark.parametrize("block", [cube(6), torus(16)], ids=["cube", "torus"])
def test_symmetric_blocks_are_one_class(block, walk, rename_actions):
    found = two_blocks(block, block, walk, rename_actions)
    assert (found.n_classes, found.transition_error) == (1, 0)


def test_blocks_that_only_a_search_tells_apart():
    # The rook's graph and Shrikhande's agree in every count of common neighbours.
    rook = torus(4, [(0, 1), (0, 2), (0, 3), (1, 0), (2, 0), (3, 0)])
    shrikhande = torus(4, [(0, 1), (0, 3), (1, 0), (3, 0), (1, 1), (3, 3)])
    assert two_blocks(rook, shrikhande, walk=True).n_classes == 2
    assert two_blocks(rook, shrikhande, walk=False, rename_actions=True).n_classes == 2


def test_turned_rooms_are_one_class():
    mdp, known = hrl.envs.rooms([[0, 1, 2], [3, 0, 1], [2, 3, 0]])
    turned = Aggregation.from_partition(mdp, known.partition, rename_actions=True)
    assert turned.n_classes == 2 and definition_4(mdp, turned) == (0, 0)  # one room pays
    widest = Aggregation.from_partition(
        mdp, known.partition, reward_tolerance=math.inf, rename_actions=True
    )
    assert widest.n_classes == 1 and definition_4(mdp, widest) == (0, 1)


@pytest.mark.parametrize(("tolerance", "n_classes"), [(0, 31), (1, 11), (100, 3), (math.inf, 3)])
def test_a_partition_is_matched_within_a_reward_tolerance(tolerance, n_classes):
    mdp = hrl.envs.queue(service_cost=(0, 0, 0))
    found = Aggregation.from_partition(mdp, range(31), reward_tolerance=tolerance)
    assert found.n_classes == n_classes
    assert found.transition_error == 0 and found.reward_error <= tolerance


def three_cycle(rewards=((0, 1, 2), (1, 2, 0))):
    """Two states that differ by a renaming that is not its own inverse, and the maps for it."""
    leave = np.array([[0.1, 0.2, 0.3], [0.2, 0.3, 0.1]])
    P = kernel_of(np.array([[0, 1], [1, 0]])[:, None], np.stack([1 - leave, leave], axis=-1))
    maps = [{0: "here", 1: "there"}, {1: "here", 0: "there"}]
    return hrl.MDP.from_arrays(P, rewards, 4), [0, 1], [0, 0], maps


@pytest.mark.parametrize("second", [[1, 2, 0], {1: (1, 2, 0)}])
def test_actions_renamed_by_hand(second):
    mdp, *maps = three_cycle()
    plain = Aggregation.from_maps(mdp, *maps)
    renamed = Aggregation.from_maps(mdp, *maps, [range(3), second])
    assert (plain.transition_error, plain.reward_error) == (0.4, 2)
    assert (renamed.transition_error, renamed.reward_error) == (0, 0)
    assert plain.action_labels.tolist() == [[0, 1, 2], [0, 1, 2]]
    assert renamed.action_labels.tolist() == renamed.pairs(3).tolist() == [[0, 1, 2], [1, 2, 0]]
    assert renamed.unshared().pairs(3).tolist() == [[0, 1, 2], [4, 5, 3]]
    assert renamed.on(mdp).fingerprint == renamed.fingerprint != plain.fingerprint
    assert renamed.on(three_cycle([[0, 1, 2], [1, 2, 0.5]])[0]).reward_error == 0.5
    P, r = renamed.aggregated_submdp(mdp, 0)
    np.testing.assert_allclose(P[0, :, 1], [0.1, 0.2, 0.3])
    assert r.tolist() == [[0, 1, 2]]
    found = Aggregation.from_partition(mdp, [0, 1], rename_actions=True)
    assert found.fingerprint == renamed.fingerprint


@pytest.mark.parametrize(
    ("action_maps", "message"),
    [
        ([[0, 1, 2]], "2 subMDPs need as many action maps"),
        ([[0, 1, 2], [0, 1]], "subMDP 1 must list a number for each of the 3 actions"),
        ([[0, 1, 2], {0: [0, 1, 2]}], "each of the subMDP's own states"),
        ([[0, 1, 2], [0, 0, 1]], r"state 1 are renamed to \[0, 0, 1\]"),
        ([[0, 1, 2], [0, 1, 3]], "is 3, not a whole number from 0 to 2"),
    ],
)
def test_bad_action_maps(action_maps, message):
    with pytest.raises(ValueError, match=message):
        Aggregation.from_maps(*three_cycle(), action_maps)


def test_states_with_one_label_have_the_same_actions_once_renamed():
    mdp, *maps = three_cycle([[0, 1, -np.inf], [1, -np.inf, 0.25]])
    with pytest.raises(ValueError, match="states 0 and 1 have one label, but action 1 is avail"):
        Aggregation.from_maps(mdp, *maps)
    renamed = Aggregation.from_maps(mdp, *maps, [[0, 1, 2], [1, 2, 0]])
    assert (renamed.transition_error, renamed.reward_error) == (0, 0.25)
    P, r = renamed.aggregated_submdp(mdp, 0)
    assert r.tolist() == [[0.125, 1, -np.inf]] and not P[0, 2].any()
    assert hrl.discover(mdp, 2, reward_tolerance=math.inf).n_classes == 2


def test_the_mean_of_equal_rewards_is_that_reward_exactly():
    r = [[0, 0.1, -np.inf], [1, 0.1, -np.inf], [5, 0.1, -np.inf]]
    mdp = hrl.MDP.from_arrays(np.full((9, 3), 1 / 3), r, 1)
    merged = Aggregation(mdp, [0, 0, 0], [0], [0, 0, 0], [])
    assert merged.aggregated_submdp(mdp, 0)[1].tolist() == [[2, 0.1, -np.inf]]


@pytest.mark.parametrize(
    ("n_rows", "n_columns", "n_groups"), [(1500, 3, 2), (1500, 12, 2), (300, 40, 60), (50, 2, 30)]
)
def test_the_diameter_is_that_of_all_pairs(n_rows, n_columns, n_groups):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        points = rng.dirichlet(np.full(n_columns, 3), n_rows)
        points[points < 0.3 / n_columns] = 0
        points[: n_rows // 5] = points[-1]
        groups = rng.permutation(n_rows) % n_groups
        widest = max(pdist(points[groups == g], "cityblock").max(initial=0) for g in set(groups))
        assert diameter(sparse.csr_array(points), groups) == pytest.approx(widest, abs=1e-13)


def test_errors_name_states_and_actions_as_the_user_does():
    table = {
        "new": {"run": [(1, "new", 1)], "mend": [(1, "new", 0)]},
        "worn": {"run": [(1, "worn", 1)]},
    }
    mdp = hrl.MDP.from_table(table, 3, start="new")
    with pytest.raises(ValueError, match="states 'new' and 'worn' .* action 'mend' is available"):
        Aggregation.from_maps(mdp, [0, 1], [0, 0], [{0: 0}, {1: 0}])
    with pytest.raises(ValueError, match="leaves out its state 'worn'"):
        Aggregation.from_maps(mdp, [0, 0], [0], [{0: 0}])
