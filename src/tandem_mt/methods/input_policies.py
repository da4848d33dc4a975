"""What generator 1 is fed (Twin-GAN 4.1): at each position, the reference's token or its own prediction."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from tandem_mt.networks.roll_out import Policy, Step, greedy
from tandem_mt.vocab.reserved import EOS

Chance = Callable[[Tensor, Tensor], Tensor | float]  # Of feeding the prediction, from it and the reference's token


def similarity(embeddings: Tensor) -> Chance:
    """Eq. 3, through a ReLU."""
    return lambda predicted, true: functional.cosine_similarity(
        embeddings[predicted].float(), embeddings[true].float()
    ).relu()


def scheduled(progress: float) -> Chance:
    """Scheduled sampling: the reference's share falls along an inverse sigmoid, through a half at mid-stage."""
    return lambda predicted, true: 1 / (1 + math.exp(-10 * (progress - 0.5)))


def mixing(reference: Tensor, chance: Chance) -> Policy:
    """Draws for each token. A row ends where its reference does, so padding never takes part."""

    def choose(step: Step) -> Tensor:
        predicted, true = greedy(step), reference[step.rows, step.position]
        drawn = torch.rand(len(true), device=true.device) < chance(predicted, true)
        return torch.where(drawn & (predicted != EOS) & (true != EOS), predicted, true)

    return choose
