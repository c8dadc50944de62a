"""Execute chapters with papermill, and keep their outputs for as long as they are current."""

import hashlib
import importlib.metadata
import multiprocessing
import os
import re
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import cache
from importlib.resources import files
from pathlib import Path

import joblib
import nbformat
import thrifty
from nbformat import NotebookNode
lazy import papermill

PACKAGES = ["hrlcore", "hrlbook"]
SLOWEST = ["experiments", "adaptive"]  # started first, so that both workers finish together


class ChapterError(Exception):
    """A chapter did not run to its end."""


def execute(chapters: list[Path], build: Path, log: Callable[[str], None] = print) -> None:
    """Run those of `chapters` that are stale, two at a time, into the folder `build`."""
    rank = {name: place for place, name in enumerate(SLOWEST)}
    ordered = sorted(chapters, key=lambda chapter: rank.get(chapter.stem, len(rank)))
    keys = {chapter: fingerprint(chapter) for chapter in ordered}
    stale = [chapter for chapter in ordered if not _is_current(chapter, build, keys[chapter])]
    # Processes, as papermill changes the working folder; two for all, as it is slow to import.
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        runs = [
            pool.submit(_run, chapter.resolve(), build.resolve(), keys[chapter])
            for chapter in stale
        ]
        for chapter in stale:
            log(f"executing {chapter.name}")
        try:
            for run in as_completed(runs):
                log(run.result())
        finally:
            pool.shutdown(cancel_futures=True)


def executed(chapter: Path, build: Path) -> NotebookNode:
    """The chapter as it is written now, with the outputs that `execute` left in `build`."""
    notebook = nbformat.read(chapter, as_version=4)
    run = nbformat.read(_output(chapter, build), as_version=4)
    for cell, ran in zip(code_cells(notebook), code_cells(run), strict=True):
        cell.execution_count = ran.execution_count
        cell.outputs = _printed_together(ran.outputs)
    notebook.metadata.language_info = run.metadata.language_info
    return notebook


def _printed_together(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Drop stderr, and join stdout, which arrives in pieces that differ from run to run."""
    kept: list[NotebookNode] = []
    for output in outputs:
        if kept and output.get("name") == kept[-1].get("name") == "stdout":
            kept[-1].text += output.text
        elif output.get("name") != "stderr":
            kept.append(output)
    return kept


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def fingerprint(chapter: Path) -> str:
    """A hash of what outputs depend on: the code, hrlcore, data files and installed versions."""
    code = [path for name in PACKAGES for path in Path(str(files(name))).rglob("*.py")]
    data = [
        path
        for path in chapter.parent.rglob("*")
        if path.is_file()
        and path.suffix not in (".ipynb", ".md", ".bib")
        and not any(
            part.startswith(("_", ".", "hrlcore-output"))
            for part in path.relative_to(chapter.parent).parts
        )
    ]
    parts = [
        [cell.source for cell in code_cells(nbformat.read(chapter, as_version=4))],
        [(path.name, path.read_bytes()) for path in sorted({*code, *data})],
        _installed(),
        sys.version,
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@cache
def _installed() -> list[str]:
    return sorted({f"{found.name} {found.version}" for found in importlib.metadata.distributions()})


def _output(chapter: Path, build: Path) -> Path:
    return build / "executed" / chapter.parent.name / chapter.name


def _is_current(chapter: Path, build: Path, key: str) -> bool:
    output = _output(chapter, build)
    stamp = output.with_suffix(".key")
    return output.exists() and stamp.exists() and stamp.read_text() == key


def _run(chapter: Path, build: Path, key: str) -> str:
    """Execute a chapter in a kernel of its own, and say how long it took."""
    output = _output(chapter, build)
    stamp = output.with_suffix(".key")
    stamp.unlink(missing_ok=True)
    output.parent.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("HRLCORE_CACHE", str(build / "runs"))
    # The other chapter needs a core. More processes than cores would evict each other's tables.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("LOKY_MAX_CPU_COUNT", str(max(joblib.cpu_count() - 1, 1)))
    os.environ["PYTHONSTARTUP"] = thrifty.__file__
    with output.with_suffix(".log").open("w") as log:  # for the kernel's chatter
        os.dup2(log.fileno(), sys.stderr.fileno())
    started = time.monotonic()
    # papermill reads braces in a path as placeholders.
    paths = [re.sub("[{}]", r"\g<0>\g<0>", str(path)) for path in (chapter, output)]
    try:
        papermill.execute_notebook(
            *paths, cwd=chapter.parent, progress_bar=False, request_save_on_cell_execute=False
        )
    except Exception as error:  # a cell's, or the kernel's death
        report = re.sub(r"\x1b\[[\d;]*m", "", str(error)).strip()
        message = f"{chapter.name} failed; the partial run is in {output}\n{report}"
        raise ChapterError(message) from None
    stamp.write_text(key)
    return f"executed {chapter.name} in {time.monotonic() - started:.0f} s"
