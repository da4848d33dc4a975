"""Damage to a network's inputs. Rows are (rows, length) ids, and their end tokens and padding stay as they are."""

import torch
from torch import Tensor

from tandem_mt.vocab.reserved import MASK, RESERVED


def masked(rows: Tensor, share: float) -> Tensor:
    if not share:
        return rows
    return rows.masked_fill((torch.rand(rows.shape, device=rows.device) < share) & (rows >= RESERVED), MASK)


def shuffled(rows: Tensor, reach: float) -> Tensor:
    """Half of the rows get their tokens moved by less than `reach` places."""
    if not reach:
        return rows
    places = torch.arange(rows.shape[1], device=rows.device)
    chosen = torch.rand(len(rows), 1, device=rows.device) < 0.5
    jitter = torch.rand(rows.shape, device=rows.device) * reach * chosen
    return rows.gather(1, (places + jitter.masked_fill(rows < MASK, reach)).argsort(dim=1, stable=True))
