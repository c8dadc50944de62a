"""Learning curves."""

from collections.abc import Hashable, Mapping
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
lazy import seaborn as sns

from hrlcore._support.checks import Array, whole
from hrlcore.experiments.intervals import interval
from hrlcore.experiments.results import Result, named
from hrlcore.experiments.tune import Tuning
from hrlcore.plots import style


def learning_curves(
    results: Mapping[Any, Result | Tuning] | Result | Tuning,
    kind: Literal["returns", "regret"] = "returns",
    *,
    optimal: float | None = None,
    random: float | None = None,
    points: int = 50,
    ax: Axes | None = None,
) -> Figure:
    """Each agent's mean over seeds, in the 95% band of `interval`. One seed gives no band.

    "returns" draws the return per episode, averaged within `points` equal windows; "regret" draws
    cumulative regret. `optimal` and `random` add lines at those values. Markers are staggered, so
    that curves which coincide all stay visible. Given an `ax`, the legend is left to the caller.
    """
    if kind not in ("returns", "regret"):
        raise ValueError(f'kind must be "returns" or "regret", not {kind!r}')
    points = whole("points", points)
    if isinstance(results, Tuning):
        results = results.result
    if isinstance(results, Result):
        results = named(results)
    axes = ax or style.new_axes(figsize=(7, 4.4))
    for i, (name, entry) in enumerate(results.items()):
        result = entry.result if isinstance(entry, Tuning) else entry
        x, samples = _thinned(result, kind, points)
        gap = max(len(x) // 4, 1)
        first = (i + 1) * gap // (len(results) + 1)
        mean_curve(axes, name, x, samples, markevery=slice(first, None, gap), markersize=7)
    for label, value, dashes in (("optimal", optimal, "-"), ("random policy", random, ":")):
        if value is not None:
            axes.axhline(value, color=style.GREY, ls=dashes, lw=1.6, label=label, zorder=1)
    axes.set(xlabel="episode", ylabel="return" if kind == "returns" else "cumulative regret")
    figure = axes.get_figure(root=True)
    assert figure is not None
    if ax is None:
        figure.legend(loc="outside upper center", ncols=3)
    return figure


def mean_curve(ax: Axes, name: Hashable, x: Any, samples: Any, **changes: Any) -> None:
    """Draw an agent's mean of `samples`, (seeds, len(x)), in the 95% band of `interval`.

    The band holds at each x alone, not at all of them at once. `changes` go to matplotlib.
    """
    samples = np.asarray(samples)
    if samples.ndim != 2 or samples.shape[1] != len(x):
        raise ValueError(f"samples must be (seeds, {len(x)}), not {samples.shape}")
    sns.lineplot(
        x=np.tile(x, len(samples)),
        y=samples.ravel(),
        errorbar=_band if len(samples) > 1 else None,
        err_kws={"alpha": 0.15, "linewidth": 0},
        markeredgewidth=0,
        legend=False,
        ax=ax,
        **style.line(name, label=style.literal(name)) | changes,
    )


def _thinned(result: Result, kind: str, points: int) -> tuple[Array, Array]:
    """About `points` evenly spaced episodes, and each seed's value at them."""
    episodes = result.regret.shape[1]
    edges = np.unique(np.linspace(0, episodes, min(points, episodes) + 1).astype(int))
    if kind == "regret":
        from_zero = np.pad(result.regret, ((0, 0), (1, 0)))
        return edges, from_zero.cumsum(axis=1)[:, edges]
    middles = (edges[:-1] + 1 + edges[1:]) / 2
    return middles, np.add.reduceat(result.returns, edges[:-1], axis=1) / np.diff(edges)


def _band(samples: Any) -> tuple[float, float]:
    _, low, high = interval(np.asarray(samples))
    return low, high
