"""Saying which extra to install when an optional library is missing."""

from importlib.util import find_spec


def require_extra(extra: str, *modules: str) -> None:
    """Name the extra of hrlcore that brings these modules, if one of them is missing."""
    for module in modules:
        if find_spec(module) is None:
            raise ModuleNotFoundError(
                f"this part of hrlcore needs {module}, which comes with the extra {extra!r}. "
                f'In a clone of hrlcore, run: pip install ".[{extra}]"',
                name=module,
            )
