"""Compilation with numba. With NUMBA_DISABLE_JIT=1 every function here stays plain Python."""

import hashlib
import inspect
import pickle
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, LazyImportType
from typing import Any

import numba
from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock

from hrlcore._engine import lowering  # noqa: F401  (so that any loop may use vectors)

Function = Callable[..., Any]

# numba notices edits to a function's own file only, and any file may call the engine's loops.
_ENGINE = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))

# No fast-math: the last bit of a value can decide between two actions.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_NO_ALLOCATION: dict[str, Any] = {"_nrt": False}
_INLINE: Any = _NO_ALLOCATION | {"forceinline": True, "no_cpython_wrapper": True}


def compiled(function: Function, variant: str = "", **options: Any) -> Function:
    """Compile a function, and keep the machine code on disk if there is anywhere to write it."""
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    name = function.__qualname__
    version = hashlib.sha256(_ENGINE + variant.encode()).hexdigest()[:16]
    function.__qualname__ = f"{name}_{version}"  # read once, as the name of the cache file
    try:
        dispatcher: Any = numba.njit(cache=True, **_OPTIONS, **options)(function)
        lock = Path(dispatcher.stats.cache_path, f"{version}-{function.__name__}.lock")
        dispatcher.compile = partial(_in_turn, lock, dispatcher.compile)
    except RuntimeError:
        dispatcher = numba.njit(**_OPTIONS, **options)(function)
    function.__qualname__ = dispatcher.__qualname__ = name
    return dispatcher


def _in_turn(lock: Path, compile_for: Function, types: Any) -> Any:
    """One process at a time. Two would do the same work, and could file one's code under the
    other's types. numba's lock comes first, as it is already held when one loop calls another."""
    with global_compiler_lock, FileLock(lock):
        return compile_for(types)


def allocation_free(loop: Function, variant: str = "") -> Function:
    """Compile a loop that makes no array, and so need not count references to the ones it has."""
    return compiled(loop, variant, **_NO_ALLOCATION)


class Repeated:
    """A loop that is called in every episode, without finding its arguments' types each time.

    numba takes a microsecond over each named tuple. Calls with equal `key` must have equal types.
    """

    def __init__(self, loop: Any) -> None:
        self.loop = loop
        self._entries: dict[Hashable, Function] = {}

    def __call__(self, key: Hashable, *arguments: Any) -> Any:
        if key not in self._entries:
            if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
                return self.loop(*arguments)
            self._entries[key] = self.loop.compile(tuple(map(numba.typeof, arguments)))
        return self._entries[key](*arguments)

    def __reduce__(self) -> Any:
        return Repeated, (self.loop,)  # machine code cannot be copied


_specialised: dict[tuple[Function, str], Function] = {}
_helpers: dict[str, Function] = {}


def specialised(loop: Function, **calls: Function) -> Function:
    """`loop`, compiled with these functions in place of those that it calls by these names.

    Passing them as arguments would read better, but numba could then neither keep the code on disk
    nor notice that one of them has been edited.
    """
    variant = fingerprint(*calls.values())
    if (loop, variant) not in _specialised:
        _specialised[loop, variant] = allocation_free(_with_calls_inlined(loop, calls), variant)
    return _specialised[loop, variant]


def fingerprint(*things: Any) -> str:
    """A hash of what functions compute: their code, and all the outside values that they read."""
    hashed = hashlib.sha256()
    for thing in things:
        thing = getattr(thing, "py_func", thing)
        if not inspect.isfunction(thing) or hasattr(thing, "is_primitive"):
            hashed.update(pickle.dumps(thing))
            continue
        hashed.update(repr(_instructions(thing.__code__)).encode())
        hashed.update(fingerprint(thing.__defaults__, *_values_read(thing)).encode())
    return hashed.hexdigest()


def _instructions(code: CodeType) -> tuple[Any, ...]:
    constants = [_instructions(x) if inspect.iscode(x) else x for x in code.co_consts]
    return code.co_code, code.co_names, constants


def _loaded(value: Any) -> Any:
    """A lazy import is still a placeholder if only compiled code has used it."""
    return value.resolve() if isinstance(value, LazyImportType) else value


def _outside(function: Function) -> inspect.ClosureVars:
    found = inspect.getclosurevars(function)
    return found._replace(globals={name: _loaded(x) for name, x in found.globals.items()})


def _values_read(function: Function) -> list[Any]:
    outside = _outside(function)
    values = []
    for _, value in sorted({**outside.globals, **outside.nonlocals}.items()):
        if inspect.ismodule(value):
            values += [_loaded(vars(value).get(name)) for name in function.__code__.co_names]
        else:
            values.append(value)
    return [value for value in values if value is not function and not inspect.ismodule(value)]


def _inlined(function: Function) -> Function:
    variant = fingerprint(function)
    if variant not in _helpers:
        copy = _with_calls_inlined(function, {})
        copy.__qualname__ += f"_{variant[:16]}"  # machine code is linked by name
        _helpers[variant] = numba.njit(**_OPTIONS, **_INLINE)(copy)
    return _helpers[variant]


def _with_calls_inlined(function: Any, replacements: dict[str, Function]) -> Function:
    """A copy of a function that calls compiled copies of the plain functions that it calls."""
    read = _outside(function).globals
    names = {**function.__globals__, **read}
    for name, value in {**read, **replacements}.items():
        value = getattr(value, "py_func", value)
        if inspect.isfunction(value) and not hasattr(value, "is_primitive"):
            names[name] = _inlined(value)
    return FunctionType(
        function.__code__, names, function.__name__, function.__defaults__, function.__closure__
    )
