import base64
import io
from typing import Any, Literal

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from papermill.translators import PythonTranslator
from PIL import Image
from pydantic import PositiveFloat, PositiveInt

from hrlcore.notebook import Some, check_parameters, escape, outputs, say, show, source, table

Agent = Literal["UC-HRL", "UC-HRL (N=L)", "PSRL"]


def deliver(types, **values):
    """What a kernel holds once papermill's cell has run and the check is running."""
    cell = PythonTranslator.codify(values)
    namespace = {"_ih": ["", cell, "check_parameters(...)"]}
    exec(cell, namespace)
    check_parameters(namespace, **types)
    return namespace


@pytest.mark.parametrize(
    ("kind", "given", "expected"),
    [
        (PositiveFloat, "1e-3", 0.001),
        (PositiveFloat, 2, 2.0),
        (PositiveInt, "1e3", 1000),
        (PositiveInt, 1000.0, 1000),
        (PositiveInt, " 1_000 ", 1000),
        (bool, "false", False),
        (bool, "True", True),
        (str, 8, "8"),
        (str, "[a]: 1e3, b", "[a]: 1e3, b"),
        (int | None, "None", None),
        (str | None, "null", None),
        (float | Literal["theory"], "theory", "theory"),
        (Some[int], "[1,2]", [1, 2]),
        (Some[int], "1,2", [1, 2]),
        (Some[int], "(1, 2)", [1, 2]),
        (Some[int], 3, [3]),
        (Some[int], "3", [3]),
        (Some[float], ["1e-3", 1], [0.001, 1.0]),
        (Some[bool], "false,true", [False, True]),
        (Some[Agent], "PSRL", ["PSRL"]),
        (Some[Agent], "UC-HRL (N=L), PSRL", ["UC-HRL (N=L)", "PSRL"]),
        (Some[str], "[UC-HRL,PSRL]", ["UC-HRL", "PSRL"]),
        (Some[str], "agents.py:Mine", ["agents.py:Mine"]),
        (list[str], "", []),
        (list[list[int]], "[[0,1],[2]]", [[0, 1], [2]]),
        (dict[str, Any], '{"a": false, "b": "8x8"}', {"a": False, "b": "8x8"}),
        (dict[str, Any], "{'a': None}", {"a": None}),
        (dict[str, Any], "{a: 1e-3}", {"a": 0.001}),
        (dict[str, Any], {"a": "1e-3"}, {"a": 0.001}),
    ],
)
def test_parameters_are_read_as_meant_and_a_rerun_keeps_them(kind, given, expected):
    namespace = deliver({"x": kind}, x=given)
    assert repr(namespace["x"]) == repr(expected)
    check_parameters(namespace, x=kind)
    assert repr(namespace["x"]) == repr(expected)


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        (PositiveInt, 0, "greater than 0"),
        (PositiveInt, 2.5, "fractional"),
        (PositiveInt, "many", "valid integer"),
        (PositiveInt, "2,000", "valid integer"),
        (PositiveInt, True, "not numbers"),
        (float, float("nan"), "finite"),
        (bool, "maybe", "boolean"),
        (Some[int], "[]", "at least 1"),
        (Some[int], "1,x", "valid integer.*'x'"),
        (Some[PositiveInt], -1, "greater than 0"),
        (Some[Agent], "PSRL,uchrl", "Did you mean 'UC-HRL'"),
        (dict[str, Any], "{oops", "dictionary"),
    ],
)
def test_an_invalid_parameter_is_named(kind, given, message):
    with pytest.raises(ValueError, match=f"x = .*{message}"):
        deliver({"x": kind}, x=given)


def test_a_misspelled_parameter_is_named_with_the_other_problems():
    with pytest.raises(ValueError, match="(?s)'episode'. Did you mean 'episodes'.*episodes = 0"):
        deliver({"episodes": PositiveInt}, episodes=0, episode=5)


def test_only_papermills_own_cell_is_searched_for_unknown_names():
    assert deliver({"x": int}, x="1", PAPERMILL_INPUT_PATH="a.ipynb")["x"] == 1
    namespace = {"x": "1", "_ih": ["# Parameters\ntypo = 1", "scratch = 2", "check"]}
    check_parameters(namespace, x=int)
    assert namespace["x"] == 1


@pytest.fixture
def shown(monkeypatch):
    published = []
    monkeypatch.setattr(outputs, "publish_display_data", lambda data, *_: published.append(data))
    return published


def test_say_removes_the_indentation_of_the_code(shown):
    say("""
        One
          - two
    """)
    assert shown[0]["text/markdown"].rstrip() == "One\n  - two"


@pytest.mark.parametrize(
    "text",
    ["# a_b_ *c*", "<b>x</b> &amp;", "$5 and $6", "[a](b) `c` {d}`e`", "- 1. C:\\x|y", "1. a"],
)
def test_escaped_text_stays_text(text):
    tokens = MarkdownIt().use(dollarmath_plugin).parse(escape(text))
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert [(child.type, child.content) for child in tokens[1].children] == [("text", text)]


def test_tables(shown):
    table([{"a|b": escape("x|y"), "n": 12000, "v": 0.12345}, {"a|b": "z", "v": 1234.56}])
    table(pd.DataFrame({"n": [1], "v": [np.float32(0.5)]}, pd.Index(["r"], name="row")), ".2f")
    assert [data["text/markdown"].splitlines() for data in shown] == [
        [
            r"| a\|b | n | v |",
            "| :-- | --: | --: |",
            r"| x\|y | 12,000 | 0.123 |",
            "| z | – | 1,235 |",
        ],
        ["| row | n | v |", "| :-- | --: | --: |", "| r | 1 | 0.50 |"],
    ]


def test_show_gives_jupyter_a_picture_and_nbval_its_words(shown):
    figure, _ = plt.subplots(figsize=(2, 1))
    show(figure, caption="Caption", alt="Empty axes")
    show(go.Figure(go.Bar(y=[1, 2])), caption="Bars", alt="Two bars")
    assert Image.open(io.BytesIO(base64.b64decode(shown[0]["image/png"]))).width > 200
    assert shown[0]["text/plain"] == "Figure: Empty axes"
    assert shown[1] == {"text/markdown": "Caption"}
    assert shown[2][outputs.PLOTLY]["data"][0]["y"] == [1, 2]
    assert not plt.fignum_exists(figure.number)


def test_show_refuses_a_figure_without_words_or_axes_in_its_place():
    with pytest.raises(ValueError, match="alt text"):
        show(go.Figure(), caption="Caption", alt=" ")
    with pytest.raises(ValueError, match="not .*Axes"):
        show(plt.Figure().subplots(), caption="Caption", alt="Axes")


def test_nbval_sees_only_the_name_of_a_listing(shown):
    source(escape)
    assert shown[0]["text/plain"] == "Source of escape"
    assert "literally" in shown[0]["text/html"]
