"""Check a chapter's parameters, in whatever form papermill delivers them."""

import ast
import difflib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any

import yaml
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

type Some[T] = Annotated[list[T], Field(min_length=1)]  # Some[int] is a list of at least one int

_CONFIG = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True, arbitrary_types_allowed=True)
_EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")


def check_parameters(namespace: dict[str, Any], /, **types: Any) -> None:
    """Convert each parameter in `namespace` to its pydantic type, in place.

    Call it as `check_parameters(globals(), episodes=PositiveInt, ...)` in the cell after the one
    tagged `parameters`. Raises ValueError listing every unknown or invalid parameter.
    """
    problems = [
        f"unknown parameter {name!r}.{_suggestion(name, types)} Known: {', '.join(types)}."
        for name in _injected(namespace)
        if name not in types
    ]
    values = {}
    for name, annotation in types.items():
        if name not in namespace:
            problems.append(f"{name} has no value: run the parameters cell first.")
            continue
        try:
            values[name] = _convert(namespace[name], annotation)
        except ValueError as error:
            problems.append(f"{name} = {namespace[name]!r}: {error}")
    if problems:
        raise ValueError("Bad parameters:\n  " + "\n  ".join(problems))
    namespace.update(values)


def _injected(namespace: dict[str, Any]) -> list[str]:
    """The names that papermill set. Its cell, if there is one, ran just before the current one."""
    history = namespace.get("_ih", [])
    if len(history) < 2 or not history[-2].startswith("# Parameters\n"):
        return []
    return [
        ast.unparse(line.targets[0])
        for line in ast.parse(history[-2]).body
        if isinstance(line, ast.Assign) and "PAPERMILL_" not in ast.unparse(line.targets[0])
    ]


def _suggestion(word: str, choices: Iterable[str]) -> str:
    by_lowercase = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower(), by_lowercase, n=1)
    return f" Did you mean {by_lowercase[close[0]]!r}?" if close else ""


def _convert(value: Any, annotation: Any) -> Any:
    """The first reading of `value` that is a valid `annotation`."""
    adapter = TypeAdapter(annotation, config=_CONFIG)
    errors = []
    for reading in _readings(value):
        try:
            result = adapter.validate_python(reading)
        except ValidationError as error:
            errors.append(error.errors())
            continue
        if _booleans(result) < _booleans(reading):
            raise ValueError("true and false are not numbers.")
        return result
    # Complain about the reading that came closest, not about text that is "not a list".
    closest = min(errors, key=lambda found: sum(e["type"].endswith("_type") for e in found))
    messages = []
    for problem in closest:
        message = f"{problem['msg']} (got {problem['input']!r})."
        if problem["type"] == "literal_error":
            choices = re.findall("'(.*?)'", problem["ctx"]["expected"])
            message += _suggestion(str(problem["input"]), choices)
        messages.append(message)
    raise ValueError(" ".join(messages))


def _readings(value: Any) -> list[Any]:
    """What the user may have meant: the value itself, what its text spells, or a list of it."""
    if not isinstance(value, str):
        if isinstance(value, list | tuple | range):
            return [_numbers(list(value))]
        return [_numbers(value), [_numbers(value)]]
    text = value.strip()
    if text in ("None", "none", "null"):
        return [None, text, [text]]
    parsed = _parse(text)
    if isinstance(parsed, list | tuple):
        return [value, list(parsed)]
    return [value, parsed, _parse(f"[{text}]")]


def _parse(text: str) -> Any:
    for parser in (json.loads, ast.literal_eval, yaml.safe_load):
        with suppress(ValueError, SyntaxError, TypeError, yaml.YAMLError):
            return _numbers(parser(text))
    return text


def _numbers(value: Any, nested: bool = False) -> Any:
    """YAML leaves 1e-3 as text, also inside a list or dict."""
    if isinstance(value, dict):
        return {key: _numbers(item, True) for key, item in value.items()}
    if isinstance(value, list):
        return [_numbers(item, True) for item in value]
    if nested and isinstance(value, str) and _EXPONENT.fullmatch(value):
        return float(value)
    return value


def _booleans(value: Any) -> int:
    """How many booleans `value` holds: pydantic would turn them into 0 and 1."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | set):
        return sum(map(_booleans, value))
    return int(isinstance(value, bool))
