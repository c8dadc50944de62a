"""Chapters rerun with papermill at two sizes, ten times apart, with no runs cached.

    python benchmarks/reruns.py [CHAPTER ...]

Compile the loops first, by building the book. Times are wall-clock, and start-up is included.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BOOK = Path(__file__).parents[1] / "book"

# Each chapter's parameter, and its smaller value.
SIZES = {
    "mdps": ("blocks", 1),
    "rank": ("blocks", 2),
    "aggregation": ("hallway_episodes", 200),
    "uchrl": ("episodes", 300),
    "regret": ("episodes", 500),
    "repairs": ("episodes", 1000),
    "theorem": ("episodes", 1000),
    "certified": ("episodes", 500),
    "adaptive": ("episodes", 30),
    "own_agent": ("episodes", 20),
    "own_mdp": ("episodes", 100),
    "experiments": ("episodes", 100),
}


def seconds(chapter, parameter, value):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "papermill", BOOK / f"{chapter}.ipynb", "out.ipynb"]
        began = time.perf_counter()
        subprocess.run(
            [*command, "-p", parameter, str(value)],
            cwd=folder,
            env=os.environ | {"HRLCORE_CACHE": folder},
            check=True,
            capture_output=True,
        )
        return time.perf_counter() - began


if __name__ == "__main__":
    print("| Chapter | Parameter | Seconds | At ten times that |\n|:--|:--|--:|--:|")
    for chapter in sys.argv[1:] or SIZES:
        parameter, value = SIZES[chapter]
        small, large = (seconds(chapter, parameter, size) for size in (value, 10 * value))
        print(f"| `{chapter}` | `{parameter}` = {value} | {small:.0f} | {large:.0f} |", flush=True)
