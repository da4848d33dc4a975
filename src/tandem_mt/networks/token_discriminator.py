"""A discriminator that starts as a copy of a generator, and judges a translation token by token."""

from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn import functional

from tandem_mt.networks.generator import Generator
from tandem_mt.vocab.reserved import EOS, PAD


class TokenDiscriminator(nn.Module):
    def __init__(self, generator: Generator) -> None:
        super().__init__()
        self.reader = deepcopy(generator).float()
        width = generator.embedding.embedding_dim
        self.perceptron = nn.Sequential(nn.Linear(2 * width + 1, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, source: Tensor, target: Tensor, to: int) -> Tensor:
        """A logit for each token of `target` (rows, length), and zero for padding."""
        embedded = self.reader.embedding(target)
        before = self.reader.read(self.reader.encode(source), target, to)[:, :, : embedded.shape[2]]
        # Only a padded row has a state after its end token, and padding must make no difference.
        after = functional.pad(before[:, 1:], (0, 0, 0, 1)) * (target != EOS)[:, :, None]
        fit = before * embedded  # Its sum is the logit that the generator gave the token.
        features = [functional.layer_norm(fit, fit.shape[2:]), after, fit.sum(2, keepdim=True) / 4]
        return self.perceptron(torch.cat(features, 2)).squeeze(2) * (target != PAD)
