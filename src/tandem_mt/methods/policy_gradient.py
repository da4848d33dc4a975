"""REINFORCE: the way from a discriminator's score of discrete text back to the generator."""

from typing import NamedTuple

import torch
from torch import Tensor

from tandem_mt.networks.generator import Generator
from tandem_mt.networks.roll_out import roll_out, sampling, without_dropout


class Samples(NamedTuple):
    """The samples of one source are neighbouring rows."""

    tokens: Tensor  # (sources × samples, length)
    states: Tensor  # (sources × samples, length, width), with gradient
    log_probabilities: Tensor  # (sources, samples), with gradient


def draw_samples(
    generator: Generator, source: Tensor, to: int, *, count: int, limit: int, temperature: float
) -> Samples:
    """The generator feeds itself, as at inference. Tokens are scored by the very distribution that drew them."""
    with without_dropout(generator):
        rows = torch.arange(len(source), device=source.device).repeat_interleave(count)
        state = generator.encode(source).reorder(rows)
        tokens = roll_out(generator, state, to, sampling(temperature), limit)
        states = generator.read(state, tokens, to)
    log_probabilities = -generator.token_losses(states / temperature, tokens, to).sum(1)
    return Samples(tokens, states, log_probabilities.view(len(source), count))


def policy_loss(log_probabilities: Tensor, rewards: Tensor) -> Tensor:
    """Its gradient estimates that of −E[reward]. Both are (sources, samples).

    Each sample's baseline is the mean reward of its source's other samples, which adds no bias.
    """
    baselines = (rewards.sum(1, keepdim=True) - rewards) / (rewards.shape[1] - 1)
    return -((rewards - baselines).detach() * log_probabilities).mean()
