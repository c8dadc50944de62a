"""Any aggregation with its MDP, as in the paper's Figures 2, D.1 and H.1.

Everything, text included, is drawn in units of the distance between neighbouring states, so the
picture keeps its proportions in axes of any size.
"""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from hrlcore._support.checks import Array
from hrlcore.aggregation import Aggregation
from hrlcore.mdp import MDP
from hrlcore.plots.positions import default_positions, extent, given_positions, label_positions
from hrlcore.plots.sketch import Sketch
from hrlcore.plots.style import GREY, PALETTE, new_axes

LETTERS = "ABCDEF"  # as many classes get a colour and a panel
MAX_NAMED_STATES = 150
MAX_ARROWS = 400
MAX_PANEL_LABELS = 24
MAX_NAME_LENGTH = 14


class _Panel(NamedTuple):
    """The picture of class n, with its labels at the points z."""

    n: int
    letter: str
    color: str
    z: Array

    @property
    def width(self) -> float:
        return max(extent(self.z).real + 1.3, 2.4)

    @property
    def height(self) -> float:
        return max(extent(self.z).imag, 0.5) + 1.8


def draw_aggregation(
    mdp: MDP, aggregation: Aggregation, positions: Any = None, *, ax: Axes | None = None
) -> Figure:
    """Draw the MDP cut into subMDPs, and the aggregated subMDP of each class.

    States with the same label and colour share a model; dashed circles are exits, and a star marks
    the best reward. With two actions, action 0's arrows are dashed. Transitions are those of
    step 0. The MDP's own names for its states, and for two actions, are shown.

    `positions` is an (x, y) for each state. By default a chain lies on a line, a few states on a
    ring, and more fill a square in reading order. The six classes that hold most states are
    drawn and the others are grey; a large MDP loses its names and arrows.
    """
    if not isinstance(aggregation, Aggregation):
        raise ValueError(f"aggregation must be an Aggregation, not {type(aggregation).__name__}")
    aggregation.check_made_for(mdp)
    z = default_positions(mdp) if positions is None else given_positions(positions, mdp.n_states)
    panels = _panels(aggregation, z)
    axes = ax or new_axes()
    z = _draw_names(Sketch(axes), mdp, z)
    _draw_submdps(Sketch(axes), aggregation, z, panels)
    _draw_dynamics(Sketch(axes), mdp, z)
    footer = _draw_panels(axes, mdp, aggregation, z, panels)
    notes = _notes(mdp, aggregation.n_classes - len(panels))
    footer.text(-0.5j * np.arange(len(notes)), notes, 0.3)

    axes.set_aspect("equal")
    axes.margins(0.01)
    axes.set_axis_off()
    figure = axes.get_figure(root=True)
    assert figure is not None
    if ax is None:
        size = np.array(axes.dataLim.size)
        figure.set_size_inches(*(min(0.65, 8 / size.max()) * size + 0.1))
    return figure


def _panels(aggregation: Aggregation, z: Array) -> list[_Panel]:
    """One for each of the classes that hold most states."""
    held = np.bincount(aggregation.classes[aggregation.partition])
    largest = np.argsort(-held, kind="stable")[: len(LETTERS)]
    panels = []
    for n, letter, color in zip(sorted(largest), LETTERS, PALETTE, strict=False):
        if aggregation.sizes[n] > MAX_PANEL_LABELS:
            points = np.array([-1.2, 1.2]) + 0j  # the room for a line of text
        else:
            points = label_positions(aggregation, n, z)
        panels.append(_Panel(n, letter, color, points))
    return panels


def _draw_names(sketch: Sketch, mdp: MDP, z: Array) -> Array:
    """Name the states, or number those of a chain. Returns z, spread to make room for that."""
    chain = not z.imag.any()
    if mdp.n_states > MAX_NAMED_STATES or not (chain or mdp.state_names):
        return z
    names = [_short(name) for name in mdp.state_names or range(mdp.n_states)]
    z = z * max(1 if chain else 1.4, 0.18 * max(map(len, names)))
    sketch.text(z + 0.85j if chain else z + 0.68j, names, color="#555555")
    return z


def _draw_submdps(sketch: Sketch, aggregation: Aggregation, z: Array, panels: list[_Panel]) -> None:
    """The states in their classes' colours, with their labels and a box round each subMDP."""
    class_of = aggregation.classes[aggregation.partition]
    colors = np.tile(to_rgb(GREY), (len(z), 1))
    for panel in panels:
        colors[class_of == panel.n] = to_rgb(panel.color)
    if aggregation.n_submdps <= MAX_NAMED_STATES:
        for i in range(aggregation.n_submdps):
            states = aggregation.internal_states(i)
            _draw_box(sketch.ax, z, states, colors[states[0]])
    if len(z) > MAX_NAMED_STATES:
        sketch.circles(z, colors, radius=0.42)
        return
    sketch.circles(z, _tint(colors, 0.5))
    for panel in panels:
        members = class_of == panel.n
        _draw_labels(sketch, aggregation, panel, z[members], aggregation.labels[members])


def _draw_box(ax: Axes, z: Array, states: Array, color: Array) -> None:
    """A box round `states`, unless they are so scattered that it would take in others."""
    corner = complex(z[states].real.min(), z[states].imag.min()) - (0.3 + 0.3j)
    size = extent(z[states]) + (0.6 + 0.6j)
    offset = z - corner - size / 2
    inside = (abs(offset.real) < size.real / 2 + 0.1) & (abs(offset.imag) < size.imag / 2 + 0.1)
    if inside.sum() == len(states):
        box = FancyBboxPatch((corner.real, corner.imag), size.real, size.imag, "round,pad=0.12")
        box.set(facecolor=tuple(_tint(color, 0.2)), linewidth=0, zorder=0)
        ax.add_patch(box)


