import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hrlcore as hrl
from hrlcore import Aggregation
from tests.examples import random_arrays, ring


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
    found = Aggregation.from_partition(hrl.MDP.from_arrays(P, r, 3), list("abcdef"))
    assert found.classes.tolist() == [0, 1, 1, 2, 1, 3]


def definition_4(mdp, aggregation):
    """ε_p and ε_r by trying every step and every pair of states."""
    eps_p = eps_r = 0
    for h in range(mdp.horizon):
        P, r = mdp.dense(h), mdp.rewards[h]
        rows = [P[s] @ aggregation.psi_matrix(i) for s, i in enumerate(aggregation.partition)]
        for s, t in itertools.combinations(range(mdp.n_states), 2):
            if aggregation.aggregated_state[s] == aggregation.aggregated_state[t]:
                eps_p = max(eps_p, abs(rows[s] - rows[t]).sum(axis=1).max())
                eps_r = max(eps_r, abs(r[s] - r[t]).max())
    return eps_p, eps_r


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
