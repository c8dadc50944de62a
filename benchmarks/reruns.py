"""Chapters rerun with papermill at two sizes, ten times apart, with no runs cached.

    python benchmarks/reruns.py [CHAPTER ...]

Compile the loops first, by building the book. Times are wall-clock, and start-up is included.
Memory is the peak of all resident memory: papermill's, the kernel's and any workers'.
"""

import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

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


def resident_bytes(process):
    with suppress(psutil.NoSuchProcess):
        return sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
    return 0


def seconds_and_megabytes(chapter, parameter, value):
    command = [sys.executable, "-m", "papermill", BOOK / f"{chapter}.ipynb", "out.ipynb"]
    command += ["-p", parameter, str(value)]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        variables = os.environ | {"HRLCORE_CACHE": folder}
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=folder, env=variables, stdout=log, stderr=log)
        while process.poll() is None:
            peak = max(peak, resident_bytes(process))
            time.sleep(0.1)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read())
        return time.perf_counter() - began, peak / 1e6


if __name__ == "__main__":
    print("| Chapter | Parameter | Seconds | At ten times that | MB | At ten times that |")
    print("|:--|:--|--:|--:|--:|--:|")
    for chapter in sys.argv[1:] or SIZES:
        parameter, value = SIZES[chapter]
        runs = [seconds_and_megabytes(chapter, parameter, size) for size in (value, 10 * value)]
        cells = [f"{number:,.0f}" for pair in zip(*runs, strict=True) for number in pair]
        print(f"| `{chapter}` | `{parameter}` = {value} | {' | '.join(cells)} |", flush=True)
