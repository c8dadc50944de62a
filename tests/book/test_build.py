"""The machinery of the build, on one-page books."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import chapters
import nbformat
import pytest
from accept import reference
from docstrings import restructured
from docutils.core import publish_doctree
from layout import page
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from hrlcore.cli import init

ROOT = Path(__file__).parents[2]


def write(path, code, prose="# Title"):
    cells = [new_markdown_cell(prose), new_code_cell(code)]
    nbformat.write(reference(new_notebook(cells=cells)), path)
    return path


def run(folder, *command, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "HRLCORE_CACHE"}
    environment |= variables
    program = Path(sys.executable).with_name(command[0])
    return subprocess.run(
        [program, *command[1:]], cwd=folder, env=environment, capture_output=True, text=True
    )


@pytest.fixture
def book(tmp_path):
    init(tmp_path)
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: book/tiny\n")
    return tmp_path


def test_a_warning_fails_the_build_and_new_prose_needs_no_new_run(book):
    code = "import os\nprint(6 * 7, os.environ['HRLCORE_CACHE'])"
    write(book / "book/tiny.ipynb", code, "# Title\n[link](nowhere.md)")
    failed = run(book, "jupyter-book", "build", ".")
    assert failed.returncode and "nowhere" in failed.stderr
    assert "executing tiny" in failed.stdout

    write(book / "book/tiny.ipynb", code, "# Title\n<span id='here'></span>Mended. [Up](#here)")
    published = {
        "BOOK_REPOSITORY_URL": "https://github.com/owner/repo.git",
        "BOOK_REPOSITORY_BRANCH": "trunk",
        "BOOK_URL": "https://example.org/site/",
    }
    built = run(book, "jupyter-book", "build", ".", **published)
    assert built.returncode == 0, built.stderr
    assert "executing tiny" not in built.stdout
    html = (book / "_build/html/book/tiny.html").read_text("utf-8")
    assert "Mended." in html and f"42 {book / '_build' / 'runs'}" in html

    # A build takes long, so this one also shows what the published site gains.
    assert "mybinder.org/v2/gh/owner/repo/trunk?urlpath=lab/tree/book/tiny.ipynb" in html
    assert "colab.research.google.com/github/owner/repo/blob/trunk/book/tiny.ipynb" in html
    install = '%pip install "hrlcore[book] @ git+https://github.com/owner/repo"'
    advice, prose, _ = nbformat.read(book / "_build/html/_sources/book/tiny.ipynb", 4).cells
    assert install in html and install in advice.source
    assert "[Up](https://example.org/site/book/tiny.html#here)" in prose.source


def test_a_failed_chapter_is_named_with_its_error(tmp_path):
    chapter = write(tmp_path / "broken.ipynb", "1 / 0")
    with pytest.raises(chapters.ChapterError, match="(?s)broken.ipynb failed.*ZeroDivisionError"):
        chapters.execute([chapter], tmp_path / "_build")
    assert not list(tmp_path.rglob("*.key"))


def test_nbval_notices_one_percent_and_ignores_progress_bars(book):
    code = (
        "import os, sys\nprint(os.getpid(), file=sys.stderr)\n"
        "display({'text/markdown': f'Regret is {100 * SCALE:.0f}.', 'text/html': ''}, raw=True)"
    )
    chapter = write(book / "book/tiny.ipynb", code.replace("SCALE", "1.00"))
    assert run(book, "python", "book/_ext/accept.py", "tiny").returncode == 0
    (book / "book/moved.ipynb").write_text(chapter.read_text().replace("1.00", "1.01"))
    shutil.copy(ROOT / "conftest.py", book)
    options = ["--nbval", "--nbval-current-env", "-o", "pythonpath=book/_ext"]
    report = run(book, "pytest", *options, "book/tiny.ipynb", "book/moved.ipynb").stdout
    assert "1 failed, 1 passed" in report and "Regret is 101." in report


def test_outputs_go_stale_with_the_code_the_library_or_a_data_file(tmp_path, monkeypatch):
    library, folder = tmp_path / "library", tmp_path / "book"
    (library / "agents").mkdir(parents=True)
    (folder / "hrlcore-output").mkdir(parents=True)
    monkeypatch.setattr(chapters, "files", lambda _: library)
    chapter = write(folder / "a.ipynb", "1")
    keys = [chapters.fingerprint(chapter)]
    for path in (chapter, library / "agents/new.py", folder / "data.csv"):
        write(path, "2")
        keys.append(chapters.fingerprint(chapter))
    assert len(set(keys)) == 4
    (folder / "hrlcore-output/regret.csv").write_text("1")
    (folder / "references.bib").write_text("1")
    assert chapters.fingerprint(chapter) == keys[-1]


def test_computed_prose_becomes_text_and_a_solution_is_folded():
    prose = new_output("display_data", {"text/markdown": "It is 2."})
    printed = new_output("stream", text="2")
    cells = [
        new_code_cell("say('...')", outputs=[prose]),
        new_code_cell("say('')", metadata={"tags": ["remove-input"]}),
        new_markdown_cell("Add.", metadata={"tags": ["solution"]}),
        new_code_cell("x = 2", outputs=[prose, printed], metadata={"tags": ["solution"]}),
    ]
    laid_out = page(new_notebook(cells=cells)).cells
    assert [cell.source for cell in laid_out] == [
        "It is 2.",
        '<details class="fold"><summary>Solution</summary>',
        "Add.",
        "x = 2",
        "It is 2.",
        "",
        "</details>",
    ]
    assert laid_out[-2].outputs == [printed]


def test_a_docstring_is_shown_as_it_is_written():
    prose = "V* and Q* of `a*b`s, |S| > d_ and \\n. Example::"
    document = publish_doctree(restructured(f"{prose}\n\n    x   1\n    y   2\n\na: one\nb: two"))
    assert [block.astext() for block in document] == [
        prose.replace("`", ""),
        "x   1\ny   2",
        "a: one",
        "b: two",
    ]
