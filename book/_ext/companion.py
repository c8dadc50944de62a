"""The Sphinx extension behind `jupyter-book build .`: it runs the chapters and sets them as pages.

Each of `PARTS` is an extension beside this file, with one further job.
"""

from pathlib import Path
from typing import Any

import nbformat
from chapters import ChapterError, execute, executed
from layout import page
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util import logging

PARTS = ["docstrings", "downloads", "lab", "libraries", "passages", "search"]
SLIDES = "book/slides"

logger = logging.getLogger(__name__)


class ChapterFailed(SphinxError):
    category = "A chapter failed"


def setup(app: Sphinx) -> dict[str, Any]:
    # As -W --keep-going: report every warning, then fail.
    app.keep_going = True
    app.warningiserror = False
    for part in PARTS:
        app.setup_extension(part)
    app.connect("env-get-outdated", run_chapters)
    app.connect("source-read", read_chapter)
    app.connect("html-page-context", add_scripts)
    app.connect("html-page-context", name_folds)
    return {"parallel_read_safe": True}


def run_chapters(app: Sphinx, env: BuildEnvironment, *_: set[str]) -> list[str]:
    """Execute what is stale. Every page is read anew, so a warning fails every build."""
    names = sorted(env.found_docs)
    paths = [Path(env.doc2path(name)) for name in names]
    try:
        execute([path for path in paths if path.suffix == ".ipynb"], app.outdir.parent, logger.info)
    except ChapterError as error:
        raise ChapterFailed(str(error)) from None
    return names


def read_chapter(app: Sphinx, name: str, source: list[str]) -> None:
    path = Path(app.env.doc2path(name))
    if path.suffix == ".ipynb":
        source[0] = nbformat.writes(page(executed(path, app.outdir.parent), slides=name == SLIDES))


def add_scripts(app: Sphinx, name: str, _: str, context: dict[str, Any], __: Any) -> str | None:
    """Load plotly.js only where a figure needs it, and give the slides their own template."""
    if 'class="plot"' in context.get("body", ""):
        app.add_js_file("vendor/plotly.min.js", loading_method="defer")
        app.add_js_file("plots.js", loading_method="defer")
    # jupyter-book adds Thebe, which the book does not use, twice; the second copy is an error.
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename}{script.attributes.get('body')}"
    ]
    return "slides.html" if name == SLIDES else None


def name_folds(_: Sphinx, __: str, ___: str, context: dict[str, Any], doctree: Any) -> None:
    """MyST-NB gives all folded code one label, which hides its own words from a screen reader."""
    if doctree:
        context["body"] = context["body"].replace(' aria-label="Toggle hidden content"', "")
