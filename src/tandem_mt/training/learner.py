"""A network with all that trains it: float32 weights, their running average, and the optimisers."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Literal

import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat
from torch import Tensor, nn

from tandem_mt.settings import Rate, Settings, Share
from tandem_mt.training.device import Device
from tandem_mt.training.muon import Muon


class OptimizerSettings(Settings):
    kind: Literal["muon", "adamw"] = Field("muon", description="With `muon`, embeddings and vectors still use AdamW")
    learning_rate: PositiveFloat = 0.003
    fine_tuning: PositiveFloat = Field(0.15, description="The rate's factor with --init, and in a fine-tuning stage")
    warm_up: NonNegativeInt = Field(100, description="Updates, in each stage; at most a tenth of it")
    decay: Share = Field(0.5, description="The last part of each stage, in which the rate falls to zero")
    betas: tuple[Rate, Rate] = (0.9, 0.98)
    weight_decay: NonNegativeFloat = 0.05
    clip: NonNegativeFloat = Field(1.0, description="The gradient's largest norm; 0 for no clipping")
    averaging: Share = Field(0.1, description="The model is a running average over this part of a stage's updates")

    def rate_at(self, update: int, progress: float, decay: float | None = None) -> float:
        decay = self.decay if decay is None else decay
        rising = max((update + 1) / self.warm_up, 10 * progress) if self.warm_up else 1.0
        falling = max(0.02, (1 - progress) / decay) if decay else 1.0
        return self.learning_rate * min(1.0, rising, falling)


class Learner:
    def __init__(self, network: nn.Module, settings: OptimizerSettings, device: Device) -> None:
        self.settings = settings
        self.weights = {
            name: weight.detach().to(device.place, torch.float32) for name, weight in network.named_parameters()
        }
        self.average = (
            {name: weight.clone() for name, weight in self.weights.items()} if settings.averaging else self.weights
        )
        self.network = network.to(device.place, device.dtype).train()
        self._working = dict(network.named_parameters())
        self._batches = 0

        self._matrices = {
            name
            for name, weight in self.weights.items()
            if settings.kind == "muon" and weight.ndim == 2 and min(weight.shape) > 1 and "embedding" not in name
        }
        others = [weight for name, weight in self.weights.items() if name not in self._matrices]
        groups = [
            {"params": [weight for weight in others if weight.ndim > 1], "weight_decay": settings.weight_decay},
            {"params": [weight for weight in others if weight.ndim == 1], "weight_decay": 0.0},
        ]
        self._optimizers: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, betas=settings.betas, fused=True)]
        if matrices := [weight for name, weight in self.weights.items() if name in self._matrices]:
            self._optimizers.append(Muon(matrices, settings.weight_decay))
            for matrix in matrices:
                matrix.grad_dtype = device.dtype

    @property
    def size(self) -> int:
        return sum(weight.numel() for weight in self.weights.values())

    @property
    def gradients(self) -> dict[str, Tensor]:
        return {name: weight.grad for name, weight in self._working.items() if weight.grad is not None}

    def accumulate(self, loss: Tensor, new_batch: bool = True) -> None:
        """Only this network gets a gradient, whatever others the loss passed through."""
        loss.backward(inputs=list(self._working.values()))
        self._batches += new_batch

    def forget_gradients(self) -> None:
        self.network.zero_grad()
        self._batches = 0

    @torch.no_grad()
    def step(self, rate: float, update: int) -> bool:
        """Apply the mean of the batches' gradients. False, with nothing changed, if it is not finite."""
        gradients, batches = self.gradients, self._batches
        self.forget_gradients()
        norm = float(nn.utils.get_total_norm(gradients.values())) / batches
        if not norm < torch.inf:
            return False
        clip = self.settings.clip
        scale = (clip / norm if 0 < clip < norm else 1.0) / batches
        for name, gradient in gradients.items():
            scaled = gradient if scale == 1 else gradient.mul_(scale)
            self.weights[name].grad = scaled if name in self._matrices else scaled.float()
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"] = rate
            optimizer.step()
            optimizer.zero_grad()

        pull = 1 / max(1.0, self.settings.averaging * update)
        for name, weight in self.weights.items():
            self._working[name].copy_(weight)
            if self.average is not self.weights:
                self.average[name].lerp_(weight, pull)
        return True

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """The network as a user would get it: the averaged weights, and no dropout."""
        working = {name: weight.data for name, weight in self._working.items()}
        for name, weight in self._working.items():
            weight.data = self.average[name].to(weight.dtype)
        self.network.eval()
        try:
            yield
        finally:
            self.network.train()
            for name, weight in self._working.items():
                weight.data = working[name]

    def state(self) -> dict[str, Tensor]:
        state = {f"weights/{name}": weight for name, weight in self.weights.items()}
        if self.average is not self.weights:
            state |= {f"average/{name}": weight for name, weight in self.average.items()}
        for optimizer in self._optimizers:
            for name, weight in self.weights.items():
                state |= {f"{key}/{name}": value for key, value in optimizer.state.get(weight, {}).items()}
        return state

    @torch.no_grad()
    def restore(self, state: Mapping[str, Tensor]) -> None:
        for label, tensor in state.items():
            key, name = label.split("/")
            weight = self.weights[name]
            if key == "weights":
                self._working[name].copy_(weight.copy_(tensor))
            elif key == "average":
                self.average[name].copy_(tensor)
            else:
                self._optimizers[name in self._matrices].state[weight][key] = tensor.to(weight.device, copy=True)
