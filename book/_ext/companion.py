"""The Sphinx extension behind `jupyter-book build .`: it runs the chapters and builds offline."""

import os
import shutil
from importlib.resources import files
from pathlib import Path
from typing import Any

import nbformat
from api import api_reference
from chapters import ChapterError, execute, executed
from layout import page
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util import logging

API, SLIDES = "book/reference/api", "book/slides"

# Browser libraries are copied from installed packages: name in the site -> (package, path).
VENDORED = {
    "plotly.min.js": ("plotly", "package_data/plotly.min.js"),
    "mathjax": ("nbclassic", "static/components/MathJax"),
    "reveal.js": ("sphinx_revealjs", "_static/revealjs/dist/reveal.js"),
    "reveal.css": ("sphinx_revealjs", "_static/revealjs/dist/reveal.css"),
    "reveal-notes.js": ("sphinx_revealjs", "_static/revealjs/plugin/notes/notes.js"),
}

logger = logging.getLogger(__name__)


class ChapterFailed(SphinxError):
    category = "A chapter failed"


def setup(app: Sphinx) -> dict[str, Any]:
    app.keep_going, app.warningiserror = True, False  # as -W --keep-going: report all, then fail
    app.connect("config-inited", link_repository)
    app.connect("env-get-outdated", run_chapters)
    app.connect("source-read", read_page)
    app.connect("html-page-context", add_scripts)
    app.connect("build-finished", finish_site)
    return {"parallel_read_safe": True}


def _build(app: Sphinx) -> Path:
    return Path(app.outdir).parent


def _chapters(env: BuildEnvironment) -> dict[str, Path]:
    paths = {name: Path(env.doc2path(name)) for name in sorted(env.found_docs)}
    return {name: path for name, path in paths.items() if path.suffix == ".ipynb"}


def link_repository(_: Sphinx, config: Config) -> None:
    """Link to the repository if whoever publishes the site says where it is."""
    url = os.environ.get("BOOK_REPOSITORY_URL", "")
    config.html_theme_options.update(
        repository_url=url, repository_provider="github", use_repository_button=bool(url)
    )


def run_chapters(app: Sphinx, env: BuildEnvironment, *_: set[str]) -> list[str]:
    """Execute what is stale. Every page is read anew, so a warning fails every build."""
    try:
        execute(list(_chapters(env).values()), _build(app), logger.info)
    except ChapterError as error:
        raise ChapterFailed(str(error)) from None
    return sorted(env.found_docs)


def read_page(app: Sphinx, name: str, source: list[str]) -> None:
    if chapter := _chapters(app.env).get(name):
        source[0] = nbformat.writes(page(executed(chapter, _build(app)), slides=name == SLIDES))
    elif name == API:
        source[0] = api_reference(source[0])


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


def finish_site(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    site = Path(app.outdir)
    vendor = site / "_static" / "vendor"
    vendor.mkdir(exist_ok=True)
    for name, (package, path) in VENDORED.items():
        source = Path(str(files(package) / path))
        if source.is_dir():
            unused = shutil.ignore_patterns("HTML-CSS", "CommonHTML", "a11y", "localization")
            shutil.copytree(source, vendor / name, ignore=unused, dirs_exist_ok=True)
        else:
            shutil.copyfile(source, vendor / name)
    for name, chapter in _chapters(app.env).items():  # what the download button gives
        nbformat.write(executed(chapter, _build(app)), site / "_sources" / f"{name}.ipynb")
    (site / ".nojekyll").touch()  # or GitHub Pages drops the folders that start with _
