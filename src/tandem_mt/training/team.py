"""The processes that train together under `torchrun`. Without it, a team is one process, and all this does nothing."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from importlib import import_module

import torch
from torch import Tensor, distributed

from tandem_mt.errors import UserError

_PATIENCE = timedelta(days=1)  # The others wait while the leader prepares. A process that dies is noticed at once.


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1

    @classmethod
    @contextmanager
    def joined(cls) -> Iterator["Team"]:
        if int(os.environ.get("WORLD_SIZE", 1)) == 1:
            yield cls()
            return
        # An optimiser would import this later, and it would then keep the group alive. The group's threads can abort
        # the process if they outlive Python.
        import_module("torch.distributed.nn")
        if torch.cuda.is_available():
            _take_own_gpu()
        distributed.init_process_group("cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo", timeout=_PATIENCE)
        team = cls(distributed.get_rank(), distributed.get_world_size())
        if not team.leads:
            logging.getLogger("tandem_mt").setLevel(logging.ERROR)
        try:
            yield team
        finally:
            distributed.destroy_process_group()

    @property
    def leads(self) -> bool:
        """The leader alone prepares, validates and writes, and its clock is everyone's."""
        return self.rank == 0

    def leaders(self, value: float) -> float:
        return self._total(value if self.leads else 0.0)

    def any(self, flag: bool) -> bool:
        return self._total(flag) > 0

    def wait(self) -> None:
        self._total(0.0)

    @contextmanager
    def leader_first(self) -> Iterator[None]:
        """The others then find on the disk what the leader has worked out."""
        if not self.leads:
            self.wait()
        yield
        if self.leads:
            self.wait()

    def add_up(self, gradients: Sequence[Tensor]) -> None:
        """In place, by one float32 message."""
        if self.size > 1:
            totals = self._summed(torch.cat([gradient.flatten().float() for gradient in gradients]))
            for gradient, total in zip(gradients, totals.split([part.numel() for part in gradients]), strict=True):
                gradient.copy_(total.view_as(gradient))

    def _total(self, value: float) -> float:
        return float(self._summed(torch.tensor(value, dtype=torch.float64))) if self.size > 1 else value

    def _summed(self, values: Tensor) -> Tensor:
        try:
            distributed.all_reduce(values)
        except RuntimeError as error:
            raise UserError("Another process of this run has stopped. Run the same command again to go on.") from error
        return values


def _take_own_gpu() -> None:
    own, gpus = int(os.environ.get("LOCAL_RANK", 0)), torch.cuda.device_count()
    if own >= gpus:
        raise UserError(
            f"Each process needs a GPU of its own, and this machine has {gpus}. "
            "Lower --nproc-per-node, or set CUDA_VISIBLE_DEVICES to nothing to train on the CPU."
        )
    torch.cuda.set_device(own)
