"""Which code a result comes from, and whether the files on disk still say all of it."""

import dataclasses
import hashlib
import inspect
import sys
from pathlib import Path
from types import LazyImportType
from typing import Any

import hrlcore.agents  # noqa: F401 (so that every agent's module is loaded by now)
from hrlcore._learning.single import OneByOne

_PACKAGE = Path(__file__).parents[1]
_FOLDERS = ("_support", "_engine", "mdp", "aggregation", "_learning", "agents")
_LIBRARY = [path for folder in _FOLDERS for path in sorted((_PACKAGE / folder).rglob("*.py"))]
_LIBRARY.append(_PACKAGE / "bounds.py")
_LOOP = [_PACKAGE / "experiments" / name for name in ("loop.py", "batches.py")]

# Read on import: a process goes on running the code it imported, whatever is edited later.
SOURCE = hashlib.sha256(b"".join(path.read_bytes() for path in _LIBRARY + _LOOP)).hexdigest()


def _as_imported() -> dict[Any, dict[str, Any]]:
    """Every module and class of those files, with what it holds."""
    files = {str(path) for path in _LIBRARY}
    owners: list[Any] = []
    for module in list(sys.modules.values()):
        if inspect.ismodule(module) and vars(module).get("__file__") in files:
            classes = [value for value in vars(module).values() if inspect.isclass(value)]
            owners += [module, *(c for c in classes if c.__module__ == module.__name__)]
    return {  # a lazy import replaces itself when it is first used
        owner: {name: x for name, x in vars(owner).items() if not isinstance(x, LazyImportType)}
        for owner in owners
    }


_IMPORTED = _as_imported()


def library_is_patched() -> bool:
    """Whether a function, method or constant that affects results was replaced since import."""
    for owner, before in _IMPORTED.items():
        now = vars(owner)
        if any(now.get(name) is not value for name, value in before.items()):
            return True
        # A method added to a class may hide one that it inherits.
        added = now.keys() - before.keys()
        if inspect.isclass(owner) and any(not name.startswith("__") for name in added):
            return True
    return False


def is_covered(agent: Any) -> bool:
    """Whether `SOURCE` and the agent's settings are all that determine its runs."""
    if type(agent) not in _IMPORTED or isinstance(agent, OneByOne):
        return False
    return set(vars(agent)) == {field.name for field in dataclasses.fields(agent)}
