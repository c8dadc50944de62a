import copy
import pickle

import numpy as np
import pytest
from scipy import sparse

import hrlcore as hrl
from hrlcore import MDP


def arrays(S=3, A=2, steps=()):
    rng = np.random.default_rng(0)
    return rng.dirichlet(np.ones(S), (*steps, S, A)), rng.normal(size=(*steps, S, A))


def slow_value(P, r, horizon, start):
    P, r = (np.broadcast_to(x, (horizon, *x.shape[-n:])) for x, n in ((P, 3), (r, 2)))
    V = np.zeros(len(start))
    for h in reversed(range(horizon)):
        V = (r[h] + P[h] @ V).max(axis=1)
    return start @ V


FORMS = {
    "lists": lambda P: P.tolist(),
    "fortran": np.asfortranarray,
    "objects": lambda P: P.astype(object),
    "matrix": lambda P: P.reshape(6, 3),
    "csr": lambda P: sparse.csr_array(P.reshape(6, 3)),
    "lil_matrix": lambda P: sparse.lil_matrix(P.reshape(6, 3)),
    "3-d coo": sparse.coo_array,
    "per step": lambda P: np.broadcast_to(P, (4, 3, 2, 3)),
    "sparse per step": lambda P: [sparse.csc_array(P.reshape(6, 3))] * 4,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_one_kernel_gives_the_same_mdp(form):
    P, r = arrays()
    mdp = MDP.from_arrays(FORMS[form](P), r.tolist(), 4)
    assert np.array_equal(mdp.dense(3), P)
    assert mdp.fingerprint == MDP.from_arrays(P, sparse.csr_array(r), 4).fingerprint


def test_steps_with_different_successors_and_a_start_distribution():
    P, r = arrays(steps=(4,))
    P[1], start = np.eye(3)[[[1, 2], [0, 0], [2, 1]]], np.array([0.2, 0, 0.8])
    mdp = MDP.from_arrays(P, r, 4, start)
    assert all(np.array_equal(mdp.dense(h), P[h]) for h in range(4))
    assert hrl.optimal_value(mdp) == pytest.approx(slow_value(P, r, 4, start), abs=1e-13)


def test_repeated_sparse_entries_add():
    P = sparse.coo_array(([0.25, 0.25, 0.5, 1], ([0, 0, 0, 1], [1, 1, 0, 1])))
    assert MDP.from_arrays(P, [[0], [1]], 2).dense()[0, 0].tolist() == [0.5, 0.5]


@pytest.mark.parametrize("row", [np.full(3, 1 / 3, np.float32), [0.5, 0.5000000000000002, 0]])
def test_rounding_in_a_row_is_accepted(row):
    mdp = MDP.from_arrays(np.tile(row, (3, 2, 1)), np.ones((3, 2)), 1000, start=row)
    assert hrl.optimal_value(mdp) == pytest.approx(1000, abs=1e-9)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([0.5, 0.4, 0], "sum to 0.9"),
        ([1.5, -0.5, 0], "negative"),
        ([np.nan, 1, 0], "NaN"),
        ([np.inf, 0, 0], "infinite"),
    ],
)
@pytest.mark.parametrize("form", ["lists", "csr", "one step"])
def test_a_bad_row_is_refused_with_its_cause_state_and_action(row, cause, form):
    P, r = arrays(steps=(4,))
    P[3, 2, 1] = row
    with pytest.raises(ValueError, match="state 2, action 1") as error:
        MDP.from_arrays(P if form == "one step" else FORMS[form](P[3]), r, 4)
    assert cause in str(error.value)
    assert ("step 3" in str(error.value)) == (form == "one step")


P3, R3 = arrays()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"horizon": 0}, "horizon must be at least 1"),
        ({"horizon": 2.5}, "horizon must be a whole number"),
        ({"horizon": "4"}, "horizon must be a finite number"),
        ({"r": R3.T}, r"\(S, A\) = \(3, 2\).*not \(2, 3\)"),
        ({"r": R3.T}, 'pass reward_axes="action state"'),
        ({"r": R3, "reward_axes": "state"}, r"r must be \(3,\), not \(3, 2\)"),
        ({"r": R3, "reward_axes": "state step"}, "reward_axes must name the axes"),
        ({"r": 1}, r"r must have shape \(S,\)"),
        ({"r": np.where([[0, 0], [0, 1], [0, 0]], np.inf, R3)}, "state 1, action 1 is inf"),
        ({"axes": "state action"}, "each of the words state, action and next once"),
        ({"axes": "s a s"}, "each of the words state, action and next once"),
        ({"axes": "action state next"}, 'pass axes="state action next"'),
        ({"P": [sparse.eye_array(3), sparse.eye_array(2)]}, "all have one shape"),
        ({"P": [sparse.csr_array(P3.reshape(6, 3))] * 3}, "3 steps, but the horizon is 4"),
        ({"start": [0, 0, 0]}, "sum to 0"),
        ({"horizon": 10**400}, "horizon is too large"),
        ({"r": np.where([[0, 0], [0, 1], [0, 0]], np.nan, R3)}, "state 1, action 1 is nan"),
        ({"r": R3 + 1j}, "real numbers"),
        ({"P": P3[..., :2][:, :1]}, r"\(S, A, S\).*not \(3, 1, 2\)"),
        ({"P": [P3] * 3}, "3 steps, but the horizon is 4"),
        ({"P": [[[1], [0.5, 0.5]]]}, "unequal length"),
        ({"P": np.ones((0, 2, 0))}, "shape"),
        ({"P": None}, "real numbers"),
        ({"P": P3.transpose(1, 0, 2)}, 'pass axes="action state next" .*pymdptoolbox'),
        ({"P": P3.transpose(0, 2, 1)}, 'pass axes="state next action" .*MATLAB'),
        ({"start": 3}, "start is 3, not a whole number from 0 to 2"),
        ({"start": -1}, "start is -1"),
        ({"start": [0.5, 0.5]}, "distribution over the 3 states"),
        ({"start": [0.5, 0.4, 0]}, "sum to 0.9"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, message):
    with pytest.raises(ValueError, match=message):
        MDP.from_arrays(**{"P": P3, "r": R3, "horizon": 4} | change)


