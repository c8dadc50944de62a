"""Loading the reader's agent from a file."""

import runpy
from pathlib import Path
from typing import Any


def load_agent(place: str) -> Any:
    """The class that "my_agent.py:MyAgent" names. Runs that file afresh at every call."""
    file, _, name = place.strip().rpartition(":")
    if not (path := Path(file).expanduser()).is_file():
        raise ValueError(
            f'an agent is named like "my_agent.py:MyAgent", but {place!r} names no file, '
            f"looking from the folder {Path.cwd()}"
        )
    if not callable(found := runpy.run_path(str(path)).get(name)):
        raise ValueError(f"{path} defines no class {name!r}")
    return found
