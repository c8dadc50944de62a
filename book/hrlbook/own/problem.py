"""Loading the reader's problem from a Gymnasium id, an .npz file or a function."""

import re
import runpy
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import hrlcore as hrl
from hrlcore._support.checks import Array, numbers, signature_of


class Problem(NamedTuple):
    """An MDP, with the reader's own maps and an (x, y) for each state if those were given."""

    mdp: hrl.MDP
    maps: hrl.Aggregation | None = None
    positions: Array | None = None


def load_problem(env: str, horizon: int | None, options: dict[str, Any]) -> Problem:
    """The problem that `env` names. A function gets `options`, and any `horizon`, as keywords."""
    env = env.strip()
    if env.lower().endswith(".npz"):
        if options:
            raise ValueError("options are for a Gymnasium id or a function; a file takes none.")
        return Problem(hrl.MDP.from_npz(env, horizon))
    if named := re.fullmatch(r"(.*\.py)(?:\s*:+\s*(\w*)(?:\(\))?)?", env):
        keywords = options if horizon is None else options | {"horizon": horizon}
        return _read(env, _call(Path(named[1]).expanduser(), named[2], keywords))
    return Problem(hrl.MDP.from_gymnasium(env, horizon, **options))


def defined_in(path: Path, kind: str, name: str) -> Any:
    """Run a file afresh, and return its function or class of this name."""
    if not callable(found := runpy.run_path(str(path)).get(name)):
        raise ValueError(f"{path} defines no {kind} {name!r}")
    return found


def _call(path: Path, name: str | None, keywords: dict[str, Any]) -> Any:
    if not path.is_file():
        raise ValueError(f"there is no file {path}, looking from the folder {Path.cwd()}")
    if not name:
        raise ValueError(f'name the function that returns the MDP, as in "{path}:make"')
    function = defined_in(path, "function", name)
    try:
        signature_of(function).bind(**keywords)
    except TypeError as error:
        raise ValueError(
            f"{name} is called with the horizon and options that you set, here {keywords}: {error}"
        ) from None
    return function(**keywords)


def _read(env: str, returned: Any) -> Problem:
    """An MDP alone, or with maps and positions: in a tuple of any order, or in a dictionary."""
    if isinstance(returned, Mapping):
        returned = tuple(returned.values())
    parts = list(returned) if isinstance(returned, tuple | list) else [returned]
    mdps = [part for part in parts if isinstance(part, hrl.MDP)]
    maps = [part for part in parts if isinstance(part, hrl.Aggregation)]
    others = [part for part in parts if not isinstance(part, hrl.MDP | hrl.Aggregation | None)]
    if len(mdps) != 1 or len(maps) > 1 or len(others) > 1:
        raise ValueError(
            f"{env} must return an MDP, and may add an Aggregation and positions, but it returned "
            + ", ".join(type(part).__name__ for part in parts[:5])
        )
    mdp = mdps[0]
    if maps:
        maps[0].check_made_for(mdp)
    positions = numbers(f"the positions from {env}", others[0]) if others else None
    if positions is not None and np.shape(positions) != (mdp.n_states, 2):
        raise ValueError(
            f"the positions from {env} must be an (x, y) for each of the {mdp.n_states} states, "
            f"not an array of shape {np.shape(positions)}"
        )
    return Problem(mdp, maps[0] if maps else None, positions)
