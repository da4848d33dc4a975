"""What a training method is: a function from a batch to named losses. The loop owns everything else."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from torch import Tensor, nn

from tandem_mt.networks.generator import Generator
from tandem_mt.settings import Settings


class Batch(NamedTuple):
    source: Tensor | None  # (rows, source length); None for unpaired text
    target: Tensor  # (rows, target length): real text
    to: int  # The target's language
    is_rough: bool = False  # Any source was made word by word.

    @property
    def is_true_pair(self) -> bool:
        return self.source is not None and not self.is_rough

    @property
    def paired_source(self) -> Tensor:
        assert self.source is not None, "this method takes pairs only"
        return self.source

    def rows(self, chosen: slice) -> "Batch":
        return self._replace(source=None if self.source is None else self.source[chosen], target=self.target[chosen])


class Moment(NamedTuple):
    update: int  # Counted from the stage's start
    progress: float  # Through the stage, from 0 to 1


class Networks(NamedTuple):
    generators: Sequence[Generator]  # By the language that they write. The two may be one network.
    discriminators: Mapping[str, nn.Module]


class Loss(NamedTuple):
    name: str
    value: Tensor
    trains: nn.Module | None  # The only network that its gradient changes; None for a figure that is just logged
    weight: float = 1.0
    per: Literal["token", "sentence"] = "token"  # What it is a mean over


class Method(Settings, ABC):
    """A method's fields are its settings. Its file, in this folder or beside a recipe, is its name there."""

    trains_generator: ClassVar[bool] = True
    cost: ClassVar[float] = 1.0  # Of an update, in likelihood updates. The size dial plans with it.
    takes_pairs: ClassVar[bool] = True
    takes_text: ClassVar[bool] = False

    def new_discriminators(self, generator: Generator) -> dict[str, nn.Module]:
        """By name. One that an earlier stage has trained, of the same name and class, is used instead."""
        return {}

    @abstractmethod
    def losses(self, batch: Batch, networks: Networks, moment: Moment) -> Iterator[Loss]: ...

    def examine(self, batch: Batch, networks: Networks) -> Iterator[Loss]:
        """Figures on a batch of validation text, for the log. There is no gradient and no dropout."""
        yield from ()


def find_method(name: str) -> type[Method] | None:
    """The class that the file `name`, in this folder or adopted, calls `METHOD`."""
    module = f"{__package__}.{name}"
    return getattr(import_module(module), "METHOD", None) if name.isidentifier() and find_spec(module) else None


def adopt_method(file: Path) -> None:
    """Runs a user's file as if it were in this folder, unless that has one of the same name."""
    if file.exists() and not Path(__file__).with_name(file.name).exists():
        spec = spec_from_file_location(f"{__package__}.{file.stem}", file)
        assert spec and spec.loader
        sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])