def test_the_callers_arrays_are_neither_changed_nor_kept():
    # Unsorted, repeated, explicitly zero and a little off 1: all that loading tidies up.
    data = np.array([0.25, 0.5, 0.2500001, 0, 1])
    P = sparse.csr_array((data, [1, 0, 1, 0, 1], [0, 3, 5]))
    given = P.data, P.indices, np.array([[1.0], [2.0]]), np.array([0.5, 0.5000001])
    before = copy.deepcopy(given)
    mdp = MDP.from_arrays(P, given[2], 3, given[3])
    value = hrl.optimal_value(mdp)
    for array, original in zip(given, before, strict=True):
        assert np.array_equal(array, original)
        array[...] = 0
    assert hrl.optimal_value(mdp) == value


def test_an_mdp_cannot_be_changed_even_after_pickling():
    mdp = pickle.loads(pickle.dumps(MDP.from_arrays(P3, R3, 4)))
    with pytest.raises(AttributeError):
        mdp.horizon = 5
    with pytest.raises(ValueError, match="read-only"):
        mdp.rewards[0, 0, 0] = 1


def every_agent(mdp):
    found, agents = hrl.discover(mdp), {}
    for name in hrl.agents.__all__:
        given = [found.unshared() if name == "AdaptiveHRL" else found] if "HRL" in name else []
        agents[name] = getattr(hrl.agents, name)(*given)
    return agents


@pytest.mark.parametrize(
    ("S", "A", "H", "scale"), [(1, 1, 1, 1), (1, 3, 4, 1), (3, 1, 4, 1), (3, 2, 1, 1), (3, 2, 4, 0)]
)
def test_mdps_with_nothing_to_learn(S, A, H, scale):
    P, r = arrays(S, A)
    mdp = MDP.from_arrays(P, scale * r, H)
    assert hrl.optimal_value(mdp) == pytest.approx(slow_value(P, scale * r, H, mdp.start))
    for name, result in hrl.compare(mdp, every_agent(mdp), 5, [0], cache=False).items():
        assert 0 <= result.regret.min() <= result.regret.max() <= H * np.ptp(scale * r) + 1e-12, (
            name
        )
        assert A > 1 or result.regret.max() < 1e-12, name


@pytest.mark.parametrize(("scale", "shift"), [(2.0**20, 0), (2.0**-30, 0), (8, -1000)])
def test_default_agents_do_the_same_in_any_reward_units(scale, shift):
    river = hrl.envs.riverswim(4, small_reward=1 / 128)  # so that the change of units is exact
    moved = MDP.from_arrays(river.kernel(), scale * river.rewards[0] + shift, river.horizon)
    plain, scaled = (hrl.compare(m, every_agent(m), 40, [0], cache=False) for m in (river, moved))
    for name in plain:
        assert plain[name].regret.max() > 0.1
        assert np.allclose(scaled[name].regret / scale, plain[name].regret, atol=1e-9), name
        returns = (scaled[name].returns - shift * river.horizon) / scale
        assert np.allclose(returns, plain[name].returns, atol=1e-9), name


@pytest.mark.parametrize(
    "job",
    [
        lambda: MDP.from_arrays(sparse.coo_array((10**10, 10**9)), [[0]], 1),
        lambda: MDP.from_arrays(np.broadcast_to(1e-6, (10**6, 2, 10**6)), [[0]], 1),
        lambda: MDP.from_arrays(P3, np.broadcast_to(R3, (10**10, 3, 2)), 10**10),
        lambda: hrl.optimal_values(MDP.from_arrays(P3, R3, 10**10)),
        lambda: hrl.run(MDP.from_arrays(P3, R3, 10**10), hrl.agents.LSVIUCB(), 1),
    ],
)
def test_a_job_too_large_is_refused_with_the_estimate_and_the_limit(job, monkeypatch):
    monkeypatch.delenv("HRLCORE_MEMORY_GB", raising=False)
    with pytest.raises(ValueError, match=r"needs about [\d,.]+ GB .* limit of 4 GB"):
        job()


@pytest.mark.parametrize(
    "use",
    [
        hrl.optimal_value,
        hrl.optimal_values,
        hrl.optimal_q_values,
        hrl.optimal_policy,
        hrl.policy_value,
        hrl.discover,
        lambda pair: hrl.Aggregation(pair, [0] * 5, [0], range(5), []),
        lambda pair: hrl.Aggregation.from_partition(pair, [0] * 5),
        lambda pair: hrl.Aggregation.from_maps(pair, [0] * 5, [0], [{s: s for s in range(5)}]),
        lambda pair: pair[1].on(pair),
    ],
)
def test_an_mdp_still_paired_with_its_aggregation_is_named(use):
    with pytest.raises(ValueError, match="not tuple; unpack the pair"):
        use(hrl.envs.block_riverswim(1))
