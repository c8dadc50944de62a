"""What the curves plot, on results small enough to work out by hand."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pytest

import hrlcore as hrl
from hrlcore.experiments.tune import Tuning
from hrlcore.plots.curves import learning_curves, mean_curve

REGRET = [[4, 3, 1, 0], [6, 1, 1, 2]]
RETURNS = [[10, 20, 30, 50], [30, 20, 50, 70]]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def result(seeds=2):
    arrays = np.array([REGRET, RETURNS], float)[:, :seeds]
    return hrl.Result(*arrays, tuple(range(seeds)), {"agent": {"class": "Mine"}})


def band(ax, x):
    (polygon,) = ax.collections
    points = polygon.get_paths()[0].vertices
    heights = points[points[:, 0] == x, 1]
    return heights.min(), heights.max()


def test_regret_is_cumulative_from_zero():
    (ax,) = learning_curves(result(), "regret").axes
    assert ax.lines[0].get_xydata().tolist() == [[0, 0], [1, 5], [2, 7], [3, 8], [4, 9]]
    assert ax.get_ylabel() == "cumulative regret"


def test_returns_are_averaged_within_windows():
    (ax,) = learning_curves(result(), points=2, optimal=80, random=5).axes
    curve, optimal, random = ax.lines
    assert curve.get_xydata().tolist() == [[1.5, 20], [3.5, 50]]
    assert (optimal.get_label(), optimal.get_ydata()[0]) == ("optimal", 80)
    assert (random.get_label(), random.get_ydata()[0]) == ("random policy", 5)
    assert ax.get_ylabel() == "return"


def test_the_band_is_the_interval_of_the_totals():
    (ax,) = learning_curves(result(), "regret").axes
    assert band(ax, 4) == pytest.approx(hrl.interval(result().total_regret)[1:])
    assert band(ax, 4) == pytest.approx((9 - 12.706, 9 + 12.706), abs=1e-3)  # Student's t, 1 d.f.


def test_one_seed_gives_a_curve_and_no_band():
    (ax,) = learning_curves(result(seeds=1), "regret").axes
    assert ax.lines[0].get_ydata().tolist() == [0, 4, 7, 8, 8]
    assert not ax.collections


def test_each_name_labels_its_own_curve_as_it_was_typed():
    names = [("UCB", 0.1), 0.1, 0, "_mine", "$5 or $\\bad"]
    figure = learning_curves({name: result(1 + i % 2) for i, name in enumerate(names)}, "regret")
    figure.draw_without_rendering()
    labels = [text.get_text().strip().replace(r"\$", "$") for text in figure.legends[0].texts]
    assert labels == [str(name) for name in names]
    assert [line.get_ydata()[-1] for line in figure.axes[0].lines] == [8, 9, 8, 9, 8]


def test_one_tuning_or_a_result_without_settings_is_drawn_too():
    tuning = Tuning(hrl.Grid(dict), np.zeros(()), {}, None, result())
    bare = hrl.Result(result().regret, result().returns, (0, 1), {})
    for one, name in (tuning, "Mine"), (bare, "agent"):
        (curve,) = learning_curves(one, "regret").axes[0].lines
        assert (curve.get_label(), curve.get_ydata()[-1]) == (name, 9)


def test_a_pdf_embeds_truetype_fonts_without_any_setting():
    pdf = io.BytesIO()
    with plt.style.context("default"):
        learning_curves(result()).savefig(pdf, format="pdf")
    assert b"/FontFile2" in pdf.getvalue()
    assert b"/Type3" not in pdf.getvalue()


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="kind"):
        learning_curves(result(), "regrets")
    with pytest.raises(ValueError, match="points"):
        learning_curves(result(), points=0)
    with pytest.raises(ValueError, match=r"\(seeds, 2\)"):
        mean_curve(plt.gca(), "mine", [1, 2], np.zeros((2, 3)))
