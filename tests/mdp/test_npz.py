import os
import zipfile

import numpy as np
import pytest

import hrlcore as hrl
from hrlcore import MDP

P = np.array([[[1, 0], [0.5, 0.5]], [[0, 1], [0, 1]]])
R = np.array([[0.25, 0], [1, 1]])
SPARSE = {
    "transitions": [[0, 0, 0], [0, 1, 0], [0, 1, 1], [0, 1, 1], [1, 0, 1], [1, 1, 1]],
    "probabilities": [1, 0.5, 0.25, 0.25, 1, 1],
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my mdp.npz"


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("kernel", [{"P": P}, SPARSE])
def test_a_file_saved_by_numpy(path, save, kernel):
    save(path, **kernel, r=R, horizon=2)
    assert hrl.optimal_value(MDP.from_npz(path)) == 0.5 * 1 + 0.5 * 0.25
    assert hrl.optimal_value(MDP.from_npz(str(path), horizon=1)) == 0.25


@pytest.mark.parametrize("kernel", [P, [P, P[::-1], P]])
@pytest.mark.parametrize("r", [R, [R, -R, R]])
def test_round_trip(path, kernel, r):
    mdp = MDP.from_arrays(kernel, r, 3, [0.25, 0.75], axes="state action next")
    mdp.to_npz(path)
    back = MDP.from_npz(path)
    assert (back.fingerprint, back.horizon) == (mdp.fingerprint, 3)
    assert back.start.tolist() == [0.25, 0.75]
    with np.load(path) as file:
        assert file["format_version"] == 1


def test_a_file_keeps_its_order_when_states_actions_and_steps_are_equally_many(path):
    np.savez(path, P=P, r=[R, 2 * R], horizon=2)
    mdp = MDP.from_npz(path)
    assert np.array_equal(mdp.dense(), P)
    assert np.array_equal(mdp.rewards, [R, 2 * R])


def test_one_action_and_a_kernel_for_each_step(path):
    mdp = MDP.from_arrays(np.eye(2)[[[[0], [1]], [[1], [0]]]], [[0], [1]], 2)
    mdp.to_npz(path)
    assert MDP.from_npz(path).fingerprint == mdp.fingerprint


def test_names_and_unavailable_actions_survive(path):
    names = ["é <b>", (np.int64(1), ("x", 2.5)), 7, None]
    table = {s: {"go": [(1, 7, 1)]} for s in names} | {7: {False: [(1, None, 2)]}}
    mdp = MDP.from_table(table, 3)
    mdp.to_npz(path)
    back = MDP.from_npz(path)
    assert (back.state_names, back.action_names) == (tuple(names), ("go", False))
    assert back.available[0].tolist() == [[1, 0], [1, 0], [0, 1], [1, 0]]
    assert back.fingerprint == mdp.fingerprint


def test_names_saved_by_numpy(path):
    np.savez(path, P=P, r=R, horizon=2, state_names=["near", "far"])
    assert MDP.from_npz(path).state_names == ("near", "far")


def test_a_sparse_mdp_stays_sparse(path):
    mdp = hrl.envs.riverswim(50_000)
    mdp.to_npz(path)
    assert path.stat().st_size < 40 * len(mdp.targets)
    assert MDP.from_npz(path).fingerprint == mdp.fingerprint


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"horizon": None}, "holds no horizon"),
        ({"horizon": [2, 3]}, "horizon must be one number"),
        ({"r": None, "R": R}, r"holds the arrays \['R', .*holds r"),
        ({"start_state": 1}, "start_state.*nothing else"),
        ({"P": P}, "either P or"),
        ({"format_version": 2, "new": 1}, "format version 2"),
        ({"probabilities": [1, 0.4, 0.25, 0.25, 1, 1]}, "state 0, action 1 sum to 0.9"),
        ({"probabilities": [1, 1]}, r"shapes are \(6, 3\) and \(2,\)"),
        ({"transitions": [[0, 2, 0]] * 6}, r"action of transitions\[0\] is 2"),
        ({"r": [1, 2]}, "r must have shape"),
        ({"state_names": ["a", "a"]}, "2 different names"),
        ({"state_names": "[1, 2"}, "2 different names"),
        ({"action_names": "[{}, {}]"}, "2 different names"),
        ({"transitions": None, "probabilities": None, "P": np.ones((1, 2, 2))}, "from_arrays"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(path, change, message):
    arrays = SPARSE | {"r": R, "horizon": 2} | change
    np.savez(path, **{name: value for name, value in arrays.items() if value is not None})
    with pytest.raises(ValueError, match=message):
        MDP.from_npz(path)


def test_nothing_is_unpickled(path, tmp_path):
    class Telltale:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "unpickled"),)

    np.savez(path, P=np.array([Telltale()]), r=R, horizon=2)
    with pytest.raises(ValueError, match="P in .* never unpickled"):
        MDP.from_npz(path)
    assert not (tmp_path / "unpickled").exists()


def test_a_file_too_large_is_refused_from_its_headers(path):
    with zipfile.ZipFile(path, "w") as file, file.open("P.npy", "w") as member:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**5, 10, 10**5)}
        np.lib.format.write_array_header_1_0(member, header)  # and no data to read
    with pytest.raises(ValueError, match="needs about 800.00 GB"):
        MDP.from_npz(path)


@pytest.mark.parametrize("method", ["DEFLATED", "BZIP2", "LZMA", "ZSTANDARD"])
def test_damage_is_named_whichever_decompressor_meets_it(path, method):
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("P.npy", b"\x09\x04\x05\x00" + b"\xff" * 60)
        file.getinfo("P.npy").compress_type = getattr(zipfile, f"ZIP_{method}")
    with pytest.raises(ValueError, match="is damaged or is not an .npz file"):
        MDP.from_npz(path)


def test_a_missing_or_damaged_file_is_refused_or_read_correctly(path):
    with pytest.raises(ValueError, match="there is no file"):
        MDP.from_npz(path)
    np.savez_compressed(path, P=P, r=R, horizon=2)
    whole, expected = path.read_bytes(), MDP.from_npz(path).fingerprint
    for i in range(0, len(whole), 3):
        for content in (whole[:i], whole[:i] + bytes([whole[i] ^ 0x55]) + whole[i + 1 :]):
            path.write_bytes(content)
            try:
                assert MDP.from_npz(path).fingerprint == expected
            except ValueError as error:
                assert path.name in str(error)
