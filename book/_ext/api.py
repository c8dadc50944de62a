"""The API reference: each `::: name` line of a page becomes signatures and docstrings."""

import inspect
import pkgutil
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from types import ModuleType
from typing import Any

from hrlcore.notebook import escape


def api_reference(page: str) -> str:
    """Expand the lines that name a module, class or function."""
    return re.sub(r"^::: (\S+)$", lambda line: "\n\n".join(_section(line[1])), page, flags=re.M)


def _section(path: str) -> Iterator[str]:
    found = pkgutil.resolve_name(path)
    for thing in _exported(found) if isinstance(found, ModuleType) else [found]:
        yield f"### `{thing.__name__}`"
        yield from _entry(thing.__name__, thing)
        for name, member in vars(thing).items() if inspect.isclass(thing) else []:
            if name[0] != "_" and _is_method(member) and member.__doc__:
                entry = _entry(f"{thing.__name__}.{name}", getattr(thing, name))
                yield from ['<div class="member">', *entry, "</div>"]
    yield ""


def _exported(module: ModuleType) -> list[Any]:
    """The classes and functions in `__all__`, or else the public ones that the module defines."""
    own = [n for n, x in vars(module).items() if getattr(x, "__module__", "") == module.__name__]
    things = [getattr(module, name) for name in getattr(module, "__all__", own) if name[0] != "_"]
    return [thing for thing in things if inspect.isclass(thing) or inspect.isfunction(thing)]


def _is_method(member: Any) -> bool:
    kinds = property | cached_property | classmethod | staticmethod
    return inspect.isfunction(member) or isinstance(member, kinds)


def _entry(name: str, thing: Any) -> list[str]:
    return [f"```python\n{name}{_arguments(thing)}\n```", _prose(thing.__doc__ or "")]


def _arguments(thing: Any) -> str:
    """Names and defaults. The docstring says what each may be, and better than its type."""
    if not callable(thing) or (inspect.isclass(thing) and issubclass(thing, dict)):
        return ""
    given = inspect.signature(thing).parameters.values()
    bare = inspect.Signature([p.replace(annotation=p.empty) for p in given if p.name != "self"])
    return textwrap.fill(str(bare), 64, subsequent_indent="    ", break_on_hyphens=False)


def _prose(docstring: str) -> str:
    """A docstring is plain text with `code`. Indented or aligned paragraphs keep their layout."""
    blocks = []
    for paragraph in re.split(r"\n\s*\n", inspect.cleandoc(docstring)):
        if re.search(r"^( |>>>)|\S   ", paragraph, re.MULTILINE):
            blocks.append(f"````text\n{textwrap.dedent(paragraph)}\n````")
        else:
            blocks.append("\\\n".join(map(_line, re.split(r"\n(?=- |`?\w+`?: )", paragraph))))
    return "\n\n".join(blocks)


def _line(text: str) -> str:
    pieces = re.split(r"(`+[^`]+`+|\s+)", text)
    return "".join(
        re.sub(r"\s+", " ", piece) if index % 2 else escape(piece)
        for index, piece in enumerate(pieces)
    )
