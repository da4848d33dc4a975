"""The user's text, cleaned, and divided into what is trained on and what validates."""

import random
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import Field

from tandem_mt.align.sifting import DroppedPair, sift
from tandem_mt.corpus.inputs import Inputs, Texts
from tandem_mt.corpus.lines import Pair
from tandem_mt.settings import Settings, Share
from tandem_mt.training.placeholders import pairs_with_placeholders

Item = TypeVar("Item")

_HELD_OUT_SHARE = 0.025
_FEWEST_HELD_OUT, _MOST_HELD_OUT = 10, 500


class DataSettings(Settings):
    clean: bool = Field(True, description="Drop bad pairs. Those with an empty side are dropped in any case.")
    placeholders: Share = Field(0.04, description="Examples added to teach the copying of protected spans")


@dataclass
class Corpus:
    texts: Texts
    dictionary: list[Pair]
    valid_pairs: list[Pair]
    valid_texts: Texts = field(default_factory=lambda: ([], []))
    pairs: list[Pair] = field(default_factory=list)
    placeholder_pairs: list[Pair] = field(default_factory=list)
    dropped: list[DroppedPair] = field(default_factory=list)

    def sentences(self, language: int) -> list[str]:
        return self.texts[language] + [pair[language] for pair in self.pairs + self.dictionary]


def prepare_corpus(inputs: Inputs, settings: DataSettings, seed: int) -> Corpus:
    corpus, rng = Corpus(inputs.texts, inputs.dictionary, inputs.valid), random.Random(seed)
    if inputs.pair_files:
        corpus.pairs, corpus.dropped, reviewed, review = sift(inputs.pair_files, settings.clean)
        if not inputs.valid:
            corpus.pairs, corpus.valid_pairs = _hold_out(corpus.pairs, rng)
        variants, trained_on = pairs_with_placeholders(reviewed, review, settings.placeholders, rng), set(corpus.pairs)
        corpus.placeholder_pairs = [variant for pair, variant in variants if pair in trained_on]
    elif not inputs.valid:
        (first, valid_first), (second, valid_second) = (_hold_out(text, rng) for text in inputs.texts)
        corpus.texts, corpus.valid_texts = (first, second), (valid_first, valid_second)
    return corpus


def _hold_out(items: list[Item], rng: random.Random) -> tuple[list[Item], list[Item]]:
    """The rest, and a slice. A corpus too small to spare a telling slice is validated on itself."""
    count = min(int(len(items) * _HELD_OUT_SHARE), _MOST_HELD_OUT)
    if count < _FEWEST_HELD_OUT:
        return items, rng.sample(items, min(len(items), 100))
    held = set(rng.sample(range(len(items)), count))
    return [item for i, item in enumerate(items) if i not in held], [items[i] for i in sorted(held)]
