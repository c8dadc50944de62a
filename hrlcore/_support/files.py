"""Reading and writing .npz files, with nothing ever pickled."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np


@contextmanager
def reading(path: object, kind: str) -> Iterator[None]:
    """Name a damaged file, on which NumPy, zipfile and each decompressor raise their own errors."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"{path} is damaged or is not {kind}: {error}") from error


def write_arrays(path: Path, **arrays: Any) -> None:
    """Write an .npz file whole or not at all, whoever else is writing it.

    A symbolic link is followed, and a file that is replaced keeps its permissions.
    """
    target = Path(os.path.realpath(path))
    replacing = target.exists()
    if replacing and not target.is_file():
        raise ValueError(f"cannot save to {path}: it is a folder or a device, not a file")
    if replacing and not os.access(target, os.W_OK):
        raise PermissionError(f"cannot save to {path}: it is read-only")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            if replacing:
                shutil.copymode(target, partial)  # first, so that private data is never readable
            np.savez(file, allow_pickle=False, **arrays)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
