"""The narrow interface that the Transformer and the LSTM share: `encode`, `decode` and `State.reorder`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn import functional

from tandem_mt.networks.cross_entropy import cross_entropy
from tandem_mt.networks.settings import GeneratorSettings
from tandem_mt.vocab.reserved import EOS, PAD


@dataclass(frozen=True)
class State:
    """What a decoder knows of its sources and of the `position` tokens fed so far. Every tensor has rows first."""

    source: dict[str, Tensor]
    past: dict[str, Tensor] = field(default_factory=dict)
    position: int = 0

    def reorder(self, rows: Tensor, *, same_sources: bool = False) -> "State":
        """Keep, repeat or swap rows. `same_sources` says that each row is replaced by one of the same source."""

        def pick(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
            return {name: tensor.index_select(0, rows) for name, tensor in tensors.items()}

        return State(self.source if same_sources else pick(self.source), pick(self.past), self.position)


class OutputLanguage(nn.Module):
    """A language's start token and the pieces that may be written in it. Logits have one column for each."""

    pieces: Tensor
    columns: Tensor

    def __init__(self, start: int, pieces: Sequence[int], vocabulary_size: int) -> None:
        super().__init__()
        self.start = start
        columns = torch.full((vocabulary_size,), -1)
        columns[list(pieces)] = torch.arange(len(pieces))
        self.register_buffer("pieces", torch.tensor(pieces), persistent=False)
        self.register_buffer("columns", columns, persistent=False)


class Generator(nn.Module, ABC):
    """An encoder and a decoder, with one table for their inputs and the output."""

    def __init__(self, settings: GeneratorSettings, languages: Sequence[OutputLanguage]) -> None:
        super().__init__()
        self.positions = settings.positions
        self.embedding = nn.Embedding(len(languages[0].columns), settings.width)
        nn.init.normal_(self.embedding.weight, std=settings.width**-0.5)
        self.languages: Sequence[OutputLanguage] = nn.ModuleList(languages)  # type: ignore[assignment]

    @abstractmethod
    def encode(self, source: Tensor) -> State:
        """`source`: (rows, source length), padded on the right."""

    @abstractmethod
    def decode(self, state: State, inputs: Tensor) -> tuple[Tensor, State]:
        """Feed `inputs` (rows, length), all at once or a step at a time. Gives states (rows, length, width)."""

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    def output_table(self, to: int) -> Tensor:
        return self.embedding(self.languages[to].pieces)

    def read(self, state: State, fed: Tensor, to: int) -> Tensor:
        """The parallel pass. The state at each position has seen the start token and the earlier ones of `fed`."""
        inputs = functional.pad(fed[:, :-1], (1, 0), value=self.languages[to].start)
        return self.decode(state, inputs)[0]

    def token_losses(self, states: Tensor, target: Tensor, to: int, smoothing: float = 0.0) -> Tensor:
        """−log p of each token of `target` (rows, length); zero for padding, which is no output piece."""
        columns = self.languages[to].columns[target].flatten()
        losses = cross_entropy(states.flatten(0, 1), self.output_table(to), columns.clamp_min(0), smoothing)
        return (losses * (columns >= 0)).view_as(target)


def padded(sentences: Sequence[Sequence[int]], device: torch.device | None = None) -> Tensor:
    """Sentences as rows, each with its end token."""
    longest = max(map(len, sentences))
    return torch.tensor([[*ids, EOS] + [PAD] * (longest - len(ids)) for ids in sentences], device=device)


def unpadded(rows: Tensor) -> list[list[int]]:
    return [[i for i in row if i not in (PAD, EOS)] for row in rows.tolist()]


def padding_bias(source: Tensor) -> Tensor:
    """What to add to attention scores so that padding gets no weight."""
    return torch.where(source == PAD, -torch.inf, 0.0)
