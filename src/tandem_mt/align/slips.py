"""Noticing that one side of a corpus has slipped by some lines, from the lengths of the lines alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tandem_mt.corpus.lines import Pair

MAX_SHIFT = 10
WIN_RATE = 0.8  # How often a line is closer in length to its translation than to some other line.
FALSE_ALARMS = 1e-3  # The chance of an alarm where no line has anything to do with any other.


class Slip(NamedTuple):
    """From index `start` up to `end`, source `i` is translated by target `i + shift`."""

    start: int
    end: int
    shift: int


def find_slip(pairs: Sequence[Pair]) -> Slip | None:
    if len(pairs) <= 2 * MAX_SHIFT:
        return None
    source, target = (np.log1p([len(pair[side]) for pair in pairs]) for side in (0, 1))
    source, target = source - source.mean(), target - target.mean()
    shifts = [shift for shift in range(-MAX_SHIFT, MAX_SHIFT + 1) if shift]
    needed = np.log(len(pairs) * len(shifts) / FALSE_ALARMS)
    slips = []
    for shift in shifts:
        gain = np.abs(source - target) - np.abs(source - np.roll(target, -shift))
        evidence = np.select([gain > 0, gain < 0], np.log([2 * WIN_RATE, 2 * (1 - WIN_RATE)]))
        strength, start, end = _strongest_run(evidence)
        if strength > needed:
            slips.append((strength, Slip(start, end, shift)))
    return max(slips)[1] if slips else None


def _strongest_run(evidence: np.ndarray) -> tuple[float, int, int]:
    """The largest sum of consecutive values, and where they start and end."""
    totals = np.concatenate([[0], np.cumsum(evidence)])
    rises = totals - np.minimum.accumulate(totals)
    end = int(rises.argmax())
    return float(rises[end]), int(totals[: end + 1].argmin()), end
