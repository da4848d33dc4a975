"""REINFORCE: the way from a discriminator's score of discrete text back to the generator."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import torch
from pydantic import Field, PositiveFloat
from torch import Tensor

from tandem_mt.methods.method import Batch, Loss
from tandem_mt.networks.generator import Generator
from tandem_mt.networks.roll_out import roll_out, sampling, without_dropout
from tandem_mt.settings import Settings
from tandem_mt.vocab.reserved import PAD


class Samples(NamedTuple):
    """The samples of one source are neighbouring rows."""

    tokens: Tensor  # (sources × samples, length)
    states: Tensor  # (sources × samples, length, width), with gradient
    log_probabilities: Tensor  # (sources × samples, length), with gradient; zero for padding


class Sampling(Settings):
    temperature: PositiveFloat = 0.7

    def draw(self, generator: Generator, source: Tensor, to: int, count: int, limit: int) -> Samples:
        """The generator feeds itself, as at inference. Tokens are scored by the very distribution that drew them."""
        with without_dropout(generator):
            rows = torch.arange(len(source), device=source.device).repeat_interleave(count)
            state = generator.encode(source).reorder(rows)
            tokens = roll_out(generator, state, to, sampling(self.temperature), limit)
            states = generator.read(state, tokens, to)
        return Samples(tokens, states, -generator.token_losses(states / self.temperature, tokens, to))


class PolicyGradient(Sampling):
    samples: int = Field(4, ge=2, description="Translations drawn for each source")
    sampled_share: float = Field(0.25, gt=0, le=1, description="Of a batch's sources, those that are sampled")
    policy_weight: float = Field(1.0, ge=0)

    def sampled_rows(self, batch: Batch) -> Batch:
        return batch.rows(slice(math.ceil(len(batch.target) * self.sampled_share)))

    def policy_losses(self, generator: Generator, samples: Samples, rewards: Tensor, human: Tensor) -> Iterator[Loss]:
        """The policy loss is divided by the length of `human` text, since the likelihood is a mean over tokens too."""
        mean_length = (human != PAD).sum() / len(human)
        yield Loss("policy", policy_loss(samples, rewards, self.samples) / mean_length, generator, self.policy_weight)
        yield Loss("reward", token_means(rewards, samples.tokens).mean(), None)


def policy_loss(samples: Samples, rewards: Tensor, count: int) -> Tensor:
    """With one reward a sample, (rows, 1), its gradient estimates that of −E[reward].

    A sample's baseline is the mean reward of its source's other samples, which adds no bias. With one reward a token,
    (rows, length), each token answers for its own alone: that has a bias, and far less noise.
    """
    means = token_means(rewards, samples.tokens).view(-1, count)
    baselines = (means.sum(1, keepdim=True) - means) / (count - 1)
    return -((rewards - baselines.view(-1, 1)).detach() * samples.log_probabilities).sum(1).mean()


def token_means(values: Tensor, tokens: Tensor) -> Tensor:
    """Each row's mean of `values`, without its padding."""
    return (values * (tokens != PAD)).sum(1) / (tokens != PAD).sum(1)
