import numpy as np
import pytest

import hrlcore as hrl
from hrlcore.envs import low_rank_blocks


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("size", "d", "actions"), [(2, 2, 1), (5, 5, 2), (24, 3, 4), (17, 8, 3)])
def test_a_block_has_the_rank_asked_for_and_is_linear_in_its_features(size, d, actions, seed):
    mdp, aggregation, features = low_rank_blocks(3, size, d, actions=actions, seed=seed)
    P = aggregation.aggregated_submdp(mdp, 1)[0].reshape(size * actions, size + 2)
    phi = features[1:-1].reshape(-1, d)
    assert np.linalg.matrix_rank(P) == np.linalg.matrix_rank(np.c_[P, phi]) == d
    assert aggregation.transition_error == aggregation.reward_error == 0


@pytest.mark.parametrize("blocks", [1, 4])
def test_the_classes_are_those_that_the_kernel_shows(blocks):
    mdp, aggregation, _ = low_rank_blocks(blocks, 6)
    found = hrl.Aggregation.from_partition(mdp, aggregation.partition)
    assert aggregation.classes.tolist() == found.classes.tolist() == [0, *[1] * blocks, 2]


def test_the_features_beat_one_hot():
    mdp, aggregation, phi = low_rank_blocks(size=12)
    agents = [hrl.agents.UCHRL(aggregation, features=f, pool_steps=True) for f in (phi, None)]
    low_rank, one_hot = (hrl.run(mdp, a, 60, range(8)).total_regret.mean() for a in agents)
    assert 3 * low_rank < one_hot


def test_the_seed_fixes_the_environment():
    first, again, other = (low_rank_blocks(seed=seed)[0].fingerprint for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"size": 2, "dimension": 3}, "at most the size"),
        ({"dimension": 1}, "dimension"),
        ({"blocks": 0}, "blocks"),
        ({"size": 10**6}, "memory"),
    ],
)
def test_bad_settings_are_named(setting, cause):
    with pytest.raises(ValueError, match=cause):
        low_rank_blocks(**setting)
