"""Checks on what a caller passes in. Each failure is a ValueError that names the cause."""

import hashlib
import inspect
import math
import os
import sys
from annotationlib import Format
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def number(
    name: str,
    value: Any,
    *,
    at_least: float = -math.inf,
    above: float = -math.inf,
    at_most: float = math.inf,
) -> float:
    """`value` as a finite float within the given bounds."""
    largest = sys.float_info.max
    if isinstance(value, int | Fraction) and not -largest <= value <= largest:
        raise ValueError(f"{name} is too large: its size must be below {largest:.1e}")
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, not {value!r}")
    if float(value) < at_least:
        raise ValueError(f"{name} must be at least {at_least:g}, not {value}")
    if float(value) > at_most:
        raise ValueError(f"{name} must be at most {at_most:g}, not {value}")
    if float(value) <= above:
        raise ValueError(f"{name} must be greater than {above:g}, not {value}")
    return float(value)


def whole(name: str, value: Any, *, at_least: int = 1) -> int:
    """`value` as an int; 1e4 is accepted, 2.5 is not."""
    if not number(name, value, at_least=at_least).is_integer():
        raise ValueError(f"{name} must be a whole number, not {value}")
    return int(value)


def flag(name: str, value: Any) -> bool:
    """`value` as a bool, refusing text: the string "false" would count as true."""
    if value not in (True, False):
        raise ValueError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def read_delta(delta: float) -> float:
    """A failure probability, strictly between 0 and 1."""
    if number("delta", delta, above=0) >= 1:
        raise ValueError(f"delta must be less than 1, not {delta}")
    return float(delta)


def numbers(name: str, value: Any) -> Array:
    """`value` as an array of real numbers, which may share the caller's memory."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} has rows of unequal length") from error
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not values of type {array.dtype}")
    return array


def indices(name: str, value: Any, size: int | None = None) -> Array:
    """`value` as a new array of whole numbers from 0 to `size` - 1."""
    array = numbers(name, value)
    valid = (array >= 0) & (array < (size or 2**62)) & (array == np.floor(array))
    if not valid.all():
        place = np.argwhere(~valid)[0].tolist() if array.ndim else ""
        wanted = f"from 0 to {size - 1}" if size else "from 0 up"
        raise ValueError(f"{name}{place} is {array[~valid][0]}, not a whole number {wanted}")
    return array.astype(np.int64)


def memory_limit() -> float:
    """The most bytes that one job may take: HRLCORE_MEMORY_GB, or 4 GB."""
    text = os.environ.get("HRLCORE_MEMORY_GB", "4")
    try:
        return 1e9 * number("the limit", float(text), above=0)
    except ValueError:
        raise ValueError(f"HRLCORE_MEMORY_GB must be a positive number, not {text!r}") from None


def require_memory(size: float, job: str) -> None:
    """Refuse a job that needs more bytes than the limit, before anything is allocated."""
    if size > memory_limit():
        raise ValueError(
            f"{job} needs about {size / 1e9:,.2f} GB of memory, over the limit of "
            f"{memory_limit() / 1e9:g} GB; make it smaller or raise HRLCORE_MEMORY_GB"
        )


def frozen(array: Any, dtype: Any = None) -> Array:
    """A contiguous, read-only view; for arrays of our own making."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def digest(*arrays: Array) -> str:
    """A fingerprint of the arrays' shapes, types and contents."""
    hashed = hashlib.sha256()
    for array in arrays:
        hashed.update(f"{array.shape}{array.dtype}".encode())
        hashed.update(np.ascontiguousarray(array).ravel().data)
    return hashed.hexdigest()


def signature_of(function: Any) -> inspect.Signature:
    """Leaves annotations unevaluated: a caller's may name what only a type checker imports."""
    return inspect.signature(function, annotation_format=Format.STRING)
