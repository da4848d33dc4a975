"""All that changes during training, in one place, so that a resumed run goes on exactly where it stopped."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import cast

import torch
from pydantic import BaseModel
from safetensors import safe_open
from safetensors.torch import load_file, save

from tandem_mt.files import write_atomically
from tandem_mt.methods.method import Method, Networks
from tandem_mt.model.folder import Blueprint
from tandem_mt.model.weights import new_generator
from tandem_mt.networks.generator import Generator
from tandem_mt.training.device import Device
from tandem_mt.training.learner import Learner
from tandem_mt.training.recipe import Recipe, Stage


class Position(BaseModel):
    stage: int = 0
    update: int = 0  # In this stage
    validations: int = 0  # In this stage
    feeds: dict[str, tuple[int, int]] = {}  # In this stage
    first_examination: dict[str, float] = {}  # Of this stage
    stage_started: float = 0.0
    step: int = 0  # Generator updates in all stages
    skipped: int = 0
    skipped_in_a_row: int = 0
    seconds: float = 0.0
    journal_bytes: int = 0

    def enter_stage(self, index: int, now: float) -> None:
        self.stage, self.update, self.validations, self.stage_started = index, 0, 0, now
        self.feeds, self.first_examination = {}, {}


class TrainingState:
    def __init__(self, generators: list[Generator], blueprint: Blueprint, recipe: Recipe, device: Device) -> None:
        self._blueprint, self._recipe, self.device = blueprint, recipe, device
        self.generators = [Learner(generator, recipe.optimizer, device) for generator in generators]
        self.discriminators: dict[str, Learner] = {}

    @property
    def learners(self) -> dict[str, Learner]:
        return {f"generator{i}": learner for i, learner in enumerate(self.generators)} | self.discriminators

    @property
    def networks(self) -> Networks:
        generators = [cast(Generator, self.generators[to % len(self.generators)].network) for to in (0, 1)]
        return Networks(generators, {name: learner.network for name, learner in self.discriminators.items()})

    def equip_for(self, stage: Stage) -> None:
        """Adds the networks that `stage` needs and no earlier one has made."""
        if stage.two_generators and len(self.generators) == 1:
            copies = [new_generator(self._blueprint) for _ in range(2)]
            for copy in copies:
                copy.load_state_dict(self.generators[0].average)
            self.generators = [Learner(copy, self._recipe.optimizer, self.device) for copy in copies]
        if isinstance(stage.work, Method):
            full_precision = Device(self.device.place, torch.float32)
            for name, network in stage.work.new_discriminators(self.networks.generators[1]).items():
                if name not in self.discriminators or type(self.discriminators[name].network) is not type(network):
                    self.discriminators[name] = Learner(network, self._recipe.discriminator_optimizer, full_precision)

    @contextmanager
    def averaged(self) -> Iterator[Networks]:
        with ExitStack() as stack:
            for learner in self.learners.values():
                stack.enter_context(learner.averaged())
            yield self.networks

    def save(self, path: Path, position: Position) -> None:
        tensors: dict[str, torch.Tensor] = {}
        for owner, learner in self.learners.items():
            tensors |= {f"{owner}:{name}": tensor.cpu() for name, tensor in learner.state().items()}
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, save(tensors, {"position": position.model_dump_json()}))

    def restore(self, path: Path) -> None:
        """The state must already be equipped for the stage at which it was saved."""
        tensors = load_file(path)
        for owner, learner in self.learners.items():
            learner.restore(
                {key.split(":")[1]: tensor for key, tensor in tensors.items() if key.split(":")[0] == owner}
            )


def read_position(path: Path) -> Position:
    with safe_open(path, "numpy") as stored:
        return Position.model_validate_json(stored.metadata()["position"])
