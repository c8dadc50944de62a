import json

import numpy as np
import pytest

import hrlcore as hrl
from hrlcore.agents import PSRL, UCHRL


@pytest.fixture(scope="module")
def results():
    mdp, aggregation = hrl.envs.block_riverswim(2)
    agents = {"UC-HRL β/2": UCHRL(aggregation, beta=0.1), "PSRL": PSRL()}
    return hrl.compare(mdp, agents, 20, [3, 2**40], cache=False)


def test_the_table_has_a_row_per_agent_seed_and_episode(results):
    frame = results.to_frame().set_index(["agent", "seed", "episode"])
    assert len(frame) == 2 * 2 * 20
    row, result = frame.loc["PSRL", 2**40, 5], results["PSRL"]
    assert (row["regret"], row["return"]) == (result.regret[1, 4], result.returns[1, 4])
    assert row["cumulative_regret"] == pytest.approx(result.regret[1, :5].sum())


def test_files_keep_arrays_settings_and_seeds(results, tmp_path):
    results.save(tmp_path / "new" / "all")
    loaded = hrl.Results.load(tmp_path / "new" / "all")
    assert loaded.to_frame().equals(results.to_frame())
    assert loaded["UC-HRL β/2"].settings == results["UC-HRL β/2"].settings
    assert loaded["UC-HRL β/2"].settings["agent"]["beta"] == 0.1
    results["PSRL"].save(tmp_path / "one.npz")
    assert hrl.Result.load(tmp_path / "one.npz").seeds == (3, 2**40)
    with pytest.raises(ValueError, match="holds 2 agents"):
        hrl.Result.load(tmp_path / "new" / "all")


def test_format_version_1_as_documented_opens(tmp_path):
    about = {"format_version": 1, "agents": [{"name": "a", "seeds": [4], "settings": {"x": 1}}]}
    np.savez(tmp_path / "r.npz", about=json.dumps(about), regret_0=[[1.0]], returns_0=[[2.0]])
    result = hrl.Results.load(tmp_path / "r.npz")["a"]
    assert (result.regret[0, 0], result.returns[0, 0], result.seeds) == (1, 2, (4,))


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"about": json.dumps({"format_version": 2})}, "format version 2"),
        ({"P": [1]}, "not a results file"),
        ({"about": np.array({"pickled": 1})}, "not a results file"),
    ],
)
def test_other_files_are_refused(arrays, message, tmp_path):
    np.savez(tmp_path / "r.npz", **arrays)
    with pytest.raises(ValueError, match=message):
        hrl.Results.load(tmp_path / "r.npz")


def test_intervals_agree_with_the_normal_formula_and_pair_by_seed():
    samples = np.random.default_rng(0).normal(5, 2, size=400)
    found, error = hrl.interval(samples), 1.96 * samples.std() / 20
    assert (found.low, found.high) == pytest.approx(
        (found.mean - error, found.mean + error), abs=0.015
    )
    first, second = (
        hrl.Result(x[:, None], x[:, None], tuple(range(400)), {}) for x in (samples + 1, samples)
    )
    assert f"{hrl.paired_difference(first, second):.2f}" == "1.00 [1.00, 1.00]"
    with pytest.raises(ValueError, match="same seeds"):
        hrl.paired_difference(
            first, hrl.Result(second.regret, second.returns, tuple(range(1, 401)), {})
        )
