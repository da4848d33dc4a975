"""Dropout that is cheap on a CPU, where drawing a mask costs many times more than applying it."""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn

_POOL_SIZE = 1 << 22


@lru_cache(maxsize=4)
def _pool(rate: float, dtype: torch.dtype) -> Tensor:
    kept = np.random.default_rng(0).random(_POOL_SIZE, np.float32) >= rate
    return (torch.from_numpy(kept) / (1 - rate)).to(dtype)


class Dropout(nn.Module):
    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor, add_to: Tensor | None = None) -> Tensor:
        if not self.training or not self.rate:
            return values if add_to is None else add_to + values
        mask = self._mask(values)
        return values * mask if add_to is None else torch.addcmul(add_to, values, mask)

    def _mask(self, like: Tensor) -> Tensor:
        """A slice of a stored pool, from a random place."""
        if like.is_cuda or like.numel() > _POOL_SIZE // 2:
            return torch.empty_like(like).bernoulli_(1 - self.rate).div_(1 - self.rate)
        start = int(torch.randint(_POOL_SIZE - like.numel(), ()))
        return _pool(self.rate, like.dtype)[start : start + like.numel()].view(like.shape)
