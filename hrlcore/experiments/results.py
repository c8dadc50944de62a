"""What runs produce, as arrays, as a tidy table, and as one pickle-free file."""

import json
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd

from hrlcore._support.checks import Array
from hrlcore._support.files import reading, write_arrays

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Result:
    """One agent's runs. `regret` and `returns` are (seed, episode), in the MDP's reward units.

    Regret is exact: V* minus the value of the episode's policy, at that episode's first state.
    Returns are the rewards collected. Neither is cumulative.
    """

    regret: Array
    returns: Array
    seeds: tuple[int, ...]
    settings: dict[str, Any]  # "agent" and "mdp", described in plain values

    @property
    def total_regret(self) -> Array:
        """Each seed's regret over all episodes."""
        return np.asarray(self.regret.sum(axis=1))

    def to_frame(self) -> pd.DataFrame:
        """A row per seed and episode. See `Results.to_frame`."""
        return named(self).to_frame()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .npz file that `Result.load` reads."""
        named(self).save(path)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Result:
        """Read a file that holds one agent's runs."""
        results = Results.load(path)
        if len(results) != 1:
            raise ValueError(f"{path} holds {len(results)} agents; read it with Results.load")
        return next(iter(results.values()))


class Results(dict[Any, Result]):
    """Several agents' results, by name. A name is text, a number, or a tuple of those."""

    def to_frame(self) -> pd.DataFrame:
        """Columns agent, seed, episode (from 1), regret, cumulative_regret and return."""

        def frame(name: Any, result: Result) -> pd.DataFrame:
            n_seeds, episodes = result.regret.shape
            # Left to choose, NumPy and pandas turn large integers into floats, which merges them.
            name_type = None if isinstance(name, str) else object
            seed_type = np.int64 if max(result.seeds) < 2**63 else object
            columns = {
                "agent": pd.Series([name] * result.regret.size, dtype=name_type),
                "seed": pd.Series(np.array(result.seeds, seed_type).repeat(episodes)),
                "episode": np.tile(np.arange(1, episodes + 1), n_seeds),
                "regret": result.regret.ravel(),
                "cumulative_regret": result.regret.cumsum(axis=1).ravel(),
                "return": result.returns.ravel(),
            }
            return pd.DataFrame(columns)

        return pd.concat([frame(*item) for item in self.items()], ignore_index=True)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one .npz file with the arrays, the settings, the seeds and the format version.

        Whatever `load` could not give back is refused, before anything is written.
        """
        agents = []
        arrays = {}
        for i, (name, result) in enumerate(self.items()):
            if not isinstance(result, Result):
                raise ValueError(f"{name!r} is a {type(result).__name__}, not a Result")
            agents.append(
                {
                    "name": _write_name(name),
                    "seeds": [int(seed) for seed in result.seeds],
                    "settings": _write_settings(result.settings),
                }
            )
            arrays[f"regret_{i}"] = result.regret
            arrays[f"returns_{i}"] = result.returns
        about = json.dumps({"format_version": FORMAT_VERSION, "agents": agents})
        write_arrays(Path(path).expanduser(), about=about, **arrays)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Results:
        """Read a file written by `save`. Nothing in it is unpickled."""
        results = Results()
        with Path(path).expanduser().open("rb") as stream, reading(path, "a results file"):
            file = np.lib.npyio.NpzFile(stream, allow_pickle=False)
            about = json.loads(str(file["about"]))
            version = about["format_version"]
            agents = about["agents"] if version == FORMAT_VERSION else []
            for i, agent in enumerate(agents):
                results[_read_name(agent["name"])] = Result(
                    regret=file[f"regret_{i}"],
                    returns=file[f"returns_{i}"],
                    seeds=tuple(agent["seeds"]),
                    settings=agent["settings"],
                )
        if version != FORMAT_VERSION:
            raise ValueError(
                f"{path} has format version {version}, and this hrlcore reads version "
                f"{FORMAT_VERSION}; upgrade hrlcore"
            )
        return results


def named(result: Result) -> Results:
    """One agent's runs, under the name of its class."""
    return Results({result.settings.get("agent", {}).get("class", "agent"): result})


def _write_name(name: Any) -> Any:
    """An agent's name for JSON, which writes a tuple as a list."""
    if isinstance(name, np.generic):
        name = name.item()
    if isinstance(name, tuple):
        return [_write_name(part) for part in name]
    is_nan = isinstance(name, float) and math.isnan(name)  # it could never be looked up again
    if is_nan or not isinstance(name, str | int | float | None):
        raise ValueError(f"cannot save the name {name!r}: use text, a number, or a tuple of those")
    return name


def _read_name(name: Any) -> Any:
    return tuple(map(_read_name, name)) if isinstance(name, list) else name


def _write_settings(value: Any) -> Any:
    """Settings in the values that JSON gives back unchanged."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: _write_settings(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_write_settings(item) for item in value]
    if not isinstance(value, str | int | float | None):
        raise ValueError(
            f"cannot save the setting {value!r}: use text, numbers, lists, or dicts with text keys"
        )
    return value
