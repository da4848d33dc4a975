"""Line charts, as images that a page can hold."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

Curves = Mapping[str, Sequence[tuple[float | str, float | None]]]

STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "legend.frameon": False,
}


class Chart(NamedTuple):
    title: str
    image: str  # A data: address


def chart(
    title: str, across: str, curves: Curves, levels: Mapping[str, float] = {}, marks: Mapping[str, float] = {}
) -> Chart:
    """`levels` are dashed lines across it, and `marks` name places along it."""
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(5.2, 3.5))
        axes = figure.add_axes((0.11, 0.14, 0.85, 0.7), xlabel=across)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        lines = [
            axes.plot(*zip(*points, strict=True), "o-" if len(points) < 30 else "-", ms=4)[0]
            for points in curves.values()
        ]
        lines += [axes.axhline(level, color="grey", linestyle="--", linewidth=1) for level in levels.values()]
        for name, place in marks.items():
            axes.axvline(place, color="grey", linewidth=0.5)
            axes.text(place, 0.3, f" {name}", color="grey", transform=axes.get_xaxis_transform())
        axes.legend(lines, [*curves, *levels], loc="lower left", bbox_to_anchor=(-0.1, 1), ncols=3, fontsize=9)
        figure.savefig(image := io.BytesIO(), format="svg", metadata={"Date": None})
    return Chart(title, "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode())
