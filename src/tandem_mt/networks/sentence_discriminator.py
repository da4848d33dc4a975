"""D_s (Twin-GAN 4.3 and 5.2): is this translation of this source a human's?"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tandem_mt.vocab.reserved import PAD

_MATCH_CHANNELS = 4
_MATCH_WIDTH = 16


class SentenceDiscriminator(nn.Module):
    def __init__(self, embeddings: Tensor, channels: int) -> None:
        """It has its own table, which starts as a copy of `embeddings` (pieces, width)."""
        super().__init__()
        width = embeddings.shape[1]
        table = functional.layer_norm(embeddings.detach().float(), (width,))
        self.embedding = nn.Embedding.from_pretrained(table, freeze=False)
        self.pairs = nn.Conv2d(2 * width, channels, 3)
        self.source_match = nn.Linear(width, _MATCH_CHANNELS * _MATCH_WIDTH, bias=False)
        self.target_match = nn.Linear(width, _MATCH_CHANNELS * _MATCH_WIDTH, bias=False)
        self.matches = nn.Conv2d(_MATCH_CHANNELS, channels, 3, padding=1, bias=False)
        self.second = nn.Conv2d(channels, channels, 3, padding=1)
        self.perceptron = nn.Sequential(
            nn.Linear(2 * channels, 2 * channels),
            nn.ReLU(),
            nn.Linear(2 * channels, 2 * channels),
            nn.ReLU(),
            nn.Linear(2 * channels, 1),
        )

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """The logit of "human" for each row. `source`: (rows, source length); `target`: (rows, target length)."""
        x, y = (self.embedding(ids) * (ids != PAD)[:, :, None] for ids in (source, target))
        real = ((source != PAD)[:, None, :, None] & (target != PAD)[:, None, None, :]).to(x.dtype)
        grid, real = _rectify_and_pool(self.convolve_pairs(x, y) + self.convolve_matches(x, y), real)
        grid, real = _rectify_and_pool(self.second(grid), real)
        # Each source word's best evidence and each target word's, averaged: any two lengths give one size.
        evidence = [grid.amax(axis).sum(2) / real.amax(axis).sum(2) for axis in (2, 3)]
        return self.perceptron(torch.cat(evidence, 1)).squeeze(1)

    def convolve_pairs(self, x: Tensor, y: Tensor) -> Tensor:
        """The 3×3 convolution over the grid z_ij = [x_i; y_j], without the grid.

        x is constant along j and y along i, so it is the sum of two convolutions in one dimension.
        """
        on_source, on_target = self.pairs.weight.chunk(2, dim=1)
        rows = functional.conv1d(x.mT, on_source.sum(3), self.pairs.bias, padding=1)
        columns = functional.conv1d(y.mT, on_target.sum(2), padding=1)
        return rows[:, :, :, None] + columns[:, :, None, :]

    def convolve_matches(self, x: Tensor, y: Tensor) -> Tensor:
        """That sum cannot see whether two words match. Their dot products can."""
        heads = _MATCH_CHANNELS, _MATCH_WIDTH
        x, y = self.source_match(x).unflatten(2, heads), self.target_match(y).unflatten(2, heads)
        return self.matches(torch.einsum("bihd,bjhd->bhij", x, y) * _MATCH_WIDTH**-0.5)


def _rectify_and_pool(grid: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
    """Padding becomes zero, which no maximum over rectified values can tell from a border."""
    pooled, real = (functional.max_pool2d(cells, 2, ceil_mode=True) for cells in (grid.relu() * real, real))
    return pooled, real