def _draw_dynamics(sketch: Sketch, mdp: MDP, z: Array) -> None:
    """The transitions, and a star for the best reward."""
    if mdp.successors.nnz <= MAX_ARROWS:
        P = mdp.kernel().tocoo()
        states, actions = np.divmod(P.row, mdp.n_actions)
        if mdp.n_actions == 2:
            sketch.moves(z, states, actions, P.col)
        else:
            sketch.links(z, states, P.col)
    best = mdp.rewards[0].max(axis=1)
    starred = z[best == best.max()]
    if len(starred) < len(z) and len(starred) <= MAX_NAMED_STATES:
        sketch.text(starred + 0.29 + 0.29j, ["★"] * len(starred), 0.3)


def _draw_panels(
    ax: Axes, mdp: MDP, aggregation: Aggregation, z: Array, panels: list[_Panel]
) -> Sketch:
    """Rows of panels, beside a tall MDP or under a wide one. Returns the place under it all."""
    width = extent(z).real + 1
    height = extent(z).imag + 1
    beside = width <= min(0.9 * height, 6)
    chain = height < 1.01
    unit = max(1.3 if chain else 1, height / 10 if beside else width / 12)
    rows = _wrap(panels, max(width / unit, 14))
    heights = [max(panel.height for panel in row) for row in rows]
    top = -0.5 - 0.3 * unit - 1.3 * chain
    if beside:
        top = height / 2 + unit * sum(heights) / 2 - 0.5
    for row, tall in zip(rows, heights, strict=True):
        left = width if beside else width / 2 - 0.5 - unit * sum(p.width for p in row) / 2
        for panel in row:
            centre = complex(left + unit * panel.width / 2, top - unit * (tall / 2 - 0.35))
            _draw_class(Sketch(ax, centre, unit), mdp, aggregation, panel, tall / 2)
            if chain and len(rows) == 1:
                for i in np.flatnonzero(aggregation.classes == panel.n)[:30]:
                    start = z[aggregation.internal_states(i)].mean() - 0.7j
                    Sketch(ax).pointer(start, centre + 1.1j * unit, panel.color)
            left += unit * panel.width
        top -= unit * tall
    return Sketch(ax, complex(width / 2 - 0.5, min(top, -1)), unit)


def _wrap(panels: list[_Panel], width: float) -> list[list[_Panel]]:
    rows: list[list[_Panel]] = [[]]
    for panel in panels:
        if rows[-1] and sum(other.width for other in rows[-1]) + panel.width > width:
            rows.append([])
        rows[-1].append(panel)
    return rows


def _draw_class(
    sketch: Sketch, mdp: MDP, aggregation: Aggregation, panel: _Panel, drop: float
) -> None:
    """The aggregated subMDP of one class, with its title `drop` under its centre."""
    n, letter, color, z = panel
    size = aggregation.sizes[n]
    inside = aggregation.internal_sizes[n]
    fill = _tint(to_rgb(color), 0.5)
    copies = np.count_nonzero(aggregation.classes == n)
    title = f"{letter}: {copies:,} {'copy' if copies == 1 else 'copies'}"
    sketch.text([-1j * (drop - 0.1)], [title], 0.3)
    if size > MAX_PANEL_LABELS:
        sketch.circles(np.array([0.3j]), fill)
        sketch.text([-0.3j], [f"{inside:,} states, {size - inside:,} exits"], 0.3)
        return
    P = aggregation.aggregated_submdp(mdp, n)[0]
    states, actions, after = P.nonzero()
    if mdp.n_actions == 2:
        sketch.moves(z, states, actions, after, None if z.imag.any() else P[states, actions, after])
    else:
        sketch.links(z, states, after)
    sketch.circles(z[:inside], fill)
    sketch.circles(z[inside:], "white", dashed=True)
    _draw_labels(sketch, aggregation, panel, z[:inside], np.arange(inside))


def _draw_labels(
    sketch: Sketch, aggregation: Aggregation, panel: _Panel, z: Array, labels: Array
) -> None:
    inside = aggregation.internal_sizes[panel.n]
    texts = [f"{panel.letter}{label}" if inside > 1 else panel.letter for label in labels]
    sketch.text(z, texts, 0.27 if inside <= 10 else 0.21)


def _notes(mdp: MDP, grey_classes: int) -> list[str]:
    notes = []
    if grey_classes:
        notes.append(f"grey: {grey_classes:,} more {'class' if grey_classes == 1 else 'classes'}")
    if mdp.action_names and mdp.n_actions == 2 and mdp.successors.nnz <= MAX_ARROWS:
        dashed, solid = map(_short, mdp.action_names)
        notes.append(f"dashed: {dashed}    solid: {solid}")
    return notes


def _short(name: object) -> str:
    """A name on one line. A long one keeps both ends, since names often differ only there."""
    text = " ".join(str(name).split())
    if len(text) <= MAX_NAME_LENGTH:
        return text
    half = MAX_NAME_LENGTH // 2
    return f"{text[:half]}…{text[1 - half :]}"


def _tint(rgb: Any, strength: float) -> Array:
    return np.asarray(1 - strength * (1 - np.asarray(rgb)))
