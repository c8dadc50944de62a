"""Circles, arrows and text that scale with the axes. Points are complex numbers, x + iy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PathCollection, PolyCollection
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from hrlcore._support.checks import Array
from hrlcore.plots.style import GREY, INK, literal

RADIUS = 0.26
FAR = 1.5  # longer arrows bend, to pass the states in between
ALONG = np.linspace(0, 1, 13)
ARROWHEAD = np.array([0, -0.12 + 0.045j, -0.12 - 0.045j])
LOOP = 0.4j + 0.17 * np.exp(1j * np.pi * (1.3 - 1.6 * ALONG))


class Lettering(PathCollection):
    """Texts as outlines, `size` data units high."""

    def __init__(self, texts: Sequence[str], outlines: list[Path], size: float, color: str) -> None:
        super().__init__(outlines, facecolors=color, linewidths=0, zorder=4)
        self.texts = list(texts)
        self.size = size

    def get_fontsize(self) -> float:
        """The size in points, once the figure is laid out."""
        assert self.axes is not None
        bottom, top = self.axes.transData.transform([(0, 0), (0, self.size)])
        return float(72 * (top - bottom)[1] / self.axes.figure.dpi)


@dataclass
class Sketch:
    """Draws on `ax`, with the point 0 at `origin` and a length of 1 stretched to `unit`."""

    ax: Axes
    origin: complex = 0
    unit: float = 1

    def circles(
        self, z: Array, fill: Any, *, radius: float | None = None, dashed: bool = False
    ) -> None:
        """Outlined states, or plain dots if a `radius` is given."""
        across = 2 * self.unit * (radius or RADIUS)
        self._xy(np.r_[z - 0.5 - 0.5j, z + 0.5 + 0.5j])  # leaves room round them
        self.ax.add_collection(
            EllipseCollection(
                across,
                across,
                0,
                units="xy",
                offsets=self._xy(z),
                offset_transform=self.ax.transData,
                facecolors=fill,
                edgecolors=INK,
                linewidths=0 if radius else 0.8,
                linestyles="--" if dashed else "-",
                rasterized=len(z) > 1000,
                zorder=3,
            )
        )

    def text(self, z: Any, texts: Sequence[str], size: float = 0.27, color: str = INK) -> None:
        """One centred text at each point."""
        outlines = []
        for at, text in zip(z, texts, strict=True):
            if text.strip():
                points, codes = _outline(text)
                outlines.append(Path(self._xy(at + size * points), codes))
        if outlines:
            self.ax.add_collection(Lettering(texts, outlines, size * self.unit, color))

    def pointer(self, start: complex, end: complex, color: str) -> None:
        """A line that leaves and arrives vertically."""
        ease = ALONG**2 * (3 - 2 * ALONG)
        curve = start + (end - start).real * ease + 1j * (end - start).imag * ALONG
        self._arrows(np.r_[curve, end - 0.2j][None], color, "-")

    def links(self, z: Array, tails: Array, heads: Array) -> None:
        """Arrows from `z[tails]` to `z[heads]`, without repeats or loops."""
        tails, heads = np.unique(np.c_[tails, heads][z[tails] != z[heads]], axis=0).T
        start = z[tails]
        end = z[heads]
        self._arrows(_curves(start, end, 0.5 * (abs(start - end) > FAR)), "#555555", "-")

    def moves(
        self, z: Array, tails: Array, actions: Array, heads: Array, chances: Any = None
    ) -> None:
        """An arrow from `z[tails]` to `z[heads]` for each transition, with any `chances` below 1.

        Action 0 is dashed, and action 1 is solid.
        """
        start = z[tails]
        end = z[heads]
        far = abs(start - end) > FAR
        curves = _curves(start, end, np.where(actions == 1, 0.7, 0.05 + 0.4 * far))
        loops = start == end
        curves[loops] = start[loops, None] + np.outer(2 * actions[loops] - 1, LOOP)
        self._arrows(curves[actions == 0], GREY, (0, (2.5, 1.5)))
        self._arrows(curves[actions == 1], INK, "-")
        if chances is not None:
            middle = curves[:, len(ALONG) // 2]
            beside = middle + 0.18 * np.sign(middle - (start + end) / 2)
            unsure = chances < 1
            self.text(beside[unsure], [f"{p:.2g}" for p in chances[unsure]], 0.22)

    def _arrows(self, curves: Array, color: str, dash: Any) -> None:
        tips = curves[:, -1:]
        heads = tips + np.sign(tips - curves[:, -3:-2]) * ARROWHEAD
        lines = LineCollection(list(self._xy(curves)), colors=color, lw=0.9, linestyles=[dash])
        self.ax.add_collection(lines)
        self.ax.add_collection(PolyCollection(list(self._xy(heads)), facecolors=color, lw=0))

    def _xy(self, z: Any) -> Array:
        """The points in the axes' coordinates. The axes grow to hold them."""
        z = self.origin + self.unit * np.asarray(z)
        xy = np.stack([z.real, z.imag], axis=-1)
        self.ax.update_datalim(xy.reshape(-1, 2))
        return xy


@lru_cache(1000)
def _outline(text: str) -> tuple[Array, Any]:
    """The points of a text of size 1 centred on 0, and how they are joined."""
    path = TextPath((0, 0), literal(text), size=1)
    x, y = np.asarray(path.vertices).T
    drawn = x[path.codes != Path.CLOSEPOLY]
    return x - (drawn.min() + drawn.max()) / 2 + 1j * (y - 0.36), path.codes


def _curves(start: Array, end: Array, bends: Array) -> Array:
    """Parabolas from rim to rim, that set out `bends` radians to the left."""
    turn = np.exp(1j * bends)
    forward = np.sign(end - start)
    start = start + RADIUS * forward * turn
    end = end - RADIUS * forward / turn
    bulge = 0.5j * forward * np.sin(bends) * np.minimum(abs(end - start), 3)
    return np.asarray(
        start[:, None] + np.outer(end - start, ALONG) + np.outer(bulge, 2 * ALONG * (1 - ALONG))
    )
