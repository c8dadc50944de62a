"""Take a chapter away: as a file, to Binder or to Colab."""

import json
import os
import posixpath
import re
from pathlib import Path
from typing import Any

import nbformat
from chapters import executed
from nbformat.v4 import new_markdown_cell
from sphinx.application import Sphinx
from sphinx.config import Config

ROOT = "SITE-ROOT"  # book.js puts the address at which the reader found the site in its place
# The address in a Markdown or HTML link, unless it starts with a scheme.
LINK = re.compile(
    r"""(?P<before>\]\(|href=["'])(?P<path>[\w./-]*)(#(?P<slug>[^)"'\s]+))?(?=[)"'])"""
)


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("config-inited", link_repository)
    app.connect("html-page-context", explain_colab, priority=900)
    app.connect("build-finished", write_downloads)
    return {"parallel_read_safe": True}


def link_repository(_: Sphinx, config: Config) -> None:
    """Whoever publishes the site says where it and its repository are."""
    url = os.environ.get("BOOK_REPOSITORY_URL", "").rstrip("/").removesuffix(".git")
    launch = {
        "binderhub_url": "https://mybinder.org",
        "colab_url": "https://colab.research.google.com",
        "notebook_interface": "jupyterlab",
    }
    config.html_theme_options.update(
        repository_url=url,
        repository_provider="github",
        repository_branch=os.environ.get("BOOK_REPOSITORY_BRANCH") or "main",
        use_repository_button=bool(url),
        launch_buttons=launch if url else {},
    )
    config.html_baseurl = os.environ.get("BOOK_URL", "")
    config.html_context["requirement"] = f"hrlcore[book] @ git+{url}" if url else ""


def explain_colab(_: Sphinx, __: str, ___: str, context: dict[str, Any], ____: Any) -> None:
    """Colab opens the notebook alone, so its menu points to the line that installs the rest."""
    for group in context["header_buttons"]:
        if group.get("label") == "launch-buttons":
            text = "Colab needs one line first"
            group["buttons"].append(
                {
                    "type": "javascript",
                    "javascript": "location.hash='run-this-chapter'",
                    "text": text,
                }
            )


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    """Each chapter as a script for the download button, and as a file for other ways in.

    A page that was opened from disk may load a script, but may not fetch a file.
    """
    if error or app.builder.format != "html":
        return
    for name in app.env.found_docs:
        chapter = Path(app.env.doc2path(name))
        if chapter.suffix == ".ipynb":
            text = nbformat.writes(_standalone(app, name, chapter))
            file = app.outdir / "_sources" / f"{name}.ipynb"
            root = app.config.html_baseurl or posixpath.relpath(".", f"_sources/{name}/..")
            file.write_text(text.replace(ROOT, root.rstrip("/")), encoding="utf-8")
            script = f"saveChapter({json.dumps(chapter.name)}, {json.dumps(text)});"
            file.with_suffix(".js").write_text(script, encoding="utf-8")


def _standalone(app: Sphinx, name: str, chapter: Path) -> nbformat.NotebookNode:
    """The executed chapter, after a word on installing, with links to the site's pages."""
    notebook = executed(chapter, app.outdir.parent)
    advice = _how_to_install(app.config.html_context["requirement"], chapter.name)
    notebook.cells.insert(0, new_markdown_cell(advice))
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _linked_to_site(app, name, cell.source)
        for output in cell.get("outputs", []):
            if text := output.get("data", {}).get("text/markdown"):
                output.data["text/markdown"] = _linked_to_site(app, name, text)
    return notebook


def _linked_to_site(app: Sphinx, name: str, markdown: str) -> str:
    def address(link: re.Match[str]) -> str:
        path = posixpath.normpath(posixpath.join(name, "..", link["path"]))
        page = posixpath.splitext(path)[0] if link["path"] else name
        if page not in app.env.found_docs:
            return link[0]
        slugs = app.env.metadata[page]["myst_slugs"]
        anchor = slugs[link["slug"]][1] if link["slug"] in slugs else link["slug"]
        return f"{link['before']}{ROOT}/{page}.html" + (f"#{anchor}" if anchor else "")

    return LINK.sub(address, markdown)


def _how_to_install(requirement: str, page: str) -> str:
    start = f"This is [a chapter of a book]({page}). It needs Python 3.15 or later, and `hrlcore`."
    if requirement:
        return f'{start} Run this in a cell first:\n\n    %pip install "{requirement}"'
    return (
        f"{start} In a copy of the book's repository, run this, and open the notebook there:\n\n"
        '    pip install ".[jupyterlab]"\n    jupyter lab'
    )
