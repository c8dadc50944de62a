"""The API reference, as Markdown generated from the package's signatures and docstrings."""

import ast
import re
import textwrap
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from hrlcore.notebook import escape

Definition = ast.FunctionDef | ast.ClassDef


def api_reference(package: str) -> str:
    """One section for each public module of `package`, in the order of its folders."""
    root = Path(str(files(package)))
    blocks = []
    for path in sorted(root.rglob("*.py"), key=lambda path: (path.parent, path.name)):
        parts = [
            part for part in path.relative_to(root).with_suffix("").parts if part != "__init__"
        ]
        if any(part.startswith("_") for part in parts):
            continue
        module = ast.parse(path.read_text(encoding="utf-8"))
        blocks += [f"## `{'.'.join([package, *parts])}`", _prose(module)]
        for node in _public(module):
            blocks += [f"### `{node.name}`", *_entry(node)]
    return "\n\n" + "\n\n".join(blocks) + "\n"


def _public(parent: ast.Module | ast.ClassDef) -> list[Definition]:
    return [node for node in parent.body if isinstance(node, Definition) and node.name[0] != "_"]


def _entry(node: Definition, owner: str = "") -> Iterator[str]:
    yield f"```python\n{_signature(node, owner)}\n```"
    yield _prose(node)
    if isinstance(node, ast.ClassDef):
        for member in _public(node):
            yield from ['<div class="member">', *_entry(member, f"{node.name}."), "</div>"]


def _signature(node: Definition, owner: str) -> str:
    if isinstance(node, ast.ClassDef):
        bases = f"({', '.join(map(ast.unparse, node.bases))})" if node.bases else ""
        lines = [f"class {owner}{node.name}{bases}"]
        for item in node.body:
            if isinstance(item, ast.AnnAssign) and not ast.unparse(item).startswith("_"):
                lines.append(f"    {ast.unparse(item)}")
            elif isinstance(item, ast.FunctionDef) and item.name == "__init__":
                lines.append(textwrap.indent(_signature(item, ""), "    "))
        return "\n".join(lines)
    returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    if any(ast.unparse(decorator).endswith("property") for decorator in node.decorator_list):
        return f"{owner}{node.name}{returns}"
    arguments = re.sub(r"^(self|cls)\b(, )?", "", ast.unparse(node.args))
    text = f"{owner}{node.name}({arguments}){returns}"
    # Long signatures break between arguments only.
    text = re.sub(r"(?<!,) ", "\0", text)
    return textwrap.fill(
        text, 76, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    ).replace("\0", " ")


def _prose(node: ast.Module | Definition) -> str:
    """A docstring is plain text with `code`. Indented or aligned paragraphs keep their layout."""
    blocks = []
    for paragraph in re.split(r"\n\s*\n", ast.get_docstring(node) or ""):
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
