"""The committed notebooks are in the form that gives nbval and papermill something to check."""

import ast
import copy
from pathlib import Path

import nbformat
import pytest
from accept import reference
from chapters import code_cells

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(path.stem for path in (ROOT / "book").glob("*.ipynb"))


def read(name):
    return nbformat.read(ROOT / "book" / f"{name}.ipynb", as_version=4)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_in_the_contents_and_holds_accepted_outputs(name):
    assert f"book/{name}" in (ROOT / "_toc.yml").read_text().split()
    notebook, advice = read(name), f"run: make accept CHAPTER={name}"
    # nbval compares nothing in a cell that was never executed.
    assert all(cell.execution_count for cell in code_cells(notebook) if cell.source), advice
    stripped = reference(copy.deepcopy(notebook))
    for cell, clean in zip(code_cells(notebook), code_cells(stripped), strict=True):
        assert cell.outputs == clean.outputs, advice


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_every_parameter_is_checked_in_the_next_cell(name):
    cells = code_cells(read(name))
    (place,) = [i for i, cell in enumerate(cells) if "parameters" in cell.metadata.get("tags", [])]
    defaults = {}
    exec(cells[place].source, {}, defaults)
    checked = {
        keyword.arg
        for node in ast.walk(ast.parse(cells[place + 1].source))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "check_parameters"
        for keyword in node.keywords
    }
    assert checked == set(defaults)
