"""Learning curves."""

from collections.abc import Mapping
from typing import Literal

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hrlcore.experiments.results import Result
from hrlcore.experiments.tune import Tuning
from hrlcore.plots import style


def learning_curves(
    results: Mapping[str, Result | Tuning] | Result,
    kind: Literal["returns", "regret"] = "returns",
    *,
    optimal: float | None = None,
    random: float | None = None,
    points: int = 50,
    ax: Axes | None = None,
) -> Figure:
    """Each agent's mean over seeds, in a band of two standard errors.

    "returns" draws the return per episode, averaged within `points` equal windows; "regret" draws
    cumulative regret. `optimal` and `random` add lines at those values. Markers are staggered, so
    that curves which coincide all stay visible. Given an `ax`, the legend is left to the caller.
    """
    if kind not in ("returns", "regret"):
        raise ValueError(f'kind must be "returns" or "regret", not {kind!r}')
    if isinstance(results, Result):
        results = {results.settings["agent"]["class"]: results}
    axes = ax or plt.subplots(figsize=(7, 4.4))[1]
    for i, (name, entry) in enumerate(results.items()):
        result = entry.result if isinstance(entry, Tuning) else entry
        episodes = result.regret.shape[1]
        edges = np.unique(np.linspace(0, episodes, points + 1).astype(int))
        if kind == "returns":
            x = (edges[:-1] + 1 + edges[1:]) / 2
            y = np.add.reduceat(result.returns, edges[:-1], axis=1) / np.diff(edges)
        else:
            x, y = edges, np.pad(result.regret.cumsum(axis=1), ((0, 0), (1, 0)))[:, edges]
        gap = max(len(x) // 4, 1)
        marks = slice((i + 1) * gap // (len(results) + 1), None, gap)
        label = name.replace("$", r"\$")  # a name is text, not TeX
        (curve,) = axes.plot(x, y.mean(0), **style.line(name, label=label, markevery=marks), ms=7)
        if len(y) > 1:
            band = 2 * y.std(0, ddof=1) / np.sqrt(len(y))
            low, high = y.mean(0) - band, y.mean(0) + band
            axes.fill_between(x, low, high, color=curve.get_color(), alpha=0.15, lw=0)
    for label, value, dashes in (("optimal", optimal, "-"), ("random policy", random, ":")):
        if value is not None:
            axes.axhline(value, color=style.GREY, ls=dashes, lw=1.6, label=label, zorder=1)
    axes.set(xlabel="episode", ylabel="return" if kind == "returns" else "cumulative regret")
    figure = axes.get_figure(root=True)
    assert figure is not None
    if ax is None:
        figure.legend(loc="outside upper center", ncols=3)
    return figure
