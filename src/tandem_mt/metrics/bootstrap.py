"""sacreBLEU's paired bootstrap, with the same draws. Its own holds all resamples at once: 70 kB for each sentence."""

import numpy as np

from tandem_mt.metrics.scores import Tally

_RESAMPLES, _SEED = 1000, 12345


def resampled(tally: Tally) -> np.ndarray:
    """The score, and then that of each resample. The resamples are the same for every system."""
    rng, size = np.random.default_rng(_SEED), len(tally.counts)
    draws = (np.bincount(rng.choice(size, size), minlength=size) for _ in range(_RESAMPLES))
    return np.array([tally.score(), *(tally.score_of(times @ tally.counts) for times in draws)])


def interval(scores: np.ndarray) -> float:
    """Half the width of the 95% interval."""
    ordered, tail = np.sort(scores[1:]), _RESAMPLES // 40
    return float(ordered[-1 - tail] - ordered[tail]) / 2


def p_value(scores: np.ndarray, others: np.ndarray) -> float:
    """Ties count, or no difference at all would be called significant."""
    gaps = np.abs(scores - others)
    return float(1 + (gaps[1:] - gaps[1:].mean() >= gaps[0]).sum()) / (1 + _RESAMPLES)


def signature(tally: Tally) -> str:
    settings = tally.metric.get_signature()
    settings.update("seed", str(_SEED))
    settings.update("bs", _RESAMPLES)
    return settings.format()
