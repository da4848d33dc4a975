"""The pictures in docs/results.md."""

import base64
from collections.abc import Mapping
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from tandem_mt.jobs.pages.charts import STYLE, Curves, chart
from tandem_mt.metrics.bootstrap import interval


def draw_curves(path: Path, curves: Curves) -> None:
    path.write_bytes(base64.b64decode(chart(path.stem, "Step", curves).image.split(",")[1]))


def draw_gains(path: Path, gains: Mapping[str, np.ndarray]) -> None:
    """Each arm's gain on the test set, and then on each resample of it."""
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(5.2, 3.5), layout="constrained")
        axes = figure.add_subplot(xlabel="BLEU over the control, with 95% intervals")
        errors = [interval(gain) for gain in gains.values()]
        axes.errorbar([gain[0] for gain in gains.values()], list(gains), xerr=errors, fmt="o")
        axes.axvline(0, color="grey", linewidth=1)
        axes.invert_yaxis()
        figure.savefig(path, metadata={"Date": None})
