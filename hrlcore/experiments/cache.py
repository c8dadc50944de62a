"""Finished runs on disk, one file each, named by a hash of everything that determines them."""

import dataclasses
import hashlib
import json
import logging
import os
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from hrlcore._learning.agent import Agent
from hrlcore._learning.single import OneByOne
from hrlcore._support.checks import Array, digest
from hrlcore._support.files import reading, write_arrays
from hrlcore.aggregation import Aggregation
from hrlcore.experiments.loop import Problem
from hrlcore.experiments.provenance import SOURCE


def describe_agent(agent: Agent) -> dict[str, Any]:
    """An agent's class, settings and rule in plain values; arrays and maps as fingerprints."""
    own = agent.agent if isinstance(agent, OneByOne) else agent
    settings = dict(getattr(own, "__dict__", {}))
    if dataclasses.is_dataclass(own):
        settings |= {f.name: getattr(own, f.name, None) for f in dataclasses.fields(own)}
    described = {name: _plain(value) for name, value in settings.items()}
    described["class"] = type(own).__name__
    if rule := agent.rule_name():
        described["rule"] = rule
    return described


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Aggregation):
        return f"{value!r} {value.fingerprint}"
    if isinstance(value, np.ndarray) and value.dtype != object:
        return f"array{value.shape} {digest(value)}"
    return value if isinstance(value, bool | int | float | str | None) else repr(value)[:200]


def describe_problem(problem: Problem) -> dict[str, Any]:
    """An MDP's sizes, and fingerprints of the rest."""
    mdp = problem.mdp
    starts = problem.starts
    return {
        "states": mdp.n_states,
        "actions": mdp.n_actions,
        "horizon": mdp.horizon,
        "fingerprint": mdp.fingerprint,
        "start": digest(mdp.start if starts is None else starts),
        "known_rewards": problem.known_rewards,
    }


class Cache:
    """A folder of runs. True means the folder in HRLCORE_CACHE, or `.hrlcore_cache` here."""

    def __init__(self, folder: bool | str | os.PathLike[str]) -> None:
        default = os.environ.get("HRLCORE_CACHE") or ".hrlcore_cache"
        self.folder = Path(default if isinstance(folder, bool) else folder).expanduser()
        self.writable = True
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if not os.access(self.folder, os.W_OK):
                raise PermissionError("it is read-only")
        except OSError as error:
            if folder is not True:
                raise ValueError(
                    f"cannot keep the cache in {self.folder}: {error}; pass another, or False"
                ) from error
            self._stop_writing(error)
        self._code = [SOURCE, *map(version, ("numpy", "scipy", "numba"))]

    def path(self, settings: dict[str, Any], episodes: int, seed: int) -> Path:
        """The file of one run."""
        key = json.dumps([self._code, settings, episodes, seed], sort_keys=True)
        return self.folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npz"

    @staticmethod
    def read(path: Path) -> Array | None:
        """A run's regrets and returns, or None if it is missing or fails its checksum."""
        try:
            with reading(path, "a run"), path.open("rb") as stream:
                return np.asarray(np.lib.npyio.NpzFile(stream, allow_pickle=False)[path.stem])
        except ValueError:
            return None

    def write(self, path: Path, run: Array) -> None:
        """Store a run under its own name, so that a file put in the wrong place is not read."""
        try:
            if self.writable:
                write_arrays(path, **{path.stem: run})
        except OSError as error:
            self._stop_writing(error)

    def _stop_writing(self, error: OSError) -> None:
        """The results matter more than the cache, even to a caller who makes warnings errors."""
        self.writable = False
        logging.getLogger("hrlcore").warning("runs are not cached in %s: %s", self.folder, error)
