"""Execute chapters and write their text outputs back, as the reference that nbval checks.

Usage: python book/_ext/accept.py [CHAPTER ...]
"""

import hashlib
import sys
from pathlib import Path

import nbformat
from chapters import ChapterError, execute, executed
from nbformat import NotebookNode

BOOK = Path(__file__).resolve().parents[1]
COMPARED = ("text/plain", "text/markdown", "text/latex")


def reference(notebook: NotebookNode) -> NotebookNode:
    """Strip `notebook` of everything that differs between two runs or two machines."""
    notebook.nbformat_minor = 5
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    }
    sources: list[str] = []
    for cell in notebook.cells:
        # An id that follows the text keeps a diff to the cells that changed.
        identity = f"{sources.count(cell.source)} {cell.source}"
        cell.id = hashlib.sha256(identity.encode()).hexdigest()[:8]
        sources.append(cell.source)
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        for output in cell.get("outputs", []):
            if "data" in output:
                output.data = {kind: output.data[kind] for kind in COMPARED if kind in output.data}
                output.metadata = {}
    return nbformat.from_dict(notebook)


def main(names: list[str]) -> None:
    known = {path.stem: path for path in sorted(BOOK.glob("*.ipynb"))}
    names = [Path(name).stem for name in names]
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"No chapter {unknown[0]!r}. The chapters are: {', '.join(known)}.")
    chapters = [known[name] for name in dict.fromkeys(names or known)]
    build = BOOK.parent / "_build"
    try:
        execute(chapters, build)
    except ChapterError as error:
        sys.exit(str(error))
    for chapter in chapters:
        nbformat.write(reference(executed(chapter, build)), chapter)
        print(f"accepted {chapter.name}")


if __name__ == "__main__":
    main(sys.argv[1:])
