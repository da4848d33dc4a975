"""The output layer fused with its loss: the (tokens, pieces) matrix is the largest in training, and is made once."""

from typing import Any

import torch
from torch import Tensor


def cross_entropy(states: Tensor, table: Tensor, columns: Tensor, smoothing: float) -> Tensor:
    """Each token's loss. `states`: (tokens, width); `table`: (pieces, width); `columns`: (tokens,)."""
    return _CrossEntropy.apply(states, table, columns, smoothing)


class _CrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, table: Tensor, columns: Tensor, smoothing: float) -> Tensor:
        right = torch.arange(len(columns), device=columns.device), columns
        logits = states @ table.T
        lead_over_mean = logits[right].float() - (states.float() @ table.mean(0).float())
        error = torch.softmax(logits, 1, out=logits)
        losses = smoothing * lead_over_mean - error[right].float().clamp_min(1e-37).log()
        error[right] -= 1 - smoothing
        error -= smoothing / len(table)
        context.save_for_backward(states, table, error)
        return losses

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None, None]:
        states, table, error = context.saved_tensors
        weights = gradients[0][:, None].to(states.dtype)
        return (error @ table).mul_(weights), error.T @ (states * weights), None, None
