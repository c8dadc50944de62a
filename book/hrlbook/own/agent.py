"""Loading the reader's agent from a file."""

from pathlib import Path
from typing import Any

from hrlbook.own.problem import defined_in


def load_agent(place: str) -> Any:
    """The class that "my_agent.py:MyAgent" names. Runs that file afresh at every call."""
    file, _, name = place.strip().rpartition(":")
    if not (path := Path(file).expanduser()).is_file():
        raise ValueError(
            f'an agent is named like "my_agent.py:MyAgent", but {place!r} names no file, '
            f"looking from the folder {Path.cwd()}"
        )
    return defined_in(path, "class", name)
