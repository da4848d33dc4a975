"""Figures that show whether a discriminator helps, and whether the generator is gaming it."""

from collections.abc import Iterator, Mapping

import torch
from scipy.stats import rankdata
from torch import Tensor

from tandem_mt.methods.agreement import repeated_share
from tandem_mt.methods.method import Loss
from tandem_mt.vocab.reserved import PAD

_OUTRIGHT_ACCURACY = 0.98
_SHORTEST_LENGTH = 0.8
_MOST_REPETITION = 0.1


def rank_correlation(scores: Tensor, truth: Tensor) -> Tensor:
    """Spearman's, among the samples of each source, averaged over the sources whose samples differ in `truth`."""
    first, second = (standardised(torch.from_numpy(rankdata(side.float().cpu(), axis=1))) for side in (scores, truth))
    return (first * second).mean(1).sum() / second.any(1).sum().clamp_min(1)


def standardised(scores: Tensor) -> Tensor:
    """`scores`: (sources, samples)."""
    return (scores - scores.mean(1, keepdim=True)) / (scores.std(1, correction=0, keepdim=True) + 1e-6)


def signs_of_gaming(samples: Tensor, human: Tensor) -> Iterator[Loss]:
    """Against human text of the same content: the samples' relative length, and their excess of repetition."""
    yield Loss("sample_length", (samples != PAD).sum(1).float().mean() / (human != PAD).sum(1).float().mean(), None)
    yield Loss("sample_repetition", repeated_share(samples) - repeated_share(human), None)


def concerns(figures: Mapping[str, float], at_start: Mapping[str, float]) -> Iterator[str]:
    """Gaming is a change from the stage's start, since an ill-trained generator is short or repetitive of itself."""
    for name, value in figures.items():
        if name.endswith("_accuracy") and value > _OUTRIGHT_ACCURACY:
            yield f"{name.removesuffix('_accuracy')} has won outright, so the generator can learn little from it"
    if "sample_length" in at_start:
        if figures["sample_length"] < _SHORTEST_LENGTH * min(1, at_start["sample_length"]):
            yield "the generator is gaming its reward with short output"
        if figures["sample_repetition"] > _MOST_REPETITION + max(0, at_start["sample_repetition"]):
            yield "the generator is gaming its reward by repeating itself"
