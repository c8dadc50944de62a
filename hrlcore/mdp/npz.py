"""An MDP as an .npz file of plain arrays. Nothing in it is ever unpickled."""

import json
import math
import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from hrlcore._support.checks import Array, indices, numbers, require_memory, whole
from hrlcore._support.files import reading, write_arrays
from hrlcore._support.rows import row_of_entry
from hrlcore.mdp.arrays import read as read_arrays
from hrlcore.mdp.names import Names
from hrlcore.mdp.validation import Fields

FORMAT_VERSION = 1
OTHER_FORMS = "; for other forms, pass the arrays from np.load to MDP.from_arrays"
OPTIONAL = {"horizon", "start", "state_names", "action_names", "format_version"}


def write(mdp: Fields, path: str | os.PathLike[str]) -> None:
    """Write the sparse form, whole or not at all."""
    rows = row_of_entry(mdp.offsets)
    names = {"state_names": mdp.state_names, "action_names": mdp.action_names}
    write_arrays(
        Path(path).expanduser(),
        format_version=FORMAT_VERSION,
        transitions=np.c_[*np.divmod(rows, mdp.n_actions), mdp.targets],
        probabilities=mdp.probabilities[0] if len(mdp.probabilities) == 1 else mdp.probabilities,
        r=mdp.rewards[0] if len(mdp.rewards) == 1 else mdp.rewards,
        horizon=mdp.horizon,
        start=mdp.start,
        **{key: _as_json(value) for key, value in names.items() if value is not None},
    )


def read(path: str | os.PathLike[str], horizon: int | None) -> Fields:
    """See `MDP.from_npz`. A horizon given here replaces the file's."""
    arrays = _arrays(Path(path).expanduser())
    version = whole("format_version", _single("format_version", arrays, FORMAT_VERSION))
    if version != FORMAT_VERSION:
        raise ValueError(
            f"{path} has format version {version}, and this hrlcore reads version "
            f"{FORMAT_VERSION}; upgrade hrlcore"
        )
    needed = set(arrays) - OPTIONAL
    if needed not in ({"P", "r"}, {"transitions", "probabilities", "r"}):
        raise ValueError(
            f"{path} holds the arrays {sorted(arrays)}, but an MDP file holds r, either P or "
            "transitions and probabilities, optionally horizon, start, state_names and "
            "action_names, and nothing else"
        )
    if horizon is None:
        horizon = _single("horizon", arrays, None)
    if horizon is None:
        raise ValueError(f"{path} holds no horizon; add one to the file, or pass horizon=...")
    r = arrays["r"]
    if r.ndim not in (2, 3) or r.size == 0:
        raise ValueError(f"r must have shape (S, A) or (H, S, A), not {r.shape}{OTHER_FORMS}")
    S, A = r.shape[-2:]
    P = _dense_kernel(arrays["P"], S, A) if "P" in arrays else _sparse_kernel(arrays, S, A)
    axes = "step state action next" if isinstance(P, list) else "state action next"
    reward_axes = "step state action" if r.ndim == 3 else "state action"
    names = _names("state_names", arrays, S), _names("action_names", arrays, A)
    return read_arrays(P, r, horizon, arrays.get("start", 0), axes, reward_axes, names)


def _as_json(names: Names) -> bytes:
    """Names as a JSON list. One that is not a number, text or a tuple is stored as its text."""

    def plain(name: Any) -> Any:
        return name.item() if isinstance(name, np.number | np.bool_) else str(name)

    return json.dumps(names, default=plain).encode()


def _names(key: str, arrays: dict[str, Array], count: int) -> Names:
    """Names from a JSON list, or from an array of them."""

    def tuples(value: Any) -> Any:
        return tuple(map(tuples, value)) if isinstance(value, list) else value

    if key not in arrays:
        return None
    stored = arrays[key]
    try:
        names = tuples(json.loads(stored.item()) if stored.ndim == 0 else stored.tolist())
        valid = isinstance(names, tuple) and len(names) == len(set(names)) == count
    except TypeError, ValueError, RecursionError:
        valid = False
    if not valid:
        raise ValueError(f"{key} must be an array or a JSON list of {count} different names")
    return names


def _single(name: str, arrays: dict[str, Array], default: Any) -> Any:
    if name in arrays and arrays[name].size != 1:
        raise ValueError(f"{name} must be one number, not an array of shape {arrays[name].shape}")
    return arrays[name].item() if name in arrays else default


def _arrays(path: Path) -> dict[str, Array]:
    """The file's arrays, once their headers show that they hold numbers and fit in memory."""
    if not path.is_file():
        raise ValueError(f"there is no file {path}, looking from the folder {Path.cwd()}")
    headers = _each_member(path, _header)
    for name, (_, dtype) in headers.items():
        if dtype.hasobject:
            raise ValueError(
                f"{name} in {path} holds Python objects, which are never unpickled; save arrays "
                "of numbers, and a sparse kernel as transitions and probabilities"
            )
    size = sum(abs(math.prod(shape)) * max(dtype.itemsize, 8) for shape, dtype in headers.values())
    if "transitions" in headers:  # reading them takes as much again as holding them
        size += 8 * abs(math.prod(headers["transitions"][0]))
    require_memory(size, f"reading {path}")
    return _each_member(path, lambda member: npy.read_array(member, allow_pickle=False))


def _each_member(path: Path, parse: Any) -> dict[str, Any]:
    with reading(path, "an .npz file"), zipfile.ZipFile(path) as file:
        return {name.removesuffix(".npy"): parse(file.open(name)) for name in file.namelist()}


def _header(member: Any) -> tuple[tuple[int, ...], np.dtype[Any]]:
    old = npy.read_magic(member) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(member)
    return shape, dtype


def _dense_kernel(P: Array, S: int, A: int) -> Array:
    if P.shape != (S * A, S) and P.shape[-3:] != (S, A, S):
        raise ValueError(
            f"in a file, P must have shape (S, A, S) = {(S, A, S)}, (H, S, A, S) or (S·A, S) to "
            f"match r, not {P.shape}{OTHER_FORMS}"
        )
    return P


def _sparse_kernel(arrays: dict[str, Array], S: int, A: int) -> Any:
    """One sparse (S·A, S) matrix, or one for each step."""
    listed = arrays.pop("transitions")  # the largest array, freed before the MDP is built
    chances = numbers("probabilities", arrays["probabilities"]).astype(float, copy=False)
    if listed.shape[1:] != (3,) or chances.ndim not in (1, 2) or chances.shape[-1] != len(listed):
        raise ValueError(
            "transitions must be n rows of (state, action, next state), and probabilities (n,) "
            f"or (H, n), but their shapes are {listed.shape} and {chances.shape}"
        )
    rows = A * indices("the state of transitions", listed[:, 0], S)
    rows += indices("the action of transitions", listed[:, 1], A)
    where = rows, indices("the next state of transitions", listed[:, 2], S)
    steps = [sparse.coo_array((p, where), shape=(S * A, S)) for p in np.atleast_2d(chances)]
    return steps if chances.ndim == 2 else steps[0]
