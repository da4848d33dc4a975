"""The batches of one stage's updates: one for each direction, each from one of the stage's kinds of data."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from tandem_mt.errors import UserError
from tandem_mt.methods.method import Batch
from tandem_mt.training.batches import BatchSettings, Feed
from tandem_mt.training.data import TrainingData
from tandem_mt.training.recipe import Stage
from tandem_mt.training.sentences import PieceSplitter


class Mixture:
    def __init__(
        self, stage: Stage, data: TrainingData, targets: Sequence[int], settings: BatchSettings, seed: list[int]
    ) -> None:
        splitter = PieceSplitter(data.vocabulary.halves, data.vocabulary.size)
        targets = targets if stage.writes is None else [stage.writes]
        settings = settings.model_copy(update={"tokens": max(1, settings.tokens // len(targets))})
        self._seed = seed
        self._feeds: dict[str, Feed] = {}
        self._chances: list[dict[str, float]] = []
        for to in targets:
            chances = {}
            for number, (kind, weight) in enumerate(stage.data.items()):
                if size := (examples := data.examples(kind, to)).count:
                    self._feeds[f"{kind}/{to}"] = Feed(examples, settings, splitter, [*seed, to, number])
                    chances[f"{kind}/{to}"] = weight * size
            if not chances:
                raise UserError(
                    f"Nothing is left to train on: no {' or '.join(stage.data)} within {settings.max_length} pieces. "
                    "Split long lines into sentences, or raise batches.max_length."
                )
            self._chances.append(chances)

    @property
    def positions(self) -> dict[str, tuple[int, int]]:
        return {name: feed.position for name, feed in self._feeds.items()}

    def move_to(self, positions: dict[str, tuple[int, int]]) -> None:
        for name, position in positions.items():
            self._feeds[name].position = position

    def next_batches(self, update: int, device: torch.device) -> Iterator[Batch]:
        rng = np.random.default_rng([*self._seed, update])
        for chances in self._chances:
            drawn = rng.choice(len(chances), p=np.array(list(chances.values())) / sum(chances.values()))
            yield self._feeds[list(chances)[drawn]].next_batch(device)
