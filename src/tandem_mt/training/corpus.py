"""The user's text, cleaned, and divided into what is trained on and what validates."""

import json
import random
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TypeVar

import numpy as np
from pydantic import Field

from tandem_mt.align.bad_pairs import Review
from tandem_mt.align.sifting import sift
from tandem_mt.corpus.cleaning import KEPT, count_reasons
from tandem_mt.corpus.inputs import Inputs, PairFiles
from tandem_mt.corpus.lines import Pair
from tandem_mt.corpus.stored import Pairs, Text
from tandem_mt.settings import Settings, Share
from tandem_mt.training.memo import Arrays, Memo
from tandem_mt.training.placeholders import pairs_with_placeholders

Stored = TypeVar("Stored", Text, Pairs)

_HELD_OUT_SHARE = 0.025
_FEWEST_HELD_OUT, _MOST_HELD_OUT = 10, 500


class DataSettings(Settings):
    clean: bool = Field(True, description="Drop bad pairs. Those with an empty side are dropped in any case.")
    placeholders: Share = Field(0.04, description="Examples added to teach the copying of protected spans")


class CorpusSummary(Settings):
    pairs: int
    unpaired: tuple[int, int]
    dictionary: int
    validation_pairs: int
    validates_on_itself: bool
    dropped: dict[str, int]  # By reason


@dataclass
class Corpus:
    pairs: Pairs
    texts: tuple[Text, Text]
    dictionary: list[Pair]
    valid_pairs: list[Pair]
    valid_texts: tuple[list[str], list[str]] = ([], [])
    validates_on_itself: bool = False
    placeholder_pairs: list[Pair] = field(default_factory=list)
    reasons: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint8))  # For each pair given

    @cached_property
    def sentences(self) -> list[Text]:
        """By language: the unpaired ones, and then its side of the pairs and of the dictionary."""
        return [
            Text.of(chain(self.texts[i], self.pairs.sides[i], (pair[i] for pair in self.dictionary))) for i in (0, 1)
        ]

    def summary(self) -> CorpusSummary:
        return CorpusSummary(
            pairs=len(self.pairs),
            unpaired=(len(self.texts[0]), len(self.texts[1])),
            dictionary=len(self.dictionary),
            validation_pairs=len(self.valid_pairs),
            validates_on_itself=self.validates_on_itself,
            dropped=count_reasons(self.reasons),
        )


def prepare_corpus(inputs: Inputs, settings: DataSettings, seed: int, memo: Memo, deadline: float) -> Corpus:
    corpus, rng = Corpus(inputs.paired.pairs, inputs.texts, inputs.dictionary, inputs.valid), random.Random(seed)
    if inputs.paired.names:
        sifted = memo.recall("sifted", lambda: _sifted(inputs.paired, settings, random.Random(seed), deadline))
        corpus.reasons = sifted["reasons"]
        corpus.pairs = corpus.pairs.take(np.flatnonzero(corpus.reasons == KEPT))
        if not inputs.valid:
            corpus.validates_on_itself = _is_too_small(corpus.pairs)
            corpus.pairs, held = _hold_out(corpus.pairs, rng)
            corpus.valid_pairs = list(held)
        variants = {tuple(pair): tuple(variant) for pair, variant in json.loads(sifted["variants"].tobytes())}
        corpus.placeholder_pairs = [variants[pair] for pair in corpus.pairs if pair in variants]
    elif not inputs.valid:
        corpus.validates_on_itself = any(map(_is_too_small, inputs.texts))
        (first, valid_first), (second, valid_second) = (_hold_out(text, rng) for text in inputs.texts)
        corpus.texts, corpus.valid_texts = (first, second), (list(valid_first), list(valid_second))
    return corpus


def _sifted(given: PairFiles, settings: DataSettings, rng: random.Random, deadline: float) -> Arrays:
    variants: list[tuple[Pair, Pair]] = []

    def add_variants(pairs: list[Pair], review: Review) -> None:
        variants.extend(pairs_with_placeholders(pairs, review, settings.placeholders, len(given.pairs), rng))

    reasons = sift(given, settings.clean, add_variants, deadline)
    return {"reasons": reasons, "variants": np.frombuffer(json.dumps(variants).encode(), np.uint8)}


def _is_too_small(items: Text | Pairs) -> bool:
    return len(items) * _HELD_OUT_SHARE < _FEWEST_HELD_OUT


def _hold_out(items: Stored, rng: random.Random) -> tuple[Stored, Stored]:
    """The rest, and a slice. A corpus too small to spare a telling slice is validated on itself."""
    count = min(len(items), 100) if _is_too_small(items) else min(int(len(items) * _HELD_OUT_SHARE), _MOST_HELD_OUT)
    held = np.sort(rng.sample(range(len(items)), count))
    return items if _is_too_small(items) else items.take(np.delete(np.arange(len(items)), held)), items.take(held)
