"""The size dial: a network and its regularisation, from the corpus, the budget and the hardware.

All follows from one estimate: how many tokens a network of each size would see. The constants were fitted on the
validation sets of Multi30k and IWSLT14, with budgets of up to ten minutes.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from tandem_mt.corpus.language_id import even_sample
from tandem_mt.methods.method import Method
from tandem_mt.networks.settings import LstmSettings, NetworkSettings, TransformerSettings
from tandem_mt.training.budget import Budget
from tandem_mt.training.corpus import Corpus
from tandem_mt.training.device import Device
from tandem_mt.training.recipe import Recipe, Table

_TRANSFORMERS = [
    TransformerSettings(width=width, feed_forward=inner, heads=heads, encoder_layers=encoder, decoder_layers=decoder)
    for width, inner, heads, encoder, decoder in [
        (128, 384, 4, 3, 2),
        (192, 512, 4, 3, 2),
        (256, 768, 4, 4, 2),
        (256, 1024, 4, 6, 3),
        (384, 1536, 4, 6, 3),
        (512, 2048, 8, 6, 4),
    ]
]
_SMALLEST_STUDENT = TransformerSettings(width=96, feed_forward=256, heads=4, encoder_layers=3, decoder_layers=1)
_LSTMS = [
    LstmSettings(width=width, hidden=hidden) for width, hidden in [(128, 192), (256, 256), (256, 512), (512, 1024)]
]

_BYTES_PER_PIECE = 4.4
_MOST_WEIGHTS_PER_PIECE = 45  # Of the corpus
_STUDENT_SHARE = 0.6  # Of the teacher's weights
_VALIDATION_SHARE = 0.015
_LEAST_VALIDATION_SECONDS = 3e-5  # For a piece, on any hardware: much of it is Python


class ValidationPlan(NamedTuple):
    times: int
    sentences: int


@dataclass(frozen=True)
class Dial:
    pieces: float  # On the target side, in one pass over the corpus in all the directions trained
    sentence: float  # Pieces in a sentence
    characters: int  # Distinct ones
    device: Device
    asked: Recipe
    teacher: NetworkSettings | None = None  # A student is to be smaller than this.

    @classmethod
    def read(cls, corpus: Corpus, directions: int, device: Device, asked: Recipe) -> "Dial":
        count = sum(map(len, corpus.sentences))
        sentence = 1 + sum(len(text.content) - len(text) for text in corpus.sentences) / count / _BYTES_PER_PIECE
        characters = {character for text in corpus.sentences for character in "".join(even_sample(text, 25_000))}
        return cls(sentence * count * directions / 2, sentence, len(characters), device, asked)

    def default_budget(self) -> Budget:
        """About 15 passes over the corpus, more over a small one, and at most two hours."""
        tokens = max(15 * self.pieces, min(2e6, 100 * self.pieces))
        seconds = tokens * self._seconds_per_token(self._largest(lambda network: tokens))
        return Budget(amount=min(7200, 30 * math.ceil(seconds / 30)), unit="seconds")

    def choose(self, budget: Budget) -> Table:
        """Settings for all that the recipe and the user leave open."""
        chosen = self._largest(lambda network: self._tokens(network, budget))
        network = chosen.model_copy(update=self.asked.network.model_dump(exclude_unset=True))
        tokens = self._tokens(network, budget)
        batch = self._batch(tokens)
        updates = max(100.0, tokens / batch)
        repetition = math.log(max(1.0, tokens / self.pieces / 2.5))  # Regularising helps once text is seen again.
        rate = 0.007 * min(1, (192 / network.width) ** 0.5) * min(1, (4000 / updates) ** 0.25)
        shape = chosen.model_dump(exclude_unset=True)
        if isinstance(network, TransformerSettings):
            shape["heads"] = math.gcd(shape["heads"], network.width)
        return {
            "vocabulary": {"size": self._vocabulary(tokens)},
            "network": shape | {"dropout": round(min(0.3, 0.08 * repetition), 2), "positions": 512},
            "batches": {
                "tokens": batch,
                "split_source": round(min(0.15, 0.04 * repetition), 2),
                "split_target": round(_within(0, 0.05 * (repetition - 1.4), 0.1), 2),
            },
            "optimizer": {
                "learning_rate": round(rate, 4),
                # Decay makes the weights forget in 1 / (rate × decay) updates.
                # About 12 √updates is best, and less for a tiny corpus.
                "weight_decay": round(min(0.6, max(1, repetition - 1.2) / (rate * 12 * updates**0.5)), 2),
            },
        }

    def plan_validation(self, recipe: Recipe, budget: Budget) -> ValidationPlan:
        """Translating and scoring a sentence costs about as much as training on it, unless training is very fast."""
        dearness = max(1.0, _LEAST_VALIDATION_SECONDS / self._seconds_per_token(recipe.network))
        affordable = _VALIDATION_SHARE * self._tokens(recipe.network, budget) / self.sentence / dearness
        times = round(_within(2, affordable / 1100, 40))
        fewest = 150 if budget.unit == "seconds" else 1100
        return ValidationPlan(times, round(_within(fewest, 2 * affordable / times, 1100)))

    def _largest(self, tokens: Callable[[NetworkSettings], float]) -> NetworkSettings:
        """The largest network that the corpus, and the tokens that it would see, can train."""
        chosen, *larger = _LSTMS if self.asked.network.kind == "lstm" else _TRANSFORMERS
        most = _STUDENT_SHARE * _weights(self.teacher) if self.teacher else math.inf
        if _weights(chosen) > most and self.asked.network.kind != "lstm":
            return _SMALLEST_STUDENT
        for network in larger:
            trainable = min(_MOST_WEIGHTS_PER_PIECE * self.pieces, _weights_worth(tokens(network)))
            if _weights(network) <= min(most, trainable):
                chosen = network
        return chosen

    def _tokens(self, network: NetworkSettings, budget: Budget) -> float:
        if budget.unit == "steps":
            return budget.amount * self._batch(budget.amount**2 * 0.85**2)
        return budget.amount / self._seconds_per_token(network)

    def _seconds_per_token(self, network: NetworkSettings) -> float:
        stages = self.asked.stages.values()
        pace = sum(
            stage.share / stage.work.cost
            for stage in stages
            if isinstance(stage.work, Method) and stage.trains_generator
        )
        outputs = network.width * self._vocabulary(math.inf) * 0.6
        return self.device.seconds_per_token(_weights(network) + outputs) * sum(stage.share for stage in stages) / pace

    def _batch(self, tokens: float) -> int:
        smallest, largest = (4000, 16_000) if self.device.is_gpu else (1000, 4000)
        size = _within(smallest, 0.85 * tokens**0.5, largest * self.device.processes)
        return int(round(min(size, max(200, self.pieces / 4)), -2))

    def _vocabulary(self, tokens: float) -> int:
        """Each piece should be seen often. A script with many characters needs a piece for each as well."""
        size = _within(1000, 9 * min(self.pieces, tokens / 4) ** 0.5, 32_000) + 1.3 * self.characters
        return int(round(size * (1 if self.asked.vocabulary.kind == "joint" else 1.5), -2))


def _weights(network: NetworkSettings) -> int:
    """Those of the layers, without the table."""
    width, encoder, decoder = network.width, network.encoder_layers, network.decoder_layers
    if network.kind == "lstm":
        return (6 * encoder + 10 * decoder) * network.hidden**2
    return (4 * encoder + 8 * decoder) * width**2 + 2 * (encoder + decoder) * width * network.feed_forward


def _weights_worth(tokens: float) -> float:
    """A larger network is better once it can see as many tokens as it has weights, and more for the largest."""
    return 2.2e6 * (tokens / 2.2e6) ** 0.57


def _within(low: float, value: float, high: float) -> float:
    return min(high, max(low, value))
