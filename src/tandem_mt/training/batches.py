"""An endless, repeatable stream of batches of similar length."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from pydantic import Field, PositiveInt

from tandem_mt.methods.method import Batch
from tandem_mt.settings import Rate, Settings
from tandem_mt.training.sentences import PieceSplitter, Sentences


class BatchSettings(Settings):
    tokens: PositiveInt = Field(2000, description="Of one side, padding included, in an update")
    sentences: PositiveInt | None = Field(None, description="For each direction; overrides `tokens`")
    max_length: int = Field(200, ge=4, description="In pieces. Longer sentences are not trained on.")
    split_source: Rate = Field(0.0, description="The chance that a source piece is written as its two halves")
    split_target: Rate = 0.0


@dataclass(frozen=True)
class Examples:
    """What to write, and from what, for any choice of numbers below `count`. Unpaired text has no sources."""

    count: int
    targets: Callable[[np.ndarray], Sentences]
    sources: Callable[[np.ndarray, np.random.Generator], Sentences] | None
    to: int
    is_rough: bool = False
    window: int = 100_000  # Examples that are prepared and sorted together


class Feed:
    """Its whole state is `position`: how many windows, and how many batches of this one, it has given."""

    def __init__(self, examples: Examples, settings: BatchSettings, splitter: PieceSplitter, seed: list[int]) -> None:
        self.examples, self._settings, self._splitter, self._seed = examples, settings, splitter, seed
        self.position = 0, 0
        self._loaded: int | None = None

    def next_batch(self, device: torch.device) -> Batch:
        window, given = self.position
        if self._loaded != window:
            self._load(window)
        self.position = (window, given + 1) if given + 1 < len(self._batches) else (window + 1, 0)
        chosen = self._batches[given]
        length = self._lengths[chosen[-1]]
        *source, target = (torch.from_numpy(side.padded(chosen, length)).to(device) for side in self._sides)
        return Batch(source[0] if source else None, target, self.examples.to, self.examples.is_rough)

    def _load(self, window: int) -> None:
        examples, settings = self.examples, self._settings
        windows = -(-examples.count // examples.window)
        epoch, part = divmod(window, windows)
        chosen = np.random.default_rng([*self._seed, 0, epoch]).permutation(examples.count)[part::windows]
        rng = np.random.default_rng([*self._seed, 1, window])
        self._sides = [self._varied(examples.targets(chosen), settings.split_target, rng)]
        if examples.sources:
            self._sides.insert(0, self._varied(examples.sources(chosen, rng), settings.split_source, rng))
        longer = np.maximum(self._sides[0].lengths, self._sides[-1].lengths)
        coarseness = 1 << np.maximum(0, np.log2(longer).astype(int) - 4)  # Long sentences would each have a shape.
        self._lengths = np.minimum(-(-longer // coarseness) * coarseness, settings.max_length + 1)
        batches = cut_into_batches(self._lengths, settings)
        self._batches = [batches[i] for i in rng.permutation(len(batches))]
        self._loaded = window

    def _varied(self, sentences: Sentences, split_rate: float, rng: np.random.Generator) -> Sentences:
        varied = self._splitter(sentences, split_rate, rng) if split_rate else sentences
        # Splitting, or a generated source, can make a sentence longer than the network's positions.
        place = np.arange(len(varied.ids)) - np.repeat(varied.starts[:-1], varied.lengths)
        is_last = place == np.repeat(varied.lengths - 1, varied.lengths)
        return Sentences.of(varied.ids[is_last | (place < self._settings.max_length)])


def cut_into_batches(lengths: np.ndarray, settings: BatchSettings) -> list[np.ndarray]:
    """Examples are sorted by their longer side alone, and both sides are padded to it.

    Sorting by both sides would save some padding, but it biases each batch, and a CPU compiles a kernel for each shape.
    """
    order = np.argsort(lengths, kind="stable")
    batches, end = [], len(order)
    while end > 0:
        rows = settings.sentences or max(1, settings.tokens // lengths[order[end - 1]])
        batches.append(order[max(0, end - rows) : end])
        end -= rows
    return batches
