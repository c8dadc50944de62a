"""A figure with a slider that needs no kernel: every position is computed beforehand."""

from collections.abc import Iterable, Sequence
from typing import Any

import plotly.graph_objects as go

from hrlcore.plots.style import BLUE, SKY


def slider(
    frames: Iterable[Sequence[Any]],
    name: str,
    *,
    start: int = 0,
    base: go.Figure | None = None,
    **layout: Any,
) -> go.Figure:
    """A plotly figure that shows one of `frames` at a time, opening on frame number `start`.

    A frame is `(label, traces)` or `(label, traces, changes)`, where `changes` is a dict of layout
    updates such as `{"title.text": "rank 3"}`. The slider reads "`name` = `label`". The traces
    and subplots of `base` are in every frame, and the other keywords go to the layout.
    """
    frames = list(frames)
    if not -len(frames) <= start < len(frames):
        raise ValueError(f"start={start} is not one of the slider's {len(frames)} frames.")
    start %= len(frames)
    figure = go.Figure(base)
    owners: list[int | None] = [None] * len(figure.data)
    for index, (_, traces, *_) in enumerate(frames):
        figure.add_traces(list(traces))
        owners += [index] * (len(figure.data) - len(owners))
    changes: list[dict[str, Any]] = [frame[2] if len(frame) > 2 else {} for frame in frames]
    visible = [[owner in (None, index) for owner in owners] for index in range(len(frames))]
    for trace, shown in zip(figure.data, visible[start], strict=True):
        trace.visible = shown
    steps = [
        {"label": str(frame[0]), "method": "update", "args": [{"visible": shown}, change]}
        for frame, shown, change in zip(frames, visible, changes, strict=True)
    ]
    control = {
        "steps": steps,
        "active": start,
        "currentvalue": {"prefix": f"{name} = "},
        "pad": {"t": 55, "b": 5},
        "bgcolor": SKY,
        "activebgcolor": BLUE,
    }
    figure.update_layout(sliders=[control], height=figure.layout.height or 480)
    figure.update_layout(**layout)
    figure.plotly_relayout(changes[start])
    return figure
