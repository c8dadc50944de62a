"""The Python examples in the manual run as they are printed."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def examples(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    return "\n".join(re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_readme_example_prints_what_its_comments_say(capsys):
    code = examples("README.md")
    exec(code, {})
    promised = re.findall(r"^# (.+)$", code, re.MULTILINE)
    assert promised and capsys.readouterr().out.splitlines() == promised


def test_the_tour_of_the_library_runs_from_top_to_bottom():
    names = {}
    exec(examples("book/reference/library.md"), names)
    assert names["by_hand"].n_classes == 3
    assert (names["again"]["flat"].regret == names["results"]["flat"].regret).all()
