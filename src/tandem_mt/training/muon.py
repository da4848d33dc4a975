"""Muon (Jordan et al. 2024): momentum whose singular values are all moved towards one.

PyTorch's own treats one matrix at a time and always in bfloat16, which many CPUs only emulate.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_ITERATIONS = 3  # The usual is five. Even three take a sixth of an update's time.
_COEFFICIENTS = 3.4445, -4.775, 2.0315
_ADAM_SIZE = 0.2  # The typical size of an entry of Adam's update, so that one learning rate serves both


def orthogonalised(matrices: Tensor) -> Tensor:
    """Newton–Schulz iterations on (matrices, rows, columns)."""
    a, b, c = _COEFFICIENTS
    is_tall = matrices.shape[1] > matrices.shape[2]
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(_ITERATIONS):
        gram = x.mT @ x if is_tall else x @ x.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
        polynomial.diagonal(dim1=1, dim2=2).add_(a)
        x = x @ polynomial if is_tall else polynomial @ x
    return x


class Muon(torch.optim.Optimizer):
    """Computes in the precision of the gradients, on all matrices of one shape at once."""

    def __init__(self, matrices: list[Tensor], weight_decay: float) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        super().__init__([{"params": alike} for alike in by_shape.values()], {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            matrices, rate = group["params"], group["lr"]
            gradients = torch.stack([matrix.grad for matrix in matrices])
            state = self.state[matrices[0]]
            momentum = state["momentum"] = state.get("momentum", gradients).lerp(gradients, 1 - _MOMENTUM)
            updates = orthogonalised(gradients.lerp_(momentum, _MOMENTUM))
            size = rate * _ADAM_SIZE * max(matrices[0].shape) ** 0.5
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - rate * group["weight_decay"]).sub_(update.float(), alpha=size)
